package ingest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/fsnotify/fsnotify"

	"cce/engine/discover"
	"cce/engine/logs"
	"cce/engine/source"
)

const (
	// debounce lets the editor finish a save before it is read.
	debounce = 400 * time.Millisecond
	// tick is how often the newest files, and other processes' work, are looked at.
	tick = 500 * time.Millisecond
	// hotFiles is how many of the newest files that is. Events do not cross WSL's
	// or a network's mounts, and these are the ones likely to change.
	hotFiles = 16

	// A full scan comes after idleFactor times what the last one took. It stats on
	// several cores, so on two this keeps the scans under half a percent of one.
	idleFactor  = 450
	minFullScan = 1500 * time.Millisecond
	maxFullScan = 2 * time.Minute
)

// watcher is the state of Watch.
type watcher struct {
	service *Syncer
	// events is nil where the system has no notifications to spare.
	events *fsnotify.Watcher
	// hot holds the stamps of the newest files, their folders, and own.
	hot map[string]discover.Stamp
	// own holds those of CCE's files that others write to, from before the last round.
	own      map[string]discover.Stamp
	revision string
	backoff  databaseBackoff
	// blocked means that the disk took no write after the last round.
	blocked bool
}

// Watch keeps the journal up with the editors until ctx ends, and holds the index
// meanwhile. A round that fails is logged, shown by Progress and tried again.
func (s *Syncer) Watch(ctx context.Context) {
	w := &watcher{service: s, backoff: newDatabaseBackoff()}
	var notified <-chan fsnotify.Event
	var failures <-chan error
	if events, err := fsnotify.NewWatcher(); err != nil {
		s.Home.Log.Write(ctx, slog.LevelWarn, logs.Sync, "no file notifications; polling only", "error", err)
	} else {
		w.events, notified, failures = events, events.Events, events.Errors
		defer func() { s.Home.LogFault(ctx, events.Close()) }()
	}
	defer s.Indexer.Keep(ctx)()

	ticker, due := time.NewTicker(tick), time.NewTimer(0)
	defer ticker.Stop()
	for soon := false; ; {
		changed := false
		select {
		case <-ctx.Done():
			return
		case event := <-notified:
			changed = !event.Has(fsnotify.Chmod) && w.backoff.due(source.DatabaseOf(event.Name), time.Now())
		case err := <-failures:
			s.Home.Log.Write(ctx, slog.LevelWarn, logs.Sync, "file notifications were lost; scanning instead", "error", err)
			changed = true
		case <-ticker.C:
			changed = w.poll(ctx)
		case <-due.C:
			soon = false
			due.Reset(w.round(ctx))
		}
		if changed && !soon {
			soon = true
			due.Reset(debounce)
		}
	}
}

// round syncs, and returns how long to wait if nothing is seen to change.
func (w *watcher) round(ctx context.Context) time.Duration {
	s, began := w.service, time.Now()
	w.own = map[string]discover.Stamp{}
	for _, path := range append(s.Knowledge.Watched(), s.Home.SettingsPath(), s.Journal.HookQueue.Path()) {
		w.own[path] = stampAt(path)
	}
	report, err := s.sync(ctx, func(file discover.File) bool { return w.backoff.admits(file, began) })
	took := time.Since(began)
	failure := ""
	err = s.Store.Explain(errors.Join(err, s.Server.Republish(ctx)))
	w.blocked = false
	if err != nil || s.Store.CacheInMemory() {
		refusal := s.Store.CheckSaving()
		w.blocked, err = refusal != nil, cmp.Or(refusal, err)
	}
	if err != nil {
		failure = err.Error()
	}
	if _, before := s.Activity.Progress(); failure != before {
		s.Home.LogFault(ctx, err)
		s.Activity.SetFailure(failure)
	}
	scan, _ := s.RecentScan(ctx)
	if w.aim(scan) || len(report.Sessions) > 0 {
		// What was written to a folder before it was watched raised no event.
		return minFullScan
	}
	return min(max(took*idleFactor, minFullScan), maxFullScan)
}

// poll reports whether a sync is called for, and passes on other processes' changes.
func (w *watcher) poll(ctx context.Context) bool {
	s := w.service
	revision, err := s.Store.Revision(ctx)
	if err != nil || !s.Catalog.Usable() || (w.blocked && s.Store.CheckSaving() == nil) {
		return true
	}
	if revision != w.revision {
		w.revision = revision
		s.Activity.Notify()
		s.Indexer.RefreshSoon()
	}
	for path, stamp := range w.hot {
		if stampAt(path) != stamp {
			return true
		}
	}
	return false
}

// stampAt also accepts a folder, whose time changes when a file is added to it.
func stampAt(path string) discover.Stamp {
	if stamp, err := discover.StampOf(path); err == nil {
		return stamp
	}
	info, err := os.Stat(path)
	if err != nil {
		return discover.Stamp{}
	}
	return discover.StampIn(info)
}

// maxWatched bounds what is watched: the folders and, on macOS, which spends a descriptor on each, their files.
const maxWatched = 2000

// foldersToWatch returns as many of a scan's folders as may be watched, those of the newest files first.
func foldersToWatch(scan discover.Scan, filesCount bool) map[string]bool {
	var folders []string
	files := map[string]int{}
	for i := range scan.Files {
		folder, _ := filepath.Split(scan.Files[i].Path)
		if files[folder]++; files[folder] == 1 {
			folders = append(folders, filepath.Clean(folder))
		}
	}
	wanted, left := map[string]bool{}, maxWatched
	for _, folder := range append(folders, scan.Folders...) {
		cost := 1
		if filesCount {
			cost += files[folder+string(filepath.Separator)] + otherEntries
		}
		if !wanted[folder] && cost <= left {
			wanted[folder], left = true, left-cost
		}
	}
	return wanted
}

// otherEntries is a guess at what a folder holds besides chats.
const otherEntries = 20

// aim points the notifications and the polling at what a scan found, the newest
// first. It reports whether it watches any folder that it did not before.
func (w *watcher) aim(scan discover.Scan) (added bool) {
	w.hot = maps.Clone(w.own)
	for _, file := range scan.Files[:min(hotFiles, len(scan.Files))] {
		// A store that is JSON stands for a tree of files, and its stamp is theirs.
		if file.Store != discover.IsChatName(file.Path) {
			folder := filepath.Dir(file.Path)
			w.hot[file.Path], w.hot[folder] = file.Stamp, stampAt(folder)
		}
	}
	if w.events == nil {
		return false
	}
	wanted := foldersToWatch(scan, runtime.GOOS == "darwin")
	for _, folder := range w.events.WatchList() {
		if !wanted[folder] {
			_ = w.events.Remove(folder) // it fails if the folder is gone, which ends the watch too
		}
		delete(wanted, folder)
	}
	for folder := range wanted {
		// A folder that cannot be watched is still polled.
		added = w.events.Add(folder) == nil || added
	}
	return added
}
