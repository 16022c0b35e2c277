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
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/source/agent"
	"cce/engine/store"
)

// readBundle reads a store that holds several sessions, or titles.
func (r *Reader) readBundle(ctx context.Context, src sourceFile, res *ReadResult) error {
	bundle, readErr := source.ReadBundle(ctx, src.Path)
	if errors.Is(readErr, agent.ErrBusy) {
		r.Home.LogLocked(ctx, src.Path, "written while being read")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := readDocuments(r, src, bundle.Sessions, res); err != nil {
		return err
	}
	res.file.Listed, res.titlesMayWait = strings.Join(bundle.Listed, "\n"), src.imported || !src.policy.Restricts
	if bundle.Damage != nil {
		res.warning = result.Problem{Path: src.Path, Message: "it is damaged, so its older backup was read: " + bundle.Damage.Error()}
		res.file.Warnings = res.warning.Message
	}
	if log := source.Identify(src.Path).Log; log != "" {
		if err := r.readMetadata(src, log, &bundle, res); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(bundle.Titles)) {
		if err := r.readTitle(ctx, src, id, bundle, res); err != nil {
			return err
		}
	}
	if readErr != nil {
		return &capture.SourceError{Err: readErr}
	}
	return nil
}

func (r *Reader) readTitle(ctx context.Context, src sourceFile, id string, bundle agent.Bundle, res *ReadResult) error {
	archive, err := r.Journal.Archives.Get(chat.FileName(id))
	if err != nil || src.policy.Exclusion.keepsOut(id, src.Workspace, chat.Reading{Folder: bundle.Folder}) {
		return err
	}
	// Of a workspace that its chats' content is judged for, only those that got in have a title.
	if !r.Journal.Archives.Has(archive.Folder) && src.policy.NeedsContent(src.Workspace) {
		return nil
	}
	redactor, err := r.Journal.Redactor()
	if err != nil {
		return err
	}
	title, modTime := redactor.Text(private.Typed(bundle.Titles[id])), src.ModTime
	if slices.ContainsFunc(archive.Generations, store.HidesText) && archive.Title() != title {
		known := capture.Hidden(ctx, archive, store.HidesText)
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
	if archive.Title() == title ||
		slices.ContainsFunc(archive.Titles, func(r journal.Record) bool { return r.Title == title && r.ModTime >= modTime }) {
		return nil
	}
	res.entries = append(res.entries, &journal.Entry{Record: journal.Record{
		Event: journal.TitleEvent, At: r.Home.Now(), Session: id, Origin: journal.Origin{Path: src.Path, Role: chat.RoleMetadata},
		Frame: journal.Frame{ModTime: modTime}, Title: title,
	}})
	return nil
}

// readMetadata lists the bundle's title under the id that the log beside it is stored by. It
// places that log anew if the bundle has another folder, as when it came after a log that names none.
func (r *Reader) readMetadata(src sourceFile, log string, bundle *agent.Bundle, res *ReadResult) error {
	named := source.SessionIDOf(log)
	archive, err := r.Journal.Archives.Get(chat.FileName(named))
	head, stored := archive.Head(log)
	if err == nil && !stored && bundle.SessionID != "" {
		archive, err = r.Journal.Archives.Get(chat.FileName(bundle.SessionID))
		head, stored = archive.Head(log)
	}
	// An import reads the log at the same time, so it may not be stored yet.
	if id := bundle.SessionID; src.imported && !stored && id != "" && !source.Identify(log).HasSibling(id) {
		archive.Session, stored = id, true
	}
	if err != nil || !stored {
		return err
	}
	if title := bundle.Titles[named]; title != "" {
		bundle.Titles = map[string]string{archive.Session: title}
	}
	if src.imported || head.Imported || bundle.Folder == "" || chat.NormalPath(bundle.Folder) == chat.NormalPath(head.Workspace.Path) {
		return nil
	}
	reading, unreadable := r.Archives.Parse(archive.Folder, head, source.Options{})
	reading.Folder = cmp.Or(reading.Folder, bundle.Folder)
	workspace := r.workspaceOf(reading, false)
	// A log that is unreadable is reported on its own.
	if unreadable == nil && workspace.Key != head.Workspace.Key && !src.policy.Exclusion.keepsOut(archive.Session, workspace, reading) {
		res.entries = append(res.entries, &journal.Entry{Record: journal.Record{
			Event: journal.MovedEvent, At: r.Home.Now(), Session: archive.Session,
			File: head.File, Origin: journal.Origin{Path: log, Workspace: workspace},
		}})
	}
	return nil
}

// readDocuments stores each session of a bundle, or of an export of several.
func readDocuments[Document ~[]byte](r *Reader, src sourceFile, documents []Document, res *ReadResult) error {
	for _, document := range documents {
		if err := r.readEmbedded(src, document, res); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readEmbedded(src sourceFile, document []byte, res *ReadResult) error {
	copied, err := capture.Whole(r.Journal, capture.Source{ReaderAt: bytes.NewReader(document), Size: int64(len(document))})
	if err != nil {
		return err
	}
	reading := r.withParentFolders(src, copied.Reading)
	if copied.Unreadable != nil {
		// It is kept under its id, for a later release to read.
		res.failed(copied.Unreadable)
		reading.SessionID = source.SessionIDIn(document)
	}
	holdsSession := len(reading.Turns)+len(reading.Outputs) > 0 || (copied.Unreadable != nil && reading.SessionID != "")
	if !holdsSession || src.policy.Exclusion.keepsOut(reading.SessionID, src.Workspace, reading) ||
		!src.policy.admits(src.File, src.before, reading.Turns) {
		return copied.Staged.Discard()
	}
	id := reading.SessionID
	if id == "" {
		id = chat.DerivedID(reading.Turns[0])
	}
	archive, err := r.Journal.Archives.Get(chat.FileName(id))
	if err != nil || r.Journal.Archives.Holds(archive, copied.Frame.Hash) {
		res.folders = append(res.folders, archive.Folder)
		return errors.Join(err, copied.Staged.Discard())
	}
	entry := &journal.Entry{
		Staged: copied.Staged,
		Record: journal.Record{Event: journal.FrameEvent, At: r.Home.Now(), Session: id, Origin: src.origin(), Frame: copied.Frame},
	}
	entry.Embedded, entry.ModTime = true, src.ModTime
	entry.Agent, entry.Role = source.AgentAndRole(reading)
	if entry.Workspace.Key == "" {
		entry.Workspace = r.workspaceOf(reading, src.imported)
	}
	res.entries = append(res.entries, entry)
	if copied.Unreadable == nil {
		res.parsed[entry] = reading
	}
	return nil
}
