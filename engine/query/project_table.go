package query

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/result"
)

// projectTable says which project each workspace and session is in. It is never changed.
type projectTable struct {
	// all is sorted with the most sessions first.
	all   []*result.Project
	byKey map[string]*result.Project
	// ofSession has at least one project for each session, its main one first.
	ofSession map[*chat.SessionSummary][]*result.Project
	// byFolder is keyed by folderKey. It leaves out folders too wide to be a project's.
	byFolder map[string]*result.Project
	userHome string
	// absolute spells out a path that was typed.
	absolute func(string) string
}

func newProjectTable(sessions []*chat.SessionSummary, saved []chat.Mark, repositories Repositories, place *home.Home) *projectTable {
	t := &projectTable{
		byKey: map[string]*result.Project{}, byFolder: map[string]*result.Project{},
		userHome: chat.NormalPath(place.Config.Env.Home()), absolute: place.Absolute,
		ofSession: make(map[*chat.SessionSummary][]*result.Project, len(sessions)),
	}
	for _, mark := range chat.SavedProjects(saved) {
		project := t.add(mark.Workspaces[0])
		project.Name, project.Saved = mark.Name, true
		for _, w := range mark.Workspaces[1:] {
			t.join(project, w)
		}
	}
	t.addUnsaved(sessions, repositories)
	for _, session := range sessions {
		t.place(session)
	}
	slices.SortFunc(t.all, func(a, b *result.Project) int {
		return cmp.Or(cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
	return t
}

func folderKey(remote, path string) string { return chat.NormalPath(remote + path) }

func (t *projectTable) add(first chat.Workspace) *result.Project {
	project := &result.Project{Workspace: first}
	t.all = append(t.all, project)
	t.join(project, first)
	return project
}

func (t *projectTable) join(project *result.Project, w chat.Workspace) {
	if t.byKey[w.Key] != nil {
		return
	}
	t.byKey[w.Key], project.Workspaces = project, append(project.Workspaces, w)
	folder := chat.NormalPath(w.Folder())
	if key := folderKey(w.Remote, folder); strings.Contains(folder, "/") && folder != t.userHome && t.byFolder[key] == nil {
		t.byFolder[key] = project
	}
}

// addUnsaved gives each other workspace a project, the outer folders first. A
// subfolder joins the project above it if the user has set that up, or if no
// editor opened the subfolder, as when Copilot CLI was merely started there.
// Before either, a workspace joins the project of its git repository.
func (t *projectTable) addUnsaved(sessions []*chat.SessionSummary, repositories Repositories) {
	var workspaces []chat.Workspace
	seen := map[string]int{}
	for _, session := range sessions {
		for _, w := range session.Stored.Workspaces {
			if at, known := seen[w.Key]; !known {
				seen[w.Key], workspaces = len(workspaces), append(workspaces, w)
			} else if workspaces[at].Editor == "" {
				workspaces[at].Editor = w.Editor
			}
		}
	}
	slices.SortStableFunc(workspaces, func(a, b chat.Workspace) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	heads := repositories.heads(t.all, workspaces)
	for _, w := range workspaces {
		head, shared := heads[w.Key]
		switch above := t.above(w.Remote, w.Folder()); {
		case t.byKey[w.Key] != nil:
		case shared && (above == nil || !above.Saved || !repositories.Same(above.Key, w.Key)):
			if t.byKey[head.Key] == nil {
				t.add(head)
			}
			t.join(t.byKey[head.Key], w)
		case above != nil && (above.Saved || w.Editor == ""):
			t.join(above, w)
		default:
			t.add(w)
		}
	}
}

// above returns the project of the nearest folder that is, or holds, path.
func (t *projectTable) above(remote, path string) *result.Project {
	for key := folderKey(remote, path); key != ""; key = key[:max(strings.LastIndexByte(key, '/'), 0)] {
		if project := t.byFolder[key]; project != nil {
			return project
		}
	}
	return nil
}

func (t *projectTable) place(session *chat.SessionSummary) {
	projects := []*result.Project{t.byKey[session.BoundTo]}
	if projects[0] == nil {
		projects = projects[:0]
		for _, w := range session.Stored.Workspaces {
			if !slices.Contains(projects, t.byKey[w.Key]) {
				projects = append(projects, t.byKey[w.Key])
			}
		}
	}
	for _, project := range projects {
		project.Sessions, project.Active = project.Sessions+1, max(project.Active, session.Updated)
	}
	t.ofSession[session] = projects
}

// ProjectOf returns the main project of one of the snapshot's sessions.
func (s *Snapshot) ProjectOf(session *chat.SessionSummary) *result.Project {
	return s.projects.ofSession[session][0]
}

// isProject returns a test for a project's name, or the name, key or folder of any of its workspaces.
// A path that is none of these, such as ".", stands for the project that it lies in.
func (s *Snapshot) isProject(text string) func(*result.Project) bool {
	named, matching := IsWorkspace(text), map[*result.Project]bool{}
	for _, project := range s.projects.all {
		if named(project.Workspace) || slices.ContainsFunc(project.Workspaces, named) {
			matching[project] = true
		}
	}
	first, _, _ := strings.Cut(filepath.ToSlash(text), "/")
	if len(matching) == 0 && (first == "." || first == ".." || first == "~" || filepath.IsAbs(text)) {
		if project := s.projects.above("", s.projects.absolute(text)); project != nil {
			matching[project] = true
		}
	}
	return func(project *result.Project) bool { return matching[project] }
}

// InProject returns a test for the sessions of a project. An empty one passes every session.
func (s *Snapshot) InProject(project string) func(*chat.SessionSummary) bool {
	if project == "" {
		return func(*chat.SessionSummary) bool { return true }
	}
	wanted := s.isProject(project)
	return func(session *chat.SessionSummary) bool {
		return slices.ContainsFunc(s.projects.ofSession[session], wanted)
	}
}

// ProjectAround returns the project of a workspace. One that has no chats yet is a project of its own.
func (s *Snapshot) ProjectAround(w chat.Workspace) result.Project {
	if project := cmp.Or(s.projects.byKey[w.Key], s.projects.byKey[w.FolderKey()]); project != nil {
		return *project
	}
	return result.Project{Workspace: w, Workspaces: []chat.Workspace{w}}
}
