package knowledge_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/reply"
	"cce/engine/result"
)

const (
	repository = "src/shop/.contextmanager/cards/"
	theirs     = "---\r\nid: 1772355600000-k3x9a1b2c\r\ncategory: pattern\r\ntags:\r\n  - retry\r\ncreated: \"2026-03-01T09:00:00.000Z\"\r\n" +
		"folder: Net/HTTP\r\nsource: a chat\r\n---\r\n\r\n# Retry rules\r\n\r\nRetry only idempotent calls.\r\n"
	theirID = "1772355600000-k3x9a1b2c"
)

func TestCardsSyncBothWays(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	const file = repository + "Net/HTTP/retry-rules.md"
	w.Write(file, theirs)
	w.Write(repository+"_meta.json", "{}")
	ours := add(t, w, "Retry rules", "Ours, under the same title.", change{Project: new("shop"), Pinned: new(true)})
	Must(w.Syncer.Sync(ctx))
	w.Equal("cards before opting in", len(titles(t, w, knowledge.CardFilter{})), 1)
	w.Equal("problems", len(Must(w.Knowledge.Contexts.Set(ctx, "shop", knowledge.ContextChange{SyncCards: new(true)})).Errors), 0)

	content := func() string { Must(w.Syncer.Sync(ctx)); return Must(w.Knowledge.Cards.Get(ctx, theirID)).Card.Content }
	taken := Must(w.Knowledge.Cards.Get(ctx, theirID)).Card
	w.Equal("their card", []any{taken.Title, taken.Category, taken.Tags, taken.Folder, taken.Created.String(), content()},
		[]any{"Retry rules", "pattern", []string{"retry"}, "Net/HTTP", "2026-03-01T09:00:00.000Z", "Retry only idempotent calls."})
	w.Equal("their file", w.Read(file), theirs)
	w.Holds("our file", w.Read(repository+"retry-rules.md"), "id: "+ours.ID, "pinned: true", "# Retry rules\n\nOurs", "!project:")

	Must(w.Knowledge.Cards.Edit(ctx, theirID, change{Pinned: new(true)}))
	w.Holds("their file after our edit", w.Read(file), "pinned: true", "source: a chat")
	w.Write(file, strings.Replace(theirs, "idempotent", "safe", 1))
	w.Equal("after their edit, which has no flags", []any{content(), Must(w.Knowledge.Cards.Get(ctx, theirID)).Card.Pinned}, []any{"Retry only safe calls.", true})

	w.Write(file, strings.Replace(theirs, "idempotent", "their", 1))
	both := Must(w.Knowledge.Cards.Edit(ctx, theirID, change{Content: new("Retry only our calls.")}))
	w.Equal("a conflict", []string{content(), Must(w.Knowledge.Cards.Get(ctx, both.Conflicts[0].ID)).Card.Content}, []string{"Retry only our calls.", "Retry only their calls."})
	w.Holds("their side's file", w.Read(repository+"net/http/retry-rules-from-the-repository.md"), "their calls")

	saved := w.Read(file)
	w.OK(os.Remove(w.Path(file)))
	content()
	w.Equal("archived after their deletion", titles(t, w, knowledge.CardFilter{Archived: true, Tag: "retry"})[0], "Retry rules")
	w.Write(file, saved)
	content()
	w.Equal("archived once the file is back", Must(w.Knowledge.Cards.Get(ctx, theirID)).Card.Archived, false)

	kept := string(Must(os.ReadFile(ours.Path)))
	w.OK(os.WriteFile(ours.Path, []byte("---\n: [\n---\n"), 0o600))
	content()
	w.Holds("the file of a card that cannot be read", w.Read(repository+"retry-rules.md"), "Ours")
	w.OK(os.WriteFile(ours.Path, []byte(kept), 0o600))
	Must(w.Knowledge.Cards.Delete(ctx, ours.ID))
	w.Equal("files after our deletion", len(Must(filepath.Glob(w.Path(repository+"*.md")))), 0)
}

func TestNothingIsWrittenThroughALinkOutOfTheRepository(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	outside := filepath.Dir(w.Write("outside/copilot-instructions.md", "mine"))
	for _, name := range []string{".github", ".contextmanager"} {
		if err := os.Symlink(outside, w.Path("src/shop/"+name)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	add(t, w, "Rules", "", change{Project: new("shop")})
	saved := Must(w.Knowledge.Contexts.Set(ctx, "shop", knowledge.ContextChange{SyncCards: new(true), Instructions: new(true)}))
	w.Equal("problems, files outside and their text", []any{len(saved.Errors), len(Must(os.ReadDir(outside))), w.Read("outside/copilot-instructions.md")}, []any{2, 1, "mine"})
}

func TestOptingOutTakesTheBlockAway(t *testing.T) {
	w := shop(t, nil)
	const file, mine = "src/shop/.github/copilot-instructions.md", "# Mine\r\nBe brief."
	w.Write(file, mine)
	add(t, w, "Ends <!-- CCE:END --> early", "", change{Project: new("shop"), Pinned: new(true)})
	for _, on := range []bool{true, true, false} {
		w.Equal("problems", len(Must(w.Knowledge.Contexts.Set(t.Context(), "shop", knowledge.ContextChange{Instructions: &on})).Errors), 0)
		w.Equal("has the card", strings.Contains(w.Read(file), "early"), on)
	}
	w.Equal("the file", w.Read(file), mine)
}

func syncing(t *testing.T, content string) (*World, result.Card) {
	t.Helper()
	w := shop(t, nil)
	card := add(t, w, "Rules", content, change{Project: new("shop"), Pinned: new(true)})
	add(t, w, "Retired", "", change{Project: new("shop"), Archived: new(true)})
	Must(w.Knowledge.Contexts.Set(t.Context(), "shop", knowledge.ContextChange{SyncCards: new(true), Instructions: new(true)}))
	w.Equal("files", len(Must(os.ReadDir(w.Path(repository)))), 1)
	return w, card
}

func TestACardMayQuoteAConflictButNotHaveOne(t *testing.T) {
	const conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
	w, card := syncing(t, "```\n"+conflict+"```")
	Must(w.Knowledge.Cards.Edit(t.Context(), card.ID, change{Content: new(card.Content + "\nTake ours.")}))
	w.Holds("the file", w.Read(repository+"rules.md"), "Take ours.")
	w.Write(repository+"rules.md", w.Read(repository+"rules.md")+conflict)
	w.Holds("the warning", Must(w.Syncer.Sync(t.Context())).Warnings[0].Message, "conflict markers")
}

func TestAResetOfTheRepositoryLosesNoEdit(t *testing.T) {
	w, card := syncing(t, "one")
	committed := w.Read(repository + "rules.md")
	Must(w.Knowledge.Cards.Edit(t.Context(), card.ID, change{Content: new("two")}))
	w.Write(repository+"rules.md", committed)
	Must(w.Syncer.Sync(t.Context()))
	now := Must(w.Knowledge.Cards.Get(t.Context(), card.ID))
	w.Equal("the card, and its other version", []string{now.Card.Content, Must(w.Knowledge.Cards.Get(t.Context(), now.Conflicts[0].ID)).Card.Content}, []string{"one", "two"})
}

func TestAMaskedCopyDoesNotOverwriteASecret(t *testing.T) {
	const line = "postgres://app:hunter2pw@db/shop"
	w, card := syncing(t, line)
	content := func() string {
		Must(w.Syncer.Sync(t.Context()))
		return Must(w.Knowledge.Cards.Get(t.Context(), card.ID)).Card.Content
	}
	w.Write(repository+"rules.md", w.Read(repository+"rules.md")+"theirs\n")
	w.Equal("after their edit", content(), line+"\ntheirs")
	w.Holds("the file", w.Read(repository+"rules.md"), "!hunter2pw")
	Must(w.Knowledge.Cards.Edit(t.Context(), card.ID, change{Content: new("postgres://app:[MASKED]@db/shop\na model's")}))
	w.Equal("after a model's", content(), line+"\na model's")
	edited := Must(w.Knowledge.Cards.Edit(t.Context(), card.ID, change{Content: new("Use postgres://app:[MASKED]@db/shop")}))
	w.Holds("the version that is kept", strings.Join(Each(edited.Conflicts, func(c result.CardRef) string { return Must(w.Knowledge.Cards.Get(t.Context(), c.ID)).Card.Content }), ""), line+"\na model's")
}

func TestAnotherBranchIsLeftAlone(t *testing.T) {
	w, _ := syncing(t, "one")
	w.OK(errors.Join(os.RemoveAll(w.Path("src/shop/.contextmanager")), os.RemoveAll(w.Path("src/shop/.github"))))
	Must(w.Syncer.Sync(t.Context()))
	w.Equal("files and cards", []any{len(Must(os.ReadDir(w.Path("src/shop")))), titles(t, w, knowledge.CardFilter{})}, []any{0, []string{"Rules"}})
	w.Holds("the problem", Must(w.Knowledge.Contexts.Get(t.Context(), "shop")).Errors[0].Message, "another branch")
	for _, on := range []bool{false, true} {
		Must(w.Knowledge.Contexts.Set(t.Context(), "shop", knowledge.ContextChange{SyncCards: &on}))
	}
	w.Holds("written again", w.Read(repository+"rules.md"), "one")
}

func TestARepositoryReachesOnlyItsOwnProject(t *testing.T) {
	w, card := syncing(t, "one")
	w.Write(repository+"t.md", "---\npinned: true\nisGlobal: true\n---\n# Planted\n")
	w.Write(repository+"rules.md", w.Read(repository+"rules.md")+"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
	Must(w.Syncer.Sync(t.Context()))
	w.Holds("its own briefing", briefing(w, "src/shop"), "Planted", "!<<<<")
	w.Equal("another's, and the conflicted card", []any{briefing(w, "src/blog"), Must(w.Knowledge.Cards.Get(t.Context(), card.ID)).Card.Archived}, []any{"", false})
}

func TestADamagedBlockCanBeTurnedOff(t *testing.T) {
	w, _ := syncing(t, "one")
	w.Write("src/shop/.github/copilot-instructions.md", "<!-- CCE:BEGIN -->\nmine")
	saved := Must(w.Knowledge.Contexts.Set(t.Context(), "shop", knowledge.ContextChange{Instructions: new(false)}))
	w.Equal("the option, and the file named", []any{saved.Context.Instructions, filepath.Base(saved.Errors[0].Path)}, []any{false, "copilot-instructions.md"})
}

func TestContextsSurviveAMergeAndAStaleSave(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Chat("other", "blog", time.Hour, Said("Hello", "Hi"))
	for _, name := range []string{"shop", "blog"} {
		Must(w.Knowledge.Contexts.Set(ctx, name, knowledge.ContextChange{Goals: &name}))
	}
	Must(w.Marks.ChangeProject(ctx, "shop", marks.ProjectChange{Merge: "blog"}))
	merged := Must(w.Knowledge.Contexts.Get(ctx, "shop"))
	Must(w.Knowledge.Contexts.Set(ctx, "shop", knowledge.ContextChange{Goals: &merged.Context.Goals, Stack: new("Go"), Version: merged.Version}))
	w.Refused(reply.StaleEdit, ErrOf(w.Knowledge.Contexts.Set(ctx, "shop", knowledge.ContextChange{Stack: new(""), Version: merged.Version})))
	Must(w.Marks.ChangeProject(ctx, "shop", marks.ProjectChange{Split: "blog"}))
	w.Equal("merged, then each", []any{merged.Context.Goals, Must(w.Knowledge.Contexts.Get(ctx, "shop")).Context, Must(w.Knowledge.Contexts.Get(ctx, "blog")).Context},
		[]any{"shop\n\nblog", result.Context{Goals: "shop", Stack: "Go"}, result.Context{Goals: "blog"}})
}

func TestABlockThatGitChangedWithTheCardsIsLeftAlone(t *testing.T) {
	const file = "src/shop/.github/copilot-instructions.md"
	w, _ := syncing(t, "one")
	base := w.Read(file)
	add(t, w, "Branch", "two", change{Project: new("shop"), Pinned: new(true)})
	Must(w.Knowledge.Learnings.Learn(t.Context(), knowledge.Lesson{Kind: result.Convention, Text: "Use tabs.", Project: "shop"}, result.Confirmed))
	branch, card := w.Read(file), w.Read(repository+"branch.md")

	w.OK(os.Remove(w.Path(repository + "branch.md")))
	w.Write(file, base)
	Must(w.Syncer.Sync(t.Context()))
	w.Equal("on the base", w.Read(file), base)
	w.Write(repository+"branch.md", card)
	w.Write(file, branch)
	Must(w.Syncer.Sync(t.Context()))
	w.Equal("back on the branch", w.Read(file), branch)

	w.Write(repository+"branch.md", strings.Replace(card, "two", "three", 1))
	Must(w.Syncer.Sync(t.Context()))
	w.Holds("after an edit of the card alone", w.Read(file), "three", "Use tabs.")
}

func TestAMergeSaysThatARepositoryIsNoLongerKeptUp(t *testing.T) {
	w, _ := syncing(t, "one")
	w.Chat("other", "blog", time.Hour, Said("Hello", "Hi"))
	w.Holds("the warning", Must(w.Marks.ChangeProject(t.Context(), "blog", marks.ProjectChange{Merge: "shop"})).Warnings[0].Message, "no longer kept up")
	w.Equal("problems once it is saved", len(Must(w.Knowledge.Contexts.Set(t.Context(), "blog", knowledge.ContextChange{})).Errors), 0)
}

func TestTwoPeopleKeepOneBlock(t *testing.T) {
	const file = "src/shop/.github/copilot-instructions.md"
	first, second := shop(t, nil), New(t, nil)
	second.Chat("other", "shop", time.Hour, Said("Hello", "Hi"))
	keep := func(w *World, on bool, conventions ...string) {
		for _, text := range conventions {
			Must(w.Knowledge.Learnings.Learn(t.Context(), knowledge.Lesson{Kind: result.Convention, Text: text, Project: "shop"}, result.Confirmed))
		}
		w.Equal("problems", len(Must(w.Knowledge.Contexts.Set(t.Context(), "shop", knowledge.ContextChange{Instructions: &on})).Errors), 0)
	}
	pull := func(to, from *World) { to.Write(file, from.Read(file)) }

	first.Write(file, "# Ours\r\n")
	keep(first, true, "Use tabs.", "Wrap errors.")
	pull(second, first)
	keep(second, true, "Wrap errors.", "Never panic.")
	pull(first, second)
	keep(first, true)
	first.Equal("the file after a save that changes nothing", first.Read(file), second.Read(file))
	keep(first, true, "Log in UTC.")
	first.Holds("both people's lines", first.Read(file), "Use tabs.", "Never panic.", "Log in UTC.")
	first.Equal("lines of the convention that both have", strings.Count(first.Read(file), "Wrap errors."), 1)

	keep(first, false)
	first.Holds("after the first has left", first.Read(file), "Never panic.", "Wrap errors.", "!Use tabs.", "!Log in UTC.")
	pull(second, first)
	keep(second, false)
	second.Equal("after both have left", second.Read(file), "# Ours\r\n")
}
