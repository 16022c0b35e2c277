// Package opencode is the agent OpenCode. Its chats are rows of a database, or files of a tree in old releases.
package opencode

import (
	"context"
	"path/filepath"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/sqlite"
	"cce/engine/source/rows"
)

// The formats of a session.
const (
	FormatDatabase chat.Format = "opencode"
	FormatFiles    chat.Format = "opencode-files" // as before early 2026
)

const (
	agentID = "opencode"
	// databaseVariable names the database, from the data folder.
	databaseVariable = "OPENCODE_DB"
)

// Agent is OpenCode.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info { return agent.Info{ID: agentID, Name: "OpenCode"} }

// Roots implements agent.Agent. The data folder is the same on every system.
func (Agent) Roots(env discover.Env) []discover.Root {
	var roots discover.RootList
	root := discover.Root{Label: "OpenCode"}
	roots.Add(root, env.Getenv("XDG_DATA_HOME"), agentID)
	roots.Add(root, env.Home(), ".local", "share", agentID)
	if database := env.Getenv(databaseVariable); filepath.IsAbs(database) {
		roots.Add(root, filepath.Dir(database))
	}
	for _, home := range env.WindowsHomes(".local/share/" + agentID) {
		roots.Add(discover.Root{Label: "OpenCode on Windows"}, home, ".local", "share", agentID)
	}
	return roots
}

// NamedRoot accepts the data folder.
func (Agent) NamedRoot(path string) (discover.Root, bool) {
	_, err := discover.StampOf(filepath.Join(path, "opencode.db"))
	return discover.Root{Path: path}, err == nil || discover.IsDir(filepath.Join(path, "storage", "session"))
}

// Find implements agent.Agent. Each release channel has a database of its own.
func (Agent) Find(w *discover.Walk, roots []*discover.Root) {
	named := filepath.Base(w.Env.Getenv(databaseVariable))
	for _, w.Root = range roots {
		hasDatabase := false
		for _, entry := range w.List(w.Root.Path) {
			if name := entry.Name(); name == named || (strings.HasPrefix(name, agentID) && strings.HasSuffix(name, ".db")) {
				hasDatabase = w.AddStore(filepath.Join(w.Root.Path, name)) || hasDatabase
			}
		}
		findFiles(w, filepath.Join(w.Root.Path, "storage"), !hasDatabase)
	}
}

// Identify implements agent.Agent. The files of a session's tree are read through the session's own.
func (Agent) Identify(path string) (agent.File, bool) {
	return agent.File{NoChat: true}, isInTree(path, "message") || isInTree(path, "part")
}

// OpenStore implements agent.StoreReader.
func (Agent) OpenStore(ctx context.Context, path string) (agent.Store, error) {
	if isInTree(path, "session") {
		return tree{path}, nil
	}
	return sqlite.OpenStore(ctx, path, tables{})
}

// Tables returns what reads its database of chats.
func (Agent) Tables(string) []sqlite.Tables { return []sqlite.Tables{tables{}} }

// Parsers implements agent.Agent.
func (Agent) Parsers() []agent.Parser {
	return []agent.Parser{{Parse: read, Recognises: func(m agent.Members) bool { return rows.Recognises(m, agentID) }, Appends: true}}
}

// Formats implements agent.Agent. The move to the database copied the files, and left them behind.
func (Agent) Formats() map[chat.Format]agent.Format {
	return map[chat.Format]agent.Format{
		FormatDatabase: {Name: "OpenCode", Extension: ".jsonl", Traits: chat.Traits{Rank: 2, KeepsMiddle: true}},
		FormatFiles:    {Name: "OpenCode, old storage", Extension: ".jsonl", Traits: chat.Traits{Rank: 3, KeepsMiddle: true}},
	}
}
