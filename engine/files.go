package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine/result"
)

// Files lists the files that chats edited or read, the latest first. Contains
// narrows them by path.
func (e *Engine) Files(ctx context.Context, contains, project string, page Page) (result.Files, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Files{}, err
	}
	touches, err := e.catalog.Touches(ctx, strings.TrimSpace(contains))
	wanted, places := book.inProject(project), map[string]int{}
	var files []result.File
	for _, touch := range touches {
		place := book.At(touch.Row)
		if place.Turn == nil || !wanted(place.Session) {
			continue
		}
		if _, listed := places[touch.Path]; !listed {
			places[touch.Path], files = len(files), append(files, result.File{Path: touch.Path, Workspace: place.Session.Workspace})
		}
		file := &files[places[touch.Path]]
		if file.Last = max(file.Last, place.Session.When(place.Turn)); touch.Edited {
			file.Edits++
		} else {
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
