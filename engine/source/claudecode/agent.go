// Package claudecode is the agent Claude Code: in a terminal, in an editor and in the desktop app.
package claudecode

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/source/agent"
)

// Format is that of a session's log, and of a subagent's.
const Format chat.Format = "claude-code"

const (
	homeName      = ".claude"
	projectsName  = "projects"
	subagentsName = "subagents"
	childPrefix   = "agent-"
	logExtension  = ".jsonl"
)

// Agent is Claude Code.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info {
	return agent.Info{ID: "claude-code", Name: "Claude Code", KeepsDays: 30}
}

// Roots implements agent.Agent.
func (Agent) Roots(env discover.Env) []discover.Root {
	var roots discover.RootList
	root := discover.Root{Label: "Claude Code"}
	roots.Add(root, env.Getenv("CLAUDE_CONFIG_DIR"))
	roots.Add(root, env.Home(), homeName)
	for _, home := range env.WindowsHomes(homeName) {
		roots.Add(discover.Root{Label: "Claude Code on Windows"}, home, homeName)
	}
	return append(roots, desktopRoots(env)...)
}

// NamedRoot accepts the program's home, the folder of projects in it, or the desktop app's folder of sessions.
func (Agent) NamedRoot(path string) (discover.Root, bool) {
	switch {
	case filepath.Base(path) == desktopName:
		return discover.Root{Path: path, Layout: desktopLayout}, true
	case filepath.Base(path) == projectsName && isHome(filepath.Dir(path)):
		return discover.Root{Path: filepath.Dir(path)}, true
	}
	return discover.Root{Path: path}, isHome(path)
}

// Find implements agent.Agent.
func (Agent) Find(w *discover.Walk, roots []*discover.Root) {
	for _, w.Root = range roots {
		if w.Root.Layout == desktopLayout {
			findDesktop(w, w.Root.Path, desktopDepth)
		} else {
			findLogs(w, w.Root.Path, chat.Workspace{})
			// The list of prompts is no chat of its own.
			chats := w.Root.Files
			w.AddStore(filepath.Join(w.Root.Path, historyName))
			w.Root.Files = chats
		}
	}
}

// Identify implements agent.Agent.
func (Agent) Identify(path string) (agent.File, bool) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	switch {
	case isDesktopRecord(name):
		return agent.File{ReadBundle: readDesktopRecord}, true
	case filepath.Base(dir) == outputsName && isOutput(name) && sessionAbove(path) != "":
		return agent.File{SessionID: sessionAbove(path), Parent: logAbove(path), ReadBundle: readOutputFile}, true
	case !strings.HasSuffix(name, logExtension):
	case strings.HasPrefix(name, childPrefix):
		return agent.File{SessionID: sessionAbove(path), Parent: logAbove(path)}, true
	case isUUID(strings.TrimSuffix(name, logExtension)) && filepath.Base(filepath.Dir(dir)) == projectsName:
		return agent.File{HasSibling: hasLog(dir)}, true
	}
	return agent.File{}, false
}

// Parsers implements agent.Agent.
func (Agent) Parsers() []agent.Parser {
	return []agent.Parser{{
		Parse:      func(r io.Reader, options agent.Options) (chat.Reading, error) { return newLog(options).Read(r) },
		Follow:     func(options agent.Options) agent.Continuation { return newLog(options) },
		Recognises: isLine,
		Guess: func(path string) bool {
			return strings.HasSuffix(path, logExtension) && strings.Contains(path, "/"+homeName+"/"+projectsName+"/")
		},
		Appends: true,
	}, {
		Parse: readPastPrompts, Recognises: func(m agent.Members) bool { return m["type"] == promptRow }, Appends: true,
	}, {
		Parse: readSavedOutput, Recognises: func(m agent.Members) bool { return m["type"] == outputType },
	}}
}

// isLine knows a line of a conversation, or one of the notes that can come before the first.
func isLine(m agent.Members) bool {
	return m.Has("parentUuid") || m.Has("type", "leafUuid") || m.Has("type", "uuid", "sessionId", "message") ||
		slices.Contains([]string{"file-history-snapshot", "queue-operation", "permission-mode", "custom-title", "ai-title"}, m["type"])
}

// Formats implements agent.Agent.
func (Agent) Formats() map[chat.Format]agent.Format {
	traits := chat.Traits{Rank: 2, Appends: true, KeepsLast: true, KeepsMiddle: true, CopiesDiverge: true, StaysInFolder: true}
	prompts := chat.Traits{Rank: 3, Appends: true, KeepsLast: true, KeepsMiddle: true, LastResort: true}
	return map[chat.Format]agent.Format{
		Format:        {Name: "Claude Code", Extension: logExtension, Traits: traits, FoldsLineEnds: true},
		FormatHistory: {Name: "Claude Code's list of prompts", Extension: logExtension, Traits: prompts},
		FormatOutput:  {Name: "A tool's output", Traits: chat.Traits{Supplement: true}},
	}
}
