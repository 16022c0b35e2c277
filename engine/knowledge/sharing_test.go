package knowledge_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/result"
)

const knowledgeFolder = ".ck3raven/journals/knowledge"

func offer(w *World) []knowledge.Item { return Must(w.Knowledge.Sharing.Offer(w.T.Context())).Items }

func take(w *World, items []knowledge.Item) knowledge.Taken {
	w.T.Helper()
	taken := Must(w.Knowledge.Sharing.Take(w.T.Context(), items))
	w.Equal("problems", taken.Problems, []result.Problem(nil))
	return taken
}

func swap(a, b *World) {
	ofA, ofB := offer(a), offer(b)
	take(a, ofB)
	take(b, ofA)
}

func allCards(w *World) (cards []result.Card) {
	for _, archived := range []bool{false, true} {
		cards = append(cards, Must(w.Knowledge.Cards.List(w.T.Context(), knowledge.CardFilter{Archived: archived}, query.Page{})).Cards...)
	}
	slices.SortFunc(cards, func(a, b result.Card) int { return strings.Compare(a.ID, b.ID) })
	return cards
}

func contents(w *World) []string {
	return slices.Sorted(slices.Values(Each(allCards(w), func(c result.Card) string { return c.Content })))
}

// picture is all that a user sees of the shared knowledge.
func (f *fleet) picture(w *World) []string {
	lines := Each(allCards(w), func(c result.Card) string { c.Path, c.Version = "", ""; return Line(c) })
	learnings := Must(w.Knowledge.Learnings.List(w.T.Context(), "")).Learnings
	lines = append(lines, slices.Sorted(slices.Values(Each(learnings, func(l result.Learning) string { return l.Text })))...)
	return append(lines, Must(w.Knowledge.Contexts.Get(w.T.Context(), f.project)).Context.Goals)
}

// fleet is some machines that work at random, and the items that they have sent.
type fleet struct {
	*rand.Rand
	machines []*World
	project  string
	sent     []knowledge.Item
	// words holds the words that were written, and that nobody who saw them has deleted.
	words map[string]bool
}

func (f *fleet) drop(text string) {
	for _, word := range strings.Fields(text) {
		delete(f.words, word)
	}
}

func (f *fleet) step(w *World, word string) {
	ctx, cards := w.T.Context(), allCards(w)
	w.Pass(time.Duration(f.IntN(200)-100) * time.Hour)
	choice := f.IntN(14)
	var c result.Card
	if len(cards) > 0 {
		c = cards[f.IntN(len(cards))]
	} else if choice < 7 {
		choice = 0
	}
	switch learnings := Must(w.Knowledge.Learnings.List(ctx, "")).Learnings; {
	case choice == 0:
		add(w.T, w, "Card", word, change{NewID: strings.Repeat(word, 4)})
	case choice <= 2:
		Must(w.Knowledge.Cards.Edit(ctx, c.ID, change{Content: new(c.Content + " " + word)}))
	case choice == 3:
		w.Write(c.Path, w.Read(c.Path)+word+"\n")
	case choice == 4:
		Must(w.Knowledge.Cards.Edit(ctx, c.ID, change{Archived: new(!c.Archived)}))
		return
	case choice == 5:
		Must(w.Knowledge.Cards.Delete(ctx, c.ID))
		f.drop(c.Content)
		return
	case choice == 6:
		f.sent = append(f.sent, offer(w)...)
		w.OK(os.Remove(c.Path))
		return
	case choice == 7 && len(learnings) == 0:
		Must(w.Knowledge.Learnings.Learn(ctx, knowledge.Lesson{Kind: "note", Text: word}, result.Confirmed))
	case choice == 7 && f.IntN(3) > 0:
		Must(w.Knowledge.Learnings.Confirm(ctx, learnings[0].ID, new(learnings[0].Text+" "+word)))
	case choice == 7:
		Must(w.Knowledge.Learnings.Discard(ctx, learnings[0].ID))
		f.drop(learnings[0].Text)
		return
	case choice == 8:
		goals := Must(w.Knowledge.Contexts.Get(ctx, f.project)).Context.Goals
		Must(w.Knowledge.Contexts.Set(ctx, f.project, knowledge.ContextChange{Goals: new(goals + " " + word)}))
	default:
		f.sent = append(f.sent, offer(w)...)
		take(w, slices.DeleteFunc(f.shuffled(), func(knowledge.Item) bool { return f.IntN(3) == 0 }))
		return
	}
	f.words[word] = true
}

func (f *fleet) shuffled() []knowledge.Item {
	items := slices.Clone(f.sent)
	f.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func TestThreeMachinesConvergeAndLoseNothing(t *testing.T) {
	const seeds, steps = 3, 60
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			f := fleet{Rand: rand.New(rand.NewPCG(seed, 1)), project: t.TempDir(), words: map[string]bool{}}
			for range 4 {
				f.machines = append(f.machines, New(t, nil))
			}
			// The last machine is new, and only takes.
			for n := range steps {
				f.step(f.machines[f.IntN(3)], fmt.Sprintf("w%dw", n))
			}
			for _, w := range f.machines {
				f.sent = append(f.sent, offer(w)...)
			}
			for _, w := range f.machines {
				for items := range slices.Chunk(f.shuffled(), len(f.sent)/3+1) {
					take(w, items)
				}
			}
			first := f.machines[0]
			for _, w := range f.machines[1:] {
				w.Equal("the knowledge", f.picture(w), f.picture(first))
				w.Equal("the items", offer(w), offer(first))
			}
			for word := range f.words {
				first.Holds("the knowledge", strings.Join(f.picture(first), "\n"), word)
			}
		})
	}
}

func TestTwoEditsOfACardLoseNeither(t *testing.T) {
	desk, laptop, ctx := shop(t, nil), New(t, nil), t.Context()
	id := add(t, desk, "Rules", "first", change{Pinned: new(true)}).ID
	swap(desk, laptop)
	Must(desk.Knowledge.Cards.Edit(ctx, id, change{Content: new("at the desk")}))
	laptop.Pass(time.Hour)
	Must(laptop.Knowledge.Cards.Edit(ctx, id, change{Content: new("on the train")}))
	swap(desk, laptop)
	kept := Must(desk.Knowledge.Cards.Get(ctx, id))
	desk.Equal("the card and its copy", []string{kept.Card.Content, kept.Conflicts[0].Title}, []string{"on the train", "Rules (conflicting copy)"})
	desk.Holds("the briefing", briefing(desk, "anywhere"), "on the train", "!at the desk")

	// A copy that was deleted stays so, also once the card is.
	old := offer(desk)
	Must(laptop.Knowledge.Cards.Delete(ctx, kept.Conflicts[0].ID))
	swap(desk, laptop)
	desk.Equal("after the copy's deletion", contents(desk), []string{"on the train"})
	Must(desk.Knowledge.Cards.Delete(ctx, id))
	swap(desk, laptop)
	for _, w := range []*World{desk, laptop} {
		take(w, old)
		w.Equal("cards", len(allCards(w)), 0)
		w.Holds("the journal", w.Stored("journals"), "!at the desk", "!on the train")
	}
}

func TestADeletionLosesToAnEditThatItDidNotSee(t *testing.T) {
	desk, laptop, ctx := shop(t, nil), New(t, nil), t.Context()
	id := add(t, desk, "Rules", "first", change{}).ID
	swap(desk, laptop)
	Must(laptop.Knowledge.Cards.Edit(ctx, id, change{Content: new("second")}))
	desk.Pass(time.Hour)
	Must(desk.Knowledge.Cards.Delete(ctx, id))
	swap(desk, laptop)
	desk.Equal("the cards", [][]string{contents(desk), contents(laptop)}, [][]string{{"second"}, {"second"}})
}

func TestAnOldBackupUndoesNothing(t *testing.T) {
	desk, restored, ctx := shop(t, nil), New(t, nil), t.Context()
	edited, deleted := add(t, desk, "Edited", "first", change{}), add(t, desk, "Deleted", "gone", change{})
	desk.OK(os.CopyFS(restored.Path(knowledgeFolder), os.DirFS(desk.Path(knowledgeFolder))))
	desk.Pass(-time.Hour)
	desk.Write(edited.Path, strings.Replace(desk.Read(edited.Path), "first", "second", 1))
	Must(desk.Knowledge.Cards.Delete(ctx, deleted.ID))
	swap(desk, restored)
	desk.Equal("the cards", [][]string{contents(desk), contents(restored)}, [][]string{{"second"}, {"second"}})
}

func TestALostOrDamagedFileIsNoDeletion(t *testing.T) {
	desk, laptop, ctx := shop(t, nil), New(t, nil), t.Context()
	lost, broken := add(t, desk, "Lost", "kept", change{}), add(t, desk, "Broken", "first", change{})
	swap(desk, laptop)
	sound := desk.Read(broken.Path)
	desk.OK(os.Remove(lost.Path))
	desk.Write(broken.Path, "---\ntitle: a: b\n---\nhalf typed")
	add(t, desk, "Other", "other", change{})
	desk.Equal("wanted", len(Must(desk.Knowledge.Sharing.Offer(ctx)).Wanted), 2)
	Must(laptop.Knowledge.Cards.Edit(ctx, broken.ID, change{Content: new("second")}))
	swap(desk, laptop)
	desk.Equal("the cards", [][]string{contents(desk), contents(laptop)}, [][]string{{"kept", "other"}, {"kept", "other", "second"}})
	desk.Holds("the damaged file", desk.Read(broken.Path), "half typed")

	desk.Write(broken.Path, strings.Replace(sound, "first", "mended", 1))
	swap(desk, laptop)
	laptop.Equal("the cards", contents(laptop), []string{"kept", "mended", "other", "second"})
}

func TestWhatIsPrivateOrExcludedIsNeitherSentNorTaken(t *testing.T) {
	desk, laptop, ctx := shop(t, nil), New(t, nil), t.Context()
	desk.Write(cardsFolder+"hand.md", "# By hand\n\nOpen <private>hunter2</private>\n")
	add(t, desk, "Prices", "margin", change{Project: new("shop")})
	Must(desk.Knowledge.Learnings.Learn(ctx, knowledge.Lesson{Kind: "note", Text: "The margin is thin.", Project: "shop"}, result.Confirmed))
	Must(desk.Knowledge.Contexts.Set(ctx, "shop", knowledge.ContextChange{Goals: new("More margin"), SyncCards: new(true)}))
	sent := func() string {
		return strings.Join(Each(offer(desk), func(i knowledge.Item) string { return string(i.Bytes) }), "")
	}
	desk.Holds("the items", sent(), "By hand", "margin", "!hunter2", "!sync_cards")

	exclusion := config.Change{Exclude: []string{desk.ProjectDir("shop")}}
	laptop.OK(laptop.Home.SaveSettings(exclusion))
	laptop.Equal("kept out", len(take(laptop, offer(desk)).Excluded), 3)
	laptop.Holds("the journal", laptop.Stored("journals"), "By hand", "!margin")
	desk.OK(desk.Home.SaveSettings(exclusion))
	desk.Holds("the items", sent(), "By hand", "!margin")
}

func TestADamagedItemCostsOnlyItself(t *testing.T) {
	desk, laptop := shop(t, nil), New(t, nil)
	for _, text := range []string{"one", "two", "three"} {
		add(t, desk, "Card", text, change{})
	}
	items := offer(desk)
	items[0].Bytes = items[0].Bytes[:20]
	items[1].Bytes = []byte(strings.Replace(string(items[1].Bytes), "Card", "Cart", 1))
	taken := Must(laptop.Knowledge.Sharing.Take(t.Context(), items))
	laptop.Equal("cards and problems", []int{taken.Cards, len(taken.Problems)}, []int{1, 2})
}
