package engine

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/export"
	"cce/engine/journal"
	"cce/engine/reply"
)

// settleWindows brings up to date the windows that a change may bear on: the
// turns of an open one, and the manifest and exports of a closed one.
func (e *Engine) settleWindows(ctx context.Context) error {
	if stale, err := e.catalog.StaleWindows(ctx); err != nil || len(stale) == 0 {
		return err
	}
	return e.deriving.Do(ctx, func() error { return e.settleStale(ctx) })
}

// settleStale is settleWindows for a caller that holds the derive lock.
func (e *Engine) settleStale(ctx context.Context) error {
	// In the middle of a rebuild, turns that are only not read yet would seem gone.
	if state, err := e.catalog.State(ctx); err != nil || !state.Complete {
		return err
	}
	if err := e.reloadWindows(ctx); err != nil {
		return err
	}
	stale, err := e.catalog.StaleWindows(ctx)
	if err == nil {
		err = e.restoreListed(ctx, stale)
	}
	if err != nil {
		return err
	}
	marksIntact := e.journal.MarksAreIntact()
	for _, window := range slices.Backward(stale) {
		if !isClosing(window) {
			err = errors.Join(err, e.resettle(ctx, window, marksIntact))
		}
	}
	return err
}

// restoreListed gives closed windows the turns that their manifests list, which
// the catalog lacks after a rebuild. Otherwise the first to be settled could take another's.
func (e *Engine) restoreListed(ctx context.Context, windows []catalog.Window) error {
	closed := slices.DeleteFunc(slices.Clone(windows), func(w catalog.Window) bool { return !journal.HasManifest(w.Revision) })
	if len(closed) < 2 {
		return nil
	}
	members := map[string][]catalog.Member{}
	for _, window := range closed {
		manifest, err := e.journal.Manifest(journal.RefOf(window.Window))
		if err != nil {
			continue // verify names the damage
		}
		listed, err := e.listedMembers(ctx, manifest.Exports)
		if err != nil {
			return err
		}
		members[window.ID] = listed.members()
	}
	return e.update(ctx, func(tx *catalog.Tx) {
		for id, listed := range members {
			tx.SetMembers(id, listed)
		}
	})
}

// resettle settles a window from its own files. If those cannot be read, it goes
// by what can; verify names the damage.
func (e *Engine) resettle(ctx context.Context, window catalog.Window, marksIntact bool) error {
	if window.Open() {
		since, _ := e.baseline(window.Window)
		return e.settle(ctx, window, journal.Manifest{}, since)
	}
	manifest, err := e.journal.Manifest(journal.RefOf(window.Window))
	if err != nil {
		window.Stale = -window.Stale
		return e.update(ctx, func(tx *catalog.Tx) { tx.PutWindow(window) })
	}
	if !marksIntact {
		// Its files may have the last copy of some marks, so they stay as they are until a repair.
		turns, err := e.membersOf(ctx, window.Window, manifest.Exports, nil)
		if window.Stale = -window.Stale; err != nil {
			return err
		}
		return e.update(ctx, func(tx *catalog.Tx) {
			tx.PutWindow(window)
			tx.SetMembers(window.ID, turns.members())
		})
	}
	return e.settle(ctx, window, manifest, nil)
}

// settle works out a window's turns and, unless it is open, writes its files
// around manifest. The caller holds the derive lock.
func (e *Engine) settle(ctx context.Context, window catalog.Window, manifest journal.Manifest, since *baseline) error {
	turns, err := e.membersOf(ctx, window.Window, manifest.Exports, since)
	if err != nil {
		return err
	}
	settled, retry := window, 0
	if !window.Open() {
		if retry, err = e.writeWindow(ctx, manifest, turns); err != nil {
			if window.Revision == "" {
				return err
			}
			// It stays stale, but shows its turns though the disk took no write.
			return errors.Join(err, e.update(ctx, func(tx *catalog.Tx) { tx.SetMembers(window.ID, turns.members()) }))
		}
		if settled, err = e.readWindow(journal.RefOf(window.Window)); err != nil {
			return err
		}
	}
	// Only the changes seen so far are struck off: a mark may have come meanwhile.
	settled.Stale = retry - window.Stale
	return e.update(ctx, func(tx *catalog.Tx) {
		tx.PutWindow(settled)
		tx.SetMembers(window.ID, turns.members())
		if isClosing(window) {
			tx.OutdateWindowsAfter(window.Window)
		}
	})
}

// exportFailed starts the manifest's error for exports that could not be written.
const exportFailed = "the exports could not be written: "

// writeWindow writes a window's exports, manifest and tag index. If the exports
// fail, the manifest says so and retry is 1, as it is if the disk has no room for the index.
func (e *Engine) writeWindow(ctx context.Context, manifest journal.Manifest, turns *membership) (retry int, err error) {
	ref, files := journal.RefOf(manifest.Window.Window), map[string][]byte{}
	var tags []journal.TagLine
	var fresh []journal.Export
	for _, part := range turns.shares() {
		tags = append(tags, part.tagLines(ref.ID, e.Now())...)
		if _, kept := turns.kept[part.session.ID]; kept {
			continue
		}
		session, err := e.withTurns(ctx, part.session, part.summaries())
		if err != nil {
			return 0, err
		}
		entry, err := exportSession(ref.ID, session, files)
		if err != nil {
			return 0, err
		}
		fresh = append(fresh, entry)
	}
	manifest.Errors = slices.DeleteFunc(manifest.Errors, func(failure journal.ManifestError) bool { return strings.HasPrefix(failure.Message, exportFailed) })
	err = e.journal.Locked(ctx, func() error {
		if err := e.journal.SaveExports(ref, files); err != nil {
			retry, manifest.Errors = 1, append(manifest.Errors, journal.ManifestError{Code: string(reply.SystemFailed), Message: exportFailed + err.Error()})
			for i := range fresh {
				fresh[i].SHA256, fresh[i].MDSHA256 = "", ""
			}
		}
		manifest.Exports = slices.AppendSeq(fresh, maps.Values(turns.kept))
		slices.SortFunc(manifest.Exports, func(a, b journal.Export) int { return strings.Compare(a.SessionID, b.SessionID) })
		if err := e.journal.SaveManifest(manifest); err != nil {
			return err
		}
		err := e.journal.SaveTags(ref, tags)
		if disk.Refuses(err) {
			retry = 1
		}
		return unlessRefused(err)
	})
	return retry, err
}

func (s share) tagLines(window string, now chat.Time) (lines []journal.TagLine) {
	for _, tag := range s.session.Tags {
		lines = append(lines, journal.TagLine{Tag: tag, WindowID: window, SessionID: s.session.ID, IndexedAt: now})
	}
	for _, turn := range s.turns {
		for _, tag := range turn.Tags {
			lines = append(lines, journal.TagLine{Tag: tag.Name, WindowID: window, SessionID: s.session.ID, TurnID: turn.ID, IndexedAt: now})
		}
	}
	return lines
}

// windowExport is the content of a window's <session>.json.
type windowExport struct {
	WindowID  string `json:"window_id"`
	SessionID string `json:"session_id"`
	// Archive is the folder of the raw source, from the top of the journal.
	Archive string `json:"archive"`
	chat.Session
}

// exportSession adds a session's two files to files, and returns its manifest entry.
func exportSession(window string, session chat.Session, files map[string][]byte) (journal.Export, error) {
	// These tell of the whole session and of today, and would rewrite old windows for nothing.
	session.Updated, session.Usage, session.ArchiveOnly = 0, chat.Usage{}, false
	name := chat.FileName(session.ID)
	entry := journal.Export{
		SessionID: session.ID, Title: session.Title, FileName: name + ".json", MDName: name + ".md",
		Fingerprint: chat.Fingerprint(session.Turns), Tags: slices.Clone(session.Tags),
	}
	for _, turn := range session.AllTurns() {
		entry.TurnIDs, entry.Tags = append(entry.TurnIDs, turn.ID), append(entry.Tags, turn.Tags...)
		session.Updated, session.Usage = max(session.Updated, turn.Time), session.Usage.Plus(turn.Usage)
	}
	entry.Tags = slices.Compact(slices.Sorted(slices.Values(entry.Tags)))
	var data bytes.Buffer
	err := export.JSON(&data, windowExport{window, session.ID, journal.ArchivePath(session.Sources[0].Archive), session})
	// In UTC the file is the same wherever the journal is opened.
	files[entry.FileName], files[entry.MDName] = data.Bytes(), []byte(export.Markdown(session, time.UTC))
	entry.SHA256, entry.MDSHA256 = journal.Sum(files[entry.FileName]), journal.Sum(files[entry.MDName])
	return entry, err
}
