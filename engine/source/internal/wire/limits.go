package wire

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// A few bytes of JSON can stand for a kilobyte in memory, so sizes alone bound nothing.
// Real chats have a list item for every 150 bytes, and a part for every 4,000.
const (
	// MaxList and MaxItems bound one list, and all lists, of what is decoded at once: a turn or an event.
	MaxList  = 100_000
	MaxItems = 1_000_000
	// maxMembers bounds the members of its objects.
	maxMembers = 4 * MaxItems

	// The rest bound a file.
	MaxTurns   = 100_000
	MaxParts   = 500_000
	MaxText    = 256 << 20
	maxRecords = 1_000_000
)

// LimitError says that a file, or a piece of it, has more of something than is read.
type LimitError struct {
	Limit int
	// Of is what was counted, in the plural.
	Of string
}

func (e *LimitError) Error() string {
	digits := fmt.Sprint(e.Limit)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return fmt.Sprintf("more than the limit of %s %s", digits, e.Of)
}

// ErrStop is wrapped by an error after which the rest of a file is not read.
var ErrStop = errors.New("the rest was not read")

// Stop returns the error for a file that has passed a limit.
func Stop(limit int, of string) error { return fmt.Errorf("%w; %w", &LimitError{limit, of}, ErrStop) }

// CheckSize returns a *LimitError for JSON that is too much to decode at once. It leaves bad syntax to the decoder.
func CheckSize(data []byte) error {
	if len(data) < 2*MaxList || bytes.Count(data, []byte(",")) < MaxList {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), Tolerant)
	for items, tokensInObjects := 0, 0; ; {
		inside, length := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		switch kind := token.Kind(); {
		case err != nil:
			return nil //nolint:nilerr // it is the end of the text, or the decoder's to report
		case kind == ']' || kind == '}':
		case inside == '{':
			if tokensInObjects++; tokensInObjects > 2*maxMembers {
				return &LimitError{maxMembers, "members of objects"}
			}
		// Bytes are written as long lists of numbers.
		case length >= MaxList && kind != '0':
			return &LimitError{MaxList, "items in one list"}
		default:
			if items++; items > MaxItems {
				return &LimitError{MaxItems, "items in lists"}
			}
		}
	}
}

// Tally counts what a file has given so far.
type Tally struct{ Turns, Parts, Text int }

// Err wraps ErrStop once the tally has passed a limit.
func (t *Tally) Err() error {
	switch {
	case t.Turns > MaxTurns:
		return Stop(MaxTurns, "turns")
	case t.Parts > MaxParts:
		return Stop(MaxParts, "parts of turns")
	case t.Text > MaxText:
		return Stop(MaxText>>20, "MiB of text in turns")
	}
	return nil
}

// Add counts a turn.
func (t *Tally) Add(turn *chat.Turn) {
	t.Turns, t.Parts, t.Text = t.Turns+1, t.Parts+len(turn.Attachments), t.Text+len(turn.Prompt)+len(turn.Error)
	for _, attachment := range turn.Attachments {
		t.Text += len(attachment.Text) + len(attachment.Name) + len(attachment.Path)
	}
	for part := range turn.AllParts() {
		t.Parts += 1 + (len(part.Changes)+len(part.Ranges)+len(part.Todos))/smallPerPart
		t.Text += len(part.Title) + len(part.Text) + len(part.Input) + len(part.Output) + len(part.Command) + len(part.Path)
		for _, change := range part.Changes {
			t.Text += len(change.Old) + len(change.New)
		}
	}
}

// smallPerPart is how many changes, ranges or to-dos take the memory of one part.
const smallPerPart = 8
