// Package logs writes CCE's structured log: one JSON object a line, rotated by
// size. Callers log ids, paths and counts, never the text of a chat.
package logs

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"

	"gopkg.in/natefinch/lumberjack.v2"

	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/reply"
)

// The files under the home's logs folder: that of the server and the commands, and that of MCP calls.
const (
	MainFile = "ck3raven-ext.log"
	MCPFile  = "ck3raven-mcp.log"
)

// Categories of log line.
const (
	WindowStart   = "ext.journal.window_start"
	WindowEnd     = "ext.journal.window_end"
	Discovery     = "ext.journal.discovery"
	AccessDenied  = "ext.journal.access_denied"
	StorageLocked = "ext.journal.storage_locked"
	Sync          = "ext.journal.sync"
	Cache         = "ext.journal.cache"
	Call          = "ext.call"
	Hook          = "ext.hook"
	Health        = "ext.health"
	Knowledge     = "ext.knowledge"
	Tool          = "mcp.tool"
)

const (
	maxFileMB     = 10
	keptFiles     = 6
	maxValueRunes = 1000
)

// Log writes to one log file.
type Log struct {
	logger   *slog.Logger
	instance string
}

// Open returns the log called name in home. It creates nothing until written to.
// CK3LENS_LOG_LEVEL sets the least level and CK3LENS_INSTANCE_ID the instance.
func Open(home, name string, getenv func(string) string) *Log {
	file := &lumberjack.Logger{Filename: filepath.Join(home, "logs", name), MaxSize: maxFileMB, MaxBackups: keptFiles}
	var level slog.Level
	levelErr := level.UnmarshalText([]byte(cmp.Or(getenv("CK3LENS_LOG_LEVEL"), "INFO")))
	handler := slog.NewJSONHandler(sharedFile{file}, &slog.HandlerOptions{Level: level, ReplaceAttr: shape})
	log := &Log{slog.New(handler), cmp.Or(getenv("CK3LENS_INSTANCE_ID"), "default")}
	if levelErr != nil {
		log.Write(context.Background(), slog.LevelWarn, "ext.log", "CK3LENS_LOG_LEVEL is ignored", "error", levelErr)
	}
	return log
}

// Write logs one line. The data are pairs of name and value, as in slog.
func (l *Log) Write(ctx context.Context, level slog.Level, category, message string, data ...any) {
	l.logger.Log(ctx, level, message, "cat", category, "inst", l.instance, "trace_id", reply.TraceID(ctx), slog.Group("data", data...))
}

// Reply logs the end of a call. The message of an I reply can quote what the
// user typed, so only that of a fault is kept.
func (l *Log) Reply(ctx context.Context, category string, answer reply.Reply) {
	level := slog.LevelWarn
	data := []any{
		"tool", answer.Meta.Tool, "reply_type", string(answer.Type), "code", string(answer.Code), "duration_ms", answer.Meta.DurationMS,
	}
	switch answer.Type {
	case reply.Success:
		level = slog.LevelInfo
	case reply.Fault:
		level, data = slog.LevelError, append(data, "error", answer.Message)
	}
	l.Write(ctx, level, category, "tool_end", data...)
}

var secretName = regexp.MustCompile(`(?i)key|token|secret|password`)

func shape(groups []string, attr slog.Attr) slog.Attr {
	switch {
	case len(groups) == 0 && attr.Key == slog.TimeKey:
		return slog.String("ts", chat.TimeOf(attr.Value.Time()).String())
	case len(groups) == 0:
		return attr
	case attr.Key != "workspace_key" && secretName.MatchString(attr.Key):
		return slog.String(attr.Key, "***REDACTED***")
	}
	if text := []rune(attr.Value.String()); len(text) > maxValueRunes {
		return slog.String(attr.Key, string(text[:maxValueRunes])+"...[truncated]")
	}
	return attr
}

// sharedFile writes each line so that other processes can write theirs: it opens
// the file for appending, which lumberjack does only if it exists, and closes it
// again. It falls back to stderr, so that no command fails by its log. On a full or read-only
// disk it drops the line, which would otherwise come between every command's own words.
type sharedFile struct{ rotating *lumberjack.Logger }

func (f sharedFile) Write(line []byte) (int, error) {
	if info, err := os.Stat(f.rotating.Filename); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return os.Stderr.Write(line)
	}
	err := os.MkdirAll(filepath.Dir(f.rotating.Filename), 0o700)
	if err == nil {
		var file *os.File
		if file, err = os.OpenFile(f.rotating.Filename, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			err = file.Close()
		}
	}
	if disk.Refuses(err) {
		return len(line), nil
	}
	_, writeErr := f.rotating.Write(line)
	if err = errors.Join(err, writeErr, f.rotating.Close()); err != nil && !disk.Refuses(err) {
		return os.Stderr.Write(line)
	}
	return len(line), nil
}
