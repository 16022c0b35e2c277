// Package home holds what every service needs of its surroundings: the settings, the log and the clock.
package home

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/reply"
)

// Home is the folder that holds a user's settings, logs and journal, and the world that a process runs in.
type Home struct {
	Activity *activity.Tracker
	Config   Config
	Log      *logs.Log

	mu       sync.Mutex
	settings cachedSettings
}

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

// Now returns the engine's time.
func (h *Home) Now() chat.Time { return chat.TimeOf(h.Config.Now()) }

// Reply turns the result of an operation into its reply, and logs it.
func (h *Home) Reply(ctx context.Context, outcome reply.Outcome, err error) reply.Reply {
	h.LogFailure(ctx, err)
	answer := reply.Of(ctx, outcome, err)
	h.Log.Reply(ctx, logs.Call, answer)
	return answer
}

// LogFailure logs the failures that have an event of their own.
func (h *Home) LogFailure(ctx context.Context, err error) {
	if locked, ok := errors.AsType[*journal.LockedError](err); ok {
		h.LogLocked(ctx, locked.Path, "file lock")
	}
	if denied, ok := errors.AsType[*reply.Error](err); ok && denied.Code.Type() == reply.Denied {
		h.Log.Write(ctx, slog.LevelWarn, logs.AccessDenied, "access denied", "path", denied.Path, "rule", string(denied.Code))
	}
}

func (h *Home) LogLocked(ctx context.Context, path, mechanism string) {
	h.Log.Write(ctx, slog.LevelError, logs.StorageLocked, "storage locked", "db_path", path, "mechanism", mechanism)
}

// Absolute makes a path that the user gave a full one.
func (c Config) Absolute(path string) string {
	if path = config.ExpandHome(path, c.Env.Home()); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}

func (h *Home) LogFault(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		h.LogFailure(ctx, err)
		h.Log.Write(ctx, slog.LevelError, logs.Sync, "watching failed", "error", err)
	}
}
