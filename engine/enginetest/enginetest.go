// Package enginetest gives the tests of optional features a real engine over a temporary home.
package enginetest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/demo"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/knowledge"
	"cce/engine/reply"
)

// World is a user's machine.
type World struct {
	*engine.Engine
	Knowledge *knowledge.Base
	// User is the user's home folder.
	User string

	t     *testing.T
	env   map[string]string
	began time.Time
}

// New opens an engine with more variables in its environment.
func New(t *testing.T, env map[string]string) *World {
	t.Helper()
	w := &World{t: t, User: t.TempDir(), began: time.Now()}
	w.env = map[string]string{"HOME": w.User}
	maps.Copy(w.env, env)
	w.open()
	t.Cleanup(w.shut)
	return w
}

func (w *World) open() {
	w.Engine = Must(engine.Open(w.t.Context(), home.Config{
		Home: filepath.Join(w.User, ".ck3raven"), Dir: w.User, Version: "test",
		Env: discover.Env{OS: "linux", Top: filepath.Join(w.User, "top"), Getenv: func(name string) string { return w.env[name] }},
	}))
	w.Knowledge = w.Engine.Knowledge
	w.OK(w.Store.CatchUp(w.t.Context()))
}

func (w *World) shut() {
	w.Knowledge.Tasks.Finish(w.t.Context())
	w.OK(w.Close())
}

// DropCache deletes the cache and opens the journal again.
func (w *World) DropCache() {
	w.shut()
	w.OK(os.RemoveAll(w.Path(".ck3raven/journals/cache")))
	w.open()
}

// Path returns the full path of a name under the user's home. A project's folder is src/NAME.
func (w *World) Path(name string) string { return filepath.Join(w.User, name) }

// Chat saves a chat as the editor would, in a project whose folder exists, and syncs.
func (w *World) Chat(id, project string, ago time.Duration, turns ...demo.Turn) {
	w.t.Helper()
	w.OK(os.MkdirAll(w.Path("src/"+project), 0o700))
	Must(demo.Chat{ID: id, Title: "About " + id, Project: project, Sources: filepath.ToSlash(w.Path("src")), Ago: ago, Turns: turns}.Write(w.Path(".config/Code/User"), w.began))
	Must(w.Syncer.Sync(w.t.Context()))
}

// Said is a turn of only a prompt and an answer.
func Said(prompt, answer string) demo.Turn {
	return demo.Turn{Prompt: prompt, Steps: []demo.Step{{Say: answer}}}
}

// Write makes a file under the user's home, and returns its path.
func (w *World) Write(name, content string) string {
	w.t.Helper()
	w.OK(os.MkdirAll(filepath.Dir(w.Path(name)), 0o700))
	w.OK(os.WriteFile(w.Path(name), []byte(content), 0o600))
	return w.Path(name)
}

// Read returns a file under the user's home.
func (w *World) Read(name string) string { return string(Must(os.ReadFile(w.Path(name)))) }

// Stored returns the content of every file below a folder of CCE's home, run together.
func (w *World) Stored(folder string) string {
	var all strings.Builder
	w.OK(filepath.WalkDir(w.Path(".ck3raven/"+folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.Write(Must(os.ReadFile(path))) //nolint:gosec // it is the test's own folder
		}
		return err
	}))
	return all.String()
}

// OK ends the test on an error.
func (w *World) OK(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// Equal fails the test unless two values are deeply equal.
func (w *World) Equal(what string, got, want any) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// Holds fails the test unless text has each of wanted, and none of those that start with "!".
func (w *World) Holds(what, text string, wanted ...string) {
	w.t.Helper()
	for _, piece := range wanted {
		if piece, not := strings.CutPrefix(piece, "!"); strings.Contains(text, piece) == not {
			w.t.Errorf("%s: has %q is %t:\n%.3000s", what, piece, not, text)
		}
	}
}

// Refused fails the test unless err has a code, and says each of wanted.
func (w *World) Refused(code reply.Code, err error, wanted ...string) {
	w.t.Helper()
	if err == nil || reply.CodeOf(err) != code {
		w.t.Fatalf("got the error %v, want one with the code %s", err, code)
	}
	w.Holds("the error", err.Error(), wanted...)
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrOf returns only the error.
func ErrOf[T any](_ T, err error) error { return err }

// Each returns a text for each item.
func Each[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return texts
}
