package result

import (
	"context"

	"cce/engine/reply"
)

// Batch is the result of doing one thing to several sessions.
type Batch struct {
	// Changed holds the ids of those that were not already as asked.
	Changed []string `json:"changed"`
	Message string   `json:"-"`
	// Undo takes the change back. It is nil if nothing was changed.
	Undo func(context.Context) error `json:"-"`
}

// Summary implements reply.Outcome.
func (b Batch) Summary() (reply.Code, string) { return reply.Marked, b.Message }

// Forgets is the result of forgetting several sessions.
type Forgets struct {
	SessionIDs []string `json:"session_ids"`
	// Sources and CitedBy are as in Forget, for all of them together.
	Sources []string `json:"sources"`
	CitedBy []Citing `json:"cited_by"`
}

// Summary implements reply.Outcome.
func (f Forgets) Summary() (reply.Code, string) {
	return reply.Forgotten, "Forgot " + Count(len(f.SessionIDs), "session") + ", which will not be read again." + keptCitations(f.CitedBy)
}
