package chat

import (
	"iter"
	"strings"
)

// Turn is one prompt with its answer.
type Turn struct {
	ID string `json:"id"`
	// Aliases are ids that the turn had before a better source arrived.
	Aliases []string `json:"aliases,omitempty"`
	// Number counts from 1. A superseded turn keeps the place that it had.
	Number int `json:"number"`
	// Follows is the id of the turn before. Versions of an edited turn share it.
	Follows     string       `json:"follows,omitempty"`
	Time        Time         `json:"time"`
	Prompt      string       `json:"prompt"`
	Answer      string       `json:"answer"`
	Parts       []Part       `json:"parts"`
	Attachments []Attachment `json:"attachments,omitempty"`
	State       State        `json:"state"`
	Error       string       `json:"error,omitempty"`
	Model       string       `json:"model,omitempty"`
	Mode        string       `json:"mode,omitempty"`
	Branch      string       `json:"branch,omitempty"`
	Usage       Usage        `json:"usage,omitzero"`
	Billing     Billing      `json:"billing,omitzero"`
	DurationMS  int64        `json:"duration_ms,omitzero"`
	// Labels say what is unusual about the turn; see the Label constants.
	Labels     []string `json:"labels,omitempty"`
	Superseded bool     `json:"superseded,omitzero"`
	Tags       []string `json:"tags"`
	Bookmarked bool     `json:"bookmarked"`
	Note       string   `json:"note,omitempty"`
	// Given holds the tags that the source records apart from the text.
	Given []Tag `json:"given_tags,omitempty"`
	// Removed names the tags in the text that the source says were taken off.
	Removed []string `json:"removed_tags,omitempty"`
	// Cites lists the turns of other chats that the answer drew on.
	Cites []Citation `json:"cites,omitempty"`

	Trace Provenance `json:"-"`
}

// Citation points at a turn or, with no TurnID, a session.
type Citation struct {
	SessionID string `json:"session_id"`
	TurnID    string `json:"turn_id"`
}

// Provenance is what merging needs to know of where a turn was read.
type Provenance struct {
	// Line is the line of the file on which the turn first appears.
	Line int
	// Ordinal is where it starts in a count of records that goes on from one log of a session to the next.
	Ordinal int64
	// Seen is when CCE first found the turn in a watched file; zero if imported.
	Seen Time
	// Anonymous means that the source gave no id, so ID is a fingerprint.
	Anonymous bool
	// Replayed means that a transcript wrote the turn from history, so its time
	// may be that of the writing.
	Replayed bool
	// Place counts from 1 in the chat's whole list of turns. It is set where a log
	// that lacks its start states it: by filling in a turn, or by cutting the list.
	Place int
	// Overwritten is, for a dropped turn, the line that wrote the whole list anew.
	// It is zero if the turn was cut or changed, which only the user does.
	Overwritten int
	// Exported means that CCE wrote it, with the work of its subagents and their usage.
	Exported bool
	// Digest identifies the turn's source JSON. It is set only on request.
	Digest string
	// Response is the agent's own id for the turn or its answer, which a fork's copy keeps.
	Response string
	Totals   Totals
	// Uncounted is what a supplement knows its usage to leave out.
	Uncounted Uncounted
}

// Uncounted says whether some of a turn's own model calls are missing from its usage, and how many subagents are.
type Uncounted struct {
	Calls     bool
	Subagents int
}

// Any reports whether anything is missing.
func (u Uncounted) Any() bool { return u.Calls || u.Subagents > 0 }

// Totals marks the figures of a turn's usage that are a log's first running totals.
// If the log has lost its start, they hold what the turns before it cost.
type Totals struct{ Input, Output, Credits bool }

// State is how far a turn's answer got.
type State string

// The states of a turn.
const (
	Running   State = "running"
	Complete  State = "complete"
	Cancelled State = "cancelled"
	Failed    State = "failed"
	Waiting   State = "waiting"
)

// Labels of a turn.
const (
	LabelAutomatic    = "automatic"    // the prompt was not typed by the user
	LabelConfirmation = "confirmation" // the prompt is a button that was clicked
	LabelHidden       = "hidden"       // the editor does not show it
	LabelUndone       = "undone"       // a checkpoint before it was restored
	LabelRecovered    = "recovered"    // only a transcript has it
	LabelDeleted      = "deleted"      // the user removed it and kept a later turn
	LabelLiked        = "liked"
	LabelDisliked     = "disliked"
)

// Finished reports whether the answer can no longer grow. Cancelled does not
// count, because a snapshot saved in mid-answer says so too.
func (t Turn) Finished() bool { return t.State == Complete || t.State == Failed }

// Usage is what a turn or session cost. A nil field is unknown, not zero.
type Usage struct {
	// InputTokens leaves out those that are known to have been read from a cache or written to it.
	InputTokens      *int64 `json:"input_tokens,omitzero"`
	CachedTokens     *int64 `json:"cached_tokens,omitzero"`
	CacheWriteTokens *int64 `json:"cache_write_tokens,omitzero"`
	// OutputTokens includes reasoning.
	OutputTokens *int64 `json:"output_tokens,omitzero"`
	// Credits and Dollars are what the source states that it cost.
	Credits *float64 `json:"credits,omitzero"`
	Dollars *float64 `json:"dollars,omitzero"`
	// AtLeast means that the tokens are those of only some of the model's calls.
	AtLeast bool `json:"at_least,omitzero"`
}

// Plus returns the sum of what is known in u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		InputTokens: SumKnown(u.InputTokens, v.InputTokens), OutputTokens: SumKnown(u.OutputTokens, v.OutputTokens),
		CachedTokens: SumKnown(u.CachedTokens, v.CachedTokens), CacheWriteTokens: SumKnown(u.CacheWriteTokens, v.CacheWriteTokens),
		Credits: SumKnown(u.Credits, v.Credits), Dollars: SumKnown(u.Dollars, v.Dollars), AtLeast: u.AtLeast || v.AtLeast,
	}
}

// WithCached returns u, whose input includes these tokens, with them counted apart.
func (u Usage) WithCached(read, written int64) Usage {
	if u.InputTokens == nil || read < 0 || written < 0 || read+written == 0 || read+written > *u.InputTokens {
		return u
	}
	u.InputTokens = new(*u.InputTokens - read - written)
	if read > 0 {
		u.CachedTokens = &read
	}
	if written > 0 {
		u.CacheWriteTokens = &written
	}
	return u
}

// SumKnown adds two figures, either of which may be unknown.
func SumKnown[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// Attachment is something that the user sent along with a prompt.
type Attachment struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	URI  string `json:"uri,omitempty"`
	Path string `json:"path,omitempty"`
	// Text is pasted code or terminal output.
	Text string `json:"text,omitempty"`
	// Image identifies a pasted image, whose bytes stay in the archive.
	Image string `json:"image,omitempty"`
	// Automatic marks what the editor added itself, such as instruction files.
	Automatic bool `json:"automatic,omitzero"`
}

// Link returns the attachment's address on the web, if it has one.
func (a Attachment) Link() string {
	if strings.HasPrefix(a.URI, "https://") || strings.HasPrefix(a.URI, "http://") {
		return a.URI
	}
	return ""
}

// AnswerOf returns the visible Markdown of parts.
func AnswerOf(parts []Part) string {
	var texts []string
	for _, part := range parts {
		if part.Type == TextPart {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, answerBreak)
}

const answerBreak = "\n\n"

// AllParts yields every part of the turn in order, nested ones included.
func (t Turn) AllParts() iter.Seq[*Part] {
	return func(yield func(*Part) bool) { walkParts(t.Parts, yield) }
}

func walkParts(parts []Part, yield func(*Part) bool) bool {
	for i := range parts {
		if !yield(&parts[i]) || !walkParts(parts[i].Parts, yield) {
			return false
		}
	}
	return true
}

// Headline returns one short line that stands for the turn in a list.
func (t Turn) Headline() string {
	for _, text := range []string{WithoutTags(t.Prompt), WithoutTags(t.Answer)} {
		if line := Excerpt(StripEscapes(text), headlineRunes); line != "" {
			return line
		}
	}
	return "(no prompt)"
}

const headlineRunes = 140

// Excerpt returns the start of text on one line, at most limit runes and an ellipsis.
func Excerpt(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range word {
			if len(line) >= limit {
				return strings.TrimSpace(string(line[:limit])) + "…"
			}
			line = append(line, r)
		}
	}
	return string(line)
}

// Continues reports whether later is the half-streamed answer earlier, grown.
// The end of a half-streamed text is often rewritten, as when a name turns into
// a link, so agreeing on the first half is enough.
func Continues(earlier, later string) bool {
	earlier, later = strings.TrimSpace(earlier), strings.TrimSpace(later)
	return strings.HasPrefix(later, earlier[:(len(earlier)+1)/2])
}
