package result

import (
	"cce/engine/chat"
	"cce/engine/reply"
)

// Answer is what came of a question. After a failure it holds what had been said by then.
type Answer struct {
	Answer    string `json:"answer"`
	SessionID string `json:"session_id"`
	TurnID    string `json:"turn_id"`
	// Turns are those that the answer drew on.
	Turns []TurnRef `json:"turns"`
	// Refused names the tools that were not allowed to write.
	Refused []string `json:"refused"`
	// Unsourced means that the model has looked nothing up in this chat.
	Unsourced bool `json:"unsourced"`
	// Hits stands in for an answer when no model is set.
	Hits    []Hit `json:"hits"`
	Failure error `json:"-"`
}

// Summary implements reply.Outcome.
func (a Answer) Summary() (reply.Code, string) {
	if a.Failure != nil {
		return reply.CodeOf(a.Failure), a.Failure.Error()
	}
	if a.Unsourced {
		return reply.Answered, UnsourcedNote
	}
	return reply.Answered, "Answered, from " + Count(len(a.Turns), "turn") + "."
}

// Asking is a question that is being answered.
type Asking struct {
	SessionID string    `json:"session_id"`
	Turn      chat.Turn `json:"turn"`
	// Pending is a call that would write, and waits for the user's leave.
	Pending *Permit `json:"pending"`
}

// Permit is a call that would write, as the user is asked about it.
type Permit struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// Summary says what it would do, and Text is what it would write or remove.
	Summary string `json:"summary"`
	Text    string `json:"text"`
	// Replaces is the text that Text would take the place of, if any.
	Replaces string `json:"replaces,omitempty"`
}

// AskedChat is a chat with the assistant, in a list.
type AskedChat struct {
	*chat.SessionSummary
	// Answering means that a question of it is under way, and Waiting that it waits for the user's leave.
	Answering, Waiting bool
}

// Summary implements reply.Outcome.
func (Asking) Summary() (reply.Code, string) { return reply.TaskStarted, "Asked." }

// Conversation is a chat with the assistant.
type Conversation struct {
	SessionID string
	Turns     []chat.Turn
	// Cited holds the turns that each of Turns drew on.
	Cited [][]TurnRef
	// Asking is the question that is being answered, if there is one.
	Asking *Asking
}
