package recap

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/outcome"
	"cce/engine/query"
	"cce/engine/result"
)

// These say how much is named of a recap's only project, and of each of several.
const (
	maxFiles, maxFilesEach     = 8, 3
	maxCommits, maxCommitsEach = 6, 2
	maxChecks, maxChecksEach   = 3, 1
)

// changes holds each project's files, largest change first, its commits, and its tests and builds that passed.
type changes map[*result.Project]*chat.Outcome

func changesOf(w *work) changes {
	all := changes{}
	files := map[*result.Project]*outcome.Files{}
	for _, project := range w.projects {
		all[project], files[project] = &chat.Outcome{}, &outcome.Files{}
	}
	committed := map[string]bool{}
	for _, t := range w.turns {
		for _, file := range t.outcome.Files {
			if file.Path = nameOf(t.session.Workspace, file.Path); file.Path != "" {
				files[t.project].Add(file)
			}
		}
		for _, commit := range t.outcome.Commits {
			if key := cmp.Or(commit.Short(), commit.Subject); !committed[key] {
				committed[key], all[t.project].Commits = true, append(all[t.project].Commits, commit)
			}
		}
	}
	for project, commands := range w.commands {
		all[project].Files = listed(files[project].List)
		all[project].Commands = passedChecks(commands)
	}
	return all
}

// passedChecks returns the tests that are worth a mention and passed or, with none, the other commands that came to pass.
func passedChecks(commands []chat.CommandRuns) []chat.CommandRuns {
	passed := slices.DeleteFunc(chat.Outcome{Commands: commands}.Notable(), func(c chat.CommandRuns) bool { return !c.Passed })
	if slices.ContainsFunc(passed, func(c chat.CommandRuns) bool { return c.Kind == chat.CommandTest }) {
		return slices.DeleteFunc(passed, func(c chat.CommandRuns) bool { return c.Kind != chat.CommandTest })
	}
	return passed
}

// commandsOf follows each project's commands through its turns, so that one may fail in a session and pass in the next.
func commandsOf(w *work) map[*result.Project][]chat.CommandRuns {
	followed := map[*result.Project]*outcome.Commands{}
	for _, t := range w.turns {
		followed[t.project] = cmp.Or(followed[t.project], &outcome.Commands{})
		followed[t.project].Add(t.outcome.Commands)
	}
	lists := map[*result.Project][]chat.CommandRuns{}
	for project, commands := range followed {
		lists[project] = commands.List()
	}
	return lists
}

// nameOf returns a file's path within its workspace, with slashes. It is empty for a scratch file outside that.
func nameOf(workspace chat.Workspace, path string) string {
	name := strings.ReplaceAll(workspace.Relative(query.FullPath(workspace, path)), `\`, "/")
	scratch := strings.HasPrefix(name, "/tmp/") || strings.Contains(name, "/Temp/") || strings.Contains(name, "/.")
	if workspace.Path != "" && export.IsFullPath(name) && scratch {
		return ""
	}
	return name
}

// listed sorts files by the size of their change. It drops those that came and went, and
// the first folders of a full path, which mean nothing to a reader and may name the user.
func listed(files []chat.FileChange) []chat.FileChange {
	size := func(f chat.FileChange) int64 { return *cmp.Or(f.Added, new(int64)) + *cmp.Or(f.Removed, new(int64)) }
	files = slices.DeleteFunc(files, func(f chat.FileChange) bool { return f.Kind == chat.KindDelete && f.Removed != nil && size(f) == 0 })
	paths := make([]*string, len(files))
	for i := range files {
		paths[i] = &files[i].Path
	}
	export.ShortenPaths(paths)
	slices.SortStableFunc(files, func(a, b chat.FileChange) int { return cmp.Compare(size(b), size(a)) })
	return files
}

// texts returns those that may be quoted.
func (c changes) texts() (texts []*string) {
	for _, changed := range c {
		for i := range changed.Files[:min(len(changed.Files), maxFiles)] {
			texts = append(texts, &changed.Files[i].Path)
		}
		for i := max(0, len(changed.Commits)-maxCommits); i < len(changed.Commits); i++ {
			texts = append(texts, &changed.Commits[i].Subject)
		}
		for i := range changed.Commands {
			texts = append(texts, &changed.Commands[i].Command)
		}
	}
	return texts
}

func (c changes) lines(w *work) (lines []string) {
	changed := slices.DeleteFunc(slices.Clone(w.projects), func(p *result.Project) bool { return c[p].IsZero() })
	if len(w.projects) == 1 {
		return wholeChange(*c[w.projects[0]])
	}
	for _, project := range changed[:min(len(changed), maxProjects)] {
		lines = append(lines, w.bullet(project, briefChange(*c[project])))
	}
	return append(lines, more(len(changed)-maxProjects, "more project")...)
}

var fileNotes = map[string]string{chat.KindCreate: "new", chat.KindDelete: "deleted", chat.KindRename: "renamed"}

func fileLine(file chat.FileChange) string {
	return strings.TrimSpace(code(file.Path) + " " + bracketed(joined(", ", fileNotes[file.Kind], file.Text())))
}

func filesTotal(files []chat.FileChange) string {
	return joined(" ", result.Count(len(files), "file"), bracketed(chat.TotalLines(files).Text()))
}

// wholeChange gives a line to each file, commit and check.
func wholeChange(o chat.Outcome) (lines []string) {
	indent := ""
	if len(o.Files) > 3 {
		lines, indent = append(lines, "- "+filesTotal(o.Files)), "  "
	}
	for _, file := range o.Files[:min(len(o.Files), maxFiles)] {
		lines = append(lines, indent+"- "+fileLine(file))
	}
	for _, line := range more(len(o.Files)-maxFiles, "more file") {
		lines = append(lines, indent+line)
	}
	for _, commit := range last(o.Commits, maxCommits) {
		lines = append(lines, "- "+joined(" ", "Commit", commit.Short())+": "+text(commit.Subject))
	}
	lines = append(lines, more(len(o.Commits)-maxCommits, "earlier commit")...)
	for _, command := range last(o.Commands, maxChecks) {
		lines = append(lines, "- "+joined(" ", code(command.Command), command.Verdict(), bracketed(command.Tally))+".")
	}
	return lines
}

// briefChange fits a project on one line.
func briefChange(o chat.Outcome) string {
	var facts, names, hashes []string
	for _, file := range o.Files[:min(len(o.Files), maxFilesEach)] {
		names = append(names, code(chat.BaseName(file.Path)))
	}
	if len(o.Files) > maxFilesEach {
		facts = append(facts, filesTotal(o.Files)+", most in "+strings.Join(names, ", "))
	} else {
		facts = append(facts, joined(" ", strings.Join(names, ", "), bracketed(chat.TotalLines(o.Files).Text())))
	}
	for _, commit := range o.Commits {
		hashes = append(hashes, commit.Short())
	}
	if len(hashes) > maxCommitsEach || slices.Contains(hashes, "") {
		facts = append(facts, result.Count(len(hashes), "commit"))
	} else if len(hashes) > 0 {
		facts = append(facts, "committed as "+strings.Join(hashes, " and "))
	}
	for _, command := range last(o.Commands, maxChecksEach) {
		facts = append(facts, code(command.Command)+" "+command.Verdict())
	}
	return joined("; ", facts...)
}
