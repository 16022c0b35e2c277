package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"cce/engine/capture"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// readBundle reads a store that holds several sessions, or titles.
func (r *Reader) readBundle(ctx context.Context, o sourceFile, in *ReadResult) error {
	bundle, readErr := source.ReadBundle(ctx, o.Path)
	if errors.Is(readErr, source.ErrBusy) {
		r.Home.LogLocked(ctx, o.Path, "written while being read")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, document := range bundle.Sessions {
		if err := r.readEmbedded(o, document, in); err != nil {
			return err
		}
	}
	in.file.Listed, in.titlesMayWait = strings.Join(bundle.Listed, "\n"), o.imported || !o.policy.Restricts
	if bundle.Damage != nil {
		in.warning = result.Problem{Path: o.Path, Message: "it is damaged, so its older backup was read: " + bundle.Damage.Error()}
		in.file.Warnings = in.warning.Message
	}
	if log, aboutOne := source.LogBeside(o.Path); aboutOne {
		if err := r.readCLIWorkspace(o, log, &bundle, in); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(bundle.Titles)) {
		if err := r.readTitle(ctx, o, id, bundle, in); err != nil {
			return err
		}
	}
	if readErr != nil {
		return &capture.SourceError{Err: readErr}
	}
	return nil
}

func (r *Reader) readTitle(ctx context.Context, o sourceFile, id string, bundle source.Bundle, in *ReadResult) error {
	archive, err := r.Journal.Archives.Get(chat.FileName(id))
	if err != nil || o.policy.keepsOut(id, o.Workspace, chat.Reading{Folder: bundle.Folder}) {
		return err
	}
	// Of a workspace that its chats' content is judged for, only those that got in have a title.
	if !r.Journal.Archives.Has(archive.Folder) && o.policy.NeedsContent(o.Workspace) {
		return nil
	}
	title, modTime := private.Typed(bundle.Titles[id]), o.ModTime
	if slices.ContainsFunc(archive.Generations, store.HidesText) && archive.Title() != title {
		known := capture.Hidden(archive, store.HidesText)
		// With the chat's file gone, there is no telling what a new title repeats.
		if known.Empty() && len(archive.Titles) > 0 {
			return nil
		}
		title = known.Remove(title)
	}
	if bundle.Damage != nil {
		// A backup's title only fills a gap, and yields to any other.
		session, err := r.Catalog.Sessions.Summary(ctx, id)
		if err != nil || len(archive.Titles) > 0 || (session != nil && session.Named) {
			return err
		}
		modTime = 0
	}
	if archive.Title() == title || slices.ContainsFunc(archive.Titles, func(r journal.Record) bool { return r.Title == title && r.ModTime >= modTime }) {
		return nil
	}
	in.entries = append(in.entries, &journal.Entry{Record: journal.Record{
		Event: journal.TitleEvent, At: r.Home.Now(), Session: id, Origin: journal.Origin{Path: o.Path}, Frame: journal.Frame{ModTime: modTime}, Title: title,
	}})
	return nil
}

// readCLIWorkspace lists the bundle's title under the id that the log beside it is stored by. It
// places that log anew if the bundle has another folder, as when it came after a log that names none.
func (r *Reader) readCLIWorkspace(o sourceFile, log string, bundle *source.Bundle, in *ReadResult) error {
	named := discover.SessionIDOf(log)
	archive, err := r.Journal.Archives.Get(chat.FileName(named))
	head, stored := archive.Head(log)
	if err == nil && !stored && bundle.SessionID != "" {
		archive, err = r.Journal.Archives.Get(chat.FileName(bundle.SessionID))
		head, stored = archive.Head(log)
	}
	// An import reads the log at the same time, so it may not be stored yet.
	if id := bundle.SessionID; o.imported && !stored && id != "" && !discover.HasCLISessionBeside(log, id) {
		archive.Session, stored = id, true
	}
	if err != nil || !stored {
		return err
	}
	if title := bundle.Titles[named]; title != "" {
		bundle.Titles = map[string]string{archive.Session: title}
	}
	if o.imported || head.Imported || bundle.Folder == "" || chat.NormalPath(bundle.Folder) == chat.NormalPath(head.Workspace.Path) {
		return nil
	}
	reading, unreadable := r.Archives.Parse(archive.Folder, head, source.Options{})
	reading.Folder = cmp.Or(reading.Folder, bundle.Folder)
	workspace := r.workspaceOf(reading, false)
	// A log that is unreadable is reported on its own.
	if unreadable == nil && workspace.Key != head.Workspace.Key && !o.policy.keepsOut(archive.Session, workspace, reading) {
		in.entries = append(in.entries, &journal.Entry{Record: journal.Record{
			Event: journal.MovedEvent, At: r.Home.Now(), Session: archive.Session, File: head.File, Origin: journal.Origin{Path: log, Workspace: workspace},
		}})
	}
	return nil
}

func (r *Reader) readEmbedded(o sourceFile, document []byte, in *ReadResult) error {
	copied, err := capture.Whole(r.Journal, capture.Source{ReaderAt: bytes.NewReader(document), Size: int64(len(document))})
	if err != nil {
		return err
	}
	reading := copied.Reading
	if copied.Unreadable != nil {
		// It is kept under its id, for a later release to read.
		in.failed(copied.Unreadable)
		reading.SessionID = source.SessionIDIn(document)
	}
	holdsSession := len(reading.Turns) > 0 || (copied.Unreadable != nil && reading.SessionID != "")
	if !holdsSession || o.policy.keepsOut(reading.SessionID, o.Workspace, reading) || !o.policy.admits(o.File, o.before, reading.Turns) {
		return copied.Staged.Discard()
	}
	id := reading.SessionID
	if id == "" {
		id = chat.DerivedID(reading.Turns[0])
	}
	archive, err := r.Journal.Archives.Get(chat.FileName(id))
	if err != nil || r.Journal.Archives.Holds(archive, copied.Frame.Hash) {
		in.folders = append(in.folders, archive.Folder)
		return errors.Join(err, copied.Staged.Discard())
	}
	entry := &journal.Entry{Staged: copied.Staged, Record: journal.Record{Event: journal.FrameEvent, At: r.Home.Now(), Session: id, Origin: o.origin(), Frame: copied.Frame}}
	if entry.Embedded, entry.ModTime = true, o.ModTime; entry.Workspace.Key == "" {
		entry.Workspace = r.workspaceOf(reading, o.imported)
	}
	if in.entries = append(in.entries, entry); copied.Unreadable == nil {
		in.parsed[entry] = reading
	}
	return nil
}
