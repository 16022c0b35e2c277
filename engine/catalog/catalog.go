// Package catalog keeps the merged sessions in SQLite, for listing and reading.
// All of it is derived from the journal, so it has no migrations: a catalog of
// another version is thrown away.
package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Version covers the schema and everything that fills it. Raise it when a
// backend or merging gives a better result, and old chats are read again.
const Version = 7

//go:embed schema.sql
var schema string

// Catalog is safe for concurrent use, and for use by several processes.
// Its fields hold the queries on each part of it, and changes go through Update.
type Catalog struct {
	Sessions Sessions
	Windows  Windows
	Docs     Docs
	Files    Files
	Marks    Marks

	// Self is the id of the journal.
	Self string
	// InTurn, if set, runs a write after those that other processes asked for before. SQLite's own lock is polled, and keeps no order.
	InTurn func(ctx context.Context, write func() error) error
	// Waiting counts the writes that wait in InTurn.
	Waiting func() int

	path    string
	current atomic.Pointer[connection]
	writing sync.Mutex
	// damaged is set once any query has met damage.
	damaged  atomic.Bool
	openings atomic.Int64

	overviewing sync.Mutex
	overview    *Overview
	listing     sync.Mutex
	files       fileList
	active      activeSessions
}

type (
	// Sessions reads sessions and their turns.
	Sessions struct{ c *Catalog }
	// Windows reads windows and the turns that they have or may take.
	Windows struct{ c *Catalog }
	// Docs reads the texts that are searched.
	Docs struct{ c *Catalog }
	// Files reads what is known of source files and their archives.
	Files struct{ c *Catalog }
	// Marks reads the user's marks.
	Marks struct{ c *Catalog }
)

type connection struct {
	db *sql.DB
	// It has one of these.
	file   fs.FileInfo
	memory *memory
}

func (c *connection) close() (err error) {
	if c.memory != nil {
		err = c.memory.close()
	}
	return errors.Join(err, c.db.Close())
}

const (
	connectionOptions = "_txlock=immediate&_pragma=busy_timeout(60000)"
	idleConnections   = 4
)

// New returns the catalog in dir, to be opened with Open.
func New(dir string) *Catalog {
	c := &Catalog{path: filepath.Join(dir, "catalog.db"), active: newActiveSessions()}
	c.Sessions, c.Windows, c.Docs, c.Files, c.Marks = Sessions{c}, Windows{c}, Docs{c}, Files{c}, Marks{c}
	return c
}

// Open opens the catalog afresh. If it is missing, damaged or of another version,
// or if discard is set, an empty one takes its place. If the file cannot be written, it
// opens in memory. The caller keeps other processes from opening it meanwhile.
func (c *Catalog) Open(ctx context.Context, discard bool) error {
	discard = discard || (c.damaged.Load() && !c.replaced())
	err := c.openFile(ctx, discard)
	if !isFileError(err) {
		return err
	}
	return wrap("open", errors.Join(c.Close(), c.openInMemory(ctx, err, discard)))
}

func (c *Catalog) openFile(ctx context.Context, discard bool) error {
	if err := c.Close(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return wrap("create", err)
	}
	if info, err := os.Stat(c.path); err == nil && !info.Mode().IsRegular() {
		discard = true
	}
	if !discard {
		if usable, err := c.connect(ctx); usable || (err != nil && !isDamage(err)) {
			return wrap("open", err)
		}
	}
	err := c.Close()
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if removeErr := os.Remove(c.path + suffix); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	if err == nil {
		_, err = c.connect(ctx)
	}
	if err == nil {
		err = create(ctx, c.db())
	}
	return wrap("create", err)
}

func (c *Catalog) connect(ctx context.Context) (usable bool, err error) {
	// SQLite would create the file readable by all. It is not opened if it exists:
	// closing any descriptor of it would drop this process's locks on it.
	if file, err := os.OpenFile(c.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		if err := file.Close(); err != nil {
			return false, err
		}
	}
	info, err := os.Stat(c.path)
	if err != nil {
		return false, err
	}
	db, err := sql.Open("sqlite", c.fileURL(connectionOptions+eraseOption+"&_pragma=journal_size_limit(8388608)"))
	if err != nil {
		return false, err
	}
	db.SetMaxIdleConns(idleConnections)
	c.use(&connection{db: db, file: info})
	return isCurrent(ctx, db)
}

func (c *Catalog) fileURL(options string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(c.path), "/"), RawQuery: options}).String()
}

func (c *Catalog) use(open *connection) {
	c.current.Store(open)
	c.damaged.Store(false)
	c.openings.Add(1)
	c.active.clear()
}

// isCurrent reports whether a database is a catalog of this version.
func isCurrent(ctx context.Context, db *sql.DB) (bool, error) {
	var found int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&found); err != nil || found != Version {
		return false, err
	}
	_, err := stateOf(ctx, db)
	return err == nil, err
}

func create(ctx context.Context, db *sql.DB) error {
	//nolint:gosec // no part of it is input
	//nolint:gosec // a pragma takes no parameters, and these values are our own
	script := fmt.Sprintf(`PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN; %s
		INSERT INTO state (epoch) VALUES ('%s'); PRAGMA user_version = %d; COMMIT`, schema, rand.Text(), Version)
	_, err := db.ExecContext(ctx, script)
	return err
}

func (c *Catalog) db() *sql.DB { return c.current.Load().db }

// Close closes the database.
func (c *Catalog) Close() error {
	c.active.clear()
	if open := c.current.Load(); open != nil {
		return wrap("close", open.close())
	}
	return nil
}

// Usable is false once the file has been deleted, replaced or found damaged.
func (c *Catalog) Usable() bool { return !c.damaged.Load() && !c.replaced() }

// Openings changes whenever the file is opened afresh.
func (c *Catalog) Openings() int64 { return c.openings.Load() }

func (c *Catalog) replaced() bool {
	open := c.current.Load()
	if open != nil && open.memory != nil {
		return false
	}
	info, err := os.Stat(c.path)
	return open == nil || err != nil || !os.SameFile(info, open.file)
}

// errBadValue marks a stored value that does not decode.
var errBadValue = errors.New("a stored value is damaged")

func isDamage(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || strings.Contains(failure.Error(), "no such table")
	}
	return errors.Is(err, errBadValue)
}

func wrap(doing string, err error) error {
	if err != nil {
		return fmt.Errorf("%s the catalog: %w", doing, err)
	}
	return nil
}

// checked notes damage, so that the engine replaces the catalog.
func (c *Catalog) checked(doing string, err error) error {
	if isDamage(err) {
		c.damaged.Store(true)
	}
	return wrap(doing, err)
}

// ErrRebuilding means that an answer takes every session, and the catalog has only some.
var ErrRebuilding = errors.New("the cache is being rebuilt; try again")

// State is where the catalog stands.
type State struct {
	// Epoch changes when the catalog is remade, and Seq with every change.
	Epoch string
	Seq   int64
	// Marks is the revision of the marks files that has been applied.
	Marks string
	// Complete means that every archive has been read at least once.
	Complete bool
}

func stateOf(ctx context.Context, q querier) (s State, err error) {
	err = q.QueryRowContext(ctx, `SELECT epoch, seq, marks, complete FROM state`).Scan(&s.Epoch, &s.Seq, &s.Marks, &s.Complete)
	if errors.Is(err, sql.ErrNoRows) {
		err = errBadValue
	}
	return s, err
}

// State returns where the catalog stands.
func (c *Catalog) State(ctx context.Context) (State, error) {
	state, err := stateOf(ctx, c.db())
	return state, c.checked("read", err)
}

// Check returns SQLite's complaint about the file, if it has one.
func (c *Catalog) Check(ctx context.Context) error {
	var verdict string
	err := c.db().QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("%w: %s", errBadValue, verdict)
	}
	return c.checked("check", err)
}
