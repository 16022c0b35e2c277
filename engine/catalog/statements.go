package catalog

import (
	"context"
	"database/sql"
)

// statementCache is a transaction that parses each statement once, since a batch runs
// the same ones for every session. A query's rows must be closed before it is run again.
type statementCache struct {
	*sql.Tx
	statements map[string]*sql.Stmt
}

func (p statementCache) prepare(ctx context.Context, query string) (err error) {
	if p.statements[query] == nil {
		p.statements[query], err = p.PrepareContext(ctx, query) //nolint:sqlclosecheck // closed with the transaction
	}
	return err
}

func (p statementCache) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := p.prepare(ctx, query); err != nil {
		return nil, err
	}
	return p.statements[query].ExecContext(ctx, args...)
}

func (p statementCache) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.prepare(ctx, query); err != nil {
		return nil, err
	}
	return p.statements[query].QueryContext(ctx, args...)
}
