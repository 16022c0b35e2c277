package window

import (
	"cmp"
	"context"
	"errors"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/ingest"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/secrets"
)

// PastWindow describes a window to make afterwards: of the stretch with an id, or
// else over a span. From and To are as typed; an empty workspace means all.
type PastWindow struct{ Name, Workspace, From, To, Stretch string }

// Add makes a closed window, with just the turns of a stretch, or with all whose time lies in a past span.
func (s *Service) Add(ctx context.Context, past PastWindow) (result.WindowChange, error) {
	window, err := past.window(s.Home.Now())
	if err != nil {
		return result.WindowChange{}, err
	}
	scan, err := s.scanFor(ctx, past)
	if err == nil {
		err = s.setProject(ctx, &window, cmp.Or(past.Workspace, chat.AllKey), scan)
	}
	if err != nil {
		return result.WindowChange{}, err
	}
	manifest := journal.Manifest{CCEVersion: s.Home.Config.Version, Window: journal.ManifestWindow{Window: window}}
	err = s.Store.Deriving.Do(ctx, func() (err error) {
		if past.Stretch != "" {
			err = s.takeStretch(ctx, &manifest, past.Stretch)
		} else {
			err = s.Updater.listTimeless(ctx, &manifest, window.Spans)
		}
		if err != nil {
			return err
		}
		manifest.Telemetry.BackendProbes = probe(manifest.Window.Window, scan)
		return s.Records.create(ctx, &manifest)
	})
	if err != nil {
		return result.WindowChange{}, err
	}
	undo := s.Records.undoer(step{after: &manifest.Window.Window})
	return s.changeOf(ctx, manifest.Window.ID, result.WindowChange{Code: reply.WindowClosed, Undo: undo})
}

// scanFor reads what is new before a span is taken. A stretch is taken as it was shown, so it need not wait for that.
func (s *Service) scanFor(ctx context.Context, past PastWindow) (discover.Scan, error) {
	if past.Stretch != "" {
		return s.Syncer.RecentScan(ctx)
	}
	_, scan, err := s.Syncer.SyncFiles(ctx, ingest.EveryFile)
	return scan, err
}

func (p PastWindow) window(now chat.Time) (window chat.Window, err error) {
	window.Reason = chat.MadeAfterwards
	window.Name, err = input.Text("name", p.Name, input.MaxTitle)
	switch {
	case err != nil:
		return window, err
	case p.Stretch == "":
		return withSpan(window, &p.From, new(cmp.Or(p.To, "now")), now)
	case p.From+p.To+p.Workspace != "":
		return window, reply.Errorf(reply.BadRequest, "A stretch has its own span and project. Give either it, or those.")
	}
	return window, nil
}

// nameRunes is the most that a window's name takes of a session's title.
const nameRunes = 60

// takeStretch gives a new window's manifest the project, span and turns of a stretch, and its name if it has none.
func (s *Service) takeStretch(ctx context.Context, manifest *journal.Manifest, id string) error {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return err
	}
	stretch, err := snapshot.Stretch(id)
	if err != nil {
		return err
	}
	window := &manifest.Window.Window
	window.Workspace, window.Workspaces, window.Fixed = stretch.Project.Workspace, stretch.Project.Workspaces, true
	// A window with no time of closing would be open.
	window.Started, window.Closed = max(stretch.Started, 1), max(stretch.Ended, 1)
	manifest.Unexported = turnLists(stretch.Parts)
	if window.Name == "" {
		session := stretch.MainSession()
		window.Name, window.NamedAfter = chat.Excerpt(secrets.MaskCut(session.Title), nameRunes), session.ID
	}
	return nil
}

// create gives a closed window its id, and writes its files.
func (r *Records) create(ctx context.Context, manifest *journal.Manifest) error {
	others, err := r.Catalog.Windows.All(ctx)
	if err != nil {
		return err
	}
	window := &manifest.Window.Window
	window.ID = newWindowID(window.Started, others)
	if err := r.stamp(ctx, window); err != nil {
		return err
	}
	reply.NoteWrite(ctx)
	if err := r.Updater.updateWindow(ctx, catalog.Window{Window: *window}, *manifest, nil); err != nil {
		return errors.Join(err, r.removeFiles(ctx, *window))
	}
	return nil
}
