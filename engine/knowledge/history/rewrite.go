package history

import "slices"

// Rewrite replaces each head whose text change changes. Machines that make the same change make the same version.
func (l *Log) Rewrite(change func(name, text string) string) {
	for _, head := range l.All() {
		if text := change(head.Name, head.Text); text != head.Text {
			after := append(slices.Clone(head.After), head.ID())
			slices.Sort(after)
			l.Add(Version{Name: head.Name, After: after, Sum: Sum(text), Text: text, Place: head.Place})
		}
	}
}
