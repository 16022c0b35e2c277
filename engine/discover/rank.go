package discover

import (
	"cmp"
	"slices"
	"time"

	"cce/engine/chat"
)

// Candidate is a storage folder that a window could be started for.
type Candidate struct {
	Workspace chat.Workspace `json:"workspace"`
	Storage   string         `json:"storage"`
	// Sessions counts the files in its chatSessions folder.
	Sessions int `json:"sessions"`
	// Active is the time of its newest file.
	Active chat.Time `json:"active"`
}

const recently = 7 * 24 * time.Hour

// Rank orders candidates, best first: those whose workspace holds folder, the
// closest first; then those with chats; then those active in the last seven days.
func Rank(candidates []Candidate, folder string, now chat.Time) []Candidate {
	merits := func(c Candidate) []int64 {
		var closeness, populated, recent int64
		if folder != "" && c.Workspace.Contains(folder) {
			closeness = int64(len(c.Workspace.Folder())) + 1
		}
		if c.Sessions > 0 {
			populated = 1
		}
		if now.Sub(c.Active) < recently {
			recent = 1
		}
		return []int64{closeness, populated, recent, int64(c.Active)}
	}
	return slices.SortedFunc(slices.Values(candidates), func(a, b Candidate) int {
		return cmp.Or(slices.Compare(merits(b), merits(a)), cmp.Compare(a.Storage, b.Storage))
	})
}
