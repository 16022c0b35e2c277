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
	"cce/engine/result"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixtureLines(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "testdata", "search", name))
	check(t, err)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
}

// importChats fills a journal from chats.txt. A turn's id is CHAT.TURN, from 1.
func importChats(t *testing.T) *engine.Engine {
	t.Helper()
	var titles []string
	requests := map[int][]string{}
	for _, line := range fixtureLines(t, "chats.txt") {
		if title, ok := strings.CutPrefix(line, "# "); ok {
			titles = append(titles, title)
			continue
		}
		prompt, answer, _ := strings.Cut(line, " | ")
		n := len(titles)
		requests[n] = append(requests[n], fmt.Sprintf(`{"requestId":"%d.%d","timestamp":1770000000000,"message":{"text":%q},"response":[{"value":%q}],"result":{}}`, n, len(requests[n])+1, prompt, answer))
	}
	dir := t.TempDir()
	for i, title := range titles {
		text := fmt.Appendf(nil, `{"version":3,"sessionId":"s%d","customTitle":%q,"requests":[%s]}`, i, title, strings.Join(requests[i+1], ","))
		check(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("s%d.json", i)), text, 0o600))
	}
	env := discover.Env{OS: "linux", Top: t.TempDir(), Getenv: func(string) string { return "" }}
	e, err := engine.Open(t.Context(), engine.Config{Home: t.TempDir(), Dir: dir, Machine: "test", Env: env})
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	check(t, e.CatchUp(t.Context()))
	_, err = e.Import(t.Context(), []string{dir}, false)
	check(t, err)
	return e
}

func search(t *testing.T, e *engine.Engine, query string) (found result.Search, ids []string) {
	t.Helper()
	found, err := e.Search(t.Context(), query, engine.SearchOptions{Page: engine.Page{Limit: 100}})
	check(t, err)
	for _, hit := range found.Hits {
		ids = append(ids, hit.TurnID)
	}
	return found, ids
}

func TestRelevance(t *testing.T) {
	t.Parallel()
	e, queries := importChats(t), fixtureLines(t, "queries.txt")[1:]
	first, firstFive := 0, 0
	for _, line := range queries {
		query, want, _ := strings.Cut(line, " | ")
		_, ids := search(t, e, query)
		rank := slices.Index(ids, want)
		if rank >= 0 && rank < 5 {
			firstFive++
		}
		if rank == 0 {
			first++
		} else {
			t.Logf("%q: want %s, got %v", query, want, ids)
		}
	}
	t.Logf("of %d model-labelled queries, %d find their turn first and %d in the first five", len(queries), first, firstFive)
	if firstFive*10 < len(queries)*9 {
		t.Error("under 90% in the first five")
	}
}
