package setup

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/assistant"
	"cce/engine/chat"
	"cce/engine/jsonc"
	"cce/engine/textfile"
)

// serverName is the name of CCE's entry among the MCP servers.
const serverName = "cce"

// edited returns a file with CCE's part installed or removed. Nil means no file.
func (t target) edited(before []byte, l launcher, events []string, removing bool) (after []byte, err error) {
	switch {
	case removing && before == nil:
		return nil, nil
	case t.kind == customAgent:
		return editedAgent(before, removing), nil
	case t.kind == hooks:
		after, err = editedHooks(before, l, events, removing)
	default:
		after, err = t.editedServers(before, l, removing)
	}
	bare := strings.Join(strings.Fields(string(after)), "")
	if removing && !bytes.Equal(before, after) && (bare == "{}" || bare == `{"version":1}`) {
		return nil, err
	}
	return after, err
}

type server struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Cwd     string   `json:"cwd,omitempty"`
}

func (t target) editedServers(before []byte, l launcher, removing bool) ([]byte, error) {
	entry := &server{Type: "stdio", Command: l.program, Args: append(slices.Clone(l.flags), "mcp")}
	// What the user has put after the command is theirs. An entry that cannot be read is replaced.
	if old, _ := t.registered(); old != nil && slices.Contains(old.Args, "mcp") {
		entry.Args = append(entry.Args, old.Args[slices.Index(old.Args, "mcp")+1:]...)
	}
	if t.inWorkspace {
		entry.Cwd = "${workspaceFolder}"
	}
	if removing {
		entry = nil
	}
	return jsonc.Merge(before, map[string]map[string]*server{t.servers: {serverName: entry}})
}

// registered returns CCE's entry in an MCP file, or nil.
func (t target) registered() (*server, error) {
	var file map[string]jsontext.Value
	var servers struct {
		CCE *server `json:"cce"`
	}
	err := parseFile(t, &file)
	if err == nil && file[t.servers] != nil {
		err = textfile.UnmarshalTyped(file[t.servers], &servers)
	}
	return servers.CCE, err
}

// parseFile reads a file as people type JSON. A missing or blank one gives nothing.
func parseFile[T any](t target, into *T) error {
	text, err := t.read()
	if err != nil {
		return err
	}
	return parseJSON(text, into)
}

func parseJSON[T any](text []byte, into *T) error {
	// An empty patch turns a file of only comments into an object.
	text, err := jsonc.Merge(text, struct{}{})
	if err != nil {
		return err
	}
	return textfile.UnmarshalTyped(text, into)
}

type hookFile struct {
	Version int                          `json:"version,omitzero"`
	Hooks   map[string]*[]jsontext.Value `json:"hooks"`
}

type hookEntry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

const hookSeconds = 10

// ourHook matches the command of one of CCE's hooks, whatever its program is now called.
var ourHook = regexp.MustCompile(` hook (?:` + strings.Join(chat.HookEvents(), "|") + `)$`)

func commandOf(entry jsontext.Value) string {
	var parsed hookEntry
	if json.Unmarshal(entry, &parsed) != nil || !ourHook.MatchString(parsed.Command) {
		return ""
	}
	return parsed.Command
}

// editedHooks with no events keeps the ones that are installed, or else installs the usual two.
func editedHooks(before []byte, l launcher, events []string, removing bool) ([]byte, error) {
	var file hookFile
	if err := parseJSON(before, &file); err != nil {
		return nil, err
	}
	if events == nil {
		if events = file.installed(); events == nil {
			events = []string{chat.SessionStart, chat.Stop}
		}
	}
	patch := hookFile{Hooks: map[string]*[]jsontext.Value{}}
	if !removing {
		patch.Version = max(file.Version, 1)
	}
	for _, event := range chat.HookEvents() {
		entries := file.entries(event)
		at := slices.IndexFunc(entries, func(entry jsontext.Value) bool { return commandOf(entry) != "" })
		switch command, wanted := l.shellLine("hook", event), !removing && slices.Contains(events, event); {
		case (at < 0 && !wanted) || (at >= 0 && wanted && commandOf(entries[at]) == command):
			continue
		case at >= 0:
			entries = slices.Delete(entries, at, at+1)
			fallthrough
		default:
			if wanted {
				entry, err := json.Marshal(hookEntry{"command", command, hookSeconds})
				entries = append(entries, entry)
				if err != nil {
					return nil, err
				}
			}
		}
		patch.Hooks[event] = &entries
		if len(entries) == 0 {
			patch.Hooks[event] = nil
		}
	}
	return jsonc.Merge(before, patch)
}

func (f hookFile) entries(event string) []jsontext.Value {
	for name, entries := range f.Hooks {
		if strings.EqualFold(name, event) && entries != nil {
			return slices.Clone(*entries)
		}
	}
	return nil
}

// installed lists the events that have a hook of CCE's.
func (f hookFile) installed() (events []string) {
	for _, event := range chat.HookEvents() {
		if f.command(event) != "" {
			events = append(events, event)
		}
	}
	return events
}

func (f hookFile) command(event string) string {
	for _, entry := range f.entries(event) {
		if command := commandOf(entry); command != "" {
			return command
		}
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// powerShellQuotes doubles every character that ends a single-quoted string there, the typographic ones too.
var powerShellQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

// shellLine spells a run of CCE for the shell that runs hooks: PowerShell on Windows, and sh elsewhere.
func (l launcher) shellLine(args ...string) string {
	words := slices.Concat([]string{l.program}, l.flags, args)
	for i, word := range words {
		if !plainWord.MatchString(word) && l.windows {
			words[i] = "'" + powerShellQuotes.Replace(word) + "'"
		} else if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	if l.windows {
		words[0] = "& " + words[0]
	}
	return strings.Join(words, " ")
}

const agentFile = `---
name: ck3raven
description: Answers questions from your earlier Copilot chats, with links to them.
tools: ['` + serverName + `/*']
---
` + assistant.Prompt + "\n"

// editedAgent leaves alone a file that the user has made their own.
func editedAgent(before []byte, removing bool) []byte {
	switch ours := strings.ReplaceAll(string(before), "\r\n", "\n") == agentFile; {
	case removing && ours:
		return nil
	case before == nil:
		return []byte(agentFile)
	}
	return before
}
