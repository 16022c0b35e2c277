// Package copilotcli is the agent Copilot CLI. Its logs are parsed by package events.
package copilotcli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/events"
)

const (
	sessionsName  = "session-state"
	logName       = "events.jsonl"
	workspaceName = "workspace.yaml"
)

// Agent is Copilot CLI.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info { return agent.Info{ID: "copilot-cli", Name: "Copilot CLI"} }

// Roots implements agent.Agent.
func (Agent) Roots(env discover.Env) []discover.Root {
	var roots discover.RootList
	for _, home := range env.WindowsHomes("AppData/Roaming", ".copilot") {
		roots.Add(discover.Root{Label: "Copilot CLI on Windows"}, home, ".copilot")
	}
	root := discover.Root{Label: "Copilot CLI"}
	roots.Add(root, env.Getenv("COPILOT_HOME"))
	roots.Add(root, env.Home(), ".copilot")
	roots.Add(root, env.Getenv("XDG_STATE_HOME"), ".copilot")
	return roots
}

// NamedRoot accepts the program's home, or the folder of sessions in it.
func (Agent) NamedRoot(path string) (discover.Root, bool) {
	if filepath.Base(path) == sessionsName {
		return discover.Root{Path: filepath.Dir(path)}, true
	}
	return discover.Root{Path: path}, discover.IsDir(filepath.Join(path, sessionsName))
}

// Find implements agent.Agent. A session is a folder, or in old releases one file.
func (Agent) Find(w *discover.Walk, roots []*discover.Root) {
	for _, w.Root = range roots {
		dir := filepath.Join(w.Root.Path, sessionsName)
		for _, entry := range w.List(dir) {
			path := filepath.Join(dir, entry.Name())
			if discover.IsChatName(entry.Name()) {
				w.AddChat(path, chat.Workspace{})
			} else if w.AddChat(filepath.Join(path, logName), chat.Workspace{}) {
				w.Add(filepath.Join(path, workspaceName), chat.Workspace{})
			} else if _, err := os.Stat(filepath.Join(path, "session.db")); err == nil {
				w.AddUnreadable(filepath.Join(path, "session.db"), "an agent host's session")
			}
		}
	}
}

// Identify implements agent.Agent.
func (Agent) Identify(path string) (agent.File, bool) {
	dir, file := filepath.Dir(path), agent.File{Probe: "cli_backend"}
	switch name := filepath.Base(path); {
	case strings.EqualFold(name, workspaceName):
		file.SessionID, file.Log, file.ReadBundle = filepath.Base(dir), filepath.Join(dir, logName), readWorkspace
	case strings.EqualFold(name, logName):
		file.SessionID, file.Metadata, file.HasSibling = filepath.Base(dir),
			filepath.Join(dir, workspaceName), hasSession(filepath.Dir(dir))
	case filepath.Base(dir) == sessionsName:
		file.HasSibling = hasSession(dir)
	default:
		return agent.File{}, false
	}
	return file, true
}

// hasSession returns a test of whether a session has a log in dir.
func hasSession(dir string) func(id string) bool {
	return func(id string) bool {
		return filepath.IsLocal(id) && slices.ContainsFunc([]string{filepath.Join(id, logName), id + ".jsonl"}, func(name string) bool {
			_, err := discover.StampOf(filepath.Join(dir, name))
			return err == nil
		})
	}
}

// Parsers implements agent.Agent.
func (Agent) Parsers() []agent.Parser {
	guess := func(path string) bool {
		return strings.HasSuffix(path, ".jsonl") &&
			(strings.Contains(path, "/transcripts/") || strings.Contains(path, "/"+sessionsName+"/"))
	}
	return []agent.Parser{{
		Parse: events.Read, Follow: events.Follow, Keys: []string{"type", "data", "parentId"}, Guess: guess, Appends: true,
	}}
}

// Formats implements agent.Agent.
func (Agent) Formats() map[chat.Format]agent.Format {
	traits := chat.Traits{Rank: 2, Appends: true, KeepsMiddle: true, CopiesDiverge: true, InjectedTitle: true}
	return map[chat.Format]agent.Format{chat.FormatCLI: {Name: "Copilot CLI", Extension: ".jsonl", Traits: traits}}
}
