package search_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/embed/embedtest"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/window"
)

var fruit = strings.Fields("apple banana cherry damson elder fig")

func someFruit(random *rand.Rand, most int) string {
	words := make([]string, 1+random.IntN(most))
	for i := range words {
		words[i] = fruit[random.IntN(len(fruit))]
	}
	return strings.Join(words, " ")
}

// orchard has projects of one name, forks in other projects, windows that overlap, and tags on sessions and turns.
func orchard(t *testing.T, random *rand.Rand) *World {
	t.Helper()
	w, ctx := New(t, nil), t.Context()
	folders := []string{"work/shop", "play/shop", "Shop", "mod tools", "bakery"}
	for i, folder := range folders {
		w.Write(w.Storage(fmt.Sprint("w", i), "workspace.json"), Line(Obj{"folder": "file:///" + strings.ReplaceAll(folder, " ", "%20")}))
	}
	tags := []string{"ripe", "ripe*", "ripe pear", `say "so"`, "ｻｰﾊﾞｰ", "サーバー"}
	const sessions = 14
	var earlier []Obj
	var starts []time.Time
	for i := range sessions {
		starts = append(starts, w.Pass(time.Duration(random.IntN(20*24))*time.Hour))
		var turns []Obj
		if i%3 == 2 {
			turns = slices.Clone(earlier)
		}
		for n := range 1 + random.IntN(4) {
			prompt := fmt.Sprintf("t%dx%d %s %s", i, n, someFruit(random, 3), []string{"", "*tag: ripe*", "fix the bug"}[random.IntN(3)])
			turn := Answered(w.Turn(prompt), someFruit(random, 3))
			turns = append(turns, With(turn, "result", Obj{"metadata": Obj{"responseId": prompt}}))
		}
		id := fmt.Sprint("s", i)
		w.Write(w.Storage(fmt.Sprint("w", random.IntN(len(folders))), "chatSessions", id+".jsonl"), Opening(id, turns...))
		earlier = turns
	}
	w.Write(filepath.Join(w.User, ".copilot", "session-state", "cli", "events.jsonl"),
		strings.Replace(w.Events("cli", "apple banana", "cherry"), `,"vscodeVersion":"1.110.0"`, "", 1))
	w.Sync()
	for range sessions {
		ref := query.Ref{Session: fmt.Sprint("s", random.IntN(sessions)), Turn: []string{"", "1"}[random.IntN(2)]}
		Must(w.Marks.Tag(ctx, ref, tags[random.IntN(len(tags))], false))
	}
	for _, span := range [][2]int{{1, 7}, {5, 12}} {
		Must(w.Windows.Add(ctx, window.PastWindow{From: starts[span[0]].Format(time.RFC3339), To: starts[span[1]].Format(time.RFC3339)}))
	}
	return w
}

func TestEachFacetCountsItsList(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(21, 1))
	checkFacets(t, orchard(t, random), random)
}

func TestEachFacetCountsItsListWithHitsByMeaning(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(21, 1))
	w := orchard(t, random)
	Must(w.Meaning.On(t.Context(), embedtest.Tiny(t, "apple cherry", "banana fig giraffe")))
	w.Equal("any hit by meaning", Must(w.Search.Find(t.Context(), "apple giraffe", search.Options{})).ByMeaning > 0, true)
	checkFacets(t, w, random)
}

func checkFacets(t *testing.T, w *World, random *rand.Rand) {
	find := func(text string) result.Search {
		return Must(w.Search.Find(t.Context(), text, search.Options{Page: query.Page{Limit: 1}}))
	}
	seen := map[string]bool{}
	texts := []string{"aple cherry fig", "/ban+ana/", "is:bookmarked", "after:2020-01-01", `apple "banana`, "project:shop fig", "apple giraffe"}
	for range 12 {
		texts = append(texts, someFruit(random, 5)+[]string{"", "", " -fig", ` "apple banana"`, " in:prompt,answer", " -tag:ripe"}[random.IntN(6)])
	}
	for _, text := range texts {
		// Each round narrows the search by one of the facets of the last.
		for range 3 {
			f, next := find(text).Facets, []string{}
			for name, facets := range map[string][]result.Facet{
				"project": f.Projects, "agent": f.Agents, "tag": f.Tags, "window": f.Windows, "type": f.Types, "in": f.Fields, "after": f.When,
			} {
				for _, facet := range facets {
					seen[name], seen[facet.Label] = true, true
					listed := facet.Query
					if facet.On {
						listed = text
					} else {
						next = append(next, listed)
					}
					if total := find(listed).Total; total != facet.Count && (!facet.On || name != "in") {
						t.Errorf("%s: %s %s counts %d, and %s lists %d", text, name, facet.Label, facet.Count, listed, total)
					}
				}
			}
			if slices.Sort(next); len(next) > 0 {
				text = next[random.IntN(len(next))]
			}
		}
	}
	for _, want := range []string{"project", "agent", "tag", "window", "type", "in", "after", "shop · work", "shop · play", "ripe*"} {
		w.Equal("a facet for "+want, seen[want], true)
	}
}

func TestTurnsWithAllTheWordsComeFirstByTimeAndAloneInAnExport(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple pie with cream", "banana pie with cream", "cherry and apple pie")
	w.Sync()
	found := Must(w.Search.Find(t.Context(), "apple pie cream", search.Options{Newest: true}))
	w.Equal("order", Each(found.Hits, func(hit result.Hit) string { return hit.TurnID }), []string{"r-apple", "r-cherry", "r-banana"})
	_, summary := found.Summary()
	w.Equal("summary", summary, "3 turns in 1 session. 1 turn with all the words, and 2 others.")
	exported := w.ExportText(exporter.Request{Search: "apple pie cream", Format: "md"})
	w.Equal("exported", []bool{strings.Contains(exported, "About apple"), strings.Contains(exported, "About banana")}, []bool{true, false})
}
