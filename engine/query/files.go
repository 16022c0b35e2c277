package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/result"
	"cce/engine/store"
)

// Files tells which chats touched a file, and why.
type Files struct {
	Home      *home.Home
	Catalog   *catalog.Catalog
	Server    *store.Server
	Snapshots *Snapshots
}

// List lists the files that chats edited or read, the latest first. Contains
// narrows them by path.
func (s *Files) List(ctx context.Context, contains string, scope Scope, page Page) (result.Files, error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return result.Files{}, err
	}
	wanted, err := snapshot.test(scope)
	if err != nil {
		return result.Files{}, err
	}
	touches, err := s.Catalog.Sessions.Touches(ctx, strings.TrimSpace(contains))
	// Two containers or hosts can each have a file of one path.
	type location struct{ remote, path string }
	places := map[location]int{}
	var files []result.File
	touches = slices.DeleteFunc(touches, func(touch catalog.Touch) bool {
		place := snapshot.At(touch.Row)
		return place.Turn == nil || (!touch.Edited && !touch.Read) || !wanted.turn(place.Session, place.Turn)
	})
	for _, touch := range CountOnce(touches, snapshot.placeOfTouch) {
		place := snapshot.At(touch.Row)
		workspace := place.Session.Workspace
		at := location{workspace.Remote, FullPath(workspace, touch.Path)}
		if _, listed := places[at]; !listed {
			project := snapshot.ProjectOf(place.Session).Name
			places[at], files = len(files), append(files, result.File{Path: at.path, Workspace: workspace, Project: project})
		}
		file := &files[places[at]]
		file.Last = max(file.Last, place.Session.When(place.Turn))
		if touch.Edited {
			file.Edits++
		}
		if touch.Read {
			file.Reads++
		}
	}
	slices.SortFunc(files, func(a, b result.File) int { return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Path, b.Path)) })
	shown := PageOf(files, page)
	for i := range shown {
		shown[i].Name = shown[i].Workspace.Relative(shown[i].Path)
	}
	return result.Files{Total: len(files), Files: shown}, err
}

// FullPath completes a path that a tool gave from the top of its workspace.
func FullPath(workspace chat.Workspace, path string) string {
	folder, separator := workspace.Folder(), "/"
	if folder == "" || isFullPath(path) {
		return path
	}
	if strings.Contains(folder, `\`) {
		separator = `\`
	}
	return strings.TrimSuffix(folder, separator) + separator + strings.TrimPrefix(strings.ReplaceAll(path, "/", separator), "."+separator)
}

// isFullPath knows the paths of every system, and URLs.
func isFullPath(path string) bool {
	path = chat.NormalPath(path)
	return strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/") || strings.Contains(path, ":")
}
