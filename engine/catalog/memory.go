package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Where its file cannot be written, the catalog lives in this process's memory, up to SQLite's
// limit of 1 GiB. It starts as a copy of the file, so only what that lacks has to be read again.

// memory is what a connection to a catalog in memory holds besides.
type memory struct {
	// cause is why the file is not used.
	cause error
	// keeper keeps the database alive, which ends with its last connection.
	keeper *sql.Conn
	// former is the file's database, which queries may still be reading.
	former *sql.DB
	// diverged means that it has an epoch of its own. It is guarded by Catalog.writing.
	diverged bool
}

// FileError returns why the catalog is in memory, or nil if it is in its file.
func (c *Catalog) FileError() error {
	if open := c.current.Load(); open != nil && open.memory != nil {
		return open.memory.cause
	}
	return nil
}

// isFileError reports whether the file, and not its content, is at fault.
func isFileError(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		codes := []int{sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM}
		return slices.Contains(codes, failure.Code()&0xff)
	}
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

// newMemory returns a database in memory that fill has filled, given its name.
func newMemory(ctx context.Context, cause error, fill func(db *sql.DB, name string) error) (*connection, error) {
	name := "file:/" + rand.Text() + "?vfs=memdb"
	db, err := sql.Open("sqlite", name+"&_pragma=temp_store(memory)&"+connectionOptions)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(idleConnections)
	open := &connection{db: db, memory: &memory{cause: cause}}
	if open.memory.keeper, err = db.Conn(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := fill(db, name); err != nil {
		return nil, errors.Join(err, open.close())
	}
	return open, nil
}

func (m *memory) close() error {
	err := m.keeper.Close()
	if errors.Is(err, sql.ErrConnDone) {
		return nil
	}
	if m.former != nil {
		err = errors.Join(err, m.former.Close())
	}
	return err
}

// openInMemory starts from the file if that can be read, and discard is not set.
func (c *Catalog) openInMemory(ctx context.Context, cause error, discard bool) error {
	var open *connection
	var err error
	if !discard {
		open, err = newMemory(ctx, cause, func(db *sql.DB, name string) error {
			if err := c.copyFile(ctx, name); err != nil {
				return err
			}
			if usable, err := isCurrent(ctx, db); !usable {
				return errors.Join(err, errBadValue)
			}
			return nil
		})
	}
	if discard || err != nil {
		open, err = newMemory(ctx, cause, func(db *sql.DB, _ string) error { return create(ctx, db) })
	}
	if err == nil {
		c.use(open)
	}
	return err
}

// copyFile reads the file without the shared memory that SQLite would have to write beside it.
// It takes no lock either, so the copy counts only if nothing changed meanwhile.
func (c *Catalog) copyFile(ctx context.Context, target string) error {
	before := c.stamps()
	options := "immutable=1"
	if before[1].size > 0 {
		// Only in exclusive mode is the write-ahead log read without shared memory.
		options = "mode=ro&_pragma=locking_mode(exclusive)&vfs=unix-none"
		if runtime.GOOS == "windows" {
			options = "mode=ro&_pragma=locking_mode(exclusive)&vfs=win32-none"
		}
	}
	db, err := sql.Open("sqlite", c.fileURL(options))
	if err != nil {
		return err
	}
	if err = errors.Join(copyTo(ctx, db, target), db.Close()); err == nil && c.stamps() != before {
		err = errors.New("it changed while it was read")
	}
	return err
}

func copyTo(ctx context.Context, db *sql.DB, target string) error {
	_, err := db.ExecContext(ctx, `VACUUM INTO ?`, target)
	return err
}

type stamp struct{ size, modified int64 }

// stamps returns those of the file and of its write-ahead log.
func (c *Catalog) stamps() (stamps [2]stamp) {
	for i, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(c.path + suffix); err == nil {
			stamps[i] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamps
}

// MoveToMemory goes on with a copy of the open file, for a cause.
func (c *Catalog) MoveToMemory(ctx context.Context, cause error) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.checked("copy", c.moveToMemory(ctx, cause))
}

func (c *Catalog) moveToMemory(ctx context.Context, cause error) error {
	file := c.current.Load()
	if file.memory != nil {
		return nil
	}
	open, err := newMemory(ctx, cause, func(_ *sql.DB, name string) error { return copyTo(ctx, file.db, name) })
	if err != nil {
		return err
	}
	open.memory.former = file.db
	if !c.current.CompareAndSwap(file, open) {
		return open.close()
	}
	return nil
}

// ReturnToFile gives up the catalog in memory if the file can be opened, which then has to catch up.
// The caller keeps other processes from opening it, and this one from changing it, meanwhile.
func (c *Catalog) ReturnToFile(ctx context.Context) error {
	file := &Catalog{path: c.path, active: newActiveSessions()}
	if err := file.openFile(ctx, false); err != nil {
		return errors.Join(err, file.Close())
	}
	left := c.current.Load()
	c.use(file.current.Load())
	return wrap("close", left.close())
}
