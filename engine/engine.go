// Package engine holds CCE's operations, one to a file. The CLI, the dashboard
// and the API each parse a request, make one call here and show the result.
//
// Several processes can use one journal at once. They take these locks, in this
// order: derive, to change the archive or a window together with the catalog;
// then the journal's own, for the write itself. Marks need only the second.
package engine

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/disk"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/reply"
)

// Config is the world that an engine runs in.
type Config struct {
	// Home holds the settings, the logs and the journal.
	Home string
	// Roots are folders to look for chats in, besides those of Env and the settings.
	Roots []string
	Env   discover.Env
	// Dir is the current folder.
	Dir string
	// Machine names this machine's marks file.
	Machine string
	Version string
	// Confined keeps every feature from files and hosts outside the journal, as a demo must.
	Confined bool
	// Now is the clock; nil means the system's.
	Now func() time.Time
	// RenderHTML writes sessions as one self-contained page.
	RenderHTML func(ctx context.Context, w io.Writer, title string, sessions []chat.Session, images map[string][]byte) error
}

// Engine is one process's handle on a journal. It is safe for concurrent use.
type Engine struct {
	config  Config
	log     *logs.Log
	journal *journal.Journal
	catalog *catalog.Catalog
	scanner *discover.Scanner

	// deriving is the derive lock, and opening is held to open the catalog.
	deriving, opening *journal.Lock
	indexing          indexHolder
	serving           serverClaim
	activity          activity
	recent            recentReadings
	returning         returnSchedule
	extension         Extension

	// mu guards what is remembered between calls.
	mu       sync.Mutex
	settings cachedSettings
	ledger   *ledger
	// baselines holds those of the windows that are not closed yet, which never change.
	baselines map[string]*baseline
	lastScan  *discover.Scan
	// unopened holds the errors of the last sync, by path. Those of files that
	// could not be opened are stored nowhere else.
	unopened map[string]string
	// caughtUp is when the catalog was last compared with the whole journal.
	caughtUp time.Time
}

// Open opens the journal under config.Home, and makes one if there is none. It
// returns at once; CatchUp, Sync or Watch brings the cache up to date.
func Open(ctx context.Context, config Config) (*Engine, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	store, err := journal.Open(ctx, filepath.Join(config.Home, "journals"))
	if disk.IsFull(err) {
		return nil, &disk.Refusal{Folder: config.Home, Err: err}
	}
	if err != nil {
		return nil, err
	}
	e := &Engine{
		config: config, extension: noExtension{}, journal: store, scanner: discover.NewScanner(config.Env),
		log:      logs.Open(config.Home, logs.MainFile, config.Env.Getenv),
		deriving: store.NewLock("derive"), opening: store.NewLock("open"),
	}
	e.indexing.lock, e.serving.lock = store.NewLock("index"), store.NewLock(journal.ServerLock)
	e.catalog = catalog.New(e.derivedDir())
	if err := e.openCatalog(ctx, false); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close releases the journal. No other call may be running.
func (e *Engine) Close() error {
	return errors.Join(e.stopServing(), e.indexing.closeIfUnused(), e.catalog.Close(), e.journal.Close())
}

// Config returns the world that the engine runs in.
func (e *Engine) Config() Config { return e.config }

// Journal returns the store of durable files, for a feature that keeps its own there.
func (e *Engine) Journal() *journal.Journal { return e.journal }

// Log returns the main log.
func (e *Engine) Log() *logs.Log { return e.log }

// Now returns the engine's time.
func (e *Engine) Now() chat.Time { return chat.TimeOf(e.config.Now()) }

// Reply turns the result of an operation into its reply, and logs it.
func (e *Engine) Reply(ctx context.Context, outcome reply.Outcome, err error) reply.Reply {
	e.LogFailure(ctx, err)
	answer := reply.Of(ctx, outcome, err)
	e.log.Reply(ctx, logs.Call, answer)
	return answer
}

// LogFailure logs the failures that have an event of their own.
func (e *Engine) LogFailure(ctx context.Context, err error) {
	if locked, ok := errors.AsType[*journal.LockedError](err); ok {
		e.logLocked(ctx, locked.Path, "file lock")
	}
	if denied, ok := errors.AsType[*reply.Error](err); ok && denied.Code.Type() == reply.Denied {
		e.log.Write(ctx, slog.LevelWarn, logs.AccessDenied, "access denied", "path", denied.Path, "rule", string(denied.Code))
	}
}

func (e *Engine) logLocked(ctx context.Context, path, mechanism string) {
	e.log.Write(ctx, slog.LevelError, logs.StorageLocked, "storage locked", "db_path", path, "mechanism", mechanism)
}

// update changes the catalog and tells those who are watching.
func (e *Engine) update(ctx context.Context, change func(*catalog.Tx)) error {
	defer e.activity.notify()
	return e.catalog.Update(ctx, change)
}
