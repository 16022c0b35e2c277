package journal

import (
	"cmp"
	"path"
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
