package raven

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/source/internal/wire"
)

// A field of more than MaxField bytes is written as its size, its hash and its start.
const (
	MaxField     = 5 << 20
	previewRunes = 1000
)

// NewSessionID returns the id of a chat that begins at now.
func NewSessionID(now chat.Time) string {
	var random [4]byte
	rand.Read(random[:])
	return SessionID(now, random)
}

// SessionID returns the id with a suffix on the UTC day of now.
func SessionID(now chat.Time, suffix [4]byte) string {
	return fmt.Sprintf("ck3raven-%s-%x", now.Local().UTC().Format("20060102"), suffix)
}

// NextTurnID returns the id that follows every one in a journal, an unfinished turn's too.
func NextTurnID(journal []byte) string {
	highest := 0
	for line := range bytes.Lines(journal) {
		if number, err := strconv.Atoi(strings.TrimPrefix(wire.Loose[Event](line).TurnID, "t")); err == nil {
			highest = max(highest, number)
		}
	}
	return fmt.Sprintf("t%04d", highest+1)
}

// SessionStart returns the event that opens a chat.
func SessionStart() Event {
	return Event{Type: typeSessionStart, Surface: "cce", Participant: "ck3raven"}
}

// TurnStartEvent returns the event that keeps a question whose answer never ends.
func TurnStartEvent(turn chat.Turn) Event {
	return Event{Type: typeTurnStart, TurnID: turn.ID, User: &message{Text: textField(turn.Prompt)}, Model: turn.Model}
}

// TurnEvent returns the event that ends a turn, after those of its tool calls.
func TurnEvent(turn chat.Turn, toolCalls int) Event {
	answer := turn.Answer
	if turn.Error != "" && answer == "" {
		answer = errorPrefix + turn.Error
	}
	return Event{
		Type: typeTurn, TurnID: turn.ID, User: &message{Text: textField(turn.Prompt)}, Assistant: &message{Text: textField(answer)},
		ToolCallCount: &toolCalls, TimingMS: new(float64(turn.DurationMS)),
		State: turn.State, Error: turn.Error, Model: turn.Model, Usage: turn.Usage, Cites: turn.Cites,
	}
}

// ToolEvent returns the event of a turn's call, whose input and output may be any text.
// The first call also carries the prompt.
func ToolEvent(turn chat.Turn, call chat.Part, first bool) Event {
	event := Event{
		Type: typeToolCall, TurnID: turn.ID, Tool: &tool{call.Name, jsonField(call.Input)},
		Result: &outcome{OK: call.Outcome == "", Reply: jsonField(call.Output)}, TimingMS: new(float64(call.DurationMS)),
	}
	if call.Outcome != "" {
		event.Result.Error = call.Title
	}
	if first {
		event.User = &message{Text: textField(turn.Prompt)}
	}
	return event
}

// HealthEvent returns the event of a round of checks.
func HealthEvent(checks Checks) Event { return Event{Type: typeHealth, Checks: &checks} }

// EventOf returns the event that records a mark, if the format has one.
func EventOf(mark chat.Mark) (Event, bool) {
	switch action := mark.Action; {
	case mark.Off:
	case mark.Kind == chat.TagMark:
		return Event{Type: typeTag, TurnID: cmp.Or(mark.Turn, wholeSession), Tags: []string{mark.Name}}, true
	case mark.Kind == chat.ActionMark:
		return Event{
			Type: typeAction, TurnID: cmp.Or(action.TurnID, wholeSession), CCEID: action.ID,
			ActionTitle: action.Title, Status: action.Status, Details: action.Details, Tags: action.Tags,
		}, true
	}
	return Event{}, false
}

// Encode returns events as the lines that follow before in a session's journal, without private text.
func Encode(before []byte, sessionID string, place chat.Workspace, now chat.Time, events []Event) (lines []jsontext.Value, err error) {
	where := workspace{Name: place.Name, Trusted: true}
	if place.Path != "" {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(strings.ReplaceAll(place.Path, `\`, "/"), "/")}
		if place.Remote != "" {
			uri.Scheme, uri.Host = "vscode-remote", place.Remote
		}
		where.URI = uri.String()
	}
	for _, event := range events {
		event.SchemaVersion, event.ID, event.Timestamp = 1, uuid.NewString(), quoted(now.String())
		event.Workspace, event.SessionID, event.Mode = where, sessionID, mode{Safety: "safe"}
		if event.Type == typeAction {
			event.ActionID = actionIDIn(before, event.CCEID)
		}
		line, err := json.Marshal(event, wire.Tolerant, json.Deterministic(true))
		if err != nil {
			return nil, fmt.Errorf("encode a %s event: %w", event.Type, err)
		}
		line, _ = private.JSONLine(line)
		lines = append(lines, line)
	}
	return lines, nil
}

// actionIDIn returns the id that an action already has in a journal, or else the next.
func actionIDIn(journal []byte, cceID string) string {
	ids := map[string]bool{}
	for line := range bytes.Lines(journal) {
		if event := wire.Loose[Event](line); event.Type == typeAction {
			ids[event.ActionID] = true
			if event.CCEID == cceID {
				return event.ActionID
			}
		}
	}
	return fmt.Sprintf("a%04d", len(ids)+1)
}

func quoted(text string) jsontext.Value {
	value, _ := jsontext.AppendQuote(nil, strings.ToValidUTF8(text, "\uFFFD")) // only invalid UTF-8 is an error
	return value
}

func textField(text string) jsontext.Value {
	if len(text) <= MaxField {
		return quoted(text)
	}
	// The cut must not fall inside a private span, nor the hash cover one.
	text = private.Text(text)
	start := []rune(text[:min(len(text), 4*previewRunes)])
	return fmt.Appendf(nil, `{"truncated":true,"byte_len":%d,"sha256":"%x","preview":%s}`,
		len(text), sha256.Sum256([]byte(text)), quoted(string(start[:min(len(start), previewRunes)])))
}

// jsonField writes text in place if it is a JSON object, and otherwise as a string.
func jsonField(text string) jsontext.Value {
	if value := jsontext.Value(text); len(text) <= MaxField && value.Kind() == '{' && value.IsValid() {
		return value
	}
	return textField(text)
}
