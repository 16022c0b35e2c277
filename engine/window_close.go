package engine

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/disk"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
)

// CloseWindow closes the window with an id or, given none, the open one: that of
// the current folder if there are several. It always leaves a manifest, on a full disk once there is room.
func (e *Engine) CloseWindow(ctx context.Context, id string) (result.WindowChange, error) {
	var window catalog.Window
	err := e.deriving.Do(ctx, func() (err error) {
		if err := e.reloadWindows(ctx); err != nil {
			return err
		}
		if window, err = e.windowToClose(ctx, id); err != nil {
			return err
		}
		// The close time is stored first, so that a crash from here on loses only time.
		window.Closed, window.Reason = max(e.Now(), window.Started), chat.ClosedByUser
		reply.NoteWrite(ctx)
		return e.saveUnclosed(ctx, window.Window)
	})
	change := result.WindowChange{Code: reply.WindowClosed}
	if err == nil {
		change.Errors, err = e.finishClosesIfPossible(context.WithoutCancel(ctx))
	}
	if err != nil {
		return result.WindowChange{}, err
	}
	return e.changeOf(ctx, window.ID, change)
}

// finishClosesIfPossible gives a full disk as a problem: the close is stored, and a later catch-up ends it.
func (e *Engine) finishClosesIfPossible(ctx context.Context) ([]result.Problem, error) {
	err := e.finishCloses(ctx)
	if disk.Refuses(err) {
		return []result.Problem{{Path: e.JournalPath(), Message: "the manifest of the closed window is written once it can be: " + e.Explain(err).Error()}}, nil
	}
	return nil, err
}

func (e *Engine) windowToClose(ctx context.Context, id string) (catalog.Window, error) {
	if id != "" {
		window, err := e.window(ctx, id)
		if err == nil && !window.Open() {
			err = reply.Errorf(reply.NoOpenWindow, "Window '%s' is already closed.", window.ID)
		}
		return window, err
	}
	windows, err := e.catalog.Windows(ctx)
	open := slices.DeleteFunc(windows, func(w catalog.Window) bool { return !w.Open() })
	here := slices.DeleteFunc(slices.Clone(open), func(w catalog.Window) bool { return !w.Workspace.Contains(e.config.Dir) })
	switch {
	case err != nil:
		return catalog.Window{}, err
	case len(open) == 0:
		return catalog.Window{}, reply.Errorf(reply.NoOpenWindow, "No window is open.")
	case len(open) == 1:
		return open[0], nil
	case len(here) == 1:
		return here[0], nil
	}
	var choices []string
	for _, window := range open {
		choices = append(choices, window.ID+" ("+window.Workspace.Name+")")
	}
	return catalog.Window{}, reply.Errorf(reply.Ambiguous, "Several windows are open. Name one: %s.", strings.Join(choices, ", "))
}

// saveUnclosed stores a change to a window that has no manifest yet. The caller
// holds the derive lock.
func (e *Engine) saveUnclosed(ctx context.Context, window chat.Window) error {
	stored, err := e.journal.OpenWindow(journal.RefOf(window))
	if stored.Window = window; err == nil {
		err = e.journal.Locked(ctx, func() error { return e.journal.SaveOpenWindow(stored) })
	}
	if err != nil {
		return err
	}
	return e.noteWindow(ctx, window)
}

// finishCloses ends every close that has begun, in this process or in one that crashed.
func (e *Engine) finishCloses(ctx context.Context) error {
	windows, err := e.catalog.Windows(ctx)
	for _, window := range slices.Backward(windows) {
		if err == nil && isClosing(window) {
			err = e.finishClose(ctx, window.Window)
		}
	}
	return err
}

func (e *Engine) finishClose(ctx context.Context, window chat.Window) error {
	began := time.Now()
	manifest := journal.Manifest{CCEVersion: e.config.Version}
	fail := func(code reply.Code, path, message string) {
		manifest.Errors = append(manifest.Errors, journal.ManifestError{Code: string(code), Path: path, Message: message})
	}
	since, err := e.baseline(window)
	if err != nil {
		fail(reply.SystemFailed, "", "only turns by their time are included, as the baseline cannot be read: "+err.Error())
	}
	changed := func(file discover.File) bool {
		return watches(window, file) && since.changed(file.Path, file.Stamp)
	}
	report, scan, err := e.syncFiles(ctx, changed)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		fail(reply.SystemFailed, "", err.Error())
	}
	for _, problem := range bearingOn(report.Errors, scan, changed) {
		fail(reply.ParseFailed, problem.Path, problem.Path+": "+problem.Message)
	}
	manifest.Telemetry.BackendProbes = probe(window, scan)

	err = e.deriving.Do(ctx, func() error {
		if err := e.reloadWindows(ctx); err != nil {
			return err
		}
		// Earlier windows take their late turns first, or those would count as appearing in this one.
		if err := e.settleStale(ctx); err != nil {
			fail(reply.SystemFailed, "", "earlier windows could not be amended: "+err.Error())
		}
		stored, err := e.window(ctx, window.ID)
		if reply.CodeOf(err) == reply.NotFound || (err == nil && !isClosing(stored)) {
			return nil // another process has finished or deleted it
		}
		if err != nil {
			return err
		}
		defer e.log.Write(ctx, slog.LevelInfo, logs.WindowEnd, "window closed", "window_id", window.ID, "reason", window.Reason)
		manifest.Window.Window, manifest.Telemetry.DurationMS = stored.Window, time.Since(began).Milliseconds()
		return e.settle(ctx, stored, manifest, since)
	})
	if err != nil {
		return err
	}
	return e.putOff(ctx, e.settleWindows(ctx))
}

// bearingOn leaves out the problems of the scanned files that have not changed.
func bearingOn(found []result.Problem, scan discover.Scan, changed func(discover.File) bool) []result.Problem {
	passedOver := make(map[string]bool, len(found))
	for _, problem := range found {
		passedOver[problem.Path] = false
	}
	for _, file := range scan.Files {
		if _, troubled := passedOver[file.Path]; troubled {
			passedOver[file.Path] = !changed(file)
		}
	}
	return slices.DeleteFunc(found, func(problem result.Problem) bool { return passedOver[problem.Path] })
}

// probe says which backends have files for a window.
func probe(window chat.Window, scan discover.Scan) map[string]string {
	probes := map[string]string{}
	for _, backend := range source.BackendNames() {
		probes[backend] = "not_found"
	}
	for _, file := range scan.Files {
		if watches(window, file) {
			probes[source.BackendName(file.Path)] = "found"
		}
	}
	return probes
}
