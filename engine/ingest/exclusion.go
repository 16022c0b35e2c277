package ingest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/exclude"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
)

// Settings are the settings as one operation applies them.
type Settings struct {
	config.Settings
	Exclusion *Exclusion
}

// CaptureSettings spells out each project that exclude names as its workspaces. A name
// keeps the meaning that it last had, so that a rename lets no chat in.
func (r *Rules) CaptureSettings(ctx context.Context) (Settings, error) {
	settings, err := r.Home.Settings()
	applied, applyErr := r.apply(ctx, settings)
	return applied, cmp.Or(err, applyErr)
}

func (r *Rules) apply(ctx context.Context, settings config.Settings) (Settings, error) {
	x := &Exclusion{Rules: r.excludeRules(settings.Exclude), sessions: journal.SessionFolders{}, met: map[string]bool{}}
	if len(settings.Exclude) == 0 {
		return Settings{settings, x}, nil
	}
	marks, err := r.Catalog.Marks.OfKind(ctx, chat.ProjectMark)
	var clones []string
	if err == nil {
		clones, err = r.clonesOfNamed(ctx, x, chat.SavedProjects(marks))
	}
	named := slices.DeleteFunc(marks, func(mark chat.Mark) bool { return !x.KeepsOut("", chat.Workspace{Name: mark.Name}) })
	settings.Exclude = slices.Concat(settings.Exclude, clones)
	for _, project := range chat.SavedProjects(named) {
		for _, w := range project.Workspaces {
			settings.Exclude = append(settings.Exclude, w.Key)
		}
	}
	x.Rules = r.excludeRules(settings.Exclude)
	machines, machinesErr := r.Catalog.Marks.OfKind(ctx, chat.MachineMark)
	for _, mark := range machines {
		x.AddHome(mark.Home)
	}
	err = errors.Join(err, machinesErr)
	if err == nil {
		x.sessions, err = r.Journal.Excluded()
	}
	return Settings{settings, x}, err
}

func (r *Rules) excludeRules(list []string) *exclude.Rules {
	return exclude.New(list, r.Scanner, r.Home.Config.Home, r.Home.Config.Env.Home())
}

// Exclusion applies the rules to sessions. It remembers the folders for which one was kept
// out, as the evidence can go: a workspace's file is deleted, or a hook's event is processed.
type Exclusion struct {
	*exclude.Rules

	mu       sync.Mutex
	sessions journal.SessionFolders
	unsaved  bool
	doubt    error
	// met holds the folders that a scan found excluded.
	met map[string]bool
	// scanned is a scan's Excluded. It is set for an import, whose files may lie anywhere.
	scanned map[string]chat.Workspace
}

// decide is where the exclude setting is decided: for a workspace, a session, a reading or all three, as the
// rest may be zero. With a doubt, the session is to be held back. A nil Exclusion keeps nothing out.
func (x *Exclusion) decide(id string, workspace chat.Workspace, reading chat.Reading) (excluded bool, doubt error) {
	if x == nil {
		return false, nil
	}
	if excluded, _ := x.Excludes(x.scanned[id]); excluded {
		return true, nil
	}
	x.remember(id, reading.Folders...)
	x.mu.Lock()
	reading.Folders = slices.Concat(x.sessions[id], reading.Folders)
	x.mu.Unlock()
	if excluded, doubt = x.ExcludesReading(workspace, reading); doubt != nil {
		x.mu.Lock()
		x.doubt = doubt
		x.mu.Unlock()
	}
	return excluded, doubt
}

// Doubt names a file that has held something back, if any has.
func (x *Exclusion) Doubt() result.Problem {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.doubt == nil {
		return result.Problem{}
	}
	return result.ProblemOf("", x.doubt)
}

// keepsOut is decide for what is left out in silence, doubts included.
func (x *Exclusion) keepsOut(id string, workspace chat.Workspace, reading chat.Reading) bool {
	excluded, doubt := x.decide(id, workspace, reading)
	return excluded || doubt != nil
}

// KeepsOut is keepsOut for a session that has not been read.
func (x *Exclusion) KeepsOut(id string, workspace chat.Workspace) bool {
	return x.keepsOut(id, workspace, chat.Reading{})
}

// remember notes those of a session's folders that are excluded.
func (x *Exclusion) remember(id string, folders ...string) {
	for _, folder := range folders {
		if excluded, _ := x.Excludes(chat.Workspace{}, folder); excluded && id != "" {
			x.mu.Lock()
			x.unsaved = x.sessions.Add(id, folder) || x.unsaved
			x.mu.Unlock()
		}
	}
}

// remembered returns the ids of the sessions that have been kept out.
func (x *Exclusion) remembered() []string {
	if x == nil {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Sorted(maps.Keys(x.sessions))
}

func (r *Rules) saveExclusion(ctx context.Context, x *Exclusion) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.unsaved {
		return nil
	}
	x.unsaved = false
	return r.Journal.Locked(ctx, func() error { return r.Journal.AddExcluded(x.sessions) })
}

// scanAdmitted scans every root for the files that are not kept out, and names what is in doubt.
func (r *Rules) scanAdmitted(settings Settings) discover.Scan {
	var roots []string
	for _, root := range slices.Concat(r.Home.Config.Roots, settings.Roots) {
		roots = append(roots, r.Home.Absolute(root))
	}
	x, doubts := settings.Exclusion, map[string]result.Problem{}
	search := source.Search{Named: roots, OwnChats: r.Journal.Chats.Path(), Off: settings.AgentsOff()}
	search.Excludes = func(workspace chat.Workspace) bool {
		excluded, doubt := x.decide("", workspace, chat.Reading{})
		if excluded {
			x.mu.Lock()
			x.met[workspace.Folder()] = true
			x.mu.Unlock()
		}
		if doubt != nil {
			problem := heldBack(doubt)
			doubts[problem.Path] = problem
		}
		return excluded || doubt != nil
	}
	scan := source.Scan(r.Scanner, search)
	scan.Problems = slices.DeleteFunc(scan.Problems, func(problem result.Problem) bool { return doubts[problem.Path].Path != "" })
	for _, path := range slices.Sorted(maps.Keys(doubts)) {
		scan.Problems = append(scan.Problems, doubts[path])
	}
	members := map[chat.Workspace][]string{}
	for id, workspace := range scan.Excluded {
		if _, known := members[workspace]; !known {
			members[workspace], _ = source.FoldersOf(r.Scanner, workspace) // its fault is among the doubts
		}
		x.remember(id, members[workspace]...)
		// Outside an editor's storage, a session can have files that name no folder.
		if workspace.Editor == "" {
			x.remember(id, workspace.Path)
		}
	}
	if len(x.sessions) > 0 {
		scan.Files = slices.DeleteFunc(scan.Files, func(file discover.File) bool {
			return x.KeepsOut(source.SessionIDOf(file.Path), chat.Workspace{})
		})
	}
	return scan
}

// heldBack words a doubt of the rules.
func heldBack(doubt error) result.Problem {
	problem := result.ProblemOf("", doubt)
	problem.Message = "the chats of its workspace are not stored until this is mended: " + problem.Message
	return problem
}
