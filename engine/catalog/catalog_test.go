package catalog

import (
	"errors"
	"os"
	"slices"
	"testing"

	"cce/engine/chat"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openIn(t *testing.T, dir string) *Catalog {
	t.Helper()
	c := New(dir)
	check(t, c.Open(t.Context(), false))
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

// put stores a session with a turn for each prompt, and reports whether that changed it.
func put(t *testing.T, c *Catalog, id string, created chat.Time, prompts ...string) (changed bool) {
	t.Helper()
	session := chat.Session{ID: id, Created: created, Sources: []chat.Source{{Path: "/" + id, Archive: id}}}
	for _, prompt := range prompts {
		session.Turns = append(session.Turns, chat.Turn{
			ID: id + prompt, Prompt: prompt, Parts: []chat.Part{{Type: chat.TextPart, Text: "On " + prompt}},
			Trace: chat.Provenance{Response: "response-" + prompt},
		})
	}
	chat.Link(session.Turns)
	prepared, err := c.Sessions.Prepare(t.Context(), session)
	check(t, err)
	check(t, c.Update(t.Context(), func(tx *Tx) { changed = len(tx.PutFamily(map[string]int64{id: 2}, []*Prepared{prepared})) > 0 }))
	return changed
}

func summaryOf(t *testing.T, c *Catalog, id string) *chat.SessionSummary {
	t.Helper()
	overview, err := c.Overview(t.Context())
	check(t, err)
	return overview.Session(id)
}

func wantAnswers(t *testing.T, c *Catalog, id string, want ...string) {
	t.Helper()
	var got []string
	if summary := summaryOf(t, c, id); summary != nil {
		turns, err := c.Sessions.Turns(t.Context(), summary.Turns)
		check(t, err)
		for _, turn := range turns {
			got = append(got, turn.Answer)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has %q, want %q", id, got, want)
	}
}

func TestOnlyWhatChangedReachesTheIndex(t *testing.T) {
	t.Parallel()
	c := openIn(t, t.TempDir())
	put(t, c, "s", 1, "one", "two")
	before, err := c.State(t.Context())
	check(t, err)
	if put(t, c, "s", 1, "one", "two") || !put(t, c, "s", 1, "one", "three") {
		t.Error("a change was misjudged")
	}
	wantAnswers(t, c, "s", "On one", "On three")
	docs, err := c.Docs.Changed(t.Context(), before.Seq, 1<<20)
	check(t, err)
	if len(docs) != 2 || !docs[0].Gone || docs[1].Text[chat.FieldPrompt] != "three" {
		t.Errorf("got %+v", docs)
	}
}

func TestACopyCountsOnlyWhileItsOriginalIsGone(t *testing.T) {
	t.Parallel()
	c := openIn(t, t.TempDir())
	put(t, c, "fork", 2, "one", "two")
	put(t, c, "first", 1, "one")
	if fork := summaryOf(t, c, "fork"); fork.Turns[0].Original != summaryOf(t, c, "first").Turns[0].Row || fork.Turns[1].IsCopy() {
		t.Errorf("the fork has %+v", fork.Turns)
	}
	check(t, c.Update(t.Context(), func(tx *Tx) { tx.PutFamily(map[string]int64{"first": 0}, nil) }))
	wantAnswers(t, c, "first")
	if summaryOf(t, c, "fork").Turns[0].IsCopy() {
		t.Error("the fork's turn is a copy of one that is gone")
	}
}

func TestMarksWaitForTheirSession(t *testing.T) {
	t.Parallel()
	c := openIn(t, t.TempDir())
	tag := chat.Mark{ID: "m", At: 1, Kind: chat.TagMark, Session: "s", Turn: "sone", Name: "auth"}
	check(t, c.Update(t.Context(), func(tx *Tx) { tx.SetMarks("1", []chat.Mark{tag}) }))
	put(t, c, "s", 1, "one")
	if tags := summaryOf(t, c, "s").Turns[0].TagNames(); !slices.Equal(tags, []string{"auth"}) {
		t.Error("the tags are", tags)
	}
	check(t, c.Update(t.Context(), func(tx *Tx) { tx.SetMarks("2", nil) }))
	if tags := summaryOf(t, c, "s").Turns[0].Tags; len(tags) > 0 {
		t.Error("without the mark, the tags are", tags)
	}
}

func TestADamagedFileIsReplaced(t *testing.T) {
	t.Parallel()
	c := openIn(t, t.TempDir())
	put(t, c, "s", 1, "one")
	check(t, c.Close())
	check(t, os.WriteFile(c.path, []byte("no database"), 0o600))
	check(t, c.Open(t.Context(), false))
	wantAnswers(t, c, "s")
	put(t, c, "s", 1, "two")
	wantAnswers(t, c, "s", "On two")
}

func TestInMemoryItLeavesTheFileAlone(t *testing.T) {
	t.Parallel()
	c := openIn(t, t.TempDir())
	put(t, c, "s", 1, "one")
	check(t, c.MoveToMemory(t.Context(), errors.New("the disk is full")))
	put(t, c, "s", 1, "one", "two")
	wantAnswers(t, c, "s", "On one", "On two")
	check(t, c.ReturnToFile(t.Context()))
	wantAnswers(t, c, "s", "On one")
}
