// Package outcome works out what came of a turn, with no model: the gist of its final answer,
// the files that it changed, how its tests and commands went, and its commits.
package outcome

import (
	"slices"

	"cce/engine/chat"
	"cce/engine/diff"
)

// Of returns the outcome of a turn.
func Of(turn chat.Turn) chat.Outcome {
	var outcome chat.Outcome
	var files Files
	var commands Commands
	for part := range turn.AllParts() {
		for _, edit := range part.Edits() {
			if edit.Path != "" && edit.Outcome == "" {
				files.Add(chat.FileChange{Path: edit.Path, Kind: edit.Kind, LineCounts: linesOf(edit)})
			}
		}
		if part.Command != "" {
			commands.addCall(*part)
			outcome.Commits = addCommits(outcome.Commits, *part)
		}
	}
	outcome.Files, outcome.Commands = files.List, commands.List()
	outcome.Gist, outcome.Decision = gistOf(turn, len(outcome.Files)+len(outcome.Commits) > 0)
	outcome.Undone = slices.Contains(turn.Labels, chat.LabelUndone)
	if turn.State != chat.Complete {
		outcome.State = turn.State
	}
	return outcome
}

// Files adds up changes by file.
type Files struct {
	// List is in the order first changed.
	List   []chat.FileChange
	places map[string]int
}

// Add takes in the next change.
func (f *Files) Add(change chat.FileChange) {
	key := chat.NormalPath(change.Path)
	if at, ok := f.places[key]; ok {
		f.List[at] = f.List[at].Then(change)
		return
	}
	if f.places == nil {
		f.places = map[string]int{}
	}
	f.places[key], f.List = len(f.List), append(f.List, change)
}

func linesOf(edit chat.Part) chat.LineCounts {
	plus, minus := diff.Sizes(edit)
	added, removed := new(int64(plus)), new(int64(minus))
	replaces := func(r chat.EditRange) bool { return r.Line != r.EndLine || r.Column != r.EndColumn }
	switch {
	case edit.HasOldText():
		return chat.LineCounts{Added: added, Removed: removed}
	case edit.Kind == chat.KindDelete:
		return chat.LineCounts{Added: new(int64(0))}
	case plus+minus == 0:
		return chat.LineCounts{}
	case edit.Kind == chat.KindCreate, len(edit.Ranges) > 0 && !slices.ContainsFunc(edit.Ranges, replaces):
		return chat.LineCounts{Added: added, Removed: removed}
	}
	return chat.LineCounts{Added: added}
}
