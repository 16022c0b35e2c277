package result

import "cce/engine/reply"

// Batch is the result of doing one thing to several sessions.
type Batch struct {
	// Changed holds the ids of those that were not already as asked.
	Changed []string `json:"changed"`
	Message string   `json:"-"`
}

// Summary implements reply.Outcome.
func (b Batch) Summary() (reply.Code, string) { return reply.Marked, b.Message }

// Forgets is the result of forgetting several sessions.
type Forgets struct {
	Sessions []Forget `json:"sessions"`
}

// Summary implements reply.Outcome.
func (f Forgets) Summary() (reply.Code, string) {
	if len(f.Sessions) == 1 {
		return f.Sessions[0].Summary()
	}
	var citing []Citing
	for _, forgot := range f.Sessions {
		citing = append(citing, forgot.CitedBy...)
	}
	return reply.Forgotten, "Forgot " + Count(len(f.Sessions), "session") + ". They will not be read again." + keptCitations(citing)
}
