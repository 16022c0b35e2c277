package journal

import (
	"maps"
	"slices"

	"cce/engine/chat"
)

// ManifestVersion is the version of the manifest's shape.
const ManifestVersion = "2.0"

// Manifest is the record of a closed window.
type Manifest struct {
	ManifestVersion string         `json:"manifest_version"`
	CCEVersion      string         `json:"cce_version"`
	Window          ManifestWindow `json:"window"`
	Telemetry       Telemetry      `json:"telemetry"`
	Exports         []Export       `json:"exports"`
	// Unexported lists the turns that the window has besides those of its exports: those of a
	// session that is left out, until it is put back, and those that an edit has only just added.
	Unexported []TurnList      `json:"unexported,omitempty"`
	Errors     []ManifestError `json:"errors"`
	Edits      Edits           `json:"edits,omitzero"`
}

// Forget removes what the manifest has of some sessions besides their exports: their ids, and a
// name that is one's title. It reports whether there was any.
func (m *Manifest) Forget(gone func(sessionID string) bool) (changed bool) {
	count := len(m.Unexported) + len(m.Window.LeftOut) + len(m.Edits.Sessions)
	m.Edits.Sessions = maps.Clone(m.Edits.Sessions)
	maps.DeleteFunc(m.Edits.Sessions, func(id string, _ chat.Time) bool { return gone(id) })
	m.Unexported = slices.DeleteFunc(slices.Clone(m.Unexported), func(list TurnList) bool { return gone(list.SessionID) })
	m.Window.LeftOut = slices.DeleteFunc(slices.Clone(m.Window.LeftOut), gone)
	if m.Window.NamedAfter != "" && gone(m.Window.NamedAfter) {
		m.Window.Name, m.Window.NamedAfter, changed = "", "", true
	}
	return changed || len(m.Unexported)+len(m.Window.LeftOut)+len(m.Edits.Sessions) < count
}

// TurnList names some turns of a session.
type TurnList struct {
	SessionID string   `json:"session_id"`
	TurnIDs   []string `json:"turn_ids"`
}

// ManifestWindow is a window as a manifest spells it.
type ManifestWindow struct {
	chat.Window
	WorkspaceKey string `json:"workspace_key"`
}

// Telemetry says how the close went. It is only ever written to the manifest.
type Telemetry struct {
	DurationMS       int64             `json:"duration_ms"`
	BackendProbes    map[string]string `json:"backend_probe_results"`
	SessionsExported int               `json:"sessions_exported"`
}

// Export is one session's share of a window.
type Export struct {
	SessionID   string   `json:"session_id"`
	Title       string   `json:"title"`
	FileName    string   `json:"file_name"`
	MDName      string   `json:"md_name"`
	Fingerprint string   `json:"fingerprint"`
	Tags        []string `json:"tags"`
	TurnIDs     []string `json:"turn_ids"`
	// SHA256 and MDSHA256 are those of the two files.
	SHA256   string `json:"sha256"`
	MDSHA256 string `json:"md_sha256"`
}

// ManifestError is something that failed while the window was being closed.
type ManifestError struct {
	Code    string `json:"code"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

// OpenWindow is the record of a window that has no manifest yet. If its close
// time is set, a close began and has to be finished.
type OpenWindow struct {
	chat.Window
	// Roots lists the roots that existed at the start. What lies in any other is history.
	Roots []string `json:"roots"`
	// BaselineAt is when the baseline was taken, if the start has since been moved.
	BaselineAt chat.Time `json:"baseline_at,omitzero"`
	// Untimed lists the turns with no time that moving the start has taken in.
	Untimed []TurnList `json:"untimed,omitempty"`
}

// Baseline is the chat files at a window's start, by session id. A second file
// of one session has a number added to its key.
type Baseline map[string]BaselineFile

// BaselineFile is one file at a window's start.
type BaselineFile struct {
	Path string `json:"path"`
	// ModTime is in Unix milliseconds.
	ModTime int64 `json:"mtime"`
	Size    int64 `json:"size"`
	// Unread means that CCE had not yet read the file as it then was, so it cannot
	// tell which of its turns were already there.
	Unread bool `json:"unread,omitzero"`
}

// TagLine is one line of a workspace's index/tags.jsonl.
type TagLine struct {
	Tag       string    `json:"tag"`
	WindowID  string    `json:"window_id"`
	SessionID string    `json:"session_id"`
	TurnID    string    `json:"turn_id,omitempty"`
	IndexedAt chat.Time `json:"indexed_at"`
}
