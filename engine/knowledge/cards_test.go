package knowledge_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"cce/engine/demo"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
)

type change = knowledge.CardChange

const cardsFolder = ".ck3raven/journals/knowledge/cards/"

func shop(t *testing.T, env map[string]string) *World {
	t.Helper()
	t.Parallel()
	w := New(t, env)
	w.Chat("retry", "shop", time.Hour, demo.Turn{Prompt: "Why did we retry refunds? <private>hunter2</private> *tag: decision*", Steps: []demo.Step{
		{Read: "client.go", Output: "File: `client.go`. Lines 1 to 2 (2 lines total): ```go\n1. const requestTimeout = 8\n2. const maxTries = 3\n```"},
		{Edit: "retry.go", Old: "key := now()", New: "key := orderKey(order)\nsend(key)"},
		{Say: "A retry has to carry the idempotency key of its first try."},
	}})
	return w
}

func add(t *testing.T, w *World, title, content string, more change) result.Card {
	t.Helper()
	more.Title, more.Content = &title, &content
	return Must(w.Knowledge.Cards.Add(t.Context(), more)).Card
}

func titles(t *testing.T, w *World, filter knowledge.CardFilter) []string {
	t.Helper()
	return Each(Must(w.Knowledge.Cards.List(t.Context(), filter, query.Page{})).Cards, func(c result.Card) string { return c.Title })
}

// briefing is what the hook would give a chat in a folder.
func briefing(w *World, folder string) string {
	var prepared result.Briefings
	w.OK(json.Unmarshal([]byte(w.Read(".ck3raven/journals/knowledge/"+result.BriefingsFile)), &prepared))
	return prepared.For(w.Path(folder))
}

func TestACardOfATurnKnowsWhenItsCodeChanges(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	made := Must(w.Knowledge.Cards.Add(ctx, change{From: []string{"retry/1"}}))
	w.Equal("the card", []any{made.Card.Title, made.Card.Category, made.Card.Tags, made.Card.ProjectName, made.Turns[0].Number},
		[]any{"Why did we retry refunds? [REDACTED]", "architecture", []string{"decision"}, "shop", 1})
	w.Equal("a second click's card", Must(w.Knowledge.Cards.Add(ctx, change{From: []string{"last"}})).Card.ID, made.Card.ID)

	anchors := func() []result.Anchor { return Must(w.Knowledge.Cards.Get(ctx, made.Card.ID)).Card.Anchors }
	w.Write("src/shop/retry.go", "package shop\r\n\r\n\tkey := orderKey(order)\r\n\r\n\tsend(key)\r\n")
	w.Equal("anchors", anchors(), []result.Anchor{
		{Path: "retry.go", Quote: "key := orderKey(order)\nsend(key)", Status: result.AnchorCurrent, Line: 3},
		{Path: "client.go", Quote: "const requestTimeout = 8\nconst maxTries = 3", Status: result.AnchorMissing},
	})
	w.Write("src/shop/retry.go", "key := uuid()\nsend(key)\n")
	w.DropCache()
	w.Equal("after an edit", anchors()[0].Status, result.AnchorChanged)
}

func TestACardKeepsIndentedCode(t *testing.T) {
	w := shop(t, nil)
	for i, code := range []string{"\tkey := orderKey(order)\n\tsend(key)", "    key = order_key(order)\n  send(key)", "if paid(order) {\n\tsend(key)\n}"} {
		id := fmt.Sprint("edit", i)
		w.Chat(id, "shop", time.Minute, demo.Turn{Prompt: id, Steps: []demo.Step{{Edit: "retry.go", Old: "x", New: code}, {Say: "Done."}}})
		card := Must(w.Knowledge.Cards.Add(t.Context(), change{From: []string{id}})).Card
		w.Equal("the anchor", Must(w.Knowledge.Cards.Edit(t.Context(), card.ID, change{Pinned: new(true)})).Card.Anchors[0].Quote, code)
	}
}

func TestCardsAreFoundByTheSameSearch(t *testing.T) {
	w := shop(t, nil)
	w.Chat("other", "blog", time.Hour, Said("Hello", "Hi"))
	add(t, w, "Backoff rules", "Use computeBackoffDelay between tries.", change{Project: new("shop"), Tags: []string{"Net, retry"}})
	add(t, w, "Drafts", "A draft mentions backoff once.", change{Project: new("blog")})
	add(t, w, "Old backoff", "", change{Archived: new(true)})
	for query, want := range map[string][]string{
		"backoff": {"Backoff rules", "Drafts"}, "backoff project:blog": {"Drafts"}, "backoff -draft": {"Backoff rules"}, "backoff delay": {"Backoff rules"},
		"tag:net": {"Backoff rules"}, `"between tries"`: {"Backoff rules"}, "/mentions? back/": {"Drafts"}, "backoff type:bugfix": nil, "project:shop": nil, "zebra": nil,
	} {
		found := Must(w.Search.Find(t.Context(), query, search.Options{}))
		w.Equal(query, Each(found.Cards, func(hit result.CardHit) string { return hit.Title }), want)
	}
}

func TestAFileWrittenByHandIsACard(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Write(cardsFolder+"Net/plain.md", "# Timeouts\n\nEight seconds. <private>hunter2</private>\n")
	w.Write(cardsFolder+"broken.md", "---\ntitle: Retry: rules\n---\nText")
	w.Write(cardsFolder+"typed.MD", "\ufeff\r\n---\r\n# my remark\r\nTitle: Typed\r\nTags: A, b\r\nPinned: yes\r\nproject: Shop\r\ncreated: 2026-01-31\r\nreviewer: me\r\n---\r\nBody\r\n")
	warned := func() string { return fmt.Sprint(Must(w.Syncer.Sync(ctx)).Warnings) }
	lost := w.Write(cardsFolder+"lost.md", "---\nproject: shpo\n---\n")
	w.Holds("a sync's warnings", warned(), "broken.md", "there is no project “shpo”")
	w.OK(os.Remove(lost))
	w.Holds("the next one's", warned(), "!shpo")
	list := Must(w.Knowledge.Cards.List(ctx, knowledge.CardFilter{}, query.Page{}))
	typed, plain := list.Cards[0], list.Cards[1]
	w.Equal("typed", []any{typed.Title, typed.Tags, typed.Pinned, typed.ProjectName, typed.Content, typed.Created.Day()}, []any{"Typed", []string{"a", "b"}, true, "shop", "Body", "2026-01-31"})
	w.Equal("plain", []string{plain.Title, plain.Folder, plain.Content}, []string{"Timeouts", "Net", "Eight seconds. [REDACTED]"})
	w.Holds("the problem", list.Errors[0].Path+list.Errors[0].Message, "broken.md", "line 2")
	w.Equal("damage", len(Must(w.Repair.Verify(ctx)).Damage), 1)
	w.Holds("the briefing", briefing(w, "src/shop/sub"), "Typed", "Body")

	Must(w.Knowledge.Cards.Edit(ctx, typed.ID, change{Folder: new("Kept")}))
	w.Holds("the file", w.Read(cardsFolder+"typed.MD"), "# my remark", "reviewer: me", "folder: Kept", "id: "+typed.ID)
	w.Write(cardsFolder+"typed copy.md", w.Read(cardsFolder+"typed.MD"))
	w.Holds("the original", Must(w.Knowledge.Cards.Get(ctx, typed.ID)).Card.Path, "typed.MD")
	w.Equal("with a copy", len(titles(t, w, knowledge.CardFilter{Folder: "kept"})), 2)
}

func TestPinningChangesNothingElseOfAFile(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Write(cardsFolder+"a.md", "---\nid: a\ntitle: Named\ntags:\n  # why\n  - one # first\nproject: ~/src/shop\n---\n\n    code\n")
	w.Equal("its project", Must(w.Knowledge.Cards.Edit(ctx, "a", change{Pinned: new(true)})).Card.ProjectName, "shop")
	w.Holds("the file", w.Read(cardsFolder+"a.md"), "# why", "- one # first", "---\n\n    code\n", "!# Named")
	for text, says := range map[string]string{"caf\xe9": "not UTF-8", "---\ntitle: x\nbody": "no closing", "---\npinned: \"true\"\n---\n": "true or false in none"} {
		w.Write(cardsFolder+"b.md", text)
		w.Holds("the problem", Must(w.Knowledge.Cards.List(ctx, knowledge.CardFilter{}, query.Page{})).Errors[0].Message, says)
	}
}

func TestAnyTextSurvivesItsFile(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "7"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	w := shop(t, nil)
	id := add(t, w, "First", "", change{}).ID
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"---", "\n", "# ", "a", ": ", `"`, "é", " ", "- ", "```", "null", "#", "{", "'", "1"})), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(r *rapid.T) {
		title, content := strings.Join(strings.Fields(text.Draw(r, "title")), " "), strings.TrimSpace(text.Draw(r, "content"))
		saved, err := w.Knowledge.Cards.Edit(t.Context(), id, change{Title: &title, Content: &content})
		if (err != nil) != (title == "") || (err == nil && (saved.Card.Title != title || saved.Card.Content != content)) {
			r.Fatalf("came back as %q, %q, %v", saved.Card.Title, saved.Card.Content, err)
		}
	})
}

func TestAStaleEditIsRefusedAndKept(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	card := add(t, w, "Rules", "one", change{})
	w.OK(os.WriteFile(card.Path, []byte(strings.Replace(string(Must(os.ReadFile(card.Path))), "\none", "\nby hand", 1)), 0o600))
	for range 2 {
		w.Refused(reply.StaleEdit, ErrOf(w.Knowledge.Cards.Edit(ctx, card.ID, change{Content: new("from the page"), Version: card.Version})), "archived card")
	}
	now := Must(w.Knowledge.Cards.Get(ctx, card.ID))
	w.Equal("the card and its conflicts", []any{now.Card.Content, len(now.Conflicts)}, []any{"by hand", 1})
	w.Equal("the refused text", Must(w.Knowledge.Cards.Get(ctx, now.Conflicts[0].ID)).Card.Content, "from the page")
	w.Equal("a fresh edit", Must(w.Knowledge.Cards.Edit(ctx, card.ID, change{Content: new("both"), Version: now.Card.Version})).Card.Content, "both")
	w.Refused(reply.OutOfScope, ErrOf(w.Knowledge.Cards.Get(ctx, "../token")))
	w.Refused(reply.BadRequest, ErrOf(w.Knowledge.Cards.Edit(ctx, card.ID, change{Category: new("poem")})), "architecture")
}

func TestLooseCardsAreFiledByName(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	Must(w.Knowledge.Cards.AddFolder(ctx, "shop", `Net\Retries`))
	add(t, w, "Payment flow", "", change{Folder: new("Payments")})
	add(t, w, "Failed payment", "", change{})
	add(t, w, "Backoff", "", change{Tags: []string{"retries"}})
	add(t, w, "Lunch", "", change{})
	w.Equal("the reply", Must(w.Knowledge.Cards.Organize(ctx, "shop")).Message, "Filed 2 cards.")
	w.Equal("under Net", titles(t, w, knowledge.CardFilter{Folder: "net"}), []string{"Backoff"})
}

func TestAnotherJournalsKnowledgeIsImportedOnce(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	laptop := New(t, nil)
	card := add(t, laptop, "Rules", "first", change{Pinned: new(true)})
	Must(laptop.Knowledge.Learnings.Learn(ctx, knowledge.Lesson{Kind: "convention", Text: "Use tabs."}, result.Confirmed))
	bring := func() int { return Must(w.Importer.Import(ctx, []string{laptop.Store.JournalPath()}, false)).Cards }
	w.Equal("cards added", []int{bring(), bring()}, []int{1, 0})
	Must(w.Knowledge.Cards.Edit(ctx, card.ID, change{Content: new("here")}))
	laptop.Pass(time.Hour)
	Must(laptop.Knowledge.Cards.Edit(ctx, card.ID, change{Content: new("there")}))
	bring()
	bring()
	w.Holds("the briefing", briefing(w, "anywhere"), "there", "Use tabs.")
	w.Equal("both sides", titles(t, w, knowledge.CardFilter{}), []string{"Rules", "Rules (conflicting copy)"})
	laptop.Write(".ck3raven/journals/knowledge/cards/slip.md", "---\ntitle: a: b\n---\n")
	w.Holds("the error", Must(w.Importer.Import(ctx, []string{laptop.Store.JournalPath()}, false)).Errors[0].Path, "slip.md")
}

func TestAMergeSaysWhenItNarrowsACard(t *testing.T) {
	w := shop(t, nil)
	wide, narrow := add(t, w, "Wide", "a", change{}), add(t, w, "Narrow", "b", change{Project: new("shop")})
	_, message := Must(w.Knowledge.Cards.Merge(t.Context(), wide.ID, narrow.ID)).Summary()
	w.Holds("the message", message, "Other projects no longer")
}
