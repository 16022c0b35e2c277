package config

import (
	"os"
	"strings"
	"testing"
)

func TestTypedFileLoadsAndKeepsUnknownKeys(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(Path(home), []byte("\ufeff{\n// mine\n\"Capture\": \"Windows\", \"theirs\": 7,}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(home); err != nil || got.Capture != CaptureWindows {
		t.Fatalf("loaded %+v, %v", got, err)
	}
	if Save(home, Settings{Capture: "sometimes"}) == nil {
		t.Error("a wrong value was saved")
	}
	if err := Save(home, Settings{}); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(Path(home))
	if text := string(saved); err != nil || !strings.Contains(text, `"theirs": 7`) || strings.Contains(text, "Windows") {
		t.Errorf("saved %s, %v", saved, err)
	}
}
