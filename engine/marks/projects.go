package marks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// SaveProject records a project as it now is, so that it outlasts its sessions.
func (s *Service) SaveProject(ctx context.Context, project result.Project) error {
	if project.Saved {
		return nil
	}
	return s.addMarks(ctx, projectMark(project.Name, project.Workspaces))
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
func (s *Service) ChangeProject(ctx context.Context, text string, change ProjectChange) (changed result.ProjectChange, err error) {
	project, err := s.Projects.Find(ctx, text)
	if err != nil {
		return changed, err
	}
	name, err := input.Text("name", change.Name, input.MaxTitle)
	if err != nil {
		return changed, err
	}
	if name == "" {
		name = project.Name
	}
	// Folders may share a name, but the user is kept from making two projects alike by mistake.
	namesake, findErr := s.Projects.Find(ctx, name)
	inUse := findErr == nil && namesake.Key != project.Key && strings.EqualFold(namesake.Name, name)
	joining, _ := s.Projects.Find(ctx, change.Merge) // the merge below says if there is none
	if inUse && name != project.Name && (change.Merge == "" || joining.Key != namesake.Key) {
		return changed, reply.Errorf(reply.BadRequest,
			"There already is a project “%s”. Merge the two, or choose another name.", namesake.Name)
	}
	marks := []chat.Mark{projectMark(name, slices.Clone(project.Workspaces))}
	changed.Message = fmt.Sprintf("Saved the project “%s”.", name)
	if change.Merge != "" {
		other, err := s.Projects.Find(ctx, change.Merge)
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
		at := slices.IndexFunc(marks[0].Workspaces, query.IsWorkspace(change.Split))
		if at < 0 || len(marks[0].Workspaces) == 1 {
			return changed, reply.Errorf(reply.BadRequest, "“%s” is not one of several workspaces of “%s”.", change.Split, name)
		}
		split := marks[0].Workspaces[at]
		marks[0].Workspaces = slices.Delete(marks[0].Workspaces, at, at+1)
		list, err := s.Projects.List(ctx)
		if err != nil {
			return changed, err
		}
		others := slices.DeleteFunc(list.Projects, func(other result.Project) bool { return other.Key == project.Key })
		marks = append(marks, projectMark("", []chat.Workspace{split}))
		marks[0].Name, marks[1].Name = namesAfterSplit(marks[0], split, others)
		changed.Message = fmt.Sprintf("“%s” is now a project of its own, apart from “%s”.", marks[1].Name, marks[0].Name)
	}
	if err := s.addMarks(ctx, marks...); err != nil {
		return changed, err
	}
	if changed.Project, err = s.Projects.Find(ctx, marks[0].Workspaces[0].Key); err != nil {
		return changed, err
	}
	changed.Warnings = s.Knowledge.Refresh(ctx, nil)
	return changed, nil
}

// RestoreProjects makes projects again what they were when they were listed. One that was not saved then is no longer saved.
func (s *Service) RestoreProjects(ctx context.Context, projects []result.Project) error {
	marks := make([]chat.Mark, len(projects))
	for i, project := range projects {
		marks[i] = projectMark(project.Name, project.Workspaces)
		marks[i].Off = !project.Saved
	}
	if err := s.addMarks(ctx, marks...); err != nil {
		return err
	}
	s.Knowledge.Refresh(ctx, nil)
	return nil
}

// Bind puts a session in a project, whatever its folder. With no project it goes
// back to its folder's and, if dismissed, no longer waits as unassigned.
func (s *Service) Bind(ctx context.Context, sessionID, project string, dismissed bool) (result.Mark, error) {
	mark, did := chat.Mark{Kind: chat.BindMark, Off: dismissed}, "Cleared the project"
	if dismissed {
		did = "Stopped asking for a project"
	} else if project != "" {
		into, err := s.Projects.Find(ctx, project)
		if err == nil && into.Sessions == 0 {
			err = s.SaveProject(ctx, into)
		}
		if err != nil {
			return result.Mark{}, err
		}
		mark.To, mark.Name, did = into.Key, into.Name, fmt.Sprintf("Set the project “%s”", into.Name)
	}
	return s.mark(ctx, query.Ref{Session: sessionID}, did, mark)
}
