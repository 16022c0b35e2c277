package engine

import (
	"context"
	"maps"
	"slices"
	"sync"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/exclude"
	"cce/engine/journal"
	"cce/engine/result"
)

// captureSettings are the settings as one operation applies them.
type captureSettings struct {
	config.Settings
	exclusion *exclusion
}

// captureSettings spells out each project that exclude names as its workspaces. A name
// keeps the meaning that it last had, so that a rename lets no chat in.
func (e *Engine) captureSettings(ctx context.Context) (captureSettings, error) {
	settings, err := e.Settings()
	x := &exclusion{Rules: e.excludeRules(settings.Exclude), sessions: journal.SessionFolders{}}
	if err != nil || len(settings.Exclude) == 0 {
		return captureSettings{settings, x}, err
	}
	marks, err := e.catalog.Marks(ctx, chat.ProjectMark)
	named := slices.DeleteFunc(marks, func(mark chat.Mark) bool { return !x.keepsOut("", chat.Workspace{Name: mark.Name}) })
	settings.Exclude = slices.Clone(settings.Exclude)
	for _, project := range chat.SavedProjects(named) {
		for _, w := range project.Workspaces {
			settings.Exclude = append(settings.Exclude, w.Key)
		}
	}
	x.Rules = e.excludeRules(settings.Exclude)
	if err == nil {
		x.sessions, err = e.journal.Excluded()
	}
	return captureSettings{settings, x}, err
}

func (e *Engine) excludeRules(list []string) *exclude.Rules {
	return exclude.New(list, e.scanner, e.config.Home, e.config.Env.Home())
}

// ExcludeRules returns the rules that the settings now give. They can be asked of a stored session too.
func (e *Engine) ExcludeRules(ctx context.Context) (*exclude.Rules, error) {
	settings, err := e.captureSettings(ctx)
	return settings.exclusion.Rules, err
}

// exclusion applies the rules to sessions. It remembers the folders for which one was kept
// out, as the evidence can go: a workspace's file is deleted, or a hook's event worked off.
type exclusion struct {
	*exclude.Rules

	mu       sync.Mutex
	sessions journal.SessionFolders
	unsaved  bool
}

// judge is Excludes with the folders remembered of a session.
func (x *exclusion) judge(id string, workspace chat.Workspace, folders ...string) (bool, error) {
	x.mu.Lock()
	folders = slices.Concat(folders, x.sessions[id])
	x.mu.Unlock()
	return x.Excludes(workspace, folders...)
}

// keepsOut also holds back what is in doubt.
func (x *exclusion) keepsOut(id string, workspace chat.Workspace) bool {
	excluded, doubt := x.judge(id, workspace)
	return excluded || doubt != nil
}

// remember notes those of a session's folders that are excluded.
func (x *exclusion) remember(id string, folders ...string) {
	for _, folder := range folders {
		if excluded, _ := x.Excludes(chat.Workspace{}, folder); excluded && id != "" {
			x.mu.Lock()
			x.unsaved = x.sessions.Add(id, folder) || x.unsaved
			x.mu.Unlock()
		}
	}
}

func (e *Engine) saveExclusion(ctx context.Context, x *exclusion) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.unsaved {
		return nil
	}
	x.unsaved = false
	return e.journal.Locked(ctx, func() error { return e.journal.AddExcluded(x.sessions) })
}

// scanAdmitted scans roots for the files that are not kept out, and names what is in doubt.
func (e *Engine) scanAdmitted(roots []string, x *exclusion) discover.Scan {
	doubts := map[string]discover.Problem{}
	scan := e.scanner.Scan(roots, func(workspace chat.Workspace) bool {
		excluded, doubt := x.Excludes(workspace)
		if doubt != nil {
			problem := heldBack(doubt)
			doubts[problem.Path] = discover.Problem(problem)
		}
		return excluded || doubt != nil
	}, e.journal.ChatsPath())
	scan.Problems = slices.DeleteFunc(scan.Problems, func(problem discover.Problem) bool { return doubts[problem.Path].Path != "" })
	for _, path := range slices.Sorted(maps.Keys(doubts)) {
		scan.Problems = append(scan.Problems, doubts[path])
	}
	members := map[chat.Workspace][]string{}
	for id, workspace := range scan.Excluded {
		if _, known := members[workspace]; !known && workspace.MultiRoot() {
			members[workspace], _ = e.scanner.FoldersOf(workspace) // its fault is among the doubts
		}
		x.remember(id, members[workspace]...)
	}
	if len(x.sessions) > 0 {
		scan.Files = slices.DeleteFunc(scan.Files, func(file discover.File) bool {
			return x.keepsOut(discover.SessionIDOf(file.Path), chat.Workspace{})
		})
	}
	return scan
}

// heldBack words a doubt of the rules.
func heldBack(doubt error) result.Problem {
	problem := result.Problem(discover.ProblemOf("", doubt))
	problem.Message = "the chats of its workspace are not stored until this is mended: " + problem.Message
	return problem
}
