package engine

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"cce/engine/capture"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/source"
)

// takeBundle reads a store that holds several sessions, or titles.
func (e *Engine) takeBundle(ctx context.Context, o offer, in *intake) error {
	scratch, err := e.journal.ScratchDir()
	if err != nil {
		return err
	}
	bundle, readErr := source.ReadBundle(ctx, o.Path, scratch)
	if errors.Is(readErr, source.ErrBusy) {
		e.logLocked(ctx, o.Path, "written while being copied")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, document := range bundle.Sessions {
		if err := e.takeEmbedded(o, document, in); err != nil {
			return err
		}
	}
	in.titlesMayWait = !o.policy.restricts
	for _, id := range slices.Sorted(maps.Keys(bundle.Titles)) {
		archive, err := e.journal.Archive(chat.FileName(id))
		if err != nil {
			return err
		}
		title := private.Title(bundle.Titles[id])
		recorded := archive.Title() == title || slices.ContainsFunc(archive.Titles, func(r journal.Record) bool { return r.Title == title && r.ModTime >= o.ModTime })
		if !recorded {
			in.entries = append(in.entries, &journal.Entry{Record: journal.Record{
				Event: journal.TitleEvent, At: e.Now(), Session: id, Origin: journal.Origin{Path: o.Path}, Frame: journal.Frame{ModTime: o.ModTime}, Title: title,
			}})
		}
	}
	if readErr != nil {
		return &capture.SourceError{Err: readErr}
	}
	return nil
}

func (e *Engine) takeEmbedded(o offer, document []byte, in *intake) error {
	copied, err := capture.Whole(e.journal, capture.Source{ReaderAt: bytes.NewReader(document), Size: int64(len(document))})
	if err != nil {
		return err
	}
	reading := copied.Reading
	if len(reading.Turns) == 0 || !o.policy.admits(o.File, o.before, reading.Turns) {
		return copied.Staged.Discard()
	}
	id := reading.SessionID
	if id == "" {
		id = chat.DerivedID(reading.Turns[0])
	}
	archive, err := e.journal.Archive(chat.FileName(id))
	if err != nil || archive.Has(copied.Frame.Hash) {
		in.folders = append(in.folders, archive.Folder)
		return errors.Join(err, copied.Staged.Discard())
	}
	entry := &journal.Entry{Staged: copied.Staged, Record: journal.Record{Event: journal.FrameEvent, At: e.Now(), Session: id, Origin: o.origin(), Frame: copied.Frame}}
	if entry.Embedded, entry.ModTime = true, o.ModTime; entry.Workspace.Key == "" {
		entry.Workspace = e.workspaceOf(reading, o.imported)
	}
	in.entries, in.parsed[entry] = append(in.entries, entry), reading
	return nil
}
