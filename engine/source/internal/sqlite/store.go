package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"

	"cce/engine/source/agent"
	"cce/engine/source/rows"
	"cce/engine/textfile"
)

// Tables is what an agent knows of a database of chats. Its methods are Queries, and may be called again.
type Tables interface {
	// Recognises says whether a schema is surely the agent's.
	Recognises(Schema) bool
	// List returns the documents.
	List(ctx context.Context, db *sql.DB, schema Schema) ([]agent.Document, error)
	// Rows adds the chat rows of the document with a key. It adds none if that is gone.
	Rows(ctx context.Context, db *sql.DB, schema Schema, key string, to *rows.Document) error
}

// OpenStore returns the database at path as a store, or nil if none of the tables recognises it.
func OpenStore(ctx context.Context, path string, known ...Tables) (agent.Store, error) {
	if !IsDatabase(path) {
		return nil, nil
	}
	return StoreOf(ctx, &Database{Path: path}, known...)
}

// StoreOf is OpenStore for what is known to be a database.
func StoreOf(ctx context.Context, db *Database, known ...Tables) (agent.Store, error) {
	schema, err := ReadFrom(ctx, db, SchemaOf)
	for _, tables := range known {
		if err == nil && tables.Recognises(schema) {
			return &store{db, tables, schema}, nil
		}
	}
	if err == nil && len(schema) == 0 {
		err = agent.ErrEmptyStore
	}
	return nil, errors.Join(err, db.Close())
}

// IsDatabase reports whether the file at path can be read, and starts as an SQLite database does.
func IsDatabase(path string) bool {
	file, err := textfile.Open(path)
	if err != nil {
		return false
	}
	is, _ := Header(file)
	return file.Close() == nil && is
}

// Header reports whether some content starts as an SQLite database does, and whether that keeps a write-ahead log.
func Header(content io.ReaderAt) (isDatabase, hasLog bool) {
	const magic, writeVersion, withLog = "SQLite format 3\x00", 18, 2
	var start [writeVersion + 1]byte
	n, _ := content.ReadAt(start[:], 0) // what is short or cannot be read has no magic
	isDatabase = strings.HasPrefix(string(start[:n]), magic)
	return isDatabase, isDatabase && start[writeVersion] == withLog
}

// Recent returns a condition for a table's last few thousand rows, which are those that a running answer changes in place.
// Its bound moves in steps, so that a sum over them seldom changes because one has grown old.
func Recent(table string) string {
	return "rowid > (SELECT max(rowid) / 2000 * 2000 - 2000 FROM " + table + ")"
}

// Version makes a document's version of some marks.
func Version(marks ...string) int64 {
	return int64(xxhash.Sum64String(strings.Join(marks, "\x00")) >> 1)
}

type store struct {
	*Database
	tables Tables
	schema Schema
}

func (s *store) List(ctx context.Context) ([]agent.Document, error) {
	return ReadFrom(ctx, s.Database, func(ctx context.Context, db *sql.DB) ([]agent.Document, error) {
		return s.tables.List(ctx, db, s.schema)
	})
}

func (s *store) Read(ctx context.Context, key string) (*rows.Document, error) {
	return ReadFrom(ctx, s.Database, func(ctx context.Context, db *sql.DB) (*rows.Document, error) {
		document := &rows.Document{}
		return document, s.tables.Rows(ctx, db, s.schema, key, document)
	})
}
