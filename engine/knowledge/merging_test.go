package knowledge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/model/modeltest"
	"cce/engine/query"
	"cce/engine/result"
)

const lintRule = "Always run the linter before a commit."

// twoProjects has the same rule stated in the projects shop and blog.
func twoProjects(t *testing.T) (w *World, merge func()) {
	w = shop(t, nil)
	w.Chat("one", "shop", time.Hour, Said(lintRule, "Noted."))
	w.Chat("two", "blog", time.Minute, Said(lintRule, "Noted."))
	w.Equal("learnings", len(Must(w.Knowledge.Learnings.List(t.Context(), "")).Learnings), 2)
	return w, func() { Must(w.Marks.ChangeProject(t.Context(), "shop", marks.ProjectChange{Merge: "blog"})) }
}

func lessons(t *testing.T, w *World) []string {
	t.Helper()
	return Each(learned(t, w), func(l result.Learning) string { return l.Confidence + ": " + l.Text })
}

func TestMergedProjectsSayEachThingOnce(t *testing.T) {
	w, merge := twoProjects(t)
	ctx := t.Context()
	for _, project := range []string{"shop", "blog"} {
		Must(w.Knowledge.Learnings.Learn(ctx, knowledge.Lesson{Kind: "convention", Text: "Use tabs.", Project: project}, result.Confirmed))
		Must(w.Knowledge.Contexts.Set(ctx, project, knowledge.ContextChange{Stack: new("Go and SQLite")}))
	}
	merge()
	w.Equal("learnings", lessons(t, w), []string{"confirmed: Use tabs.", "inferred: " + lintRule})
	told := briefing(w, "src/blog")
	w.Equal("times told", []int{strings.Count(told, "Use tabs."), strings.Count(told, "Go and SQLite")}, []int{1, 1})

	Must(w.Knowledge.Learnings.Confirm(ctx, learned(t, w)[0].ID, new("Use spaces.")))
	Must(w.Knowledge.Learnings.Confirm(ctx, learned(t, w)[1].ID, new("Lint first.")))
	w.Equal("after edits", lessons(t, w), []string{"confirmed: Use spaces.", "confirmed: Lint first."})
	for _, l := range learned(t, w) {
		Must(w.Knowledge.Learnings.Discard(ctx, l.ID))
	}
	w.Equal("after discards", lessons(t, w), []string(nil))
}

func TestAMergeOfProjectsUndoesNoJudgement(t *testing.T) {
	for name, want := range map[string][]string{"discard": nil, "reword": {"confirmed: Lint first."}} {
		t.Run(name, func(t *testing.T) {
			w, merge := twoProjects(t)
			id := Must(w.Knowledge.Learnings.List(t.Context(), "blog")).Learnings[0].ID
			if want == nil {
				Must(w.Knowledge.Learnings.Discard(t.Context(), id))
			} else {
				Must(w.Knowledge.Learnings.Confirm(t.Context(), id, new("Lint first.")))
			}
			merge()
			w.Equal("learnings", lessons(t, w), want)
		})
	}
}

func TestADiscardCoversOtherWordingsUntilTheUserStatesIt(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	const rule = "Always run the database migrations before starting the billing service on staging"
	w.Chat("rules", "shop", time.Hour, Said(rule+".", "Noted."), Said(rule+" too.", "Noted."))
	w.Equal("learnings", len(learned(t, w)), 1)
	first := learned(t, w)[0]
	Must(w.Knowledge.Learnings.Discard(ctx, first.ID))
	w.Equal("after the discard", lessons(t, w), []string(nil))
	Must(w.Knowledge.Learnings.Learn(ctx, knowledge.Lesson{Kind: first.Kind, Text: first.Text, Project: "shop"}, result.Confirmed))
	w.Equal("stated", lessons(t, w), []string{"confirmed: " + first.Text})
}

func TestAnImportUndoesNoJudgement(t *testing.T) {
	desk, laptop, ctx := shop(t, nil), New(t, nil), t.Context()
	desk.Chat("rules", "shop", time.Hour, Said(lintRule+" Never log a card number.", "Noted."))
	bring := func(into, from *World) { Must(into.Importer.Import(ctx, []string{from.Store.JournalPath()}, false)) }
	card := add(t, desk, "Old", "text", change{})
	bring(laptop, desk)
	found := learned(t, desk)
	desk.Equal("learnings", len(learned(t, laptop)), 2)
	Must(desk.Knowledge.Learnings.Confirm(ctx, found[0].ID, nil))
	for _, l := range found {
		Must(laptop.Knowledge.Learnings.Discard(ctx, l.ID))
	}
	Must(laptop.Knowledge.Queue.Show(ctx, ""))
	Must(laptop.Knowledge.Queue.Clear(ctx, ""))
	Must(laptop.Knowledge.Cards.Delete(ctx, card.ID))
	bring(laptop, desk)
	bring(desk, laptop)
	for _, w := range []*World{desk, laptop} {
		w.Equal("what is left", []int{len(learned(t, w)), len(reasons(t, w)), len(allCards(w))}, []int{0, 0, 0})
	}
}

func TestASecondRunOfAModelUndoesNoJudgement(t *testing.T) {
	lesson := func(text string) modeltest.Step {
		return modeltest.Step{Text: `{"learnings":[{"kind":"note","text":"` + text + `","turns":[1]}]}`}
	}
	server := modeltest.Start(t, modeltest.Step{Text: oneCard}, modeltest.Step{Text: strings.ReplaceAll(oneCard, "Reuse", "Keep")},
		lesson("A retry carries its key."), lesson("Send the first key again."))
	w, ctx := shop(t, server.Env()), t.Context()
	again := func(kind string) {
		w.OK(w.Journal.ModelCache().Remove(""))
		w.Equal("the task", finish(t, w, knowledge.Job{Kind: kind, From: []string{"retry/1"}}).State, result.TaskDone)
	}
	again("distil")
	again("distil")
	w.Equal("the queue", reasons(t, w), map[string]int{"Distilled by a model": 1})
	Must(w.Knowledge.Queue.Show(ctx, ""))
	Must(w.Knowledge.Queue.Clear(ctx, ""))
	again("distil")
	w.Equal("the queue after a rejection", reasons(t, w), map[string]int{})

	again("extract")
	Must(w.Knowledge.Learnings.Discard(ctx, learned(t, w)[0].ID))
	again("extract")
	w.Equal("learnings, and requests", []int{len(learned(t, w)), len(server.Requests())}, []int{0, 4})
}

func TestAMergeOfCardsSaysWhoGetsTheirText(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Chat("other", "blog", time.Hour, Said("Hello", "Hi"))
	for i, c := range []struct {
		from, into, says string
		pinned           bool
	}{
		{"shop", "shop", "", true},
		{"", "shop", "Other projects no longer get the text of “From”, only shop.", true},
		{"shop", "", "Every project gets the text of “From”, not only shop. It is no longer pinned.", false},
		{"shop", "blog", "The project blog gets the text of “From”, and shop no longer does. It is no longer pinned.", false},
	} {
		text := strings.ReplaceAll("aN bN cN dN eN fN", "N", fmt.Sprint(100+i))
		from, into := add(t, w, "From", text, change{Project: &c.from, Pinned: new(true)}), add(t, w, "Into", text, change{Project: &c.into})
		for _, other := range Must(w.Knowledge.Cards.Get(ctx, from.ID)).Similar {
			w.Equal("the warning", other.ScopeChange, c.says)
		}
		merged := Must(w.Knowledge.Cards.Merge(ctx, from.ID, into.ID))
		w.Equal("the merge", []any{merged.ScopeChange, merged.Card.Pinned, merged.Card.Project}, []any{c.says, c.pinned, into.Project})
	}
}

func TestAFolderCountsWhatItLists(t *testing.T) {
	w := shop(t, nil)
	add(t, w, "A", "", change{Folder: new("Net/HTTP"), Tags: []string{"x"}})
	add(t, w, "B", "", change{Folder: new("net/http/Retries"), Category: new("pattern")})
	add(t, w, "C", "", change{Folder: new("Net/DNS"), Archived: new(true)})
	add(t, w, "D", "", change{Folder: new("Net 2")})
	folders := func(filter knowledge.CardFilter) []result.Tally {
		return Must(w.Knowledge.Cards.List(t.Context(), filter, query.Page{})).Folders
	}
	w.Equal("folders", Each(folders(knowledge.CardFilter{}), func(f result.Tally) string { return fmt.Sprint(f.Value, ":", f.Count) }),
		[]string{"Net:2", "Net/HTTP:2", "net/http/Retries:1", "Net 2:1"})
	for _, filter := range []knowledge.CardFilter{{}, {Tag: "x"}, {Category: "pattern"}, {Archived: true}, {Folder: "Net 2"}} {
		for _, folder := range folders(filter) {
			filter.Folder = folder.Value
			w.Equal(fmt.Sprint(filter), folder.Count, len(titles(t, w, filter)))
		}
	}
}
