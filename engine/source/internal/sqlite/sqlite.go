// Package sqlite reads another program's SQLite database while that program writes it.
//
// It takes no lock and creates no file, so the program is never blocked. It makes no copy, as such files
// hold logins. A query sees the database as it was at one commit, and runs again if that could not be kept up.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"sync"
	"time"

	"cce/engine/source/agent"
)

// A query that was overtaken waits a little longer each time, about a second in all.
const (
	attempts  = 14
	retryStep = 10 * time.Millisecond
)

// Query reads from a database. It may be called again, so it must start afresh each time.
// There is one connection: a result has to be closed before the next statement.
type Query[T any] func(context.Context, *sql.DB) (T, error)

// Read runs a query on the database at path. It fails with agent.ErrBusy if no state of it could be read whole.
func Read[T any](ctx context.Context, path string, query Query[T]) (T, error) {
	db := &Database{Path: path}
	value, err := ReadFrom(ctx, db, query)
	return value, errors.Join(err, db.Close())
}

// Database lets several queries share the cost of opening a database. They run one at a time.
type Database struct {
	Path string
	// Content, if set, is read in place of the files at Path.
	Content *io.SectionReader

	mu   sync.Mutex
	open *snapshot
}

// ReadFrom is Read for a Database. The state that it reads is no older than that of the last query.
func ReadFrom[T any](ctx context.Context, db *Database, query Query[T]) (value T, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for attempt := range attempts {
		if db.open == nil {
			db.open, err = openSnapshot(db.Path, db.Content)
		}
		if err == nil && db.open.intact() {
			if value, err = query(ctx, db.open.db); db.open.intact() {
				return value, err
			}
		} else if err != nil && !errors.Is(err, errOvertaken) {
			return *new(T), err
		}
		if err = db.release(); err != nil {
			return *new(T), err
		}
		select {
		case <-ctx.Done():
			return *new(T), ctx.Err()
		case <-time.After(time.Duration(attempt) * retryStep):
		}
	}
	return *new(T), agent.ErrBusy
}

// Close closes the files. A later query opens them again.
func (d *Database) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.release()
}

func (d *Database) release() error {
	open := d.open
	if d.open = nil; open == nil {
		return nil
	}
	return open.close()
}

// Each runs a statement, and calls use after it has scanned each row into fields.
func Each(ctx context.Context, db *sql.DB, fields []any, use func() error, statement string, args ...any) (err error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Schema holds the columns of a database's tables, by table.
type Schema map[string]map[string]bool

// SchemaOf is a Query for the ordinary tables.
func SchemaOf(ctx context.Context, db *sql.DB) (Schema, error) {
	schema := Schema{}
	var table, column string
	err := Each(ctx, db, []any{&table, &column}, func() error {
		if schema[table] == nil {
			schema[table] = map[string]bool{}
		}
		schema[table][column] = true
		return nil
	}, `SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table' AND t.rootpage > 0`)
	return schema, err
}

// Has reports whether there is a table with all of some columns.
func (s Schema) Has(table string, columns ...string) bool {
	for _, column := range columns {
		if !s[table][column] {
			return false
		}
	}
	return s[table] != nil
}

// Columns returns the names of a table's columns for a statement, with NULL for each that it lacks.
func (s Schema) Columns(table string, columns ...string) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		if names[i] = "NULL"; s[table][column] {
			names[i] = column
		}
	}
	return names
}
