// Package enginetest gives tests a real engine over a temporary home, and the files that editors write there.
package enginetest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/exporter"
	"cce/engine/home"
	"cce/engine/repair"
)

// World is a user's machine: a home with an editor's storage, a clock and an engine.
type World struct {
	*engine.Engine
	T *testing.T
	// User is the user's home folder, and HomeDir is CCE's.
	User, HomeDir string
	// Millis is the clock. It gains a millisecond whenever the engine reads it.
	Millis atomic.Int64

	env   map[string]string
	began time.Time
}

// New opens an engine with more variables in its environment.
func New(t *testing.T, env map[string]string) *World {
	t.Helper()
	w := &World{T: t, User: t.TempDir(), env: env, began: time.Date(2026, 3, 10, 12, 0, 0, 0, time.Local)}
	// VS Code spells a drive letter in lower case.
	drive := filepath.VolumeName(w.User)
	w.User = strings.ToLower(drive) + w.User[len(drive):]
	w.HomeDir = filepath.Join(w.User, ".ck3raven")
	w.Millis.Store(w.began.UnixMilli())
	w.Open()
	t.Cleanup(w.Shut)
	return w
}

// Config returns what the engine is opened with.
func (w *World) Config() home.Config {
	env := map[string]string{"HOME": w.User, "CK3LENS_LOG_LEVEL": "DEBUG"}
	maps.Copy(env, w.env)
	return home.Config{
		Home: w.HomeDir, Dir: w.User, Machine: "desk", Version: "test",
		Env: discover.Env{OS: "linux", Top: filepath.Join(w.User, "top"), Getenv: func(name string) string { return env[name] }},
		Now: func() time.Time { return time.UnixMilli(w.Millis.Add(1)) },
		RenderHTML: func(_ context.Context, out io.Writer, _ string, sessions []chat.Session, _ map[string][]byte) error {
			return json.NewEncoder(out).Encode(sessions)
		},
	}
}

// Open opens the engine and brings its cache up to date.
func (w *World) Open() {
	w.T.Helper()
	w.Engine = Must(engine.Open(w.T.Context(), w.Config()))
	w.OK(w.Store.CatchUp(w.T.Context()))
}

// Shut closes the engine, if it is open.
func (w *World) Shut() {
	w.T.Helper()
	if w.Engine != nil {
		w.Knowledge.Tasks.Finish(w.T.Context())
		w.OK(w.Close())
		w.Engine = nil
	}
}

// Restart closes the engine and opens it again.
func (w *World) Restart() { w.T.Helper(); w.Shut(); w.Open() }

// RestartAsFormat1 makes the journal one that release 1.0.0 could have left, and opens it.
func (w *World) RestartAsFormat1() {
	w.T.Helper()
	w.Shut()
	path := w.InJournal("journal.json")
	w.Write(path, strings.Replace(w.Read(path), `"format_version": 2`, `"format_version": 1`, 1))
	w.OK(os.Remove(w.InJournal("checksums.txt")))
	for _, cached := range Must(filepath.Glob(w.InJournal("cache", "*"))) {
		if filepath.Base(cached) != "derived-3.1" {
			w.OK(os.RemoveAll(cached))
		}
	}
	w.Open()
}

// DropCache deletes the cache and opens the journal again.
func (w *World) DropCache() {
	w.T.Helper()
	w.Shut()
	w.OK(os.RemoveAll(w.InJournal("cache")))
	w.Open()
}

// Pass moves the clock on, and returns the new time.
func (w *World) Pass(d time.Duration) time.Time {
	return time.UnixMilli(w.Millis.Add(d.Milliseconds()))
}

// Sync ends the test unless a sync reads every file.
func (w *World) Sync() {
	w.T.Helper()
	if report := Must(w.Syncer.Sync(w.T.Context())); len(report.Errors) > 0 {
		w.T.Fatalf("sync: %v", report.Errors)
	}
}

// Show returns a session.
func (w *World) Show(id string) chat.Session {
	w.T.Helper()
	shown, err := w.Sessions.Show(w.T.Context(), id)
	w.OK(err)
	return shown.Session
}

// ExportText returns an exported document.
func (w *World) ExportText(request exporter.Request) string {
	w.T.Helper()
	var document strings.Builder
	w.OK(Must(w.Exporter.Export(w.T.Context(), request)).Write(&document))
	return document.String()
}

// RunRepair repairs the journal, and returns the remaining damage as JSON.
func (w *World) RunRepair(options repair.Options) (left string) {
	return Line(Must(w.Repair.Run(w.T.Context(), options)).Damage)
}
