package diff

import "cce/engine/chat"

// Remains reports whether a file has more than half of the distinctive lines that edits added.
func Remains(edits []chat.Part, file []string) bool {
	added := map[string]bool{}
	for _, edit := range edits {
		for _, line := range Of(edit) {
			if text := chat.CollapseSpace(line.Text); line.Op == Added && len(text) >= distinctive {
				added[text] = true
			}
		}
	}
	total := len(added)
	for _, line := range file {
		delete(added, chat.CollapseSpace(line))
	}
	return 2*len(added) < total
}
