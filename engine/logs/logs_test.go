package logs

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestLineShape(t *testing.T) {
	home := t.TempDir()
	log := Open(home, MainFile, func(string) string { return "" })
	log.Write(t.Context(), slog.LevelDebug, Sync, "below the level")
	log.Write(t.Context(), slog.LevelInfo, WindowStart, "started", "workspace_key", "k", "api_key", "hunter2")
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`^\{"ts":"[\d-]{10}T[\d:]{8}\.\d{3}Z","level":"INFO","msg":"started","cat":"ext.journal.window_start","inst":"default",` +
		`"trace_id":"[^"]*","data":\{"workspace_key":"k","api_key":"\*{3}REDACTED\*{3}"\}\}\n$`)
	if line, err := os.ReadFile(filepath.Join(home, "logs", MainFile)); err != nil || !want.Match(line) {
		t.Errorf("got %s, %v", line, err)
	}
}
