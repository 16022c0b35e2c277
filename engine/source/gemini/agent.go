// Package gemini is the agent Gemini CLI.
package gemini

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
	"cce/engine/source/agent"
)

// The formats of a session.
const (
	FormatLog      chat.Format = "gemini"      // lines that are appended
	FormatDocument chat.Format = "gemini-json" // one object that is written anew, as before April 2026
)

const (
	homeName     = ".gemini"
	projectsName = "tmp"
	chatsName    = "chats"
)

// Agent is Gemini CLI.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info { return agent.Info{ID: "gemini", Name: "Gemini CLI", KeepsDays: 30} }

// Roots implements agent.Agent.
func (Agent) Roots(env discover.Env) []discover.Root {
	var roots discover.RootList
	root := discover.Root{Label: "Gemini CLI"}
	roots.Add(root, env.Getenv("GEMINI_CLI_HOME"), homeName)
	roots.Add(root, env.Home(), homeName)
	for _, home := range env.WindowsHomes(homeName) {
		roots.Add(discover.Root{Label: "Gemini CLI on Windows"}, home, homeName)
	}
	return roots
}

// NamedRoot accepts the program's home, or the folder of projects in it.
func (Agent) NamedRoot(path string) (discover.Root, bool) {
	if filepath.Base(path) == projectsName && isHome(filepath.Dir(path)) {
		return discover.Root{Path: filepath.Dir(path)}, true
	}
	return discover.Root{Path: path}, isHome(path)
}

// Find implements agent.Agent.
func (Agent) Find(w *discover.Walk, roots []*discover.Root) {
	for _, w.Root = range roots {
		projects := filepath.Join(w.Root.Path, projectsName)
		for _, project := range w.List(projects) {
			findChats(w, filepath.Join(projects, project.Name()))
		}
	}
}

var sessionName = lazyregexp.New(`^session-\d{4}-\d\d-\d\dT[\d-]+-([0-9a-f]{8})\.jsonl?$`)

// Identify implements agent.Agent. The name of a session's own file has only the start of its id.
func (Agent) Identify(path string) (agent.File, bool) {
	if parent := parentOf(path); parent != "" {
		return agent.File{SessionID: parent}, true
	}
	name := filepath.Base(path)
	if !strings.HasPrefix(name, "session-") {
		return agent.File{}, false
	}
	match := sessionName.FindStringSubmatch(name)
	if match == nil {
		return agent.File{}, false
	}
	return agent.File{IDStart: match[1], FolderHash: chat.FolderHash(filepath.Base(filepath.Dir(filepath.Dir(path))))}, true
}

// WorkspaceOf implements agent.Placer.
func (Agent) WorkspaceOf(s *discover.Scanner, path string) (chat.Workspace, bool) {
	dir := filepath.Dir(path)
	if parentOf(path) != "" {
		dir = filepath.Dir(dir)
	}
	if filepath.Base(dir) != chatsName {
		return chat.Workspace{}, false
	}
	// A scan reports what is wrong with the files that name the folder.
	workspace, _ := workspaceOf(s, filepath.Dir(dir))
	return workspace, workspace.Key != ""
}

// Parsers implements agent.Agent.
func (Agent) Parsers() []agent.Parser {
	named := func(extension string) func(string) bool {
		return func(path string) bool {
			return strings.HasSuffix(path, extension) && strings.Contains(path, "/"+chatsName+"/session-")
		}
	}
	return []agent.Parser{{
		Parse: readDocument,
		Recognises: func(m agent.Members) bool {
			return m.Has("sessionId", "messages") && (m.Has("projectHash") || m.Has("startTime"))
		},
		Guess: named(".json"),
	}, {
		Parse:  func(r io.Reader, options agent.Options) (chat.Reading, error) { return newLog(options).Read(r) },
		Follow: func(options agent.Options) agent.Continuation { return newLog(options) },
		Recognises: func(m agent.Members) bool {
			return m.Has("sessionId", "projectHash") || m.Has("$set") || m.Has("$rewindTo") || (m.Has("id") && m["type"] == "gemini")
		},
		Salvage: func(first agent.Members, reading *chat.Reading) {
			reading.SessionID = cmp.Or(reading.SessionID, first["sessionId"])
			reading.FolderHash = cmp.Or(reading.FolderHash, chat.FolderHash(first["projectHash"]))
		},
		Guess:   named(".jsonl"),
		Appends: true,
	}}
}

// Formats implements agent.Agent. A document that is resumed is copied to a log, and both remain.
func (Agent) Formats() map[chat.Format]agent.Format {
	log := chat.Traits{Rank: 2, Appends: true, KeepsLast: true, KeepsMiddle: true}
	return map[chat.Format]agent.Format{
		FormatLog:      {Name: "Gemini CLI", Extension: ".jsonl", Traits: log},
		FormatDocument: {Name: "Gemini CLI, one document", Traits: chat.Traits{Rank: 3, KeepsMiddle: true}},
	}
}
