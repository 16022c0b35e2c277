package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Tx is one change to the catalog. After a statement fails, the rest do nothing
// and Update returns that failure.
type Tx struct {
	ctx   context.Context //nolint:containedctx // a Tx lives for one call of Update
	c     *Catalog
	tx    statementCache
	state State
	err   error
	// changed lists the sessions that were stored or removed.
	changed []string
	// alone lists the active ones of those that share no turn with another.
	alone []string
}

// Update runs change in a transaction. If the file does not take it, the catalog moves
// to memory and change runs again, so that what the journal has stored is not reported as failed.
func (c *Catalog) Update(ctx context.Context, change func(*Tx)) error {
	// The driver starts a goroutine for each statement that can be cancelled.
	ctx = context.WithoutCancel(ctx)
	return c.inTurn(ctx, func() error { return c.update(ctx, change) })
}

func (c *Catalog) inTurn(ctx context.Context, write func() error) error {
	if c.InTurn == nil || c.FileError() != nil {
		return write()
	}
	return c.InTurn(ctx, write)
}

func (c *Catalog) update(ctx context.Context, change func(*Tx)) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	err := c.transact(ctx, change)
	if isFileError(err) && c.FileError() == nil && c.moveToMemory(ctx, err) == nil {
		err = c.transact(ctx, change)
	}
	return c.checked("write", err)
}

func (c *Catalog) transact(ctx context.Context, change func(*Tx)) error {
	open := c.current.Load()
	tx, err := open.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	t := &Tx{ctx: ctx, c: c, tx: statementCache{tx, map[string]*sql.Stmt{}}}
	t.state, t.err = stateOf(ctx, tx)
	before := t.state
	change(t)
	markCopies(t)
	// From here on a copy numbers its changes apart from the file's.
	diverges := open.memory != nil && !open.memory.diverged && t.state.Seq != before.Seq
	if diverges {
		t.NewEpoch()
	}
	if t.state != before {
		t.exec(`UPDATE state SET epoch = ?, seq = ?, marks = ?, complete = ?`, t.state.Epoch, t.state.Seq, t.state.Marks, t.state.Complete)
	}
	if t.err != nil {
		return errors.Join(t.err, tx.Rollback())
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	if diverges {
		open.memory.diverged = true
	}
	for _, id := range t.alone {
		c.active.alone.Put(id, t.state, 1)
	}
	return nil
}

// exec runs a statement, and returns the id of the row that it inserted.
func (t *Tx) exec(query string, args ...any) (row int64) {
	if t.err != nil {
		return 0
	}
	result, err := t.tx.ExecContext(t.ctx, query, args...)
	if err == nil {
		row, err = result.LastInsertId()
	}
	t.err = err
	return row
}

// fail keeps the first error.
func (t *Tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *Tx) nextSeq() int64 {
	t.state.Seq++
	return t.state.Seq
}

// Complete records that every archive has been read.
func (t *Tx) Complete() { t.state.Complete = true }

// NewEpoch makes the index start over.
func (t *Tx) NewEpoch() {
	t.state.Epoch = rand.Text()
	t.c.active.clear()
}

// Clear empties the catalog in place, so that other processes can keep it open.
func (t *Tx) Clear() {
	for _, table := range column[string](t, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'state'`) {
		t.exec(`DELETE FROM ` + table)
	}
	t.state = State{Seq: t.state.Seq + 1}
	t.NewEpoch()
}

// Each calls scan for every row of a query.
func Each(ctx context.Context, q querier, scan func(*sql.Rows) error, query string, args ...any) (err error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect returns the rows of a query, each scanned into the places that fields gives.
func collect[T any](ctx context.Context, q querier, fields func(*T) []any, query string, args ...any) (values []T, err error) {
	err = Each(ctx, q, func(rows *sql.Rows) error {
		values = append(values, *new(T))
		return rows.Scan(fields(&values[len(values)-1])...)
	}, query, args...)
	return values, err
}

func itself[T any](value *T) []any { return []any{value} }

// column returns the one column of a query, inside a transaction.
func column[T any](t *Tx, query string, args ...any) []T {
	values, err := collect(t.ctx, t.tx, itself[T], query, args...)
	t.fail(err)
	return values
}

// list is collect outside a transaction.
func list[T any](ctx context.Context, c *Catalog, fields func(*T) []any, query string, args ...any) ([]T, error) {
	values, err := collect(ctx, c.db(), fields, query, args...)
	return values, c.checked("read", err)
}

var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// asJSON binds or scans a value as JSON text.
type asJSON struct{ value any }

// Scan implements sql.Scanner.
func (j asJSON) Scan(source any) error {
	if text, _ := source.(string); text != "[]" && text != "{}" {
		if err := json.Unmarshal([]byte(text), j.value, encoding); err != nil {
			return fmt.Errorf("%w: %w", errBadValue, err)
		}
	}
	return nil
}

// Value implements driver.Valuer.
func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value, encoding)
	return string(text), err
}
