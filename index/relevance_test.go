package index_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cce/engine"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var fixtures = filepath.Join("..", "testdata", "search")

func fixtureLines(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(fixtures, name))
	check(t, err)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
}

// sampleChat is a chat of the fixtures, with each request as VS Code's JSON.
type sampleChat struct {
	title    string
	requests []string
}

func (c *sampleChat) add(id, prompt string, parts ...string) {
	c.requests = append(c.requests,
		fmt.Sprintf(`{"requestId":%q,"timestamp":1770000000000,"message":{"text":%q},"response":[%s],"result":{}}`,
			id, prompt, strings.Join(parts, ",")))
}

func textPart(text string) string { return fmt.Sprintf(`{"value":%q}`, text) }

func terminalPart(command, output string) string {
	return fmt.Sprintf(`{"kind":"toolInvocationSerialized","toolId":"run_in_terminal",`+
		`"toolSpecificData":{"kind":"terminal","command":%q,"terminalCommandOutput":{"text":%q}}}`,
		command, output)
}

// importChats fills a journal from the one-line turns of chats.txt. A turn's id is CHAT.TURN, from 1.
func importChats(t *testing.T) *engine.Engine {
	t.Helper()
	var chats []sampleChat
	for _, line := range fixtureLines(t, "chats.txt") {
		if title, ok := strings.CutPrefix(line, "# "); ok {
			chats = append(chats, sampleChat{title: title})
			continue
		}
		prompt, answer, _ := strings.Cut(line, " | ")
		last := &chats[len(chats)-1]
		last.add(fmt.Sprintf("%d.%d", len(chats), len(last.requests)+1), prompt, textPart(answer))
	}
	return journalOf(t, chats)
}

// readLongChat reads "@chat TITLE", then for each turn "@turn ID" above its prompt,
// "@answer" above text and "@terminal COMMAND" above output.
func readLongChat(t *testing.T, path string) sampleChat {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	turns := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n@turn ")
	long := sampleChat{title: strings.TrimPrefix(turns[0], "@chat ")}
	for _, turn := range turns[1:] {
		sections := strings.Split(turn, "\n@")
		var parts []string
		for _, section := range sections[1:] {
			heading, body, _ := strings.Cut(section, "\n")
			if command, ok := strings.CutPrefix(heading, "terminal "); ok {
				parts = append(parts, terminalPart(command, body))
			} else {
				parts = append(parts, textPart(body))
			}
		}
		id, prompt, _ := strings.Cut(sections[0], "\n")
		long.add(id, prompt, parts...)
	}
	return long
}

func journalOf(t *testing.T, chats []sampleChat) *engine.Engine {
	t.Helper()
	dir := t.TempDir()
	for i, sample := range chats {
		text := fmt.Appendf(nil, `{"version":3,"sessionId":"s%d","customTitle":%q,"requests":[%s]}`,
			i, sample.title, strings.Join(sample.requests, ","))
		check(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("s%d.json", i)), text, 0o600))
	}
	env := discover.Env{OS: "linux", Top: t.TempDir(), Getenv: func(string) string { return "" }}
	e, err := engine.Open(t.Context(), home.Config{Home: t.TempDir(), Dir: dir, Machine: "test", Env: env})
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	check(t, e.Store.CatchUp(t.Context()))
	_, err = e.Importer.Import(t.Context(), []string{dir}, false)
	check(t, err)
	return e
}

func find(t *testing.T, e *engine.Engine, text string) (found result.Search, ids []string) {
	t.Helper()
	found, err := e.Search.Find(t.Context(), text, search.Options{Page: query.Page{Limit: 100}})
	check(t, err)
	for _, hit := range found.Hits {
		ids = append(ids, hit.TurnID)
	}
	return found, ids
}

func TestRelevance(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join(fixtures, "shop", "*.txt"))
	check(t, err)
	var chats []sampleChat
	for _, path := range paths {
		chats = append(chats, readLongChat(t, path))
	}
	e := journalOf(t, chats)
	_, turns := find(t, e, "after:2020-01-01")
	queries := slices.DeleteFunc(fixtureLines(t, "queries.txt"), func(line string) bool { return line[0] == '#' })
	first, firstFive := 0, 0
	for _, line := range queries {
		query, want, _ := strings.Cut(line, " | ")
		if !slices.Contains(turns, want) {
			t.Fatalf("%q is labelled with %q, which is no turn", query, want)
		}
		found, ids := find(t, e, query)
		rank := slices.Index(ids, want)
		if rank >= 0 && rank < 5 {
			firstFive++
		}
		if rank == 0 {
			first++
		} else {
			t.Logf("%q: want %s, got %v (%s)", query, want, ids[:min(len(ids), 5)], found.Mode)
		}
	}
	t.Logf("of %d model-labelled queries over %d turns, %d find their turn first and %d in the first five",
		len(queries), len(turns), first, firstFive)
	if firstFive*10 < len(queries)*9 {
		t.Error("under 90% in the first five")
	}
}
