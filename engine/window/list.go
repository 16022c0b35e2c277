package window

import (
	"context"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/result"
)

// Get returns a window without what it holds.
func (s *Service) Get(ctx context.Context, id string) (chat.Window, error) {
	window, err := s.Find(ctx, id)
	return window.Window, err
}

// List lists the windows, newest first.
func (s *Service) List(ctx context.Context) (result.Windows, error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return result.Windows{}, err
	}
	var list result.Windows
	for _, window := range snapshot.Windows {
		list.Windows = append(list.Windows, snapshot.Window(window))
	}
	return list, nil
}

// Find finds a window by its id, a unique prefix of that, a name that only it has, or Last.
func (s *Service) Find(ctx context.Context, id string) (catalog.Window, error) {
	windows, err := s.Catalog.Windows.All(ctx)
	if err != nil {
		return catalog.Window{}, err
	}
	if id == query.Last && len(windows) > 0 {
		return windows[0], nil
	}
	at, err := input.ByPrefix("Window", id, windows, func(w catalog.Window) string { return w.ID })
	if err == nil {
		return windows[at], nil
	}
	var ids []string
	named := slices.DeleteFunc(windows, func(w catalog.Window) bool { return id == "" || !strings.EqualFold(w.Name, id) })
	for _, window := range named {
		ids = append(ids, window.ID)
	}
	if len(named) == 1 {
		return named[0], nil
	} else if len(named) > 1 {
		err = input.Ambiguous("Window", id, ids)
	}
	return catalog.Window{}, err
}

// changeOf describes a window after a change to it.
func (s *Service) changeOf(ctx context.Context, id string, change result.WindowChange) (result.WindowChange, error) {
	window, err := s.Find(ctx, id)
	if err != nil {
		return change, err
	}
	change.Window = query.DescribeWindow(window)
	change.Window.SessionCount, change.Window.TurnCount, err = s.Catalog.Windows.MemberCounts(ctx, id)
	if err != nil || !journal.HasManifest(window.Revision) {
		return change, err
	}
	ref := journal.RefOf(window.Window)
	manifest, err := s.Journal.Windows.Manifest(ref)
	change.ManifestPath, change.Errors = s.Journal.Windows.ManifestPath(ref), manifestProblems(manifest)
	return change, err
}

func manifestProblems(manifest journal.Manifest) (found []result.Problem) {
	for _, failure := range manifest.Errors {
		found = append(found, result.Problem{Path: failure.Path, Message: failure.Message})
	}
	return found
}

// LeftOut returns the sessions that were taken out of a window.
func (s *Service) LeftOut(ctx context.Context, window chat.Window) (sessions []*chat.SessionSummary, err error) {
	for _, id := range window.LeftOut {
		session, err := s.Catalog.Sessions.Summary(ctx, id)
		if err != nil {
			return nil, err
		}
		if session != nil {
			sessions = append(sessions, session)
		}
	}
	return sessions, nil
}
