package config

import (
	"os"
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
	if Save(home, Change{Capture: "sometimes"}) == nil {
		t.Error("a wrong value was saved")
	}
	if err := Save(home, Change{Capture: "All"}); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(Path(home))
	if text := string(saved); err != nil || text != "{\n// mine\n\"Capture\": \"all\", \"theirs\": 7,}" {
		t.Errorf("saved %s, %v", saved, err)
	}
}
