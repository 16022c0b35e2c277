package statedb

import (
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// create leaves the database open, as the editor does.
func create(t *testing.T, path, mode string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), `PRAGMA journal_mode=`+mode+`; CREATE TABLE ItemTable(key TEXT UNIQUE, value BLOB);
		INSERT INTO ItemTable VALUES ('interactive.sessions', '[]'), ('chat.ChatSessionStore.index',
		'{"entries":{"a":{"title":"Renamed"},"b":{"title":"New Chat"},"c":{"title":"Elsewhere","isExternal":true}}}')`)
	check(t, err)
}

func TestReadLeavesNoTrace(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T, path string){
		"rollback journal": func(t *testing.T, path string) { t.Helper(); create(t, path, "DELETE") },
		"write-ahead log":  func(t *testing.T, path string) { t.Helper(); create(t, path, "WAL") },
		"backup": func(t *testing.T, path string) {
			t.Helper()
			create(t, path+".backup", "DELETE")
			check(t, os.WriteFile(path, []byte("not a database"), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, scratch := filepath.Join(t.TempDir(), "state.vscdb"), t.TempDir()
			prepare(t, path)
			before := signature(path)
			got, err := Read(t.Context(), path, scratch)
			check(t, err)
			if string(got.Legacy) != "[]" || !maps.Equal(got.Titles, map[string]string{"a": "Renamed"}) {
				t.Errorf("got %+v", got)
			}
			left, err := os.ReadDir(scratch)
			check(t, err)
			if after := signature(path); len(left) > 0 || !slices.Equal(before, after) {
				t.Errorf("left %v; the source went from %v to %v", left, before, after)
			}
		})
	}
}
