package statedb

import (
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"cce/engine/source/agent"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// create leaves the database open, as the editor does.
func create(t *testing.T, path, mode string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), `PRAGMA journal_mode=`+mode+`; CREATE TABLE ItemTable(key TEXT UNIQUE, value BLOB);
		INSERT INTO ItemTable VALUES ('interactive.sessions', '[]'), ('chat.ChatSessionStore.index',
		'{"entries":{"a":{"title":"Renamed"},"b":{"title":"New Chat"},"c":{"title":"Elsewhere","isExternal":true}}}')`)
	check(t, err)
	return db
}

// spill leaves a transaction open that has outgrown the cache, so that it has reached the files.
func spill(t *testing.T, db *sql.DB) {
	t.Helper()
	db.SetMaxOpenConns(1)
	_, err := db.ExecContext(t.Context(), `PRAGMA cache_size=2; BEGIN; UPDATE ItemTable SET value = '{"entries":{"a":{"title":"Uncommitted"}}}';
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 300) INSERT INTO ItemTable SELECT i, zeroblob(3000) FROM n`)
	check(t, err)
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestReadLeavesNoTrace(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T, path string){
		"rollback journal":            func(t *testing.T, path string) { t.Helper(); create(t, path, "DELETE") },
		"write-ahead log":             func(t *testing.T, path string) { t.Helper(); create(t, path, "WAL") },
		"open transaction":            func(t *testing.T, path string) { t.Helper(); spill(t, create(t, path, "DELETE")) },
		"open transaction in the log": func(t *testing.T, path string) { t.Helper(); spill(t, create(t, path, "WAL")) },
		"small pages":                 func(t *testing.T, path string) { t.Helper(); spill(t, create(t, path, "DELETE; PRAGMA page_size=512")) },
		"backup": func(t *testing.T, path string) {
			t.Helper()
			create(t, path+".backup", "DELETE")
			check(t, os.WriteFile(path, []byte("not a database"), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "state.vscdb")
			prepare(t, path)
			before := contents(t, filepath.Dir(path))
			got, err := Read(t.Context(), path)
			check(t, err)
			if string(got.Legacy) != "[]" || !maps.Equal(got.Titles, map[string]string{"a": "Renamed"}) || !slices.Equal(got.Listed, []string{"a"}) {
				t.Errorf("got %+v", got)
			}
			if (got.Damage != nil) != (name == "backup") {
				t.Errorf("damage: %v", got.Damage)
			}
			if !maps.Equal(before, contents(t, filepath.Dir(path))) {
				t.Error("the source's folder changed")
			}
		})
	}
}

func TestReadBesideAWriterGivesWholeTransactions(t *testing.T) {
	for _, mode := range []string{"DELETE", "WAL"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "state.vscdb")
			db, failed := create(t, path, mode), make(chan error, 1)
			write := func(n int) error {
				_, err := db.ExecContext(t.Context(), `UPDATE ItemTable SET value = iif(key = 'interactive.sessions', ?1,
					json_object('pad', hex(zeroblob(9000)), 'entries', json_object('a', json_object('title', ?1))))`, strconv.Itoa(n))
				return err
			}
			check(t, write(0))
			go func() {
				var err error
				for n := 1; n <= 40 && err == nil; n++ {
					err = write(n)
					time.Sleep(5 * time.Millisecond)
				}
				failed <- err
			}()
			for last := false; !last; {
				last = len(failed) > 0
				got, err := Read(t.Context(), path)
				if errors.Is(err, agent.ErrBusy) && !last {
					continue
				}
				check(t, err)
				if got.Titles["a"] != string(got.Legacy) || (last && got.Titles["a"] != "40") {
					t.Fatalf("the title is %q and the other value %q", got.Titles["a"], got.Legacy)
				}
			}
			check(t, <-failed)
		})
	}
}
