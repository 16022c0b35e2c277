package repo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/linematch"
)

// turn is what is kept of one that may have written something.
type turn struct {
	catalog.Place
	// began is no later than its edits. It can be unknown.
	began           chat.Time
	prompt, outcome string
	// prompts has its own and those of the turns just before it.
	prompts []string
	// removed holds the lines that it took out of any file, and deleted the files that it deleted.
	removed *linematch.Text
	deleted []location
	edits   []*edit
}

// edit is one change that a turn made to a file of the checkout.
type edit struct {
	*linematch.Edit
	location
	turn   *turn
	change chat.Change
	// whole means that it wrote the whole file, and read holds what the agent had lately seen of that.
	whole bool
	read  []string
	// seen holds what commands and reads had lately shown by then.
	seen []output
	// used is the file's path in the chat.
	used string
	// widened means that the change is known to be of whole lines.
	widened bool
}

func compareTurns(a, b *turn) int {
	return cmp.Or(cmp.Compare(a.Session.When(a.Turn), b.Session.When(b.Turn)), cmp.Compare(a.Session.ID, b.Session.ID),
		cmp.Compare(a.Turn.Number, b.Turn.Number), cmp.Compare(a.Turn.ID, b.Turn.ID))
}

// newTurn takes from a turn the edits of the files that locate finds. Earlier is what the turns before it were given.
func newTurn(place catalog.Place, body chat.Turn, earlier []given, locate func(path string) location) *turn {
	t := &turn{Place: place, began: cmp.Or(body.Time, place.Session.Created), prompt: body.Prompt}
	for _, part := range body.Parts {
		if part.Type == chat.TextPart && strings.Trim(part.Text, "` \r\n") != "" {
			t.outcome = part.Text
		}
	}
	var removed []string
	var seen []output
	read := map[string][]string{}
	see := func(shown output) {
		if shown.path != "" {
			shown.path = pathKey(locate(shown.path).path)
			read[shown.path] = append(read[shown.path], shown.text)
		}
		seen = append(seen, shown)
	}
	for _, before := range earlier {
		t.prompts = append(t.prompts, before.prompt)
		for _, shown := range before.outputs {
			see(shown)
		}
	}
	t.prompts = append(t.prompts, body.Prompt)
	for part := range body.AllParts() {
		for _, made := range part.Edits() {
			switch at := locate(made.Path); {
			case at.trust == foreign || made.Path == "":
			case made.Kind == chat.KindDelete:
				t.deleted = append(t.deleted, at)
			default:
				for _, change := range made.Replacements() {
					whole := made.Kind == chat.KindCreate && change.Old == ""
					t.edits = append(t.edits, &edit{
						location: at, turn: t, change: change, whole: whole, read: read[pathKey(at.path)], seen: seen, used: made.Path,
					})
					removed = append(removed, removedBy(change)...)
				}
			}
		}
		if shown, shows := outputOf(part); shows {
			see(shown)
		}
	}
	// A turn that deletes a file which it has read may be moving its code.
	for _, at := range t.deleted {
		removed = append(removed, unnumbered(strings.Join(read[pathKey(at.path)], "\n")))
	}
	t.removed = linematch.Parse(strings.Join(removed, "\n"))
	undone := body.Superseded || slices.Contains(body.Labels, chat.LabelUndone)
	for _, e := range t.edits {
		e.Edit = linematch.NewEdit(e.change.Old, e.change.New)
		e.Undone = undone
	}
	return t
}

// removedBy returns the lines of a change's old text that are not in its new one.
func removedBy(change chat.Change) (lines []string) {
	if change.Old == "" {
		return nil
	}
	kept := map[string]bool{}
	for line := range strings.Lines(change.New) {
		kept[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(change.Old) {
		if line = strings.TrimSpace(line); !kept[line] {
			lines = append(lines, line)
		}
	}
	return lines
}

// lineNumber matches the ways in which tools number the lines of a file that they read.
var lineNumber = regexp.MustCompile(`(?m)^ *L?\d+(?:→|\t|[.:] ?| ?\| ?)`)

func unnumbered(output string) string { return lineNumber.ReplaceAllString(output, "") }

// widen completes the lines of an edit that replaced part of a line, if a text of the file has what it replaced.
func (e *edit) widen(text string) (found bool) {
	at := strings.Index(text, e.change.Old)
	if at < 0 {
		return false
	}
	e.widened = true
	head, tail := text[strings.LastIndexByte(text[:at], '\n')+1:at], ""
	if !strings.HasSuffix(e.change.Old, "\n") {
		tail, _, _ = strings.Cut(text[at+len(e.change.Old):], "\n")
	}
	if strings.TrimSpace(head+tail) != "" {
		undone := e.Undone
		e.change = chat.Change{Old: head + e.change.Old + tail, New: head + e.change.New + tail}
		e.Edit = linematch.NewEdit(e.change.Old, e.change.New)
		e.Undone = undone
	}
	return true
}
