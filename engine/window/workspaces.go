package window

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/input"
	"cce/engine/query"
	"cce/engine/reply"
)

// Workspaces lists those that a window can be started on, the default first.
func (s *Service) Workspaces(ctx context.Context) ([]chat.Workspace, error) {
	scan, err := s.Syncer.RecentScan(ctx)
	if err != nil {
		return nil, err
	}
	return s.rankedWorkspaces(ctx, scan)
}

// rankedWorkspaces ranks the editors' workspaces with those known only from
// their chats, as Copilot CLI's are.
func (s *Service) rankedWorkspaces(ctx context.Context, scan discover.Scan) ([]chat.Workspace, error) {
	used, err := s.Catalog.Sessions.Workspaces(ctx)
	candidates := slices.Clone(scan.Candidates)
	for _, workspace := range used {
		if workspace.Key != chat.ImportedKey {
			candidates = append(candidates, discover.Candidate{Workspace: workspace.Workspace, Sessions: 1, Active: workspace.Active})
		}
	}
	var ranked []chat.Workspace
	listed := map[string]bool{}
	for _, candidate := range discover.Rank(candidates, s.Home.Config.Dir, s.Home.Now()) {
		if key := candidate.Workspace.Key; !listed[key] {
			listed[key], ranked = true, append(ranked, candidate.Workspace)
		}
	}
	return ranked, err
}

// setProject puts a window on the project of a workspace, given as Start takes it.
func (s *Service) setProject(ctx context.Context, window *chat.Window, choice string, scan discover.Scan) error {
	if choice == chat.AllKey {
		window.Workspace = chat.AllWorkspaces()
		return nil
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err == nil {
		window.Workspace, err = s.chooseWorkspace(ctx, choice, scan, snapshot)
	}
	if err != nil || window.Workspace.Key == chat.AllKey {
		return err
	}
	project := snapshot.ProjectAround(window.Workspace)
	window.Workspace.Name, window.Workspaces = project.Name, project.Workspaces
	return nil
}

func (s *Service) chooseWorkspace(ctx context.Context, choice string, scan discover.Scan,
	snapshot *query.Snapshot) (chat.Workspace, error) {
	ranked, err := s.rankedWorkspaces(ctx, scan)
	if err != nil || choice == "" {
		return append(ranked, chat.AllWorkspaces())[0], err
	}
	folder := s.Home.Absolute(choice)
	// A folder of another system is no full path here, so it is compared as given too.
	for _, fits := range []func(chat.Workspace) bool{query.IsWorkspace(folder), query.IsWorkspace(choice)} {
		fitting := slices.DeleteFunc(slices.Clone(ranked), func(w chat.Workspace) bool { return !fits(w) })
		apart := func(w chat.Workspace) bool {
			return w.Path != fitting[0].Path && !snapshot.ProjectAround(fitting[0]).Has(w.Key)
		}
		if at := slices.IndexFunc(fitting, apart); at >= 0 {
			return chat.Workspace{}, reply.Errorf(reply.Ambiguous, "'%s' fits several workspaces, such as %s and %s. Give its folder.",
				choice, fitting[0].Path, fitting[at].Path)
		}
		if len(fitting) > 0 {
			return fitting[0], nil
		}
	}
	project, err := s.Projects.Find(ctx, choice)
	if err == nil && (project.Has(choice) || (strings.EqualFold(project.Name, choice) && project.Saved)) {
		return project.Workspace, nil
	}
	var closest chat.Workspace
	for _, workspace := range ranked {
		if workspace.Contains(folder) && len(workspace.Path) > len(closest.Path) && workspace.Folder() != s.Home.Config.Env.Home() {
			closest = workspace
		}
	}
	_, statErr := os.Stat(folder)
	switch {
	case closest.Key != "" && (statErr == nil || filepath.IsAbs(choice)):
		return closest, nil
	case statErr == nil:
		return s.Scanner.WorkspaceAt(folder)
	}
	names := []string{chat.AllKey}
	for _, workspace := range ranked {
		if len(names) <= 2*input.MaxSuggestions && !slices.Contains(names, workspace.Name) {
			names = append(names, workspace.Name)
		}
	}
	return closest, reply.Errorf(reply.NotFound, "'%s' is neither a folder nor a known workspace. Try one of: %s.",
		choice, strings.Join(names, ", "))
}
