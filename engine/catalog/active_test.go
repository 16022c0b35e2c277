package catalog

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"cce/engine/chat"
)

func sessionOf(id string, words []int, replaced int) chat.Session {
	session := chat.Session{ID: id, Created: chat.Time(id[0]), Sources: []chat.Source{{Path: "/" + id, Archive: id}}}
	for i, word := range words {
		session.Turns = append(session.Turns, chat.Turn{
			ID: fmt.Sprint(id, i), Prompt: fmt.Sprintf("word%d *tag:t%d*", word, word%3), Time: chat.Time(1000 + word),
			Parts: []chat.Part{{Type: chat.TextPart, Text: "On it"}}, Trace: chat.Provenance{Response: fmt.Sprint("response-", word)},
		})
	}
	chat.Link(session.Turns)
	standing := max(1, len(words)-replaced)
	session.Turns, session.Superseded = session.Turns[:standing], session.Turns[standing:]
	for i := range session.Superseded {
		session.Superseded[i].Superseded = true
	}
	return session
}

func store(t *testing.T, c *Catalog, session chat.Session, active bool) {
	t.Helper()
	prepare := c.Sessions.Prepare
	if active {
		prepare = c.Sessions.PrepareActive
	}
	prepared, err := prepare(t.Context(), session)
	check(t, err)
	check(t, c.Update(t.Context(), func(tx *Tx) { tx.PutFamily(map[string]int64{session.ID: 2}, []*Prepared{prepared}) }))
}

// contentOf returns the sessions' summaries and their docs.
func contentOf(t *testing.T, c *Catalog) (sessions []*chat.SessionSummary, docs []chat.Doc) {
	t.Helper()
	overview, err := c.Overview(t.Context())
	check(t, err)
	for _, session := range overview.Sessions {
		for _, turn := range session.Turns {
			check(t, c.Docs.EachDoc(t.Context(), []int64{turn.Row}, func(doc chat.Doc) { docs = append(docs, chat.Doc{Text: doc.Text}) }))
		}
	}
	return overview.Sessions, docs
}

func TestWhatIsRememberedOfActiveSessionsChangesNoResult(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	active, other, plain := openIn(t, dir), openIn(t, dir), openIn(t, t.TempDir())
	random := rand.New(rand.NewPCG(4, 4))
	words, copies := map[string][]int{}, 0
	for step := range 120 {
		id := string(rune('a' + random.IntN(3)))
		own, word := slices.Clone(words[id]), 100+step
		if random.IntN(6) == 0 {
			word = random.IntN(2) // another session may have it too
		}
		switch choice := random.IntN(8); {
		case choice < 4 || len(own) < 2:
			own = append(own, word)
		case choice < 6:
			own[random.IntN(len(own))] = word
		case choice == 6:
			own = own[:1+random.IntN(len(own))]
		default:
			mark := chat.Mark{
				ID: fmt.Sprint(step), At: chat.Time(1 + step), Kind: chat.TagMark, Session: id, Turn: fmt.Sprint(id, random.IntN(len(own))),
				Name: fmt.Sprint("t", random.IntN(3)), Off: random.IntN(2) == 0,
			}
			for _, c := range []*Catalog{other, plain} {
				check(t, c.Update(t.Context(), func(tx *Tx) { tx.AddMarks(mark.ID, []chat.Mark{mark}) }))
			}
		}
		words[id] = own
		session := sessionOf(id, own, random.IntN(6)/4)
		store(t, plain, session, false)
		if random.IntN(4) == 0 {
			store(t, other, session, false)
		} else {
			store(t, active, session, true)
		}
		got, gotDocs := contentOf(t, active)
		want, wantDocs := contentOf(t, plain)
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotDocs, wantDocs) {
			t.Fatalf("after step %d, %s is\n%+v, want\n%+v", step, id, summaryOf(t, active, id), summaryOf(t, plain, id))
		}
		if slices.ContainsFunc(summaryOf(t, active, id).Turns, func(turn chat.TurnSummary) bool { return turn.IsCopy() }) {
			copies++
		}
	}
	if copies == 0 {
		t.Error("no turn was ever a copy")
	}
}

func TestOneMoreTurnReadsAndEncodesNoOther(t *testing.T) {
	c := openIn(t, t.TempDir())
	allocations := func(id string, count int) float64 {
		words := make([]int, count+4)
		for i := range words {
			words[i] = int(id[0])*10_000 + i
		}
		session := sessionOf(id, words, 0)
		for i := range session.Turns {
			session.Turns[i].Prompt = id
		}
		oneMore := func() {
			part := session
			part.Turns, count = session.Turns[:count], count+1
			store(t, c, part, true)
			summaryOf(t, c, id)
		}
		oneMore()
		return testing.AllocsPerRun(2, oneMore)
	}
	if short, long := allocations("a", 10), allocations("b", 510); long > short+250 {
		t.Errorf("%v allocations after 10 turns, and %v after 510", short, long)
	}
}

func TestFoldersThatFoundEachOtherNeedNoKeysToDoSoAgain(t *testing.T) {
	t.Parallel()
	check(t, openIn(t, t.TempDir()).Update(t.Context(), func(tx *Tx) {
		tx.Link("chat", []string{"turn"}, nil)
		tx.Link("stranger", []string{"other"}, nil)
		tx.Link("export", nil, []string{"turn"})
		for folder, want := range map[string][]string{"chat": {"export"}, "export": {"chat"}, "stranger": nil} {
			if got := tx.Link(folder, nil, nil); !slices.Equal(got, want) {
				t.Errorf("%s is linked to %v", folder, got)
			}
		}
	}))
}
