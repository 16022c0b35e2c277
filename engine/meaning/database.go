package meaning

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"cce/engine/catalog"
)

//go:embed schema.sql
var schema string

// With secure_delete and no write-ahead log, what is deleted leaves the file at once.
const connectionOptions = "mode=rw&_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=secure_delete(1)"

var (
	errDamaged = errors.New("the vectors are damaged")
	// errOutdated means that the file, the catalog or the model is no longer the one that some work began with.
	errOutdated = errors.New("the vectors were started over meanwhile")
)

// database is the file of vectors. It is open only for one operation, so any process may delete it at any time.
type database struct {
	*sql.DB
	// state is as it was when the file was opened.
	state
}

type state struct {
	model, epoch, generation string
	level                    int64
}

// link gives a turn its outline.
type link struct {
	catalog.Change
	key int64
	// vectors is nil if the database has them already.
	vectors  []byte
	hasError bool
}

// withDatabase runs use on the file at path, and makes that if there is none. A damaged one is replaced, and use runs again.
func withDatabase(ctx context.Context, path string, use func(*database) error) error {
	err := openFor(ctx, path, use)
	if isDamage(err) {
		if err = removeDatabase(path); err == nil {
			err = openFor(ctx, path, use)
		}
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_READONLY_DBMOVED {
		return errOutdated
	}
	return err
}

func openFor(ctx context.Context, path string, use func(*database) error) (err error) {
	// SQLite would make the file readable by all.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		if err := file.Close(); err != nil {
			return err
		}
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: connectionOptions}
	d := &database{}
	if d.DB, err = sql.Open("sqlite", address.String()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if d.state, err = stateOf(ctx, d); isDamage(err) {
		if _, err = d.ExecContext(ctx, "PRAGMA page_size = 16384; BEGIN IMMEDIATE;"+schema+"COMMIT"); err == nil {
			d.state, err = stateOf(ctx, d)
		}
	}
	if err != nil {
		return fmt.Errorf("open the vectors: %w", err)
	}
	return use(d)
}

func removeDatabase(path string) (err error) {
	for _, suffix := range []string{"", "-journal"} {
		err = errors.Join(err, os.RemoveAll(path+suffix))
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func isDamage(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || strings.Contains(failure.Error(), "no such table")
	}
	return errors.Is(err, errDamaged) || errors.Is(err, sql.ErrNoRows)
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func stateOf(ctx context.Context, q rowQuerier) (s state, err error) {
	err = q.QueryRowContext(ctx, `SELECT model, epoch, generation, level FROM state`).Scan(&s.model, &s.epoch, &s.generation, &s.level)
	return s, err
}

// update makes a change in one transaction, unless the turns were started over since the file was opened.
// That check keeps the vectors of a turn that was forgotten while they were being made from being stored.
func (d *database) update(ctx context.Context, change func(exec func(query string, args ...any)) error) error {
	tx, err := d.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	now, err := stateOf(ctx, tx)
	if err == nil && now.generation != d.generation {
		err = errOutdated
	}
	refusal := change(func(query string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, query, args...)
		}
	})
	if err = errors.Join(err, refusal); err == nil {
		now, err = stateOf(ctx, tx)
	}
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	d.state = now
	return tx.Commit()
}

const (
	restartTurns = `DELETE FROM turns; UPDATE state SET level = 0, generation = hex(randomblob(8))`
	// linkTurn does nothing if the outline is not there.
	linkTurn = `REPLACE INTO turns (row, seq, key) SELECT ?, ?, key FROM outlines WHERE key = ?`
	// dropUnused removes the outlines that no turn has.
	dropUnused = `DELETE FROM outlines WHERE key IN (SELECT key FROM outlines EXCEPT SELECT key FROM turns)`
)

// useModel drops the vectors of any other model.
func (d *database) useModel(ctx context.Context, digest string) error {
	if d.model == digest {
		return nil
	}
	return d.update(ctx, func(exec func(string, ...any)) error {
		exec(restartTurns + `; DELETE FROM outlines`)
		exec(`UPDATE state SET model = ?`, digest)
		return nil
	})
}

func (d *database) put(ctx context.Context, links []link) error {
	return d.update(ctx, func(exec func(string, ...any)) error {
		for _, l := range links {
			if l.vectors != nil {
				exec(`REPLACE INTO outlines VALUES (?, ?, ?)`, l.key, l.hasError, l.vectors)
			}
			exec(linkTurn, l.Row, l.Seq, l.key)
		}
		return nil
	})
}

func (d *database) hasOutline(ctx context.Context, key int64) (has bool, err error) {
	err = d.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM outlines WHERE key = ?)`, key).Scan(&has)
	return has, err
}

// followed returns the changes above the level that have their vectors.
func (d *database) followed(ctx context.Context) (map[catalog.Change]bool, error) {
	done := map[catalog.Change]bool{}
	return done, catalog.Each(ctx, d, func(rows *sql.Rows) error {
		var change catalog.Change
		err := rows.Scan(&change.Row, &change.Seq)
		done[change] = true
		return err
	}, `SELECT row, seq FROM turns WHERE seq > ?`, d.level)
}
