// Package login has the file that starts CCE when its user logs in, and speaks to the
// system's manager of such files. It needs no administrator on any system.
package login

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cce/engine/discover"
	"cce/engine/textfile"
)

// mark tells a file that setup wrote.
const mark = "Written by cce setup. Delete this line to make the file your own."

// Command is what is run at login.
type Command struct {
	// Words are the program and its arguments.
	Words []string
	Env   map[string]string
}

// State is what a manager says of an entry.
type State int

const (
	// Off is an entry that the manager does not start.
	Off State = iota
	// Stopped is one that it starts at login, but that has ended.
	Stopped
	// On is one that runs, as far as the manager knows.
	On
)

// Manager is a system's way to start a user's programs.
type Manager interface {
	// Name is what its users call it.
	Name() string
	// Check says why it cannot be used here, if it cannot.
	Check(context.Context) error
	State(context.Context) State
	// Start has the file, once written, take effect.
	Start(context.Context) error
	// Stop undoes Start, and calls remove when the file is no longer needed. It works where Check fails, too.
	Stop(ctx context.Context, remove func() error) error

	text(Command) ([]byte, error)
	hasWords(text []byte, words []string) bool
}

// Entry is CCE's file among those that a user's login starts. It need not exist.
type Entry struct {
	Manager
	Path string
}

// Of returns the entry of a machine's user.
func Of(env discover.Env) Entry {
	switch env.OS {
	case "windows":
		data := cmp.Or(env.Getenv("APPDATA"), filepath.Join(env.Home(), "AppData", "Roaming"))
		return Entry{startupFolder{}, filepath.Join(data, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", "cce.cmd")}
	case "darwin":
		path := filepath.Join(env.Home(), "Library", "LaunchAgents", label+".plist")
		return Entry{launchd{tool{"launchctl", env}, path}, path}
	}
	config := env.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(env.Home(), ".config")
	}
	path := filepath.Join(config, "systemd", "user", unitName)
	return Entry{systemd{tool{"systemctl", env}, path}, path}
}

// Text returns the file that runs a command.
func (e Entry) Text(command Command) ([]byte, error) {
	for _, word := range slices.AppendSeq(slices.Clone(command.Words), maps.Values(command.Env)) {
		if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			return nil, fmt.Errorf("it cannot hold %q, which has a control character or is not UTF-8", word)
		}
	}
	return e.text(command)
}

// IsMarked reports whether a text came from Text, and has not been made the user's own.
func IsMarked(text []byte) bool { return bytes.Contains(text, []byte(mark)) }

// Has reports whether the file can be read, and its command has some words in a row.
func (e Entry) Has(words ...string) bool {
	text, err := textfile.Read(e.Path)
	return err == nil && e.hasWords(text, words)
}
