package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"cce/engine/enginetest/thorough"
)

// bugs lists functions that the test makes panic, each when a value of theirs holds its word.
var bugs = []struct{ word, file, function, value string }{
	{"logbug", "engine/source/vscode/session.go", "convertRequest", "string(raw)"},
	{"eventbug", "engine/source/events/read.go", "apply", "e.Data.Content"},
	{"linkbug", "engine/merge/links.go", "Links", "inputs"},
	{"mergebug", "engine/merge/merge.go", "Sessions", "inputs"},
	{"catalogbug", "engine/catalog/touches.go", "touchesOf", "turn.Prompt"},
	{"indexbug", "index/document.go", "document", "doc.Text"},
	{"storebug", "engine/source/vscode/bundle.go", "sessionsIn", "string(document)"},
}

// buildWithBugs builds an older version of the program, whose source has the bugs laid over it.
func buildWithBugs(t *testing.T) string {
	t.Helper()
	dir, top := t.TempDir(), must(filepath.Abs(filepath.Join("..", "..")))
	replaced := map[string]string{}
	overlay := func(name, pattern, replacement string) {
		path, place := filepath.Join(top, name), regexp.MustCompile(pattern)
		source := must(os.ReadFile(path))
		if !place.Match(source) {
			t.Fatalf("%s has no %s", name, pattern)
		}
		source = place.ReplaceAll(source, []byte(replacement))
		source = regexp.MustCompile(`(?m)^package \w+$`).ReplaceAll(source, []byte(`$0; import (bugfmt "fmt"; bugstrings "strings")`))
		replaced[path] = filepath.Join(dir, fmt.Sprint(len(replaced), ".go"))
		write(t, replaced[path], string(source)+"\nvar _, _ = bugfmt.Sprint, bugstrings.Contains\n")
	}
	overlay("cmd/cce/version.go", `version = "`, `${0}0.`)
	for _, bug := range bugs {
		overlay(bug.file, `(?m)^func (\([^)]*\) )?`+bug.function+`\(.*\{$`, fmt.Sprintf(`$0 if bugstrings.Contains(bugfmt.Sprint(%s), %q) { _ = []int{}[len(bugfmt.Sprint())] }`, bug.value, bug.word))
	}
	write(t, filepath.Join(dir, "overlay.json"), string(must(json.Marshal(map[string]any{"Replace": replaced}))))
	program := filepath.Join(dir, "cce")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

func TestPanicCostsOnlyItsDocumentUntilTheNextVersion(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	u, buggy := newUser(t), buildWithBugs(t)
	run := func(args ...string) string {
		t.Helper()
		cmd := u.command(args...)
		cmd.Path = buggy
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("cce %s: %v: %s", args[0], err, out)
		}
		return string(out)
	}
	storage := filepath.Join(u.dir, "User", "workspaceStorage", "w")
	u.chat("sound", "apple")
	u.chat("grown", "pear")
	run("sync")
	u.chat("grown", "logbug")
	for _, word := range []string{"logbug", "linkbug", "mergebug", "catalogbug", "indexbug"} {
		u.chat(word[:len(word)-3], word)
	}
	// The transcript lies in the archive of a sound chat.
	write(t, filepath.Join(storage, "GitHub.copilot-chat", "transcripts", "sound.jsonl"), `{"type":"user.message","id":"1","data":{"content":"mergebug"}}`+"\n")
	write(t, filepath.Join(storage, "GitHub.copilot-chat", "transcripts", "event.jsonl"), `{"type":"user.message","id":"1","data":{"content":"eventbug"}}`+"\n")
	for workspace, word := range map[string]string{"w": "storebug", "x": "logbug"} {
		path := filepath.Join(storage, "..", workspace, "state.vscdb")
		write(t, path, "")
		db := must(sql.Open("sqlite", path))
		must(db.ExecContext(t.Context(), `CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB); INSERT INTO ItemTable VALUES ('interactive.sessions', ?)`,
			fmt.Sprintf(`[{"sessionId":"old-%s","requests":[{"requestId":"%[1]s","message":%q}]}]`, workspace, word)))
		must(0, db.Close())
	}

	for _, command := range []string{"sync", "sync", "status", "rebuild", "sync"} {
		out := strings.ReplaceAll(run(command), `\\`, "/")
		for _, name := range []string{"grown.jsonl", "log.jsonl", "link.jsonl", "merge.jsonl", "catalog.jsonl", "index.jsonl", "transcripts/sound.jsonl", "event.jsonl", "w/state.vscdb", "x/state.vscdb"} {
			if named := regexp.MustCompile(`/` + name + `",\s*"message":\s*"[^"]*a bug in CCE`); command != "rebuild" && !named.MatchString(out) {
				t.Errorf("%s does not name %s: %s", command, name, out)
			}
		}
		if out := run("search", "apple"); !strings.Contains(out, `"sound-1"`) {
			t.Errorf("after %s the sound chat is not found: %s", command, out)
		}
	}

	// Only the store that could not be opened is still needed.
	for _, name := range []string{"chatSessions", "GitHub.copilot-chat", "../x"} {
		must(0, os.RemoveAll(filepath.Join(storage, name)))
	}
	for word, want := range map[string]int{"pear": 1, "logbug": 3, "eventbug": 1, "linkbug": 1, "catalogbug": 1, "indexbug": 1, "storebug": 1} {
		u.wantTotal(want, "search", word)
	}
	u.run("show", "merge")
	if out := must(u.command("status").Output()); strings.Contains(string(out), "a bug in CCE") {
		t.Errorf("the next version still names a file: %s", out)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}
