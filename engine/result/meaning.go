package result

import (
	"fmt"

	"cce/engine/reply"
)

// The states of search by meaning.
const (
	MeaningOff       = "off"
	MeaningFetching  = "fetching"
	MeaningEmbedding = "embedding"
	MeaningReady     = "ready"
	MeaningFailed    = "failed"
)

// Meaning is how search by meaning stands.
type Meaning struct {
	On    bool   `json:"on"`
	State string `json:"state"`
	// Model is the model's name, and Folder where it is kept.
	Model  string `json:"model"`
	Folder string `json:"folder"`
	// Bytes is the size of the download, and Fetched how much of it is here. Both are zero for a folder of the user's.
	Bytes   int64 `json:"bytes"`
	Fetched int64 `json:"fetched"`
	// Embedded counts those of the Turns that can be found by meaning.
	Turns    int `json:"turns"`
	Embedded int `json:"embedded"`
	// Problem says why the state is MeaningFailed.
	Problem string `json:"problem,omitempty"`
}

// Megabytes rounds a size for people.
func Megabytes(bytes int64) int { return int((bytes + 500_000) / 1_000_000) }

// Summary implements reply.Outcome.
func (m Meaning) Summary() (reply.Code, string) {
	switch {
	case m.State == MeaningFailed:
		return reply.MeaningState, m.Problem
	case m.State == MeaningFetching && m.Fetched == 0:
		return reply.MeaningState, "Turning on search by meaning."
	case m.State == MeaningFetching:
		return reply.MeaningState, fmt.Sprintf("Fetching %s: %d of %d MB.", m.Model, Megabytes(m.Fetched), Megabytes(m.Bytes))
	case m.On:
		return reply.MeaningState,
			fmt.Sprintf("Search by meaning is on, with %s. Embedded: %d of %s.", m.Model, m.Embedded, Count(m.Turns, "turn"))
	case m.Fetched < m.Bytes:
		return reply.MeaningState,
			fmt.Sprintf("Search by meaning is off. cce meaning on fetches %s (%d MB) from Hugging Face.", m.Model, Megabytes(m.Bytes))
	}
	return reply.MeaningState, fmt.Sprintf("Search by meaning is off. Its model stays in %s.", m.Folder)
}

// Related lists the turns of other sessions that are about the same thing as one, the closest first.
type Related struct {
	Turns []RelatedTurn `json:"turns"`
}

// RelatedTurn is one of them.
type RelatedTurn struct {
	TurnRef
	// Error is the line of an error that both turns met, if they did.
	Error string `json:"error,omitempty"`
	// Score is how alike the two are, up to 1.
	Score float32 `json:"score"`
}

// Summary implements reply.Outcome.
func (r Related) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(r.Turns), "related turn") + "."
}
