// Package cursor is the agent Cursor. One chat can be in the editor's database, in a database of the CLI's and in a transcript.
package cursor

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

// The formats of a chat.
const (
	FormatEditor     chat.Format = "cursor"
	FormatCLI        chat.Format = "cursor-cli"
	FormatTranscript chat.Format = "cursor-transcript"
)

const (
	agentID  = "cursor"
	homeName = ".cursor"

	// editorLayout is that of the editor's globalStorage folder. Any other root is laid out as ~/.cursor is.
	editorLayout = "editor"
	globalName   = "globalStorage"
	editorName   = "state.vscdb"
)

// Agent is Cursor.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info { return agent.Info{ID: agentID, Name: "Cursor"} }

// Roots implements agent.Agent.
func (Agent) Roots(env discover.Env) []discover.Root {
	var roots discover.RootList
	addEditor := func(label, base string, below ...string) {
		roots.Add(discover.Root{Label: label, Layout: editorLayout}, base, append(below, "Cursor", "User", globalName)...)
	}
	switch env.OS {
	case "windows":
		addEditor("Cursor", env.Getenv("APPDATA"))
		addEditor("Cursor", env.Home(), "AppData", "Roaming")
	case "darwin":
		addEditor("Cursor", env.Home(), "Library", "Application Support")
	default:
		addEditor("Cursor", env.Getenv("XDG_CONFIG_HOME"))
		addEditor("Cursor", env.Home(), ".config")
	}
	root := discover.Root{Label: "Cursor CLI and transcripts"}
	roots.Add(root, env.Getenv("CURSOR_CONFIG_DIR"))
	roots.Add(root, env.Getenv("XDG_CONFIG_HOME"), agentID)
	roots.Add(root, env.Home(), homeName)
	for _, home := range env.WindowsHomes(homeName, "AppData/Roaming/Cursor") {
		addEditor("Cursor on Windows", home, "AppData", "Roaming")
		roots.Add(discover.Root{Label: root.Label + " on Windows"}, home, homeName)
	}
	return roots
}

// NamedRoot accepts a copy of ~/.cursor, or the editor's User folder or the one above it.
func (Agent) NamedRoot(path string) (discover.Root, bool) {
	for _, global := range []string{path, filepath.Join(path, globalName), filepath.Join(path, "User", globalName)} {
		// A database that cannot be read is reported by the agent that gets the folder.
		if schema, _ := sqlite.Read(context.Background(), filepath.Join(global, editorName), sqlite.SchemaOf); new(editor).Recognises(schema) {
			return discover.Root{Path: global, Layout: editorLayout, Editor: agentID}, true
		}
	}
	return discover.Root{Path: path}, isHome(path)
}

// Identify implements agent.Agent.
func (Agent) Identify(path string) (agent.File, bool) {
	parent := parentOf(path)
	return agent.File{SessionID: parent}, parent != ""
}

// WorkspaceOf implements agent.Placer.
func (Agent) WorkspaceOf(s *discover.Scanner, path string) (chat.Workspace, bool) {
	project := projectOf(path)
	if project == "" {
		return chat.Workspace{}, false
	}
	workspace := (&projects{Scanner: s}).workspaceOf(project)
	return workspace, workspace.Key != ""
}

// OpenStore implements agent.StoreReader.
func (a Agent) OpenStore(ctx context.Context, path string) (agent.Store, error) {
	if strings.EqualFold(filepath.Ext(path), ".txt") && projectOf(path) != "" {
		return textTranscript{path}, nil
	}
	return sqlite.OpenStore(ctx, path, a.Tables(path)...)
}

// Tables returns what reads each of its databases of chats.
func (Agent) Tables(path string) []sqlite.Tables {
	return []sqlite.Tables{&editor{path: path}, cli{path}}
}

// Parsers implements agent.Agent.
func (Agent) Parsers() []agent.Parser {
	return []agent.Parser{{
		Parse: readRows, Appends: true,
		Recognises: func(m agent.Members) bool { return rows.Recognises(m, agentID) },
	}, {
		Parse: readTranscript, Appends: true,
		Recognises: func(m agent.Members) bool {
			return (m["role"] == "user" || m["role"] == "assistant") && m.Has("message") && !m.Has("type") && !m.Has("content")
		},
		Guess: func(path string) bool { return strings.Contains(path, "/"+transcriptsName+"/") },
	}}
}

// Formats implements agent.Agent.
func (Agent) Formats() map[chat.Format]agent.Format {
	return map[chat.Format]agent.Format{
		FormatEditor:     {Name: "Cursor", Extension: ".jsonl", Traits: chat.Traits{Rank: 2, KeepsMiddle: true}},
		FormatCLI:        {Name: "Cursor CLI", Extension: ".jsonl", Traits: chat.Traits{Rank: 3, KeepsMiddle: true, Yields: true}},
		FormatTranscript: {Name: "Cursor transcript", Extension: ".jsonl", Traits: chat.Traits{Supplement: true}},
	}
}
