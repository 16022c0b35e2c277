package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/source/protocol"
)

// maxInput is above any tool's response, in bytes. maxField is above any id or path.
const (
	maxInput = 256 << 20
	maxField = 8 << 10
)

// eventNamed returns CCE's name for an agent's event. One that it does not know keeps its own.
func eventNamed(name string, spoken protocol.Protocol) string {
	matches := func(other string) bool { return strings.EqualFold(name, other) }
	for _, event := range chat.HookEvents() {
		if matches(event) || slices.ContainsFunc(spoken.Events[event], matches) {
			return event
		}
	}
	for alias, event := range spoken.Aliases {
		if matches(alias) {
			return event
		}
	}
	return name
}

// readEvent reads the one object on stdin, and reports whether it is from the agent that the hook is for.
func readEvent(call Call) (chat.HookEvent, bool, error) {
	in, own, err := call.Protocol.Read(io.LimitReader(call.Stdin, maxInput))
	if err != nil || !own {
		return chat.HookEvent{}, false, err
	}
	event := chat.HookEvent{
		Event: private.Typed(eventNamed(cmp.Or(in.Event, call.Event), call.Protocol)), Session: private.Typed(in.Session),
		Transcript: private.Typed(in.Transcript), Folder: private.Typed(in.Folder),
	}
	if event.Event == "" {
		return chat.HookEvent{}, false, errors.New("stdin names no event; give it as an argument")
	}
	if max(len(event.Event), len(event.Session), len(event.Transcript), len(event.Folder)) > maxField {
		return chat.HookEvent{}, false, fmt.Errorf("an id or a path on stdin is longer than the limit of %d bytes", maxField)
	}
	return event, true, nil
}
