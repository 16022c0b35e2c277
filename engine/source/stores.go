package source

import (
	"cmp"
	"context"
	"errors"
	"io"

	"cce/engine/contain"
	"cce/engine/source/agent"
	"cce/engine/source/internal/sqlite"
	"cce/engine/source/rows"
)

// The errors of OpenStore for a file that no agent recognises.
var (
	ErrUnknownStore = errors.New(NotAChat + ": the database has no tables of chats that CCE knows")
	ErrNoStore      = errors.New("it is damaged or not a database")
)

// IsDatabase reports whether the content of the file at path is an SQLite database.
func IsDatabase(path string) bool { return sqlite.IsDatabase(path) }

// OpenStore opens a store of any agent's, whatever it is called. Its methods return a panic as an error.
func OpenStore(ctx context.Context, path string) (store agent.Store, err error) {
	for _, reader := range agentsWith[agent.StoreReader]() {
		err = contain.Panic(func() (err error) {
			store, err = reader.OpenStore(ctx, path)
			return err
		})
		if err != nil {
			return nil, err
		}
		if store != nil {
			return containedStore{store}, nil
		}
	}
	if IsDatabase(path) {
		return nil, ErrUnknownStore
	}
	return nil, ErrNoStore
}

// DatabaseHeader reports whether some content is an SQLite database, and whether its latest changes may be in a file beside it.
func DatabaseHeader(content io.ReaderAt) (isDatabase, hasLog bool) { return sqlite.Header(content) }

// databaseReader is an agent that keeps chats in SQLite.
type databaseReader interface {
	Tables(path string) []sqlite.Tables
}

// OpenDatabase is OpenStore for a database that is in memory. Name stands for its path.
func OpenDatabase(ctx context.Context, name string, content *io.SectionReader) (store agent.Store, err error) {
	var known []sqlite.Tables
	for _, reader := range agentsWith[databaseReader]() {
		known = append(known, reader.Tables(name)...)
	}
	err = contain.Panic(func() (err error) {
		store, err = sqlite.StoreOf(ctx, &sqlite.Database{Path: name, Content: content}, known...)
		return err
	})
	if err != nil || store == nil {
		return nil, cmp.Or(err, ErrUnknownStore)
	}
	return containedStore{store}, nil
}

type containedStore struct{ agent.Store }

func (s containedStore) List(ctx context.Context) (documents []agent.Document, err error) {
	err = contain.Panic(func() (err error) {
		documents, err = s.Store.List(ctx)
		return err
	})
	return documents, err
}

func (s containedStore) Read(ctx context.Context, key string) (document *rows.Document, err error) {
	err = contain.Panic(func() (err error) {
		document, err = s.Store.Read(ctx, key)
		return err
	})
	return document, err
}

// ReadDocument reads one chat of the store at path.
func ReadDocument(ctx context.Context, path, key string) (*rows.Document, error) {
	store, err := OpenStore(ctx, path)
	if err != nil {
		return nil, err
	}
	document, err := store.Read(ctx, key)
	return document, errors.Join(err, store.Close())
}
