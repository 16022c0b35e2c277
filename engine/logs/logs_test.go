package logs

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestLineShape(t *testing.T) {
	home := t.TempDir()
	log := Open(home, MainFile, func(string) string { return "" })
	log.Write(t.Context(), slog.LevelDebug, Sync, "below the level")
	log.Write(t.Context(), slog.LevelInfo, WindowStart, "started", "workspace_key", "k", "api_key", "hunter2")
	want := regexp.MustCompile(`^\{"ts":"[\d-]{10}T[\d:]{8}\.\d{3}Z","level":"INFO","msg":"started",` +
		`"cat":"ext.journal.window_start","inst":"default",` +
		`"trace_id":"[^"]*","data":\{"workspace_key":"k","api_key":"\*{3}REDACTED\*{3}"\}\}\n$`)
	if line, err := os.ReadFile(filepath.Join(home, "logs", MainFile)); err != nil || !want.Match(line) {
		t.Errorf("got %s, %v", line, err)
	}
}

func TestWritersOfOneFileLoseNoLine(t *testing.T) {
	t.Parallel()
	home, unset := t.TempDir(), func(string) string { return "" }
	first, second := Open(home, MainFile, unset), Open(home, MainFile, unset)
	for _, log := range []*Log{first, second, first, second, first} {
		log.Write(t.Context(), slog.LevelInfo, Sync, "synced")
	}
	text, err := os.ReadFile(filepath.Join(home, "logs", MainFile))
	if lines := strings.Count(string(text), `"synced"`); err != nil || lines != 5 {
		t.Errorf("%d lines, %v", lines, err)
	}
}
