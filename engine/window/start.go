// Package window keeps the windows of work and their manifests.
package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
	"cce/engine/usage"
)

// Service starts, closes, edits and lists windows.
type Service struct {
	Home      *home.Home
	Activity  *activity.Tracker
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Scanner   *discover.Scanner
	Store     *store.Store
	Snapshots *query.Snapshots
	Projects  *query.Projects
	Timeline  *query.Timeline
	Syncer    *ingest.Syncer
	Sessions  *query.Sessions
	Usage     *usage.Service
	Updater   *Updater
	Records   *Records
}

// Start opens a window on the project of a workspace, given by its folder, name or key,
// or chat.AllKey. With none it uses that of the current folder, else the best
// ranked. A window that is open there is closed first.
func (s *Service) Start(ctx context.Context, name, workspace string) (result.WindowChange, error) {
	change := result.WindowChange{Code: reply.WindowStarted}
	name, err := input.Text("name", name, input.MaxTitle)
	if err != nil {
		return change, err
	}
	// What is there now is read first, so that it does not count as appearing later.
	// That would make the user wait for a long sync, so then the baseline notes what is unread.
	task, _ := s.Activity.Progress()
	busy := (task.Task == activity.TaskReading || task.Task == activity.TaskRebuilding) && task.Total >= ingest.FollowedJobs
	_, scan, err := s.Syncer.SyncFiles(ctx, func(discover.File) bool { return !busy })
	if err != nil {
		return change, err
	}
	window := journal.OpenWindow{Window: chat.Window{Name: name}}
	if err := s.setProject(ctx, &window.Window, workspace, scan); err != nil {
		return change, err
	}
	baseline, err := s.baselineOf(ctx, window.Window, scan)
	if err != nil {
		return change, err
	}
	for _, root := range scan.Roots {
		if root.Found {
			window.Roots = append(window.Roots, root.Path)
		}
	}
	err = s.Store.Deriving.Do(ctx, func() error {
		closes, err := s.openWindow(ctx, &window, baseline)
		for _, closed := range closes {
			change.Replaced = closed.after
		}
		change.Undo = s.Records.undoer(append([]step{{after: &window.Window}}, closes...)...)
		return err
	})
	if err == nil && change.Replaced != nil {
		change.Errors, err = s.finishClosesIfPossible(ctx)
	}
	if err == nil {
		err = s.Store.RetryLater(ctx, s.Updater.UpdateAll(ctx))
	}
	if err != nil {
		return change, err
	}
	s.Home.Log.Write(ctx, slog.LevelInfo, logs.WindowStart, "window started", "window_id", window.ID, "workspace_key", window.Workspace.Key)
	return s.changeOf(ctx, window.ID, change)
}

// openWindow stores a new window, and begins to close the one that it replaces.
func (s *Service) openWindow(ctx context.Context, window *journal.OpenWindow, baseline journal.Baseline) (closes []step, err error) {
	if err := s.Store.ReloadWindows(ctx); err != nil {
		return nil, err
	}
	windows, err := s.Catalog.Windows.All(ctx)
	if err != nil {
		return nil, err
	}
	window.Started = startAfter(windows, s.Home.Now())
	var running []chat.Window
	for _, other := range windows {
		if other.Open() && SameProject(other.Window, window.Window) {
			running = append(running, other.Window)
			other.Closed, other.Reason = max(window.Started-1, other.Started), chat.ClosedByOverlap
			closes = append(closes, step{s.Records.read(other), &other.Window})
			if err := s.Records.saveChange(ctx, &other.Window); err != nil {
				return nil, err
			}
		}
	}
	window.ID, window.Changed = newWindowID(window.Started, windows), window.Started
	if err := s.Journal.Locked(ctx, func() error { return s.Journal.Windows.Start(*window, baseline) }); err != nil {
		return nil, s.undoStart(ctx, window.Window, running, err)
	}
	reply.NoteWrite(ctx)
	s.Updater.rememberBaseline(*window, baseline)
	return closes, s.Store.ReloadWindows(ctx)
}

// SameProject reports whether two windows are on one project, or both on all, so that only one of them can be open.
func SameProject(a, b chat.Window) bool {
	if a.Workspace.Key == chat.AllKey || b.Workspace.Key == chat.AllKey {
		return a.Workspace.Key == b.Workspace.Key
	}
	return a.Covers(b.Workspace) || b.Covers(a.Workspace)
}

// undoStart undoes a start that failed for a cause, and reopens the windows that were running.
func (s *Service) undoStart(ctx context.Context, window chat.Window, running []chat.Window, cause error) error {
	cause = errors.Join(cause, s.Records.removeFiles(ctx, window))
	for _, other := range running {
		if err := s.Records.saveUnclosed(ctx, other); err != nil {
			return reply.Errorf(reply.SystemFailed, "“%s” is closed, but no window was started: %w",
				other.Title(), s.Store.Explain(errors.Join(cause, err)))
		}
	}
	return cause
}

// startAfter returns now or, if that is a moment in which another window started
// or closed, the first moment after. Spans include both of their ends.
func startAfter(others []catalog.Window, now chat.Time) chat.Time {
	start := now
	for _, other := range others {
		if last := max(other.Started, other.Closed); last <= now.Add(clockSlack) {
			start = max(start, last+1)
		}
	}
	return start
}

func newWindowID(started chat.Time, others []catalog.Window) string {
	for {
		id := chat.WindowID(started, rand.IntN(10_000)) //nolint:gosec // it is no secret
		if !slices.ContainsFunc(others, func(other catalog.Window) bool { return other.ID == id }) {
			return id
		}
	}
}

// watches reports whether a window has to look at a file.
func watches(window chat.Window, file discover.File) bool {
	return file.Workspace.Key == "" || window.Covers(file.Workspace)
}

func (s *Service) baselineOf(ctx context.Context, window chat.Window, scan discover.Scan) (journal.Baseline, error) {
	known, err := s.Catalog.Files.All(ctx)
	baseline := make(journal.Baseline, len(scan.Files))
	documents := ingest.DocumentsIn(known)
	for _, file := range scan.Files {
		if !watches(window, file) || (source.IsBundle(file.Path) && !file.Store) {
			continue
		}
		// Of a store's chats, only those that the archive cannot vouch for need a place.
		for _, last := range documents[file.Path] {
			if last.Status != "" {
				baseline[last.Path] = journal.BaselineFile{Path: last.Path, ModTime: int64(ingest.StampOf(last).Modified()), Unread: true}
			}
		}
		id := source.SessionIDOf(file.Path)
		key := id
		for n := 2; baseline[key].Path != ""; n++ {
			key = fmt.Sprintf("%s#%d", id, n)
		}
		last, read := known[file.Path]
		// A log that grew since the scan has been read further than the scan says.
		behind := cmp.Or(cmp.Compare(last.ModTime, file.ModTime), cmp.Compare(last.Size, file.Size)) < 0
		unread := !read || last.Status != "" || behind
		baseline[key] = journal.BaselineFile{Path: file.Path, ModTime: int64(file.Modified()), Size: file.Size, Unread: unread}
	}
	return baseline, err
}
