// Package protocol has how each agent talks to a hook. It is apart from the agents' own
// packages because those need SQLite, and a hook runs before that is initialised.
package protocol

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/textfile"
)

// Protocol is how an agent talks to a hook.
type Protocol struct {
	// Events has the agent's names for each of chat.HookEvents that it has.
	Events map[string][]string
	// Aliases gives the event for other names that it may send, which are not installed.
	Aliases map[string]string
	// Read decodes stdin, with the event as the agent names it. Its error quotes no input.
	// It reports false if the caller is another program, which reads this agent's settings too.
	Read func(stdin io.Reader) (event chat.HookEvent, own bool, err error)
	// Answer returns the JSON that gives a new session some context.
	Answer func(context string) ([]byte, error)
}

// Of returns the protocol of the agent with an id. For any other id it is Copilot's.
func Of(id string) Protocol {
	switch id {
	case "claude-code":
		return claudeCode()
	case "cline":
		return cline()
	case "codex":
		return codex()
	case "cursor":
		return cursor()
	case "gemini":
		return gemini()
	case "opencode":
		return openCode()
	}
	return copilot()
}

// decode reads the one object on stdin. Names match without regard to case or underscores.
func decode[T any](stdin io.Reader) (in T, err error) {
	options := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.MatchCaseInsensitiveNames(true))
	if json.UnmarshalDecode(jsontext.NewDecoder(textfile.Decode(stdin), options), &in, options) != nil {
		// The decoder's own words can quote the input, which must reach no log.
		return in, errors.New("stdin holds no JSON object of a hook")
	}
	return in, nil
}

// input is what most agents give a hook.
type input struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Folder     string `json:"cwd"`
}

func (in input) event() chat.HookEvent {
	return chat.HookEvent{Event: in.Name, Session: in.Session, Transcript: in.Transcript, Folder: in.Folder}
}

func readUsual(stdin io.Reader) (chat.HookEvent, bool, error) {
	in, err := decode[input](stdin)
	return in.event(), true, err
}

// output is where most agents look for a new session's context.
type output struct {
	Specific struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

func outputOf(context string) (out output) {
	out.Specific.Event, out.Specific.Context = chat.SessionStart, context
	return out
}

func answerUsual(context string) ([]byte, error) { return json.Marshal(outputOf(context)) }

// sameNames returns CCE's events, for an agent that has them all under the same names.
func sameNames() map[string][]string {
	names := map[string][]string{}
	for _, event := range chat.HookEvents() {
		names[event] = []string{event}
	}
	return names
}
