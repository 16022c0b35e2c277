package engine

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/export"
	"cce/engine/journal"
	"cce/engine/result"
)

// The exports that are kept of a session whose archive is damaged.
const (
	rescuedJSON = "rescued.json"
	rescuedChat = "rescued.chat.json"
	// rescuedFrames lists the hashes of the frames that they stand for.
	rescuedFrames = "rescued.frames.json"
)

// rescue names the damaged archives and saves their sessions, before a rebuild drops them.
func (e *Engine) rescue(ctx context.Context) (damage []result.Problem, err error) {
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	for _, session := range overview.Sessions {
		for _, folder := range archivesOf(session.Stored) {
			archive, err := e.journal.Archive(folder)
			if err != nil {
				return nil, err
			}
			damaged := slices.DeleteFunc(slices.Clone(archive.Generations), func(g journal.Generation) bool { return e.journal.Inspect(folder, g).Fault == nil })
			if len(damaged) == 0 {
				continue
			}
			if err := e.saveRescue(ctx, session.ID, folder); err != nil {
				return nil, err
			}
			damage = append(damage, result.Problem{Path: e.journal.Beside(folder).Path(""), Message: "the archived copy is damaged; " + e.remedy(archive, damaged)})
		}
	}
	return damage, nil
}

func (e *Engine) remedy(archive journal.Archive, damaged []journal.Generation) string {
	lost := slices.ContainsFunc(damaged, func(g journal.Generation) bool {
		head, _ := archive.Head(g.Path)
		stamp, err := discover.StampOf(g.Path)
		return head.File != g.File || err != nil || stamp.Size < g.Last().To
	})
	switch {
	case !lost:
		return "cce sync stores its source anew"
	case e.journal.Beside(archive.Folder).Has(rescuedJSON):
		return "its turns are read from " + rescuedJSON + " in that folder until you restore it from a backup"
	}
	return "restore it from a backup, with cce repair --from FOLDER"
}

// saveRescue writes the catalog's copy of a session beside its damaged archive,
// as that may be the last whole one. A copy that was read from the damage is not.
func (e *Engine) saveRescue(ctx context.Context, id, folder string) error {
	summary, err := e.catalog.Summary(ctx, id)
	if err != nil || summary == nil || summary.Stored.Damaged() {
		return err
	}
	session, err := e.withTurns(ctx, summary, summary.Turns)
	if err != nil {
		return err
	}
	return e.writeRescue(session, folder)
}

func (e *Engine) writeRescue(session chat.Session, folder string) error {
	var whole, importable bytes.Buffer
	if err := errors.Join(export.JSON(&whole, session), export.VSCode(&importable, session)); err != nil {
		return err
	}
	archive, archiveErr := e.journal.Archive(folder)
	shelf := e.journal.Beside(folder)
	if err := errors.Join(archiveErr, shelf.Write(rescuedJSON, whole.Bytes()), shelf.Write(rescuedChat, importable.Bytes())); err != nil {
		return err
	}
	var hashes []string
	for _, generation := range archive.Generations {
		for _, frame := range generation.Frames {
			hashes = append(hashes, frame.SHA256)
		}
	}
	return shelf.WriteJSON(rescuedFrames, hashes)
}

// rescueCovers reports whether a folder's rescued exports were made when it had all of a generation.
func (e *Engine) rescueCovers(folder string, generation journal.Generation) bool {
	var hashes []string
	return e.journal.Beside(folder).Sound(rescuedJSON) && e.journal.Beside(folder).ReadJSON(rescuedFrames, &hashes) == nil &&
		slices.Contains(hashes, generation.Last().SHA256)
}

// readRescue returns the rescued session of a folder as a source would give it.
func (e *Engine) readRescue(folder string) (reading chat.Reading, found bool) {
	var session chat.Session
	if shelf := e.journal.Beside(folder); !shelf.Sound(rescuedJSON) || shelf.ReadJSON(rescuedJSON, &session) != nil {
		return reading, false
	}
	for _, turns := range [][]chat.Turn{session.Turns, session.Superseded} {
		for i := range turns {
			turns[i].Tags, turns[i].Bookmarked, turns[i].Note, turns[i].Superseded = nil, false, "", false
		}
	}
	reading = chat.Reading{Format: session.Format, SessionID: session.ID, Created: session.Created, Turns: session.Turns, Dropped: session.Superseded}
	if session.Title != chat.TitleFrom(session.Turns) {
		reading.Title = session.Title
	}
	return reading, true
}
