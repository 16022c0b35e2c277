package source_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/source"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestFixtures(t *testing.T) {
	for _, name := range []string{
		"v1.json", "v2.json", "v3.json", "export.json", "transcript.jsonl", "cli.jsonl", "ck3raven.jsonl",
		"claude-code.jsonl", "gemini.json", "gemini.jsonl",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("..", "..", "testdata", "formats", name)
			text, err := os.ReadFile(path)
			check(t, err)
			reading, err := source.Read(bytes.NewReader(text), source.Options{})
			check(t, err)
			got := outline(t, reading)
			if *update {
				check(t, os.WriteFile(path+".golden", []byte(got), 0o600))
			}
			want, err := os.ReadFile(path + ".golden")
			check(t, err)
			if got != strings.ReplaceAll(string(want), "\r\n", "\n") {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

// outline gives a line to the session, and to each turn, attachment and part.
func outline(t *testing.T, reading chat.Reading) string {
	t.Helper()
	var out strings.Builder
	line := func(indent string, value any) {
		text, err := json.Marshal(value, json.OmitZeroStructFields(true))
		check(t, err)
		fmt.Fprintf(&out, "%s%s\n", indent, text)
	}
	turns := reading.Turns
	reading.Turns = nil
	line("", reading)
	for _, turn := range turns {
		parts, attachments := turn.Parts, turn.Attachments
		turn.Parts, turn.Attachments, turn.Billing = nil, nil, turn.PlainBilling()
		line("  ", turn)
		for _, attachment := range attachments {
			line("    + ", attachment)
		}
		for _, part := range parts {
			line("    ", part)
		}
	}
	return out.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
