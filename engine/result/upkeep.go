package result

import (
	"fmt"
	"slices"
	"strings"

	"cce/engine/reply"
)

// Repair is the result of mending the journal.
type Repair struct {
	// Repaired says what became of each file, and Damage what is still amiss.
	Repaired []Problem `json:"repaired"`
	Damage   []Problem `json:"damage"`
}

// Summary implements reply.Outcome.
func (r Repair) Summary() (reply.Code, string) {
	switch {
	case len(r.Damage) > 0:
		return reply.Damaged, fmt.Sprintf("Could not mend %s, the first in %s: %s. "+
			"Name a backup with cce repair --from FOLDER, or go on without what is lost with --accept-loss.",
			Count(len(r.Damage), "problem"), r.Damage[0].Path, r.Damage[0].Message)
	case len(r.Repaired) == 0:
		return reply.Repaired, "The journal is sound."
	}
	var how []string
	for _, repaired := range r.Repaired {
		if !slices.Contains(how, repaired.Message) {
			how = append(how, repaired.Message)
		}
	}
	return reply.Repaired, fmt.Sprintf("Made %s (%s). "+
		"The journal is sound, and any damaged file that was replaced is in its lost+found folder.",
		Count(len(r.Repaired), "repair"), strings.Join(how, "; "))
}

// Scrub lists the sessions that hold what today's rules keep out.
type Scrub struct {
	Sessions []Scrubbable `json:"sessions"`
	// Removed means that they hold it no longer.
	Removed bool `json:"removed"`
	// CitedBy lists what the user made from them, which may quote it and is kept.
	CitedBy []Citing `json:"cited_by"`
}

// Scrubbable is one such session.
type Scrubbable struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Private means that it has private text, and Excluded that it is from an excluded folder.
	Private  bool `json:"private"`
	Excluded bool `json:"excluded"`
	// Goes says what a scrub removes.
	Goes []string `json:"goes"`
}

// Summary implements reply.Outcome.
func (s Scrub) Summary() (reply.Code, string) {
	excluded := 0
	for _, session := range s.Sessions {
		if session.Excluded {
			excluded++
		}
	}
	redacted, forgotten := Count(len(s.Sessions)-excluded, "session"), Count(excluded, "excluded session")
	switch {
	case len(s.Sessions) == 0:
		return reply.Retrieved, "Nothing is stored that today's rules would keep out."
	case s.Removed:
		return reply.Scrubbed, fmt.Sprintf("Redacted %s, and forgot %s.", redacted, forgotten) + keptCitations(s.CitedBy)
	}
	return reply.Retrieved, fmt.Sprintf("With --yes, cce scrub redacts %s and forgets %s. "+
		"That cannot be undone; name sessions to take only those.", redacted, forgotten)
}
