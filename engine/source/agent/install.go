package agent

import "cce/engine/discover"

// Installer is an agent that can be given CCE's MCP server or hooks.
type Installer interface {
	// Programs returns those of its programs that have settings of their own: an edition, a profile, a terminal client.
	Programs(discover.Env) []Program
}

// Program is one reader of settings.
type Program struct {
	Name string
	// Found means that it has run on this machine, or that the environment names its folder.
	Found bool
	// Default has it set up in a workspace though it is not found, and for the user if no program is.
	Default bool
	// Files are the user's own, and ProjectFiles are relative to a workspace's folder.
	Files, ProjectFiles []ConfigFile
	// Obstacle returns a sentence on what keeps it from using what a file holds of CCE's, or nothing. It may be nil.
	Obstacle func(file ConfigFile) string
}

// ConfigFile is a file of an agent's that can hold something of CCE's.
type ConfigFile struct {
	Path string
	// OtherName is that of a file beside Path which takes its place, if it exists.
	OtherName string
	Kind      ConfigKind
	// Servers describes a file of the kind MCPServer, and Hooks one of the kind Hooks that is JSON.
	Servers ServerList
	Hooks   HookList
	// Script returns the text of a file that is wholly CCE's, or nothing if the events call for none.
	Script func(ScriptInput) string
	// Executable is true of a script that is run by its name.
	Executable bool
	// Note says what the user still has to do in the program.
	Note string
}

// ConfigKind names, for people, what a ConfigFile holds.
type ConfigKind string

// What CCE can install.
const (
	MCPServer   ConfigKind = "the MCP server"
	Hooks       ConfigKind = "the hooks"
	CustomAgent ConfigKind = "the ck3raven agent"
)

// ServerName is the name of CCE's entry among the MCP servers.
const ServerName = "cce"

// ServerList is how a file lists MCP servers. It is JSON, unless its name ends in .toml.
type ServerList struct {
	// Key is the member or table that holds them by name.
	Key string
	// Type and Cwd go into CCE's entry, if they are set.
	Type, Cwd string
	// CommandIsList means that the program and its arguments are one list.
	CommandIsList bool
}

// HookList is how a JSON file lists hooks, by event, in its member "hooks".
type HookList struct {
	// Grouped means that each hook lies in a group's own list "hooks".
	Grouped bool
	// Version is the file's member of that name, if it needs one.
	Version int
	// Milliseconds is true if a timeout is not in seconds.
	Milliseconds bool
	// BashOnWindows is true if hooks do not run in PowerShell there.
	BashOnWindows bool
	// Dedicated is true of a file that is named for CCE, and which every agent that reads it understands in the usual protocol.
	Dedicated bool
}

// ScriptInput is what a script is made from.
type ScriptInput struct {
	// Mark has to stand in it, on one line, for CCE to know it as its own.
	Mark string
	// Words run the hook, once one of Events is appended. Line is the same for the system's shell.
	Words  []string
	Line   string
	Events []string
}

// Editor is an agent that runs in an editor with extensions.
type Editor interface {
	// Extensions returns the folders of the user's, named publisher.name-version.
	Extensions(discover.Env) []string
}
