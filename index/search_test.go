package index_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	"cce/index"
)

func TestSyntax(t *testing.T) {
	t.Parallel()
	e := importChats(t)
	for _, c := range []struct{ query, turns, mode, marked string }{
		{"IdempotencyKey", "1.1", "all", "Idempotency"},
		{"idempotency key", "1.1", "all", "Idempotency"},
		{"idempotency_key", "1.1", "all", "Idempotency"},
		{"住所", "8.5", "all", "住所"},
		{"化", "8.5", "all", "化"},
		{"CAFE", "8.1", "all", "café"},
		{`"dead letter"`, "10.2", "all", "letter"},
		{`"letter dead"`, "", "all", ""},
		{"redis -login", "1.2", "all", "Redis"},
		{"pgboun*", "2.4", "all", "pgboun"},
		{"reflog rerere", "9.1 9.4", "any", "re"},
		{"distroles", "3.1", "near", "distroless"},
		{"in:prompt overflow", "12.3", "all", "overflow"},
		{"https://example.invalid/nginx?q=(", "11.1", "any", "nginx"},
	} {
		found, ids := find(t, e, c.query)
		slices.Sort(ids)
		if strings.Join(ids, " ") != c.turns || found.Mode != c.mode {
			t.Errorf("%s: got %v (%s), want %s (%s)", c.query, ids, found.Mode, c.turns, c.mode)
		}
		for _, hit := range found.Hits {
			if !slices.ContainsFunc(hit.Spans, func(s chat.Span) bool { return s.Hit && strings.Contains(s.Text, c.marked) }) {
				t.Errorf("%s: %q is not marked in %v", c.query, c.marked, hit.Spans)
			}
		}
	}
}

func TestFiltersLieOutsideARegularExpression(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`/open file:\S+ now/`:        `(?im)open file:\S+ now 0`,
		`tag:a /x tag:b y/ after:3d`: `(?im)x tag:b y 2`,
		`/api file:src/`:             "<nil> 1",
	} {
		q := index.Parse(text, time.Now())
		if got := fmt.Sprint(q.Regex, " ", len(q.Filters)); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestDamagedIndexStartsOver(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	x, err := index.Open(dir)
	check(t, err)
	_, failure := x.Apply([]chat.Doc{{Row: 1, Seq: 7, Text: [chat.FieldCount]string{"title"}}})
	check(t, failure)
	check(t, x.Close())
	for _, want := range []int64{7, 0} {
		x, err = index.Open(dir)
		check(t, err)
		if got := x.Position().Seq; got != want {
			t.Errorf("position %d, want %d", got, want)
		}
		check(t, x.Close())
		check(t, os.WriteFile(filepath.Join(dir, "index", "store", "root.bolt"), []byte("damage"), 0o600))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`"a b" -c d* tag:x -in:title after:3d`, `/a(b|c)+/`, `住所 café`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if q := index.Parse(text, time.Unix(1770000000, 0)); q.WordCount() > 64 || (q.Empty() && q.HasText()) {
			t.Fatalf("%q gives %+v", text, q)
		}
	})
}
