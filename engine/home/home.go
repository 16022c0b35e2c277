// Package home holds what every service needs of its surroundings: the settings, the log and the clock.
package home

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"cce/engine/activity"
	"cce/engine/chat"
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

// LogLocked logs that another program's lock kept a file from being used.
func (h *Home) LogLocked(ctx context.Context, path, mechanism string) {
	h.Log.Write(ctx, slog.LevelError, logs.StorageLocked, "storage locked", "db_path", path, "mechanism", mechanism)
}

// LogFault logs an error of background work, unless ctx has ended.
func (h *Home) LogFault(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		h.LogFailure(ctx, err)
		h.Log.Write(ctx, slog.LevelError, logs.Sync, "watching failed", "error", err)
	}
}

// Absolute makes a path that the user gave a full one, from the current folder.
func (h *Home) Absolute(path string) string { return h.Config.Absolute(path) }
