// Package agent is the interface between CCE and a program whose chats it keeps.
package agent

import (
	"context"
	"errors"
	"io"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/source/internal/wire"
)

// Agent is all that CCE knows of one program that holds chats. It keeps no state.
type Agent interface {
	// Info names it.
	Info() Info
	// Roots returns the folders in which it may keep chats on a machine.
	Roots(discover.Env) []discover.Root
	// NamedRoot returns the root for a folder that the user named, and whether that is surely this agent's.
	NamedRoot(path string) (discover.Root, bool)
	// Find adds the files under those of its roots that exist. It sets the walk's Root to each in turn.
	Find(w *discover.Walk, roots []*discover.Root)
	// Identify says what a file is by its path alone. It is false unless the path is special to this agent.
	Identify(path string) (File, bool)
	// Parsers returns the readers of its files.
	Parsers() []Parser
	// Formats describes each format that its readings can have.
	Formats() map[chat.Format]Format
}

// Info is what is said of an agent.
type Info struct {
	// ID is its short name, which its roots and sessions carry, and Name the one for people.
	ID   string `json:"id"`
	Name string `json:"name"`
	// KeepsDays is how long it keeps a chat by default. It is zero if it deletes none.
	KeepsDays int `json:"keeps_days,omitzero"`
}

// ProjectFinder is an agent that keeps chats within a project's own folder.
type ProjectFinder interface {
	FindInProject(w *discover.Walk, workspace chat.Workspace)
}

// Placer is an agent whose files belong to a workspace by where they lie, also in a copy of its storage.
type Placer interface {
	WorkspaceOf(s *discover.Scanner, path string) (chat.Workspace, bool)
}

// File is what a path says of a file. The zero value is a file with one chat, named by its id.
type File struct {
	// SessionID is the id that the path stands for, if that is not the name without its extension.
	SessionID string
	// IDStart is the start of the session's id, and FolderHash that of its folder, where the path has only these.
	// They stand in for what a damaged file no longer says.
	IDStart    string
	FolderHash chat.FolderHash
	// Probe is the name under which a window's manifest reports files of this kind.
	Probe string
	// ReadBundle is set for a store of several sessions, or of titles. With an error it returns what it could read.
	ReadBundle func(ctx context.Context, path string) (Bundle, error)
	// Database means that it changes all the time, and seldom for a chat.
	Database bool
	// Moves means that its agent may move it to another folder, or compress it.
	Moves bool
	// NoChat means that it only describes the folder that it is in.
	NoChat bool
	// Metadata is the path of a bundle that is about this log alone, and Log leads back from that.
	Metadata, Log string
	// Parent is the path of the log of the session that the file adds to, as a subagent's does.
	Parent string
	// WorkedFor is set where only a file beside it tells that a chat is a subagent's, and its folder. Both come a
	// moment after its first prompt. It returns the session that the chat worked for, or "".
	WorkedFor func() string
	// HasSibling is set for a log that keeps its session's id when it is copied.
	// It reports whether the session id has a log of its own beside this one.
	HasSibling func(id string) bool
}

// ErrBusy means that a store kept changing while it was being read.
var ErrBusy = errors.New("the database was being written each time it was read")

// Bundle is what a store holds of chats, when it is not itself one chat's file.
type Bundle struct {
	// Sessions holds whole-session documents, byte for byte as stored.
	Sessions [][]byte
	// Titles holds titles that are kept outside their sessions, by session id.
	Titles map[string]string
	// Listed holds the ids of the sessions that the editor lists as having turns.
	Listed []string
	// SessionID and Folder are set if the store is about one session alone.
	SessionID, Folder string
	// Damage says why all this comes from the store's older backup, if it does.
	Damage error
}

// Options says where a file came from and what to read from it besides its turns.
type Options = wire.Options

// Parser reads one family of formats.
type Parser struct {
	// Parse reads UTF-8. It fails only if nothing in the file can be read.
	Parse func(io.Reader, Options) (chat.Reading, error)
	// Recognises says whether one of a file's first objects, or the first item of a list, is surely this parser's. It may be nil.
	Recognises func(Members) bool
	// Salvage is set where only a file's first object names its session. It completes a reading from as much of that as is sound.
	Salvage func(first Members, reading *chat.Reading)
	// Keys are top-level JSON names that speak for this parser in a file that none recognises.
	Keys []string
	// Guess says whether a file with no known key is this parser's, by its chat.NormalPath. It may be nil.
	Guess func(path string) bool
	// Appends is true of a format that grows by whole lines.
	Appends bool
	// Trim is set for such a format that is mostly no part of the chat. It returns what is archived of a line.
	Trim func(line []byte) []byte
	// Follow is set if a reading can go on when its file grows.
	Follow func(Options) Continuation
	// Restore is set if that is a Saver. It reports false for what it did not save, or cannot use.
	Restore func(saved []byte, options Options) (Continuation, bool)
}

// Continuation reads what a file gains, without reading its start again.
type Continuation interface {
	// Read is given the text that follows, and returns the reading of the whole file.
	Read(io.Reader) (chat.Reading, error)
	// CanGoOn is false once the file has to be read from its start after all.
	CanGoOn() bool
	// Size is roughly how much text is kept for this, in bytes.
	Size() int64
}

// Saver is a Continuation that another process can take over. What it saves holds no image.
type Saver interface {
	Save(io.Writer) error
}

// Format is what an agent states about one of its formats.
type Format struct {
	chat.Traits
	// Agent is the id of the agent that states it. The registry fills it in.
	Agent string
	// Name is for people.
	Name string
	// Extension ends the name of a raw export, if not .json.
	Extension string
	// FoldsLineEnds means that the texts of files are recorded with LF, also where the files have CRLF.
	FoldsLineEnds bool
	// Link returns the address that reopens a session in the agent, if it has one. It may be nil.
	Link func(workspace chat.Workspace, sessionID string) string
	// Withhold is set for a format that can hold other sessions' turns. Its result copies a file, part by part, without those turns.
	Withhold func(reading chat.Reading, turnIDs []string) CopyFunc
}

// CopyFunc copies text, and reports whether it changed it.
type CopyFunc = func(to io.Writer, from io.Reader) (changed bool, err error)
