package vscode

import (
	"encoding/base64"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/events"
)

// Agent is Copilot Chat in VS Code and its relatives.
type Agent struct{}

// Info implements agent.Agent.
func (Agent) Info() agent.Info { return agent.Info{ID: "copilot", Name: "Copilot"} }

// Identify implements agent.Agent.
func (Agent) Identify(path string) (agent.File, bool) {
	dir := filepath.Dir(path)
	switch name := filepath.Base(path); {
	case strings.EqualFold(name, databaseName):
		return agent.File{Probe: "sqlite_backend", ReadBundle: readDatabase, Database: true}, true
	case strings.EqualFold(name, entriesName):
		return agent.File{Probe: "remote_backend", ReadBundle: readEntries}, true
	case name == "workspace.json" || name == "meta.json":
		return agent.File{NoChat: true}, true
	case filepath.Base(filepath.Dir(dir)) == editingName:
		return agent.File{SessionID: filepath.Base(dir)}, true
	case filepath.Base(filepath.Dir(dir)) == debugLogsName:
		return agent.File{SessionID: filepath.Base(dir), Probe: "transcript_backend", NoChat: !isDebugLog(name)}, true
	}
	return agent.File{Probe: "transcript_backend"}, slices.Contains([]string{"transcripts", debugLogsName}, strings.ToLower(filepath.Base(dir)))
}

// Parsers implements agent.Agent. Transcripts have the records of Copilot CLI, whose parser reads them.
func (Agent) Parsers() []agent.Parser {
	return []agent.Parser{{
		Parse: ReadSnapshot,
		Keys:  []string{"requests", "sessionId", "creationDate", "responderUsername", "requesterUsername", "initialLocation"},
		Guess: func(string) bool { return true },
	}, {
		Parse: ReadLog, Keys: []string{"kind", "k", "v"}, Appends: true,
		Guess:   func(path string) bool { return strings.HasSuffix(path, ".jsonl") },
		Follow:  func(options agent.Options) agent.Continuation { return NewLog(options) },
		Restore: restoreLog,
	}, debugLogParser, editingParser, sessionStoreParser}
}

// Formats implements agent.Agent.
func (Agent) Formats() map[chat.Format]agent.Format {
	const fork = "Forked: "
	return map[chat.Format]agent.Format{
		chat.FormatLog: {
			Name: "Chat log", Traits: chat.Traits{Rank: 1, Appends: true, Compacts: true, ForkPrefix: fork},
			Extension: ".jsonl", Link: link,
		},
		chat.FormatSnapshot: {Name: "Chat file", Traits: chat.Traits{Rank: 4, ForkPrefix: fork}, Link: link},
		chat.FormatLegacy:   {Name: "Legacy store", Traits: chat.Traits{Rank: 5, ForkPrefix: fork}},
		chat.FormatExport:   {Name: "Export", Traits: chat.Traits{Rank: 6, Masked: true, ForkPrefix: fork}},
		FormatSessionStore:  {Name: "Session store", Traits: chat.Traits{Metadata: true}},
		FormatEditing:       {Name: "Copies of edited files", Traits: chat.Traits{Metadata: true}},
		FormatDebugLog:      {Name: "Debug log", Traits: chat.Traits{Rank: 1, Supplement: true, Partial: true}, Extension: ".jsonl"},
		chat.FormatTranscript: {
			Name: "Transcript", Traits: chat.Traits{Supplement: true}, Extension: ".jsonl",
			Withhold: func(reading chat.Reading, turnIDs []string) agent.CopyFunc {
				return events.Withhold(reading, turnIDs).Copy
			},
		},
	}
}

// link reopens a session in the editor that stores it.
func link(w chat.Workspace, sessionID string) string {
	if !slices.ContainsFunc(products, func(p product) bool { return p.editor == w.Editor }) {
		return ""
	}
	address := url.URL{Scheme: w.Editor, Host: "file", Path: strings.ReplaceAll(w.Path, `\`, "/")}
	if w.Remote != "" {
		address.Host, address.Path = "vscode-remote", "/"+w.Remote+address.Path
	}
	session := "vscode-chat-session://local/" + base64.RawURLEncoding.EncodeToString([]byte(sessionID))
	address.RawQuery = url.Values{"session": {session}}.Encode()
	return address.String()
}
