package result

import (
	"cce/engine/chat"
	"cce/engine/reply"
)

// Timeline is a run of days, newest first.
type Timeline struct {
	Days []Day
	// Next is the day to go on before, or empty at the end.
	Next string
	// Heat counts the turns of each day that pass the filters, by date.
	Heat map[string]int
}

// Day is the work of one local date.
type Day struct {
	Date    string
	Entries []Entry
}

// Entry is one day's share of a window or, if Window is nil, of a stretch.
type Entry struct {
	At      chat.Time
	Window  *Window
	Stretch *Stretch
	// Parts holds its turns of that day which pass the filters, and TurnCount counts them.
	Parts     []EntryPart
	TurnCount int
	// FilesEdited counts the files that those turns edited.
	FilesEdited int
}

// EntryPart is one session's share of an entry.
type EntryPart struct {
	SessionPart
	// Shown holds those of its turns that the timeline has room for.
	Shown []TurnRef
}

// Stretch is a run of one project's turns that are in no window, with no long pause between them.
type Stretch struct {
	ID string `json:"id"`
	// Name is what a window made of it is called, unless it is given another.
	Name      string         `json:"name"`
	Workspace chat.Workspace `json:"workspace"`
	// Started and Ended are the times of its first and its last turn.
	Started    chat.Time `json:"started_at"`
	Ended      chat.Time `json:"ended_at"`
	SessionIDs []string  `json:"session_ids"`
	TurnCount  int       `json:"turn_count"`
}

// Stretches lists stretches, newest first.
type Stretches struct {
	Total     int       `json:"total"`
	Stretches []Stretch `json:"stretches"`
}

// Summary implements reply.Outcome.
func (s Stretches) Summary() (reply.Code, string) {
	if s.Total == 1 {
		return reply.Retrieved, "1 stretch of work is in no window."
	}
	return reply.Retrieved, Number(int64(s.Total)) + " stretches of work are in no window."
}

// Totals is what every page shows of the whole journal.
type Totals struct {
	Sessions, Hidden, Turns, ArchiveOnly, Moments, Bookmarks, Actions int
	Projects                                                          []Project
	Tags, Agents, Machines                                            []Tally
	Open                                                              []Window
}
