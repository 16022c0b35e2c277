package window

import (
	"context"
	"log/slog"
	"path/filepath"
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
	"cce/engine/store"
)

// Close closes the window with an id or, given none, the open one: that of
// the current folder if there are several. It always leaves a manifest, on a full disk once there is room.
func (s *Service) Close(ctx context.Context, id string) (result.WindowChange, error) {
	var window catalog.Window
	change := result.WindowChange{Code: reply.WindowClosed}
	err := s.Store.Deriving.Do(ctx, func() (err error) {
		if err := s.Store.ReloadWindows(ctx); err != nil {
			return err
		}
		if window, err = s.windowToClose(ctx, id); err != nil {
			return err
		}
		change.Undo = s.Records.undoer(step{s.Records.read(window), &window.Window})
		// The close time is stored first, so that a crash from here on loses only time.
		window.Closed, window.Reason = max(s.Home.Now(), window.Started), chat.ClosedByUser
		reply.NoteWrite(ctx)
		return s.Records.saveChange(ctx, &window.Window)
	})
	if err == nil {
		change.Errors, err = s.finishClosesIfPossible(context.WithoutCancel(ctx))
	}
	if err != nil {
		return result.WindowChange{}, err
	}
	return s.changeOf(ctx, window.ID, change)
}

// finishClosesIfPossible gives a full disk as a problem: the close is stored, and a later catch-up ends it.
func (s *Service) finishClosesIfPossible(ctx context.Context) ([]result.Problem, error) {
	err := s.FinishCloses(ctx)
	if disk.Refuses(err) {
		message := "the manifest of the closed window is written once it can be: " + s.Store.Explain(err).Error()
		return []result.Problem{{Path: s.Journal.Path(), Message: message}}, nil
	}
	return nil, err
}

func (s *Service) windowToClose(ctx context.Context, id string) (catalog.Window, error) {
	if id != "" {
		window, err := s.Find(ctx, id)
		if err == nil && !window.Open() {
			err = reply.Errorf(reply.NoOpenWindow, "Window '%s' is already closed.", window.ID)
		}
		return window, err
	}
	windows, err := s.Catalog.Windows.All(ctx)
	open := slices.DeleteFunc(windows, func(w catalog.Window) bool { return !w.Open() })
	here := slices.DeleteFunc(slices.Clone(open), func(w catalog.Window) bool { return !isOn(w.Window, s.Home.Config.Dir) })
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

// isOn reports whether a folder lies in any workspace of a window.
func isOn(window chat.Window, folder string) bool {
	return window.Workspace.Contains(folder) ||
		slices.ContainsFunc(window.Workspaces, func(w chat.Workspace) bool { return w.Contains(folder) })
}

// FinishCloses ends every close that has begun, in this process or in one that crashed.
func (s *Service) FinishCloses(ctx context.Context) error {
	windows, err := s.Catalog.Windows.All(ctx)
	for _, window := range slices.Backward(windows) {
		if err == nil && store.IsClosing(window) {
			err = s.finishClose(ctx, window.Window)
		}
	}
	return err
}

func (s *Service) finishClose(ctx context.Context, window chat.Window) error {
	began := time.Now()
	manifest := journal.Manifest{CCEVersion: s.Home.Config.Version}
	fail := func(code reply.Code, path, message string) {
		manifest.Errors = append(manifest.Errors, journal.ManifestError{Code: string(code), Path: path, Message: message})
	}
	since, err := s.Updater.baseline(window)
	if err != nil {
		fail(reply.SystemFailed, "", "only turns by their time are included, as the baseline cannot be read: "+err.Error())
	}
	changed := func(file discover.File) bool {
		return watches(window, file) && since.changed(file.Path, file.Stamp)
	}
	// A folder that is new, such as a worktree, may turn out to be of the window's project.
	report, scan, err := s.Syncer.SyncFiles(ctx, func(file discover.File) bool { return file.Modified() > since.started || changed(file) })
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

	err = s.Store.Deriving.Do(ctx, func() error {
		if err := s.Store.ReloadWindows(ctx); err != nil {
			return err
		}
		// Earlier windows get their late turns first, or those would count as appearing in this one.
		if err := s.Updater.UpdateStale(ctx); err != nil {
			fail(reply.SystemFailed, "", "earlier windows could not be amended: "+err.Error())
		}
		stored, err := s.Find(ctx, window.ID)
		if reply.CodeOf(err) == reply.NotFound || (err == nil && !store.IsClosing(stored)) {
			return nil // another process has finished or deleted it
		}
		if err != nil {
			return err
		}
		if err := s.Updater.followProject(ctx, &stored.Window); err != nil {
			return err
		}
		if manifest.Unexported, err = s.Updater.untimed(ctx, stored.Window); err != nil {
			return err
		}
		defer s.Home.Log.Write(ctx, slog.LevelInfo, logs.WindowEnd, "window closed", "window_id", window.ID, "reason", window.Reason)
		manifest.Window.Window, manifest.Telemetry.DurationMS = stored.Window, time.Since(began).Milliseconds()
		return s.Updater.updateWindow(ctx, stored, manifest, since)
	})
	if err != nil {
		return err
	}
	return s.Store.RetryLater(ctx, s.Updater.UpdateAll(ctx))
}

// bearingOn leaves out the problems of the scanned files that have not changed.
func bearingOn(found []result.Problem, scan discover.Scan, changed func(discover.File) bool) []result.Problem {
	if len(found) == 0 {
		return nil
	}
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

const uuidLength = 36

// probe says which backends have files for a window.
func probe(window chat.Window, scan discover.Scan) map[string]string {
	probes := map[string]string{}
	for _, backend := range source.Probes() {
		probes[backend] = "not_found"
	}
	// Nearly all files are named by a UUID, and those of one folder and extension are of one kind.
	asked := map[[2]string]bool{}
	for i := range scan.Files {
		file := &scan.Files[i]
		folder, name := filepath.Split(file.Path)
		extension := filepath.Ext(name)
		kind, plain := [2]string{folder, extension}, len(name)-len(extension) == uuidLength && strings.Count(name, "-") == 4
		if (!plain || !asked[kind]) && watches(window, *file) {
			probes[source.Identify(file.Path).Probe], asked[kind] = "found", asked[kind] || plain
		}
	}
	return probes
}
