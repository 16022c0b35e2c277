package result

import (
	"fmt"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Secrets lists the credentials that the stored chats hold.
type Secrets struct {
	// Findings has the likely ones first, and of those the latest.
	Findings  []Finding `json:"findings"`
	Dismissed []Finding `json:"dismissed"`
	// Redacted counts the values that have been.
	Redacted int `json:"redacted"`
}

// Finding is one value, wherever it is. Nothing in it gives the value away.
type Finding struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Label is the name that it was given, such as DB_PASSWORD, and Hint the ends of a long value.
	Label  string `json:"label,omitempty"`
	Hint   string `json:"hint"`
	Length int    `json:"length"`
	// Doubt says why it is probably no credential, if it is not.
	Doubt string `json:"doubt,omitempty"`
	// Ordinary means that it is a word or number which a redaction takes only where it stands as a secret.
	Ordinary bool `json:"ordinary,omitzero"`
	// Dismissal is one of the reasons to dismiss it, if the user has.
	Dismissal string `json:"dismissal,omitempty"`
	// Places has the latest first.
	Places []SecretPlace `json:"places"`
}

// The reasons to dismiss a finding.
const (
	Rotated   = "rotated"
	NotSecret = "not-secret"
)

// SecretPlace is a turn that has a value or, with no TurnID, its session's title, note or actions.
type SecretPlace struct {
	SessionID  string    `json:"session_id"`
	TurnID     string    `json:"turn_id"`
	Number     int       `json:"number"`
	Time       chat.Time `json:"time"`
	Title      string    `json:"title"`
	Project    string    `json:"project"`
	Superseded bool      `json:"superseded,omitzero"`
	// In names the first part of the turn that has it, such as "prompt" or "tool output".
	In string `json:"in"`
}

// BySession groups the places, in their order.
func (f Finding) BySession() (groups [][]SecretPlace) {
	at := map[string]int{}
	for _, place := range f.Places {
		if _, known := at[place.SessionID]; !known {
			at[place.SessionID], groups = len(groups), append(groups, nil)
		}
		groups[at[place.SessionID]] = append(groups[at[place.SessionID]], place)
	}
	return groups
}

// Ref names the place's turn.
func (p SecretPlace) Ref() TurnRef {
	return TurnRef{SessionID: p.SessionID, TurnID: p.TurnID, Number: p.Number, Superseded: p.Superseded}
}

// Split parts the findings into the likely and the doubtful.
func (s Secrets) Split() (likely, doubtful []Finding) {
	at := 0
	for at < len(s.Findings) && s.Findings[at].Doubt == "" {
		at++
	}
	return s.Findings[:at], s.Findings[at:]
}

// Summary implements reply.Outcome.
func (s Secrets) Summary() (reply.Code, string) {
	likely, doubtful := s.Split()
	message := "No credential was found."
	if len(likely) > 0 {
		message = fmt.Sprintf("Found %s.", Count(len(likely), "likely credential"))
	}
	if len(doubtful) > 0 {
		message += fmt.Sprintf(" Doubtful, such as examples and code: %d.", len(doubtful))
	}
	if len(s.Dismissed) > 0 {
		message += fmt.Sprintf(" Dismissed: %d.", len(s.Dismissed))
	}
	return reply.Retrieved, message
}

// Redacted tells of values that are gone for good.
type Redacted struct {
	IDs []string `json:"ids"`
	// Sessions has the ids of those that held one.
	Sessions []string `json:"sessions"`
}

// Summary implements reply.Outcome.
func (r Redacted) Summary() (reply.Code, string) {
	return reply.Scrubbed, fmt.Sprintf("Redacted %s in %s. The agents' own files are not changed, so rotate what is still in use.",
		Count(len(r.IDs), "secret"), Count(len(r.Sessions), "session"))
}

// Dismissed tells of findings that were taken off the list or, with no Reason, put back.
type Dismissed struct {
	IDs    []string `json:"ids"`
	Reason string   `json:"reason"`
}

// Summary implements reply.Outcome.
func (d Dismissed) Summary() (reply.Code, string) {
	findings := Count(len(d.IDs), "finding")
	switch d.Reason {
	case Rotated:
		return reply.Marked, "Dismissed " + findings + " as rotated."
	case NotSecret:
		return reply.Marked, "Dismissed " + findings + " as not a secret."
	}
	return reply.Marked, "Put " + findings + " back on the list."
}
