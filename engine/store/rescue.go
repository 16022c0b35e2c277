package store

import (
	"bytes"
	"context"
	"io"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/export"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/source/agent"
)

// The exports that are kept of a session whose archive is damaged.
const (
	rescued     = "rescued"
	RescuedJSON = rescued + ".json"
	// rescuedFrames lists the hashes of the frames that they stand for.
	rescuedFrames = "rescued.frames.json"
)

// Rescue names the damaged archives and saves their sessions, before a rebuild drops them.
func (a *Archives) Rescue(ctx context.Context) (damage []result.Problem, err error) {
	overview, err := a.Catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	for _, session := range overview.Sessions {
		for _, folder := range ArchivesOf(session.Stored) {
			archive, err := a.Journal.Archives.Get(folder)
			if err != nil {
				return nil, err
			}
			damaged := slices.DeleteFunc(slices.Clone(archive.Generations), func(g journal.Generation) bool {
				return a.Journal.Frames.Inspect(folder, g).Fault == nil
			})
			if len(damaged) == 0 {
				continue
			}
			if err := a.SaveRescue(ctx, session.ID, folder); err != nil {
				return nil, err
			}
			damage = append(damage, result.Problem{
				Path: a.Journal.Beside(folder).Path(""), Message: "the archived copy is damaged; " + a.remedy(archive, damaged),
			})
		}
	}
	return damage, nil
}

func (a *Archives) remedy(archive journal.Archive, damaged []journal.Generation) string {
	lost := slices.ContainsFunc(damaged, func(g journal.Generation) bool {
		head, _ := archive.Head(g.Path)
		stamp, err := discover.StampOf(discover.FileOf(g.Path))
		return head.File != g.File || err != nil || (stamp.Size < g.Last().To && !discover.IsDocument(g.Path))
	})
	switch {
	case !lost:
		return "cce sync stores its source anew"
	case a.Journal.Beside(archive.Folder).Has(RescuedJSON):
		return "its turns are read from " + RescuedJSON + " in that folder until you restore it from a backup"
	}
	return "restore it from a backup, with cce repair --from FOLDER"
}

// SaveRescue writes the catalog's copy of a session beside its damaged archive,
// as that may be the last whole one. A copy that was read from the damage is not.
func (a *Archives) SaveRescue(ctx context.Context, id, folder string) error {
	summary, err := a.Catalog.Sessions.Summary(ctx, id)
	if err != nil || summary == nil || summary.Stored.Damaged() {
		return err
	}
	session, err := a.Store.WithTurns(ctx, summary, summary.Turns)
	if err != nil {
		return err
	}
	return a.WriteRescue(session, folder)
}

// WriteRescue writes a session's exports beside an archive, with the frames that they stand for.
func (a *Archives) WriteRescue(session chat.Session, folder string) error {
	dir := a.Journal.Beside(folder)
	own := func(w io.Writer, session chat.Session, _ map[string][]byte) error { return export.JSON(w, session) }
	for _, format := range append(source.ExportFormats(), agent.ExportFormat{Extension: ".json", Write: own}) {
		var text bytes.Buffer
		if err := format.Write(&text, session, nil); err != nil {
			return err
		}
		if err := dir.Write(rescued+format.Extension, text.Bytes()); err != nil {
			return err
		}
	}
	archive, err := a.Journal.Archives.Get(folder)
	if err != nil {
		return err
	}
	var hashes []string
	for _, generation := range archive.Generations {
		for _, frame := range generation.Frames {
			hashes = append(hashes, frame.SHA256)
		}
	}
	return dir.WriteJSON(rescuedFrames, hashes)
}

// RescueCovers reports whether a folder's rescued exports were made when it had all of a generation.
func (a *Archives) RescueCovers(folder string, generation journal.Generation) bool {
	var hashes []string
	return a.Journal.Beside(folder).Sound(RescuedJSON) && a.Journal.Beside(folder).ReadJSON(rescuedFrames, &hashes) == nil &&
		slices.Contains(hashes, generation.Last().SHA256)
}

// readRescue returns the rescued session of a folder as a source would give it.
func (a *Archives) readRescue(folder string) (reading chat.Reading, found bool) {
	var session chat.Session
	if dir := a.Journal.Beside(folder); !dir.Sound(RescuedJSON) || dir.ReadJSON(RescuedJSON, &session) != nil {
		return reading, false
	}
	for _, turns := range [][]chat.Turn{session.Turns, session.Superseded} {
		for i := range turns {
			turns[i].Tags, turns[i].Bookmarked, turns[i].Note, turns[i].Superseded = nil, false, "", false
		}
	}
	reading = chat.Reading{
		Format: session.Format, SessionID: session.ID, Created: session.Created, Turns: session.Turns, Dropped: session.Superseded,
	}
	if session.Title != chat.TitleFrom(session.Turns) {
		reading.Title = session.Title
	}
	return reading, true
}
