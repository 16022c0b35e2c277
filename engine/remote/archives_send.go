package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/remote/pack"
)

// quietSessions is how many sessions are sent without a word of progress.
const quietSessions = 16

// send sends what the remote lacks of some sessions. It removes from them any that it could not finish.
func (a archives) send(ctx context.Context, sessions map[string]int64) error {
	advance := func(int) {}
	if len(sessions) > quietSessions {
		var end func()
		advance, end = a.Activity.Begin(activity.TaskSending, len(sessions))
		defer end()
	}
	for _, session := range slices.Sorted(maps.Keys(sessions)) {
		err := a.sendSession(ctx, session)
		// A sync has pruned the generation meanwhile.
		if _, broken := errors.AsType[*journal.BrokenError](err); broken || errors.Is(err, journal.ErrOversize) {
			delete(sessions, session)
			err = nil
		}
		if err == nil && a.outbox.full(packBytes) {
			err = a.outbox.send(ctx)
		}
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return err
		}
		advance(1)
	}
	return nil
}

func (a archives) sendSession(ctx context.Context, session string) error {
	if shared, err := a.admission.shares(ctx, session); !shared || err != nil {
		return err
	}
	c, err := a.compare(session)
	if err != nil || len(c.sound) == 0 {
		return err
	}
	for _, generation := range a.unsent(c) {
		if err := a.sendGeneration(ctx, c, generation); err != nil {
			return err
		}
	}
	for _, generation := range c.sound {
		if generation.Moved != 0 {
			move := journal.Record{Event: journal.MovedEvent, At: generation.Moved, Order: generation.Moved, Origin: generation.Origin}
			if err := a.sendRecord(c, pack.Move, move, c.keyOf(generation.Last())); err != nil {
				return err
			}
		}
	}
	for _, title := range c.archive.Titles {
		if err := a.sendRecord(c, pack.Title, title, ""); err != nil {
			return err
		}
	}
	return nil
}

// unsent returns the generations of which the remote lacks a frame.
func (a archives) unsent(c *comparison) []journal.Generation {
	return slices.DeleteFunc(slices.Clone(c.sound), func(g journal.Generation) bool {
		return c.covered[c.keyOf(g.Last())] ||
			!slices.ContainsFunc(g.Frames, func(frame journal.Record) bool { return !a.index.has(c.keyOf(frame), int64(frame.Revision)) })
	})
}

// itemOf returns the item of a record, and the record as any machine may store it.
func (c *comparison) itemOf(kind pack.Kind, record journal.Record, after string) (pack.Item, journal.Record) {
	id := c.archive.IDOf(record)
	record.Session, record.Machine, record.Imported, record.Order = c.archive.Session, id.Machine, true, id.Order
	record.File, record.End, record.SHA256, record.Thin, record.Was = "", 0, "", nil, ""
	return pack.Item{
		Kind: kind, Key: c.keyOfID(id), Revision: int64(record.Revision), Session: c.session, Group: c.groupOf(id.SourceID),
		Order: int64(id.Order), After: after,
	}, record
}

func (a archives) sendRecord(c *comparison, kind pack.Kind, record journal.Record, after string) error {
	it, record := c.itemOf(kind, record, after)
	if a.index.has(it.Key, it.Revision) {
		return nil
	}
	if kind == pack.Title && it.Revision > 0 {
		it.Version = pack.Hash(record.Title)
	}
	return add(a.outbox, it, recordBody{Record: record})
}

func (a archives) sendGeneration(ctx context.Context, c *comparison, generation journal.Generation) (err error) {
	after, covers := "", c.newlyCovered(generation)
	for i, frame := range generation.Frames {
		it, record := c.itemOf(pack.Frame, frame, after)
		after = it.Key
		if a.index.has(it.Key, it.Revision) {
			continue
		}
		if it.Pieces, err = a.sendText(c, generation.Frame(i)); err != nil {
			return err
		}
		it.Version, it.Covers, covers = pack.Hash(it.Pieces...), covers, nil
		if earlier := a.index.best[it.Key]; earlier != nil {
			it.Covers = slices.Concat(it.Covers, earlier.Covers)
		}
		body := recordBody{record, c.archive.IDOf(generation.Frames[0]).Order}
		if err = errors.Join(add(a.outbox, it, body), a.outbox.addList(it, body)); err == nil && a.outbox.full(largestPack) {
			err = a.outbox.send(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// newlyCovered returns the frames of a file that have been pruned here, if this is its newest generation and the remote has not been told.
// That includes those which the remote does not show, since they may be in a pack that is late or lost.
func (c *comparison) newlyCovered(generation journal.Generation) (keys []string) {
	source, kept := c.archive.SourceOf(generation.Origin), map[string]bool{}
	var newest journal.Generation
	for _, g := range c.archive.Generations {
		if c.archive.SourceOf(g.Origin) == source {
			newest = g
			for _, frame := range g.Frames {
				kept[c.keyOf(frame)] = true
			}
		}
	}
	if newest.File != generation.File {
		return nil
	}
	for id := range c.archive.History() {
		if id.SourceID != source || id.Event != journal.FrameEvent {
			continue
		}
		if key := c.keyOfID(id); !kept[key] && !c.covered[key] {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// isSplit reports whether a frame is all of a file that is written anew, so that the next will repeat most of it.
func isSplit(frame journal.Record) bool { return !frame.Appends || frame.Recoded }

func piecesDir(session string) string { return path.Join("chats", chat.FileName(session)) }

// sendText sends the pieces of a frame that the remote lacks, and returns the ids of all.
func (a archives) sendText(c *comparison, frame journal.Generation) (ids []string, err error) {
	frames, folder := a.Journal.Frames, c.archive.Folder
	piece := pack.Piece{Session: c.session, Dir: piecesDir(c.archive.Session)}
	if isSplit(frame.Last()) {
		err = frames.Read(folder, frame, func(text io.Reader) (err error) {
			ids, err = a.outbox.addSplit(piece, text)
			return err
		})
		return ids, err
	}
	err = frames.Read(folder, frame, func(text io.Reader) (err error) {
		piece.ID, piece.Length, err = pack.PieceID(c.session, text)
		return err
	})
	if err == nil && a.outbox.lacks(piece.ID) {
		err = frames.ReadStored(folder, frame, func(stored io.Reader) error { return a.outbox.addPiece(piece, stored) })
	}
	return []string{piece.ID}, err
}

// shownPath is how much of a source's path names its generation's folder.
const shownPath = 64

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// addList adds the file by which a person finds a frame's pieces: one for each frame, in a folder for each generation.
func (o *outbox) addList(it pack.Item, body recordBody) error {
	writer, err := o.open()
	if err != nil {
		return err
	}
	record := body.Record
	// The end of the path tells a chat's files apart, and has the extension.
	source := unsafeInName.ReplaceAllString(record.Path, "_")
	generation := body.Began.Local().UTC().Format("2006-01-02T15-04-05.000Z") + "_" + source[max(0, len(source)-shownPath):] + ".list"
	name := path.Join(piecesDir(record.Session), generation, fmt.Sprintf("%012d", record.From))
	return writer.AddFile(name, strings.Join(it.Pieces, "\n")+"\n")
}
