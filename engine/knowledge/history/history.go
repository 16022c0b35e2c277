// Package history lets named texts converge between machines, whatever the order in which
// their versions arrive. It does no I/O.
//
// Each version names all those that it replaces. A head is a version that no other replaces,
// so the heads depend only on the set of versions that a machine has met. Nothing is kept
// of a replaced version but its id.
package history

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
)

// Version is one state of a named text. It never changes.
type Version struct {
	Name string `json:"name"`
	// After holds the ids of all the versions that it replaces, sorted.
	After []string `json:"after,omitempty"`
	// Sum is the hash of the text, and is empty for a deletion.
	Sum string `json:"sum,omitempty"`
	// Text is left out of a stored log wherever the present state has it.
	Text string `json:"text,omitempty"`
	// Place is the workspace that it is about, by which a machine may exclude it.
	Place chat.Workspace `json:"place,omitzero"`
}

// Sum returns the hash of a text.
func Sum(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// ID is the same for the same change, whichever machine made it.
func (v Version) ID() string {
	return Sum(v.Name + "\x00" + v.Sum + "\x00" + strings.Join(v.After, ""))
}

// Key tells a version from any whose encoding differs.
func (v Version) Key() string { return Sum(fmt.Sprintf("%s%q", v.ID(), v.Place)) }

// Whole reports whether the version is a deletion, or has its text.
func (v Version) Whole() bool {
	return (v.Sum == "" && v.Text == "") || (v.Text != "" && Sum(v.Text) == v.Sum)
}

// Entry is a text as it now stands on this machine.
type Entry struct {
	Text  string
	Place chat.Workspace
	// File names the file that holds only this text, if there is one.
	File string
}

// State holds a machine's entries by name.
type State map[string]Entry

// View is an entry as the heads would have it.
type View struct {
	Name, Text string
	// Versions holds the ids of the heads that it stands for, and so that a change to it replaces.
	Versions []string

	of string
}

// Resolve says how to show the heads of a name that are not deletions, of which there is at least one.
// It has to depend on them alone. A view under another name is a copy, which stands beside the first.
type Resolve func(name string, heads []Version) []View

// Shown is what an entry was when it was last read or written.
type Shown struct {
	// Of is the name whose heads it showed, if that is not its own.
	Of       string   `json:"of,omitempty"`
	Versions []string `json:"versions"`
	Sum      string   `json:"sum"`
	File     string   `json:"file,omitempty"`
}

// Log is what a machine knows of the versions.
type Log struct {
	Heads map[string][]Version `json:"heads"`
	Shown map[string]Shown     `json:"shown"`
}

// Add takes in a whole version. The order of calls makes no difference, nor does a repeat.
func (l *Log) Add(v Version) {
	if l.Heads == nil {
		l.Heads = map[string][]Version{}
	}
	id, heads := v.ID(), l.Heads[v.Name]
	for i, head := range heads {
		if slices.Contains(head.After, id) {
			return
		}
		if head.ID() == id {
			if v.Key() > head.Key() {
				heads[i].Place = v.Place
			}
			heads[i].Text = v.Text
			return
		}
	}
	heads = append(slices.DeleteFunc(heads, func(head Version) bool { return slices.Contains(v.After, head.ID()) }), v)
	slices.SortFunc(heads, func(a, b Version) int { return cmp.Compare(a.ID(), b.ID()) })
	l.Heads[v.Name] = heads
}

// Record makes a version of each entry that has changed since it was shown, and gives the heads the texts of the others.
// An entry that is merely absent is not deleted.
func (l *Log) Record(state State, resolve Resolve) {
	var changed []string
	for name, entry := range state {
		if shown := l.Shown[name]; Sum(entry.Text) == shown.Sum {
			l.show(name, entry, shown)
		} else {
			changed = append(changed, name)
		}
	}
	if changed == nil {
		return
	}
	views := l.Views(resolve)
	slices.Sort(changed)
	for _, name := range changed {
		entry, shown := state[name], views[name].shown()
		// One that was written because it was due is no change.
		if entry.Text != views[name].Text {
			shown = Shown{Versions: []string{l.replace(name, entry)}, Sum: Sum(entry.Text)}
		}
		l.show(name, entry, shown)
	}
}

// Delete records that the user removed an entry, which was about a place.
func (l *Log) Delete(name string, place chat.Workspace) {
	l.replace(name, Entry{Place: place})
	delete(l.Shown, name)
}

// replace adds a version over what a name showed, and returns its id. A copy that is
// changed leaves the name that it stood beside, and goes on under its own.
func (l *Log) replace(name string, entry Entry) string {
	shown := l.Shown[name]
	if shown.Of != "" {
		l.Add(Version{Name: shown.Of, After: l.past(shown.Of, shown.Versions), Place: entry.Place})
		if entry.Text == "" {
			return ""
		}
		shown.Versions = nil
	}
	v := Version{Name: name, After: l.past(name, shown.Versions), Text: entry.Text, Place: entry.Place}
	if entry.Text != "" {
		v.Sum = Sum(entry.Text)
	}
	l.Add(v)
	return v.ID()
}

// past adds to ids the deletions of a name, and all that its heads replace.
func (l *Log) past(name string, ids []string) []string {
	ids = slices.Clone(ids)
	for _, head := range l.Heads[name] {
		ids = append(ids, head.After...)
		if head.Sum == "" {
			ids = append(ids, head.ID())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Views returns what should be shown, by name. So a deletion loses to any edit that it does not replace.
func (l *Log) Views(resolve Resolve) map[string]View {
	views := map[string]View{}
	for name, heads := range l.Heads {
		heads = slices.DeleteFunc(slices.Clone(heads), func(head Version) bool { return head.Text == "" })
		if len(heads) == 0 {
			continue
		}
		for _, view := range resolve(name, heads) {
			if view.Name != name {
				view.of = name
			}
			// A copy that has been changed has versions of its own.
			if view.of == "" || len(l.Heads[view.Name]) == 0 {
				views[view.Name] = view
			}
		}
	}
	return views
}

func (v View) shown() Shown { return Shown{Of: v.of, Versions: v.Versions, Sum: Sum(v.Text)} }

// Due returns the texts to write over a state that has been recorded. An empty one is to be removed.
// The next Record learns of those that were written.
func (l *Log) Due(state State, resolve Resolve) map[string]string {
	due, views := map[string]string{}, l.Views(resolve)
	for name, entry := range state {
		if view := views[name]; view.Text != entry.Text {
			due[name] = view.Text
		} else {
			l.show(name, entry, view.shown())
		}
	}
	for name, view := range views {
		if _, there := state[name]; !there {
			due[name] = view.Text
		}
	}
	return due
}

// Knows reports whether a text is that of a head of a name, or the one that it last showed.
func (l *Log) Knows(name, text string) bool {
	sum := Sum(text)
	return sum == l.Shown[name].Sum || slices.ContainsFunc(l.Heads[name], func(head Version) bool { return head.Sum == sum })
}

// Removed records that an entry was removed because that was due.
func (l *Log) Removed(name string) { delete(l.Shown, name) }

func (l *Log) show(name string, entry Entry, shown Shown) {
	if l.Shown == nil {
		l.Shown = map[string]Shown{}
	}
	shown.File = entry.File
	l.Shown[name] = shown
	for i, head := range l.Heads[name] {
		if head.Sum == shown.Sum {
			l.Heads[name][i].Text = entry.Text
		}
	}
}

// Trimmed returns the log without the texts that state holds, but for those about to be written over.
func (l *Log) Trimmed(state State, due map[string]string) Log {
	trimmed := Log{Heads: make(map[string][]Version, len(l.Heads)), Shown: l.Shown}
	for name, heads := range l.Heads {
		heads = slices.Clone(heads)
		for i, head := range heads {
			if _, changing := due[name]; head.Text == state[name].Text && !changing {
				heads[i].Text = ""
			}
		}
		trimmed.Heads[name] = heads
	}
	return trimmed
}

// All lists the heads, in order.
func (l *Log) All() (heads []Version) {
	for _, name := range slices.Sorted(maps.Keys(l.Heads)) {
		heads = append(heads, l.Heads[name]...)
	}
	return heads
}
