package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

// world is a user's machine: a home with an editor's storage, a clock and an engine.
type world struct {
	*engine.Engine
	t          *testing.T
	user, home string
	millis     atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, user: t.TempDir()}
	// VS Code spells a drive letter in lower case.
	drive := filepath.VolumeName(w.user)
	w.user = strings.ToLower(drive) + w.user[len(drive):]
	w.home = filepath.Join(w.user, ".ck3raven")
	w.millis.Store(time.Date(2026, 3, 10, 12, 0, 0, 0, time.Local).UnixMilli())
	w.open()
	t.Cleanup(w.shut)
	return w
}

func (w *world) config() home.Config {
	env := map[string]string{"HOME": w.user, "CK3LENS_LOG_LEVEL": "DEBUG"}
	return home.Config{
		Home: w.home, Dir: w.user, Machine: "desk", Version: "test",
		Env: discover.Env{OS: "linux", Top: filepath.Join(w.user, "top"), Getenv: func(name string) string { return env[name] }},
		Now: func() time.Time { return time.UnixMilli(w.millis.Add(1)) },
		RenderHTML: func(_ context.Context, out io.Writer, _ string, sessions []chat.Session, _ map[string][]byte) error {
			return json.NewEncoder(out).Encode(sessions)
		},
	}
}

func (w *world) open() {
	w.t.Helper()
	w.Engine = must(engine.Open(w.t.Context(), w.config()))
	w.ok(w.Store.CatchUp(w.t.Context()))
}

func (w *world) shut() {
	w.t.Helper()
	if w.Engine != nil {
		w.ok(w.Close())
		w.Engine = nil
	}
}

func (w *world) restart() { w.t.Helper(); w.shut(); w.open() }

func (w *world) dropCache() {
	w.t.Helper()
	w.shut()
	w.ok(os.RemoveAll(w.journal("cache")))
	w.open()
}

// always runs check now and on a cache made from the journal alone, which has to be sound.
func (w *world) always(check func()) {
	w.t.Helper()
	check()
	w.t.Log("after deleting the cache:")
	w.dropCache()
	check()
	w.equal("damage", len(must(w.Repair.Verify(w.t.Context())).Damage), 0)
}

// pass moves the clock on, and returns the new time.
func (w *world) pass(d time.Duration) time.Time {
	return time.UnixMilli(w.millis.Add(d.Milliseconds()))
}

func (w *world) journal(names ...string) string {
	return filepath.Join(w.home, "journals", filepath.Join(names...))
}

func (w *world) project(name string) string { return filepath.Join(w.user, "src", name) }

// storage returns a path in the editor's storage for a project, which it sets up.
func (w *world) storage(project string, names ...string) string {
	w.t.Helper()
	dir := filepath.Join(w.user, ".config", "Code", "User", "workspaceStorage", "id-"+project)
	if _, err := os.Stat(dir); err != nil {
		w.ok(os.MkdirAll(w.project(project), 0o700))
		w.write(filepath.Join(dir, "workspace.json"), line(obj{"folder": fileURI(w.project(project))}))
	}
	return filepath.Join(dir, filepath.Join(names...))
}

func fileURI(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

// log returns the path of a session's log in the project "shop".
func (w *world) log(id string) string { return w.storage("shop", "chatSessions", id+".jsonl") }

func (w *world) write(path string, content ...string) {
	w.t.Helper()
	w.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	w.ok(os.WriteFile(path, []byte(strings.Join(content, "")), 0o600))
	now := w.pass(time.Second)
	w.ok(os.Chtimes(path, now, now))
}

func (w *world) extend(path string, content ...string) {
	w.t.Helper()
	w.write(path, read(path), strings.Join(content, ""))
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// save writes a log of finished turns, one for each prompt, and returns its path.
func (w *world) save(id string, prompts ...string) string {
	w.t.Helper()
	w.write(w.log(id), opening(id, w.turns(prompts...)...))
	return w.log(id)
}

func (w *world) sync() {
	w.t.Helper()
	if report := must(w.Syncer.Sync(w.t.Context())); len(report.Errors) > 0 {
		w.t.Fatalf("sync: %v", report.Errors)
	}
}

func (w *world) show(id string) chat.Session {
	w.t.Helper()
	shown, err := w.Sessions.Show(w.t.Context(), id)
	w.ok(err)
	return shown.Session
}

func (w *world) wantSessions(want ...string) {
	w.t.Helper()
	got := each(must(w.Sessions.List(w.t.Context(), query.SessionFilter{}, query.Page{})).Sessions, func(s *chat.SessionSummary) string { return s.ID })
	w.sameSet("sessions", got, want)
}

func prompts(turns []chat.Turn) []string {
	return each(turns, func(turn chat.Turn) string { return turn.Prompt })
}

func (w *world) wantTurns(id string, want ...string) {
	w.t.Helper()
	w.equal("conversation of "+id, prompts(w.show(id).Turns), want)
}

// wantSuperseded checks the session "s".
func (w *world) wantSuperseded(want ...string) {
	w.t.Helper()
	w.sameSet("superseded", prompts(w.show("s").Superseded), want)
}

// wantHits checks the ids of the turns that a query finds.
func (w *world) wantHits(query string, want ...string) {
	w.t.Helper()
	var got []string
	for _, hit := range must(w.Search.Find(w.t.Context(), query, search.Options{})).Hits {
		got = append(got, hit.TurnID)
	}
	w.sameSet("hits of "+query, got, want)
}

// stored returns every file under the home by its path, archives decompressed.
func (w *world) stored() map[string]string {
	w.t.Helper()
	files := map[string]string{}
	decoder := must(zstd.NewReader(nil))
	defer decoder.Close()
	w.ok(filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil && filepath.Ext(path) == ".zst" {
			data, err = decoder.DecodeAll(data, nil)
		}
		files[path] = string(data)
		return err
	}))
	return files
}

// wantNowhere closes the engine, as reading SQLite's files would drop its locks,
// and looks for an ASCII word in any encoding.
func (w *world) wantNowhere(word string) {
	w.t.Helper()
	w.shut()
	for path, content := range w.stored() {
		if bytes.Contains(bytes.ReplaceAll([]byte(content), []byte{0}, nil), []byte(word)) {
			w.t.Errorf("%s holds %q", path, word)
		}
	}
	w.open()
}

func (w *world) generations(id string) []string {
	return must(filepath.Glob(w.journal("archive", id, "*.zst")))
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func (w *world) sameSet(what string, got, want []string) {
	w.t.Helper()
	w.equal(what, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (w *world) contains(what, text string, wanted ...string) {
	w.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.t.Errorf("%s lacks %q: %.600s", what, want, text)
		}
	}
}

func (w *world) refused(code reply.Code, err error) {
	w.t.Helper()
	if err == nil || reply.CodeOf(err) != code {
		w.t.Errorf("got %v, want an error with the code %s", err, code)
	}
}

func errOf[T any](_ T, err error) error { return err }

// must panics, as a function that takes two results can take no *testing.T besides.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func each[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return texts
}
