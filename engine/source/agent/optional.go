package agent

import (
	"io"

	"cce/engine/chat"
	"cce/engine/discover"
)

// WorkspaceKeeper is an agent whose workspaces can be more than a folder on this machine.
type WorkspaceKeeper interface {
	// FoldersOf returns the folders that a workspace stands for besides its own path. With an error it returns those that
	// it knows. The error is fs.ErrNotExist if the file that lists them is gone, or on another machine.
	FoldersOf(*discover.Scanner, chat.Workspace) ([]string, error)
	// LocalPath returns where a path on a remote lies on this machine, if it does.
	LocalPath(env discover.Env, remote, path string) (string, bool)
	// RemoteKind names the kind of a workspace's remote for people, such as WSL. It is empty for one that is not the agent's.
	RemoteKind(chat.Workspace) string
}

// Importer is an agent that can go on with any session, given as a file.
type Importer interface {
	ExportFormat() ExportFormat
}

// ExportFormat is a JSON file of one session, for an agent to import.
type ExportFormat struct {
	// Name is what the user asks for, and Label what a menu says.
	Name, Label, Extension string
	// Write takes the bytes of the session's images by their ids. One that is missing is only named.
	Write func(w io.Writer, session chat.Session, images map[string][]byte) error
}
