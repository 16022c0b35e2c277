package window

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/export"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/store"
)

// Updater works out which turns a window has, and writes its files.
type Updater struct {
	Home    *home.Home
	Journal *journal.Journal
	Catalog *catalog.Catalog
	Store   *store.Store

	mu sync.Mutex
	// baselines holds those of the windows that are not closed yet, which never change.
	baselines map[string]*baseline
}

// UpdateAll brings up to date the windows that a change may bear on: the
// turns of an open one, and the manifest and exports of a closed one.
func (u *Updater) UpdateAll(ctx context.Context) error {
	if stale, err := u.Catalog.Windows.Stale(ctx); err != nil || len(stale) == 0 {
		return err
	}
	return u.Store.Deriving.Do(ctx, func() error { return u.UpdateStale(ctx) })
}

// UpdateStale is settleWindows for a caller that holds the derive lock.
func (u *Updater) UpdateStale(ctx context.Context) error {
	// In the middle of a rebuild, turns that are only not read yet would seem gone.
	if state, err := u.Catalog.State(ctx); err != nil || !state.Complete {
		return err
	}
	if err := u.Store.ReloadWindows(ctx); err != nil {
		return err
	}
	stale, err := u.Catalog.Windows.Stale(ctx)
	if err == nil {
		err = u.restoreListed(ctx, stale)
	}
	if err != nil {
		return err
	}
	marksIntact := u.Journal.Marks.Intact()
	for _, window := range slices.Backward(stale) {
		if !store.IsClosing(window) {
			err = errors.Join(err, u.updateFromFiles(ctx, window, marksIntact))
		}
	}
	return err
}

// restoreListed gives closed windows the turns that their manifests list, which
// the catalog lacks after a rebuild. Otherwise the first to be settled could take another's.
func (u *Updater) restoreListed(ctx context.Context, windows []catalog.Window) error {
	closed := slices.DeleteFunc(slices.Clone(windows), func(w catalog.Window) bool { return !journal.HasManifest(w.Revision) })
	if len(closed) < 2 {
		return nil
	}
	members := map[string][]catalog.Member{}
	for _, window := range closed {
		manifest, err := u.Journal.Windows.Manifest(journal.RefOf(window.Window))
		if err != nil {
			continue // verify names the damage
		}
		listed, err := u.listedMembers(ctx, manifest.Exports)
		if err != nil {
			return err
		}
		members[window.ID] = listed.members()
	}
	return u.Store.Update(ctx, func(tx *catalog.Tx) {
		for id, listed := range members {
			tx.SetMembers(id, listed)
		}
	})
}

// updateFromFiles settles a window from its own files. If those cannot be read, it goes
// by what can; verify names the damage.
func (u *Updater) updateFromFiles(ctx context.Context, window catalog.Window, marksIntact bool) error {
	if window.Open() {
		since, _ := u.baseline(window.Window)
		return u.updateWindow(ctx, window, journal.Manifest{}, since)
	}
	manifest, err := u.Journal.Windows.Manifest(journal.RefOf(window.Window))
	if err != nil {
		window.Stale = -window.Stale
		return u.Store.Update(ctx, func(tx *catalog.Tx) { tx.PutWindow(window) })
	}
	if !marksIntact {
		// Its files may have the last copy of some marks, so they stay as they are until a repair.
		turns, err := u.membersOf(ctx, window.Window, manifest.Exports, nil)
		if window.Stale = -window.Stale; err != nil {
			return err
		}
		return u.Store.Update(ctx, func(tx *catalog.Tx) {
			tx.PutWindow(window)
			tx.SetMembers(window.ID, turns.members())
		})
	}
	return u.updateWindow(ctx, window, manifest, nil)
}

// updateWindow works out a window's turns and, unless it is open, writes its files
// around manifest. The caller holds the derive lock.
func (u *Updater) updateWindow(ctx context.Context, window catalog.Window, manifest journal.Manifest, since *baseline) error {
	turns, err := u.membersOf(ctx, window.Window, manifest.Exports, since)
	if err != nil {
		return err
	}
	settled, retry := window, 0
	if !window.Open() {
		if retry, err = u.writeWindow(ctx, manifest, turns); err != nil {
			if window.Revision == "" {
				return err
			}
			// It stays stale, but shows its turns though the disk took no write.
			return errors.Join(err, u.Store.Update(ctx, func(tx *catalog.Tx) { tx.SetMembers(window.ID, turns.members()) }))
		}
		if settled, err = u.Store.ReadWindow(journal.RefOf(window.Window)); err != nil {
			return err
		}
	}
	// Only the changes seen so far are struck off: a mark may have come meanwhile.
	settled.Stale = retry - window.Stale
	return u.Store.Update(ctx, func(tx *catalog.Tx) {
		tx.PutWindow(settled)
		tx.SetMembers(window.ID, turns.members())
		if store.IsClosing(window) {
			tx.OutdateWindowsAfter(window.Window)
		}
	})
}

// exportFailed starts the manifest's error for exports that could not be written.
const exportFailed = "the exports could not be written: "

// writeWindow writes a window's exports, manifest and tag index. If the exports
// fail, the manifest says so and retry is 1, as it is if the disk has no room for the index.
func (u *Updater) writeWindow(ctx context.Context, manifest journal.Manifest, turns *membership) (retry int, err error) {
	ref, files := journal.RefOf(manifest.Window.Window), map[string][]byte{}
	var tags []journal.TagLine
	var fresh []journal.Export
	for _, part := range turns.bySession() {
		tags = append(tags, tagLines(part, ref.ID, u.Home.Now())...)
		if _, kept := turns.kept[part.Session.ID]; kept {
			continue
		}
		session, err := u.Store.WithTurns(ctx, part.Session, part.Summaries())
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
	err = u.Journal.Locked(ctx, func() error {
		if err := u.Journal.Windows.SaveExports(ref, files); err != nil {
			retry, manifest.Errors = 1, append(manifest.Errors, journal.ManifestError{Code: string(reply.SystemFailed), Message: exportFailed + err.Error()})
			for i := range fresh {
				fresh[i].SHA256, fresh[i].MDSHA256 = "", ""
			}
		}
		manifest.Exports = slices.AppendSeq(fresh, maps.Values(turns.kept))
		slices.SortFunc(manifest.Exports, func(a, b journal.Export) int { return strings.Compare(a.SessionID, b.SessionID) })
		if err := u.Journal.Windows.SaveManifest(manifest); err != nil {
			return err
		}
		err := u.Journal.Windows.SaveTags(ref, tags)
		if disk.Refuses(err) {
			retry = 1
		}
		return store.UnlessRefused(err)
	})
	return retry, err
}

func tagLines(s query.SessionTurns, window string, now chat.Time) (lines []journal.TagLine) {
	for _, tag := range s.Session.Tags {
		lines = append(lines, journal.TagLine{Tag: tag, WindowID: window, SessionID: s.Session.ID, IndexedAt: now})
	}
	for _, turn := range s.Turns {
		for _, tag := range turn.Tags {
			lines = append(lines, journal.TagLine{Tag: tag.Name, WindowID: window, SessionID: s.Session.ID, TurnID: turn.ID, IndexedAt: now})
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
