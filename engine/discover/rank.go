package discover

import (
	"cmp"
	"slices"
	"strings"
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
		var populated, recent int64
		if c.Sessions > 0 {
			populated = 1
		}
		if now.Sub(c.Active) < recently {
			recent = 1
		}
		return []int64{closeness(c.Workspace, folder), populated, recent, int64(c.Active)}
	}
	return slices.SortedFunc(slices.Values(candidates), func(a, b Candidate) int {
		return cmp.Or(slices.Compare(merits(b), merits(a)), cmp.Compare(a.Storage, b.Storage))
	})
}

// closeness is zero unless the workspace holds folder. One that is known by its name
// alone is taken to be a folder of that name, but yields to one that is known to be.
func closeness(workspace chat.Workspace, folder string) int64 {
	if folder != "" && workspace.Contains(folder) {
		return 2*int64(len(workspace.Folder())) + 1
	}
	name := "/" + strings.ToLower(workspace.Name)
	if at := strings.LastIndex(chat.NormalPath(folder)+"/", name+"/"); at >= 0 &&
		workspace.Path == "" && !chat.ReservedName(workspace.Key) {
		return 2 * int64(at+len(name))
	}
	return 0
}
