package chat

import (
	"slices"
	"strconv"
	"strings"
)

// Outcome is what came of a turn, as far as its own record tells. Its texts have their secrets masked.
type Outcome struct {
	// Gist is the point of the final answer: one line of plain text, with any code between single backticks.
	Gist string `json:"gist,omitempty"`
	// Decision is the sentence with which the answer settles a choice outright, if it has one.
	Decision string `json:"decision,omitempty"`
	// State is empty for a turn that was completed, and Undone means that its edits were taken back.
	State  State `json:"state,omitempty"`
	Undone bool  `json:"undone,omitzero"`
	// Files is in the order first edited.
	Files []FileChange `json:"files,omitempty"`
	// Commands holds the tests and builds whose result is known, and any other command that failed.
	Commands []CommandRuns `json:"commands,omitempty"`
	Commits  []MadeCommit  `json:"commits,omitempty"`
}

// FileChange is what some edits did to one file.
type FileChange struct {
	Path string `json:"path"`
	// Kind is that of an edit: empty, KindCreate, KindDelete or KindRename.
	Kind string `json:"kind,omitempty"`
	LineCounts
}

// LineCounts says how many lines edits added and removed. A nil count is unknown, not zero.
type LineCounts struct {
	Added   *int64 `json:"added,omitzero"`
	Removed *int64 `json:"removed,omitzero"`
	// AtLeast means that a count is that of only some of the edits.
	AtLeast bool `json:"at_least,omitzero"`
}

// Plus returns the sum of what is known in c and d.
func (c LineCounts) Plus(d LineCounts) LineCounts {
	sum := LineCounts{AtLeast: c.AtLeast || d.AtLeast}
	add := func(a, b *int64) *int64 {
		known := SumKnown(a, b)
		if (a == nil) == (b == nil) {
			return known
		}
		if *known == 0 {
			return nil // "at least none" is no more than unknown
		}
		sum.AtLeast = true
		return known
	}
	sum.Added, sum.Removed = add(c.Added, d.Added), add(c.Removed, d.Removed)
	return sum
}

// Signed returns the counts as "+12" and "−3". One that is unknown or zero is empty.
func (c LineCounts) Signed() (added, removed string) {
	signed := func(sign string, count *int64) string {
		if count == nil || *count == 0 {
			return ""
		}
		return sign + strconv.FormatInt(*count, 10)
	}
	return signed("+", c.Added), signed("−", c.Removed)
}

// Text returns the counts as "+12 −3", or "" if there is none to give.
func (c LineCounts) Text() string {
	added, removed := c.Signed()
	text := strings.TrimSpace(added + " " + removed)
	if c.AtLeast && text != "" {
		text += " or more"
	}
	return text
}

// Then returns the change that f and a later one to the same file make together.
func (f FileChange) Then(later FileChange) FileChange {
	sum := FileChange{f.Path, f.Kind, f.Plus(later.LineCounts)}
	switch {
	case f.Kind == KindCreate && later.Kind == KindCreate:
		return later
	case later.Kind == KindDelete && f.Kind == KindCreate:
		return FileChange{f.Path, KindDelete, LineCounts{Added: new(int64(0)), Removed: new(int64(0))}}
	case later.Kind == KindDelete:
		return later
	case f.Kind == KindDelete:
		sum.Kind = ""
	case f.Kind == KindCreate && !sum.AtLeast && sum.Added != nil && sum.Removed != nil && *sum.Added >= *sum.Removed:
		// A new file has only the lines that are left in it.
		sum.Added, sum.Removed = new(*sum.Added-*sum.Removed), new(int64(0))
	}
	return sum
}

// TotalLines sums the lines of some changes.
func TotalLines(files []FileChange) (total LineCounts) {
	for i, file := range files {
		if i == 0 {
			total = file.LineCounts
		} else {
			total = total.Plus(file.LineCounts)
		}
	}
	return total
}

// CommandRuns is how the runs of one command went.
type CommandRuns struct {
	// Command is without a change of folder before it, and without what only redirects or trims its output.
	Command string `json:"command"`
	// Kind is one of the Command constants, or empty.
	Kind string `json:"kind,omitempty"`
	// Failures counts the runs that failed.
	Failures int `json:"failures"`
	// Passed means that it passed after its last failure, alone or as part of a wider run.
	Passed bool `json:"passed"`
	// Tally is what its last run counted, such as "1 failed, 9 passed", if it said.
	Tally string `json:"tally,omitempty"`
}

// Kinds of command.
const (
	CommandTest  = "test"
	CommandBuild = "build" // also a linter or a type checker
	// CommandLookup only reads, as grep does, so that its failure is an answer and no setback.
	CommandLookup = "lookup"
)

// Verdict says in a few words how the runs went.
func (c CommandRuns) Verdict() string {
	failed := "failed"
	if c.Failures > 1 {
		failed += " " + strconv.Itoa(c.Failures) + " times"
	}
	switch {
	case c.Failures == 0:
		return "passed"
	case c.Passed:
		return failed + ", then passed"
	}
	return failed
}

// Failed reports whether the turn failed, or any of its commands did.
func (o Outcome) Failed() bool {
	return o.State == Failed || slices.ContainsFunc(o.Commands, func(c CommandRuns) bool { return c.Failures > 0 })
}

// IsZero reports whether there is nothing to tell.
func (o Outcome) IsZero() bool {
	return o.Gist == "" && o.Ending() == "" && len(o.Files)+len(o.Commands)+len(o.Commits) == 0
}

// Notable returns the commands worth a mention: those still failing, those that failed and then
// passed, and last the latest test that simply passed.
func (o Outcome) Notable() []CommandRuns {
	var failing, mended, passed []CommandRuns
	for _, c := range o.Commands {
		switch {
		case c.Kind == CommandLookup:
		case !c.Passed:
			failing = append(failing, c)
		case c.Failures > 0:
			mended = append(mended, c)
		case c.Kind == CommandTest:
			passed = []CommandRuns{c}
		}
	}
	if slices.ContainsFunc(mended, func(c CommandRuns) bool { return c.Kind == CommandTest }) {
		passed = nil
	}
	return slices.Concat(failing, mended, passed)
}

var endings = map[State]string{
	Running: "not finished", Cancelled: "stopped", Failed: "the request failed", Waiting: "waiting for an answer",
}

// Ending says how a turn ended that was not completed, or did not last.
func (o Outcome) Ending() string {
	if o.Undone {
		return "undone"
	}
	return endings[o.State]
}

// IsDecisionTag reports whether a tag, such as decision or design-decisions, says that something was decided.
func IsDecisionTag(name string) bool {
	return strings.Contains(name, "decision") || strings.Contains(name, "decided") || name == "adr"
}
