package result

import "cce/engine/reply"

// Recap is a short account of some work, for a stand-up or a pull request.
type Recap struct {
	// Markdown has its secrets masked.
	Markdown string `json:"markdown"`
	Sessions int    `json:"sessions"`
	Turns    int    `json:"turns"`
	// PolishedBy names the model that reworded it, if one did.
	PolishedBy string `json:"polished_by,omitempty"`
}

// Summary implements reply.Outcome.
func (r Recap) Summary() (reply.Code, string) {
	return reply.Retrieved, "A recap of " + Count(r.Turns, "turn") + " in " + Count(r.Sessions, "session") + "."
}
