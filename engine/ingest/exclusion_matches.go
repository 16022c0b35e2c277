package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/result"
)

// ExclusionMatches returns, for each of the exclude setting's entries, the workspaces with chats that it keeps out.
func (s *Syncer) ExclusionMatches(ctx context.Context, entries []string) ([]result.Exclusion, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	known, err := s.knownWorkspaces(ctx)
	if err != nil {
		return nil, err
	}
	matches := make([]result.Exclusion, len(entries))
	for i, entry := range entries {
		alone, err := s.Rules.apply(ctx, config.Settings{Exclude: []string{entry}})
		if err != nil {
			return nil, err
		}
		matches[i].Entry = entry
		for _, workspace := range known {
			if excluded, _ := alone.Exclusion.Excludes(workspace.Workspace); excluded { // the scan names a doubt
				matches[i].Workspaces = append(matches[i].Workspaces, workspace)
			}
		}
	}
	return matches, nil
}

// knownWorkspaces lists those that have chats: stored, in an agent's folders, or kept out before.
func (s *Syncer) knownWorkspaces(ctx context.Context) ([]result.ExcludedWorkspace, error) {
	scan, scanErr := s.RecentScan(ctx)
	overview, overviewErr := s.Rules.Catalog.Overview(ctx)
	keptOut, err := s.Rules.Journal.Excluded()
	if err = cmp.Or(scanErr, overviewErr, err); err != nil {
		return nil, err
	}
	known := map[[2]string]result.ExcludedWorkspace{}
	add := func(workspace chat.Workspace, stored int) {
		place := [2]string{workspace.Remote, cmp.Or(workspace.Path, workspace.Key)}
		known[place] = result.ExcludedWorkspace{Workspace: cmp.Or(known[place].Workspace, workspace), Stored: known[place].Stored + stored}
	}
	for _, session := range overview.Sessions {
		add(session.Stored.Workspace, 1)
	}
	for _, file := range scan.Files {
		add(file.Workspace, 0)
	}
	for _, workspace := range scan.Excluded {
		add(workspace, 0)
	}
	for id, folders := range keptOut {
		for _, folder := range folders {
			if scan.Excluded[id].Path == "" {
				add(chat.Workspace{Name: chat.BaseName(folder), Path: folder}, 0)
			}
		}
	}
	return slices.SortedFunc(maps.Values(known), func(a, b result.ExcludedWorkspace) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Key, b.Key))
	}), nil
}
