package enginetest

import (
	"encoding/json"
	"path/filepath"

	"cce/engine/journal"
)

// StartWindow starts a window in the project "shop", and returns its id.
func (w *World) StartWindow(name string) string {
	w.Storage("shop")
	return Must(w.Windows.Start(w.T.Context(), name, "shop")).Window.ID
}

// CloseWindow closes the open window, and returns its manifest.
func (w *World) CloseWindow() journal.Manifest {
	w.T.Helper()
	return w.Manifest(Must(w.Windows.Close(w.T.Context(), "")).Window.ID)
}

// WindowFile returns a path in a window's folder.
func (w *World) WindowFile(id, name string) string {
	w.T.Helper()
	dirs := Must(filepath.Glob(w.InJournal("*", "windows", id)))
	if len(dirs) != 1 {
		w.T.Fatalf("window %s has the folders %v", id, dirs)
	}
	return filepath.Join(dirs[0], name)
}

// Manifest reads a window's manifest.
func (w *World) Manifest(id string) (manifest journal.Manifest) {
	w.T.Helper()
	w.OK(json.Unmarshal([]byte(w.Read(w.WindowFile(id, "manifest.json"))), &manifest))
	return manifest
}

// WantMembers checks a closed window's turns, in its manifest and by search.
func (w *World) WantMembers(id string, want ...string) {
	w.T.Helper()
	var got []string
	for _, export := range w.Manifest(id).Exports {
		got = append(got, export.TurnIDs...)
	}
	w.SameSet("the manifest's turns", got, want)
	w.WantHits("window:"+id, want...)
}
