package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
)

// Projects lists the projects, with the sessions that are in none.
func (e *Engine) Projects(ctx context.Context) (list result.Projects, err error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return list, err
	}
	for _, project := range book.projects.all {
		if !project.Unassigned() {
			list.Projects = append(list.Projects, *project)
		}
	}
	for _, session := range book.Sessions {
		if book.projectOf(session).Unassigned() && !session.Dismissed && !session.Asked() {
			list.Unassigned = append(list.Unassigned, session)
		}
	}
	return list, nil
}

// Placed lists the latest sessions of a project, or of all, each with its project. It leaves out those that wait as unassigned.
func (e *Engine) Placed(ctx context.Context, project string, page Page) (placed []result.Placed, err error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return nil, err
	}
	wanted := book.inProject(project)
	for _, session := range book.Sessions {
		if of := book.projectOf(session); wanted(session) && (!of.Unassigned() || session.Dismissed) {
			placed = append(placed, result.Placed{Session: session, Project: of.Key})
		}
	}
	return PageOf(placed, page), nil
}

// ProjectOf returns a session's project, which for an unassigned one is a stand-in.
func (e *Engine) ProjectOf(ctx context.Context, sessionID string) (result.Project, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Project{}, err
	}
	if session := book.Session(sessionID); session != nil {
		return *book.projectOf(session), nil
	}
	return result.Project{}, Unknown("Session", sessionID)
}

// ProjectAt returns the project that a folder of this machine lies in. With none, its key is empty.
func (e *Engine) ProjectAt(ctx context.Context, folder string) (result.Project, error) {
	book, err := e.currentLedger(ctx)
	if err != nil || folder == "" {
		return result.Project{}, err
	}
	if project := book.projects.above("", e.absolute(folder)); project != nil {
		return *project, nil
	}
	return result.Project{}, nil
}

// NewProjectAt returns a reference to the project that the first of folders would make,
// or "" if they are all missing, or too wide to be one: the user's home, or above it.
func (e *Engine) NewProjectAt(ctx context.Context, folders []string) (string, error) {
	for _, folder := range folders {
		tooWide := chat.Workspace{Path: folder}.Contains(e.config.Env.Home())
		if info, err := os.Stat(folder); err == nil && info.IsDir() && !tooWide {
			project, err := e.Project(ctx, folder)
			return project.Ref(), err
		}
	}
	return "", nil
}

// Project finds a project by its name, a key or a folder. A folder of this machine
// that lies in no project gives a new one, which is not saved yet.
func (e *Engine) Project(ctx context.Context, text string) (result.Project, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Project{}, err
	}
	text = strings.TrimSpace(text)
	wanted := book.isProject(text)
	var found, named []*result.Project
	var names, choices []string
	for _, project := range book.projects.all {
		if names = append(names, project.Name); wanted(project) {
			found, choices = append(found, project), append(choices, project.Remote+project.Path)
		}
		if strings.EqualFold(project.Name, text) {
			named = append(named, project)
		}
	}
	switch {
	case len(named) == 1:
		return *named[0], nil
	case len(found) == 1:
		return *found[0], nil
	case len(found) > 1:
		return result.Project{}, reply.Errorf(reply.Ambiguous, "“%s” fits more than one project. Give its folder: %s.", text, strings.Join(choices, ", "))
	}
	if info, statErr := os.Stat(e.absolute(text)); statErr == nil && info.IsDir() && text != "" && !e.config.Confined {
		if project, err := e.ProjectAt(ctx, text); err != nil || project.Key != "" {
			return project, err
		}
		workspace, err := e.scanner.WorkspaceAt(e.absolute(text))
		return result.Project{Workspace: workspace, Workspaces: []chat.Workspace{workspace}}, err
	}
	const shown = 12
	return result.Project{}, reply.Errorf(reply.NotFound, "There is no project “%s”. Give a folder, or one of these names: %s.", text, strings.Join(names[:min(len(names), shown)], ", "))
}

// SaveProject records a project as it now is, so that it outlasts its sessions.
func (e *Engine) SaveProject(ctx context.Context, project result.Project) error {
	if project.Saved {
		return nil
	}
	return e.addMarks(ctx, projectMark(project.Name, project.Workspaces))
}

func projectMark(name string, workspaces []chat.Workspace) chat.Mark {
	return chat.Mark{Kind: chat.ProjectMark, Name: name, Workspaces: workspaces}
}

// ProjectChange holds what to change of a project. An empty field changes nothing.
type ProjectChange struct {
	Name string
	// Merge names a project, or a folder, that joins it. Split names one of its
	// workspaces, which becomes a project of its own.
	Merge, Split string
}

// ChangeProject renames a project, merges another into it or splits a workspace off.
func (e *Engine) ChangeProject(ctx context.Context, text string, change ProjectChange) (changed result.ProjectChange, err error) {
	project, err := e.Project(ctx, text)
	if err != nil {
		return changed, err
	}
	name, err := Typed("name", change.Name, maxTitle)
	if err != nil {
		return changed, err
	}
	if name == "" {
		name = project.Name
	}
	// Folders may share a name, but the user is kept from making two projects alike by mistake.
	if namesake, err := e.Project(ctx, name); err == nil && name != project.Name && namesake.Key != project.Key && strings.EqualFold(namesake.Name, name) && change.Merge == "" {
		return changed, reply.Errorf(reply.BadRequest, "There already is a project “%s”. Merge the two, or choose another name.", namesake.Name)
	}
	marks := []chat.Mark{projectMark(name, slices.Clone(project.Workspaces))}
	changed.Message = fmt.Sprintf("Saved the project “%s”.", name)
	if change.Merge != "" {
		other, err := e.Project(ctx, change.Merge)
		if err != nil {
			return changed, err
		}
		if other.Key == project.Key {
			return changed, reply.Errorf(reply.BadRequest, "%s is already part of “%s”.", change.Merge, name)
		}
		marks[0].Workspaces = append(marks[0].Workspaces, other.Workspaces...)
		changed.Message = fmt.Sprintf("Merged “%s” into “%s”.", other.Name, name)
	}
	if change.Split != "" {
		at := slices.IndexFunc(marks[0].Workspaces, isWorkspace(change.Split))
		if at < 0 || len(marks[0].Workspaces) == 1 {
			return changed, reply.Errorf(reply.BadRequest, "“%s” is not one of several workspaces of “%s”.", change.Split, name)
		}
		split := marks[0].Workspaces[at]
		marks[0].Workspaces = slices.Delete(marks[0].Workspaces, at, at+1)
		marks = append(marks, projectMark(split.Name, []chat.Workspace{split}))
		changed.Message = fmt.Sprintf("“%s” is now a project of its own.", split.Name)
	}
	if err := e.addMarks(ctx, marks...); err != nil {
		return changed, err
	}
	if changed.Project, err = e.Project(ctx, marks[0].Workspaces[0].Key); err != nil {
		return changed, err
	}
	changed.Warnings = e.extension.Refresh(ctx, nil)
	return changed, nil
}

// Bind puts a session in a project, whatever its folder. With no project it goes
// back to its folder's and, if dismissed, no longer waits as unassigned.
func (e *Engine) Bind(ctx context.Context, sessionID, project string, dismissed bool) (result.Mark, error) {
	mark, did := chat.Mark{Kind: chat.BindMark, Off: dismissed}, "Cleared the project"
	if dismissed {
		did = "Stopped asking for a project"
	} else if project != "" {
		into, err := e.Project(ctx, project)
		if err == nil && into.Sessions == 0 {
			err = e.SaveProject(ctx, into)
		}
		if err != nil {
			return result.Mark{}, err
		}
		mark.To, mark.Name, did = into.Key, into.Name, fmt.Sprintf("Set the project “%s”", into.Name)
	}
	return e.mark(ctx, Ref{Session: sessionID}, mark, did)
}
