package credentials_test

import (
	"fmt"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

func places(f result.Finding) []string {
	return Each(f.Places, func(p result.SecretPlace) string { return fmt.Sprint(p.SessionID, "/", p.TurnID, " ", p.In) })
}

func TestOneFindingForEachValueWhereverItIs(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("bare", "damson "+password)
	w.Sync()
	w.Equal("findings", len(list(w).Findings), 0)
	pasted := With(w.Turn("elder"), "variableData", Obj{"variables": []Obj{{"kind": "paste", "id": "p", "name": "env", "code": token}}})
	w.Write(w.LogPath("s"), Opening("s", Answered(w.Turn("apple"), "Set `DB_PASSWORD="+password+"`."), pasted,
		Editing(w.Turn("banana"), w.Path("app.env"), "URL=postgres://me:"+strings.Replace(password, "-", "%2D", 1)+"@db\n"),
		w.Turn("cherry "+token)), Resend(3, w.Turn("fig")))
	w.StateDB(Titled("s", "About "+token))
	w.Sync()
	Must(w.Marks.Bookmark(t.Context(), query.Ref{Session: "bare"}, new("see "+token), false))
	w.Always(func() {
		byKind := map[string]result.Finding{}
		for _, f := range list(w).Findings {
			byKind[f.Hint] = f
		}
		w.Equal("findings", len(byKind), 2)
		w.SameSet("token", places(byKind["ghp_…Xq0W"]), []string{"s/r-elder attachment", "s/r-cherry prompt", "s/ title", "bare/ note"})
		w.SameSet("password", places(byKind["••••••••"]), []string{"s/r-apple answer", "s/r-banana edit", "bare/r-damson prompt"})
		w.Equal("label", byKind["••••••••"].Label, "DB_PASSWORD")
		for _, shown := range []string{Line(list(w)), w.Read(w.InJournal("cache", "notes", "secrets.json"))} {
			if strings.Contains(shown, tokenBody[:8]) || strings.Contains(shown, password[:6]) {
				t.Errorf("a value is shown: %s", shown)
			}
		}
	})
	w.Equal("turns to look through", Must(w.Credentials.Unscanned(t.Context())), 0)
	Must(w.Forget.Session(t.Context(), "s", true))
	w.WantNowhere("DB_PASSWORD")
}

func TestDoubtfulFindingsComeLast(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple PASSWORD="+password, "banana API_KEY=sk-test-1234567890", "cherry PGPASSWORD=postgres",
		"damson PASSWORD=${PASSWORD}")
	w.Sync()
	w.Equal("doubts", Each(list(w).Findings, func(f result.Finding) string { return f.Places[0].TurnID + " " + f.Doubt }),
		[]string{"r-apple ", "r-cherry an ordinary word", "r-banana looks like an example"})
}

func TestADismissalLastsAndTravels(t *testing.T) {
	t.Parallel()
	w, other := New(t, nil), New(t, nil)
	w.Save("s", "apple "+token)
	w.Sync()
	ids := []string{list(w).Findings[0].ID}
	w.Refused(reply.BadRequest, ErrOf(w.Credentials.Dismiss(t.Context(), ids, "bored")), "rotated")
	Must(w.Credentials.Dismiss(t.Context(), ids, result.Rotated))
	Must(other.Importer.Import(t.Context(), []string{w.HomeDir}, false))
	w.DropCache()
	for _, listed := range []result.Secrets{list(w), list(other)} {
		w.Equal("dismissed", []any{len(listed.Findings), listed.Dismissed[0].Dismissal}, []any{0, result.Rotated})
	}
	if list(other).Dismissed[0].ID == ids[0] {
		t.Error("an id follows from the value alone, so a guess can be checked against it")
	}
	Must(w.Credentials.Dismiss(t.Context(), ids, ""))
	w.Equal("back", list(w).Findings[0].ID, ids[0])
}
