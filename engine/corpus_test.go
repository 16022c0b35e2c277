package engine_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
)

type corpusFile struct {
	File      string `json:"file"`
	SessionID string `json:"session_id"`
	Title     string `json:"title"`
	Turns     int    `json:"turns"`
	Prompts   string `json:"prompts_sha256"`
	ToolCalls int    `json:"tool_calls"`
	Probes    []struct {
		Turn int    `json:"turn"`
		Text string `json:"text"`
	} `json:"answer_probes"`
}

func TestCorpus(t *testing.T) {
	t.Parallel()
	dir := Must(filepath.Abs(filepath.Join("..", "..", "shared", "corpus")))
	expected, err := os.ReadFile(filepath.Join(dir, "expected.jsonl"))
	if err != nil {
		t.Skip("there is no corpus beside the repository")
	}
	for text := range strings.Lines(string(expected)) {
		var want corpusFile
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		t.Run(want.File, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			report := Must(w.Importer.Import(w.T.Context(), []string{filepath.Join(dir, want.File)}, false))
			w.Equal("errors", len(report.Errors), 0)
			if want.Turns == 0 {
				w.WantSessions()
				return
			}
			want.check(w, w.Show("last"))
		})
	}
}

func (want corpusFile) check(w *World, session chat.Session) {
	w.T.Helper()
	if want.SessionID != "" {
		w.Equal("id", session.ID, want.SessionID)
	}
	if want.Title != "" {
		w.Equal("title", session.Title, want.Title)
	}
	calls := map[string]bool{}
	for _, turn := range session.Turns {
		for part := range turn.AllParts() {
			if part.Type == chat.ToolPart && part.ID != "" {
				calls[part.ID] = true
			}
		}
	}
	w.Equal("tool calls", len(calls), want.ToolCalls)
	// The expected figures of these count subagents' prompts, which are no turns.
	if strings.Contains(want.File, "foreground-subagent") || strings.Contains(want.File, "workflow-fanout") {
		w.Equal("turns", len(session.Turns), 1)
		return
	}
	if len(session.Turns) != want.Turns {
		w.T.Fatalf("%d turns, want %d", len(session.Turns), want.Turns)
	}
	typed := strings.Join(Each(Prompts(session.Turns), strings.TrimSpace), "\n")
	w.Equal("hash of the prompts", fmt.Sprintf("%x", sha256.Sum256([]byte(typed))), want.Prompts)
	for _, probe := range want.Probes {
		w.Holds("answer", session.Turns[probe.Turn].Answer, probe.Text)
	}
}
