package knowledge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
)

func reasons(t *testing.T, w *World) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, proposal := range Must(w.Knowledge.Queue.List(t.Context(), "")).Proposals {
		counts[proposal.Reason]++
	}
	return counts
}

func TestHistoryDoesNotFloodTheQueue(t *testing.T) {
	w, long := shop(t, nil), strings.Repeat("The lock was taken twice. ", 20)
	for i := range 14 {
		w.Chat(fmt.Sprint("old", i), "shop", 400*24*time.Hour, Said("Fix the crash", long))
		w.Chat(fmt.Sprint("new", i), "shop", time.Hour, Said("Fix the crash", long), Said("Fix it again", long), Said("Fix more", "Done."))
	}
	w.Equal("reasons", reasons(t, w), map[string]int{"Tagged decision": 1, "A substantial bugfix turn": 10})
	var tagged []demo.Turn
	for range 40 {
		tagged = append(tagged, Said("Look *tag: old*", "Seen."))
	}
	w.Chat("tagged", "shop", 900*24*time.Hour, tagged...)
	w.Equal("reasons", reasons(t, w), map[string]int{"Tagged decision": 1, "Tagged old": 29})
}

func TestReviewingLosesNoText(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Chat("more", "shop", time.Minute, Said("Why did we retry refunds twice? *tag: again*", "A retry has to carry the key, or the provider pays twice."), Said("Noise *tag: noise*", "Nothing."))
	queue := Must(w.Knowledge.Queue.List(ctx, "shop")).Proposals
	Must(w.Knowledge.Queue.Reject(ctx, queue[0].ID))
	first := Must(w.Knowledge.Queue.Approve(ctx, queue[2].ID, change{Title: new("Why we retry refunds")}, "")).Card

	left := Must(w.Knowledge.Queue.List(ctx, "shop")).Proposals
	w.Equal("what is left", []any{len(left), left[0].Similar}, []any{1, []result.CardRef{{ID: first.ID, Title: first.Title}}})
	merged := Must(w.Knowledge.Queue.Approve(ctx, left[0].ID, change{}, first.ID)).Card
	w.Holds("the merged card", merged.Content, first.Content, left[0].Title, left[0].Content)
	w.Equal("its tags and sources", []any{merged.Tags, len(merged.Sources)}, []any{[]string{"decision", "again"}, 2})

	Must(w.Knowledge.Cards.Delete(ctx, first.ID))
	w.DropCache()
	w.Equal("the queue", reasons(t, w), map[string]int{})
	w.Refused(reply.NotFound, ErrOf(w.Knowledge.Queue.Approve(ctx, queue[0].ID, change{}, "")))
}

func learned(t *testing.T, w *World) []result.Learning {
	t.Helper()
	return Must(w.Knowledge.Learnings.List(t.Context(), "shop")).Learnings
}

func TestOnlyWhatIsConfirmedIsInjected(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Chat("rules", "shop", time.Minute, Said("Always run the linter before a commit. Never log a card number.", "Noted."))
	found := learned(t, w)
	w.Equal("the learning", []any{len(found), found[0].Confidence, found[0].Sources[0].SessionID}, []any{2, result.Inferred, "rules"})
	Must(w.Knowledge.Learnings.Confirm(ctx, found[0].ID, new("Run the linter first.")))
	Must(w.Knowledge.Contexts.Set(ctx, "shop", knowledge.ContextChange{Goals: new("Sell <private>cheap</private> tea"), Instructions: new(true)}))
	add(t, w, "Pinned", "The token is ghp_"+strings.Repeat("a", 30), change{Project: new("shop"), Pinned: new(true)})
	add(t, w, "Loose", "", change{Project: new("shop")})
	w.Holds("the briefing", briefing(w, "src/shop"), "Run the linter first.", "Sell [REDACTED] tea", "Pinned", "[MASKED]", "!Never log", "!Loose")
	w.Holds("the block", w.Read("src/shop/.github/copilot-instructions.md"), "Run the linter first.", "Pinned", "!ghp_", "!Never log", "!Loose")
	w.Equal("the preview", Must(w.Knowledge.Contexts.Get(ctx, "shop")).Briefing, briefing(w, "src/shop"))
	w.Equal("another folder's briefing", briefing(w, "src/shopping"), "")
	w.Equal("learnings after an edit", len(learned(t, w)), 2)
}

func TestTheBriefingKeepsToItsBudget(t *testing.T) {
	w := shop(t, nil)
	add(t, w, "Short", "It fits.", change{Project: new("shop"), Pinned: new(true)})
	long := add(t, w, "Long", strings.Repeat("word ", 3000), change{Project: new("shop"), Pinned: new(true)})
	told := Must(w.Knowledge.Contexts.Get(t.Context(), "shop"))
	w.Holds("the briefing", told.Briefing, "It fits.", "ck3_get_card, id "+long.ID, "!word word")
	w.Equal("left out, and within the budget", []any{told.LeftOut, len(told.Briefing) <= told.Budget}, []any{[]string{"Card: Long"}, true})
}

func TestCapsEvictAndDiscardsMute(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	rule := func(n int) demo.Turn { return Said(fmt.Sprintf("Always put thing%d in place%d.", n, n), "Yes.") }
	w.Chat("first", "shop", 48*time.Hour, rule(100))
	Must(w.Knowledge.Learnings.Confirm(ctx, learned(t, w)[0].ID, nil))
	var turns []demo.Turn
	for n := range 20 {
		turns = append(turns, rule(n))
	}
	w.Chat("many", "shop", 24*time.Hour, turns...)
	kept := learned(t, w)
	w.Equal("what is kept", []any{len(kept), kept[14].Text, kept[15].Text}, []any{16, "Always put thing5 in place5.", "Always put thing100 in place100."})

	for _, learning := range kept[:5] {
		Must(w.Knowledge.Learnings.Discard(ctx, learning.ID))
	}
	w.Chat("later", "shop", time.Minute, rule(200))
	w.DropCache()
	muted := Must(w.Knowledge.Learnings.List(ctx, "shop"))
	w.Equal("muted", []any{muted.Muted, len(muted.Learnings)}, []any{[]string{result.Convention}, 11})
	Must(w.Knowledge.Learnings.Unmute(ctx, result.Convention))
	w.Equal("unmuted", Each(learned(t, w)[:2], func(l result.Learning) string { return l.Text }), []string{"Always put thing200 in place200.", "Always put thing14 in place14."})
}

func TestObservationsAreCountedAndSearched(t *testing.T) {
	w, ctx := shop(t, nil), t.Context()
	w.Chat("month", "shop", 30*24*time.Hour, Said("Fix the crash", "Done."), Said("Rename the package", "Done."), Said("Thanks", "Welcome."))
	w.Chat("year", "shop", 365*24*time.Hour, Said("Fix the bug", "Done."))
	list := Must(w.Knowledge.Learnings.Observations(ctx, "shop", "BugFix", query.Page{}))
	w.Equal("counts", list.Counts, []result.TypeCount{
		{Type: "bugfix", Quarter: 1}, {Type: "feature"}, {Type: "refactor", Quarter: 1}, {Type: "decision", Day: 1, Quarter: 1}, {Type: "discovery"}, {Type: "change", Quarter: 1},
	})
	total := func(query string) int { return Must(w.Search.Find(ctx, query, search.Options{})).Total }
	w.Equal("totals", []int{list.Total, total("type:bugfix"), total("type:bugfix crash"), total("type:bugfix type:Refactor"), total("-type:change")}, []int{2, 2, 1, 3, 4})
}

func TestALearningThatDiffersInItsCruxIsAnother(t *testing.T) {
	w := shop(t, nil)
	const rule = " run the database migrations with Node %d before starting the billing service on staging."
	learn := func(start string, version int) string {
		return Must(w.Knowledge.Learnings.Learn(t.Context(), knowledge.Lesson{Kind: "convention", Text: start + fmt.Sprintf(rule, version)}, result.Inferred)).Message
	}
	for _, said := range []string{learn("We always", 18), learn("We always", 20), learn("We never", 18)} {
		w.Holds("the answer", said, "Saved")
	}
	w.Holds("the answer to a repeat", learn("Always", 18), "Already known, as inferred: We always")
}
