package source

import (
	"path/filepath"
	"strings"
)

// BackendNames lists the backends as a manifest's probe results name them.
func BackendNames() []string {
	return []string{"json_backend", "transcript_backend", "cli_backend", "sqlite_backend", "remote_backend", "ck3raven_backend"}
}

// BackendName returns the backend that a file in an editor's storage is for.
func BackendName(path string) string {
	folder := filepath.Dir(path)
	switch name := filepath.Base(path); {
	case name == "state.vscdb":
		return "sqlite_backend"
	case name == "entries.json":
		return "remote_backend"
	case strings.HasPrefix(name, "session_ck3raven-"):
		return "ck3raven_backend"
	case strings.EqualFold(filepath.Base(folder), "transcripts"):
		return "transcript_backend"
	case strings.Contains(folder, "session-state"):
		return "cli_backend"
	}
	return "json_backend"
}
