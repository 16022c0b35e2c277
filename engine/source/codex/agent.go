// Package codex is the agent Codex: its CLI, editor extension and desktop app, which share one store.
// Codex calls a session a thread, and the log of one a rollout.
package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
	"cce/engine/source/agent"
)

// Format is that of a rollout of any generation.
const Format chat.Format = "codex"

const (
	sessionsName = "sessions"
	archivedName = "archived_sessions"
	// dayDepth is how far below the sessions a day's folder lies.
	dayDepth = 3
)

// Agent is Codex.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info { return agent.Info{ID: "codex", Name: "Codex"} }

// Roots implements agent.Agent.
func (Agent) Roots(env discover.Env) []discover.Root {
	var roots discover.RootList
	root := discover.Root{Label: "Codex"}
	roots.Add(root, env.Getenv("CODEX_HOME"))
	roots.Add(root, env.Home(), ".codex")
	for _, home := range env.WindowsHomes(".codex") {
		roots.Add(discover.Root{Label: "Codex on Windows"}, home, ".codex")
	}
	return roots
}

// NamedRoot accepts the program's home, or a folder of sessions in it.
func (Agent) NamedRoot(path string) (discover.Root, bool) {
	if name := filepath.Base(path); name == sessionsName || name == archivedName {
		path = filepath.Dir(path)
	}
	years, _ := filepath.Glob(filepath.Join(path, sessionsName, "2[0-9][0-9][0-9]")) // a path that is no pattern has none
	return discover.Root{Path: path}, years != nil || filepath.Base(path) == ".codex" || discover.IsDir(filepath.Join(path, archivedName))
}

// Find implements agent.Agent.
func (Agent) Find(w *discover.Walk, roots []*discover.Root) {
	for _, w.Root = range roots {
		for _, entry := range w.List(w.Root.Path) {
			if name := entry.Name(); name == sessionsName || name == archivedName {
				addRollouts(w, filepath.Join(w.Root.Path, name), dayDepth)
			} else if name == namesName || indexName.MatchString(name) {
				w.Add(filepath.Join(w.Root.Path, name), chat.Workspace{})
			}
		}
	}
}

// addRollouts adds those in dir and in its folders, down to a depth.
func addRollouts(w *discover.Walk, dir string, depth int) {
	plain := ""
	for _, entry := range w.List(dir) {
		switch name, path := entry.Name(), filepath.Join(dir, entry.Name()); {
		case name == plain+".zst":
			// The plain file, which is listed first, is the one that Codex writes to.
		case strings.HasPrefix(name, "rollout-") && discover.IsChatName(strings.TrimSuffix(name, ".zst")):
			plain = name
			w.AddChat(path, chat.Workspace{})
		case depth > 0 && !entry.Type().IsRegular():
			addRollouts(w, path, depth-1)
		}
	}
}

// rolloutName has the thread's id and, in the file that a rewind starts, one of the file's own.
var rolloutName = lazyregexp.New(`^rollout-\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-([^_.]+)(_[^.]+)?\.jsonl?(?:\.zst)?$`)

// Identify implements agent.Agent.
func (Agent) Identify(path string) (agent.File, bool) {
	switch name := filepath.Base(path); {
	case name == namesName:
		return agent.File{ReadBundle: readNames, NoChat: true}, true
	case strings.HasPrefix(name, "state_") && indexName.MatchString(name):
		return agent.File{ReadBundle: readIndex, Database: true, NoChat: true}, true
	case strings.HasPrefix(name, "rollout-"):
		if match := rolloutName.FindStringSubmatch(name); match != nil {
			return agent.File{SessionID: match[1], Moves: true}, true
		}
	}
	return agent.File{}, false
}

// Parsers implements agent.Agent.
func (Agent) Parsers() []agent.Parser {
	return []agent.Parser{{
		Parse: read, Recognises: recognises, Appends: true,
		Follow: func(options agent.Options) agent.Continuation { return newRollout(options) },
		Guess:  func(path string) bool { return strings.HasPrefix(chat.BaseName(path), "rollout-") },
	}}
}

var envelopeTypes = []string{"session_meta", "turn_context", "response_item", "event_msg", "compacted", "world_state", "token_usage_record"}

func recognises(record agent.Members) bool {
	return (record.Has("payload") && slices.Contains(envelopeTypes, record["type"])) ||
		record.Has("id", "timestamp", "instructions") || record["record_type"] == "state"
}

// Formats implements agent.Agent.
func (Agent) Formats() map[chat.Format]agent.Format {
	// Codex removes no line, and records each rewind.
	traits := chat.Traits{Rank: 2, Appends: true, KeepsLast: true, KeepsMiddle: true}
	return map[chat.Format]agent.Format{Format: {Name: "Codex", Extension: ".jsonl", Traits: traits}}
}
