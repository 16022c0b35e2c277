package knowledge

import (
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/result"
)

// projectFinder finds the project that a card, a learning or a context is for.
type projectFinder struct {
	*query.Projects
	marks *marks.Service
}

// named finds the project that text names. An empty text gives the zero project, which stands for all.
func (f projectFinder) named(ctx context.Context, text string) (result.Project, error) {
	if strings.TrimSpace(text) == "" {
		return result.Project{}, nil
	}
	return f.Find(ctx, text)
}

// saved is named for something that is about to be stored, and needs the project to last.
func (f projectFinder) saved(ctx context.Context, text string) (result.Project, error) {
	project, err := f.named(ctx, text)
	if err != nil || project.Key == "" || project.Unassigned() {
		return result.Project{}, err
	}
	return project, f.marks.SaveProject(ctx, project)
}

// belongs reports whether an item's project is this one. A hand may have written a name or a folder for a key.
func belongs(project result.Project, of string) bool {
	return project.Key == "" || strings.EqualFold(project.Name, of) ||
		slices.ContainsFunc(project.Workspaces, func(w chat.Workspace) bool {
			return w.Key == of || (of != "" && chat.NormalPath(w.Path) == chat.NormalPath(of))
		})
}
