package setup

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/jsonc"
	"cce/engine/source/protocol"
)

const hookSeconds = 10

var usualEvents = []string{chat.SessionStart, chat.Stop}

type hookEntry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

type hookGroup struct {
	Hooks []jsontext.Value `json:"hooks"`
}

// hookArgs are the arguments of a file's hooks, but for the event.
func hookArgs(t target) []string {
	if t.Hooks.Dedicated {
		return []string{"hook"}
	}
	return []string{"hook", "--agent", t.agent}
}

// namedCCE matches a command whose program has CCE's name, with a version or not.
var namedCCE = regexp.MustCompile(`(?i)(^|[/\\'])cce[^/\\ ]* `)

// ownCommand returns the command of a hook, if it is CCE's. Other tools have a command "hook" too,
// so a file that is not named for CCE has to name it.
func (l launcher) ownCommand(t target, entry jsontext.Value, event string) string {
	var parsed struct {
		Command string `json:"command"`
	}
	if json.Unmarshal(entry, &parsed, lenient) != nil {
		return ""
	}
	start, isHook := strings.CutSuffix(parsed.Command, " "+strings.Join(hookArgs(t), " ")+" "+event)
	if isHook && (t.Hooks.Dedicated || namedCCE.MatchString(start+" ") || l.runsThis(t, parsed.Command)) {
		return parsed.Command
	}
	return ""
}

func (l launcher) runsThis(t target, command string) bool {
	return strings.HasPrefix(command, l.line(t, l.program)+" ")
}

// eventList is a file's list of hooks, or of their groups, for one of the agent's events.
type eventList struct {
	// event is CCE's name for it.
	event, name string
	// others is the list without CCE's hooks, and commands are theirs.
	others   []jsontext.Value
	commands []string
}

func (l launcher) eventLists(t target, hooks object) (lists []eventList, err error) {
	names := protocol.Of(t.agent).Events
	for _, event := range chat.HookEvents() {
		for _, name := range names[event] {
			list := eventList{event: event, name: name, others: []jsontext.Value{}}
			var entries []jsontext.Value
			if hooks[name] != nil && json.Unmarshal(hooks[name], &entries, lenient) != nil {
				return nil, fmt.Errorf("the value of %q must be a list", name)
			}
			for _, entry := range entries {
				if entry, err = l.withoutOwn(t, entry, &list); err != nil {
					return nil, err
				} else if entry != nil {
					list.others = append(list.others, entry)
				}
			}
			lists = append(lists, list)
		}
	}
	return lists, nil
}

// withoutOwn returns a hook or a group without what is CCE's, which it adds to the list's commands.
func (l launcher) withoutOwn(t target, entry jsontext.Value, list *eventList) (jsontext.Value, error) {
	isOwn := func(hook jsontext.Value) bool {
		command := l.ownCommand(t, hook, list.event)
		if command != "" {
			list.commands = append(list.commands, command)
		}
		return command != ""
	}
	var group hookGroup
	if !t.Hooks.Grouped || json.Unmarshal(entry, &group, lenient) != nil {
		group.Hooks = []jsontext.Value{entry}
	}
	count := len(group.Hooks)
	switch group.Hooks = slices.DeleteFunc(group.Hooks, isOwn); len(group.Hooks) {
	case count:
		return entry, nil
	case 0:
		return nil, nil
	}
	return jsonc.MergeExact(entry, group)
}

func (e editor) editedHooks(t target, text []byte) ([]byte, error) {
	top, hooks, err := parseJSON(text, "hooks")
	if err != nil {
		return nil, err
	}
	lists, err := e.eventLists(t, hooks)
	if err != nil {
		return nil, err
	}
	changed := map[string][]jsontext.Value{}
	for _, list := range lists {
		var wanted []string
		if !e.removing && slices.Contains(t.events, list.event) {
			wanted = []string{e.line(t, e.words(append(hookArgs(t), list.event)...)...)}
		}
		if slices.Equal(list.commands, wanted) {
			continue
		}
		changed[list.name] = list.others
		for _, command := range wanted {
			entry, err := newHook(t, command)
			if err != nil {
				return nil, err
			}
			changed[list.name] = append(list.others, entry)
		}
	}
	if len(changed) == 0 {
		return text, nil
	}
	patch := struct {
		Version int                         `json:"version,omitzero"`
		Hooks   map[string][]jsontext.Value `json:"hooks"`
	}{Hooks: changed}
	if top["version"] == nil && !e.removing {
		patch.Version = t.Hooks.Version
	}
	if text, err = jsonc.MergeExact(text, patch); err != nil || !e.removing {
		return text, err
	}
	if top, _, err = parseJSON(text, "hooks"); t.Hooks.Version != 0 && slices.Equal(slices.Collect(maps.Keys(top)), []string{"version"}) {
		text, err = jsonc.MergeExact(text, jsontext.Value(`{"version":null}`))
	}
	return withoutMade(text), err
}

func newHook(t target, command string) (jsontext.Value, error) {
	hook := hookEntry{"command", command, hookSeconds}
	if t.Hooks.Milliseconds {
		hook.Timeout *= 1000
	}
	entry, err := json.Marshal(hook)
	if err != nil || !t.Hooks.Grouped {
		return entry, err
	}
	return json.Marshal(hookGroup{[]jsontext.Value{entry}})
}

// installedHooks is what a file has of CCE's hooks.
type installedHooks struct {
	events []string
	// stale means that they run another program than this one.
	stale bool
	// taken means that a script of the user's has the name that one of them needs.
	taken bool
}

func (l launcher) hooksIn(t target) (found installedHooks, err error) {
	text, _, err := readFile(t.Path)
	if err != nil || text == nil {
		return found, err
	}
	if t.Script != nil {
		return l.hooksInScript(t, text), nil
	}
	_, hooks, err := parseJSON(text, "hooks")
	if err != nil {
		return found, err
	}
	lists, err := l.eventLists(t, hooks)
	for _, list := range lists {
		for _, command := range list.commands {
			found.events, found.stale = distinct(found.events, list.event), found.stale || !l.runsThis(t, command)
		}
	}
	return found, err
}
