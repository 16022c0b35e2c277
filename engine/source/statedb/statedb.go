// Package statedb reads the chat values of VS Code's state.vscdb.
//
// It only ever opens a copy. A reader's lock on the live file can fail VS Code's
// writes, and VS Code replaces a database that stays busy with its backup.
package statedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // the driver

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

// ErrBusy means that the database kept changing while it was being copied.
var ErrBusy = errors.New("the database was being written each time it was copied")

const copyAttempts = 3

// Values is what a database says about chats.
type Values struct {
	// Legacy is the JSON list of whole sessions that old releases kept here.
	Legacy []byte
	// Titles holds the index's titles, by session id.
	Titles map[string]string
	// IndexErr says why there are no titles, if the index cannot be read.
	IndexErr error
}

// Read reads the database at path through a copy under scratch, which it removes.
// If the database is damaged, it reads the backup that VS Code keeps beside it.
func Read(ctx context.Context, path, scratch string) (Values, error) {
	values, err := readCopy(ctx, path, scratch)
	if err != nil && !errors.Is(err, ErrBusy) {
		if older, backupErr := readCopy(ctx, path+".backup", scratch); backupErr == nil {
			return older, nil
		}
	}
	return values, err
}

func readCopy(ctx context.Context, path, scratch string) (values Values, err error) {
	dir, err := os.MkdirTemp(scratch, "state-")
	if err != nil {
		return values, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for attempt := range copyAttempts {
		target := filepath.Join(dir, fmt.Sprintf("%d.db", attempt))
		before := signature(path)
		if err := copyDatabase(path, target); err != nil {
			return values, err
		}
		if slices.Equal(before, signature(path)) {
			return query(ctx, target)
		}
	}
	return values, ErrBusy
}

// suffixes name a database and the journals that belong to its state.
var suffixes = []string{"", "-wal", "-journal"}

func signature(path string) (marks []int64) {
	for _, suffix := range suffixes {
		if info, err := os.Stat(path + suffix); err == nil {
			marks = append(marks, info.Size(), info.ModTime().UnixNano())
		}
	}
	return marks
}

func copyDatabase(path, target string) error {
	for _, suffix := range suffixes {
		if err := copyFile(path+suffix, target+suffix); err != nil && (suffix == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) (err error) {
	source, err := textfile.Open(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func query(ctx context.Context, path string) (values Values, err error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return values, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var verdict string
	var tables int
	err = db.QueryRowContext(ctx, `SELECT (SELECT quick_check FROM pragma_quick_check LIMIT 1), (SELECT count(*) FROM sqlite_schema WHERE name = 'ItemTable')`).Scan(&verdict, &tables)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("the database is damaged: %s", verdict)
	}
	if err != nil || tables == 0 {
		return values, err
	}
	var index []byte
	err = db.QueryRowContext(ctx, `SELECT (SELECT value FROM ItemTable WHERE key = 'interactive.sessions'),
		(SELECT value FROM ItemTable WHERE key = 'chat.ChatSessionStore.index')`).Scan(&values.Legacy, &index)
	if err != nil || len(index) == 0 {
		return values, err
	}
	values.Titles, values.IndexErr = titlesOf(index)
	return values, nil
}

func titlesOf(index []byte) (map[string]string, error) {
	var listed struct {
		Entries map[string]struct {
			Title    string `json:"title"`
			External bool   `json:"isExternal"`
		} `json:"entries"`
	}
	if err := wire.Decode(index, &listed); err != nil {
		return nil, fmt.Errorf("the chat index: %w", wire.Explain(err))
	}
	titles := map[string]string{}
	for id, entry := range listed.Entries {
		if entry.Title != "" && entry.Title != chat.UntitledName && !entry.External {
			titles[id] = entry.Title
		}
	}
	return titles, nil
}
