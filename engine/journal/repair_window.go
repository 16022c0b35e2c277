package journal

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
)

// manifestFromExports makes a manifest of what is left of a damaged one and of the exports
// beside it. It returns nil if those name no turn.
func (s *Windows) manifestFromExports(file storedFile) ([]byte, error) {
	var manifest Manifest
	_ = json.Unmarshal(file.content, &manifest, encoding) // what comes before the damage is filled in
	dir, window := path.Dir(file.name), &manifest.Window
	window.ID, window.WorkspaceKey = path.Base(dir), keyOfFolder(path.Dir(path.Dir(dir)))
	window.Workspace.Key, manifest.ManifestVersion, manifest.Exports = window.WorkspaceKey, ManifestVersion, nil
	day, _, _ := strings.Cut(window.ID, "_")
	if started, err := time.Parse("2006-01-02T15-04-05Z", day); err == nil {
		window.Started = cmp.Or(window.Started, chat.TimeOf(started))
	}
	entries, err := s.disk.list(dir)
	latest := window.Started
	for _, entry := range entries {
		var export struct {
			WindowID string `json:"window_id"`
			chat.Session
		}
		name, isExport := strings.CutSuffix(entry.Name(), ".json")
		if !isExport || s.reader.readJSON(path.Join(dir, entry.Name()), &export) != nil || export.WindowID != window.ID {
			continue
		}
		listed := Export{SessionID: export.ID, Title: export.Title, FileName: entry.Name(), MDName: name + ".md"}
		for _, turn := range export.AllTurns() {
			listed.TurnIDs, latest = append(listed.TurnIDs, turn.ID), max(latest, turn.Time)
		}
		manifest.Exports = append(manifest.Exports, listed)
	}
	if err != nil || (len(manifest.Exports) == 0 && window.Closed == 0) {
		return nil, err
	}
	window.Closed = cmp.Or(window.Closed, latest)
	return indented(manifest)
}

// CutDamagedManifest ends a manifest that cannot be read before its exports, if those name any of some sessions.
// A repair makes them anew from the files beside it.
func (s *Windows) CutDamagedManifest(ref WindowRef, sessionIDs []string) error {
	name := s.windowFile(ref, manifestFile)
	raw, err := s.reader.readFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	start := max(bytes.Index(raw, []byte(`"exports"`)), 0)
	if err != nil || !slices.ContainsFunc(sessionIDs, func(id string) bool { return bytes.Contains(raw[start:], quote(id)) }) {
		return err
	}
	file, err := s.disk.root.OpenFile(name, os.O_WRONLY, fileMode)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(start)), syncAndClose(file))
}
