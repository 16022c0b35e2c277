package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"cce/engine/query"
)

func TestFormsOfWindowsAndTagsAreUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.submit("/tag", "session=refunds&turn=1&name=slow")
	s.submit("/tag", "session=refunds&turn=1&name=perf")
	state := func() (all string) {
		list, err := s.engine.Windows.List(t.Context())
		must(t, err)
		for _, w := range list.Windows {
			all += strings.Join([]string{w.ID, w.Name, w.Started.String(), w.Closed.String(), strings.Join(w.LeftOut, " ")}, " ")
		}
		return all + s.data("/moments")
	}
	for _, write := range [][2]string{
		{"/retag", "from=slow&to=perf"},
		{"/windows/past", "stretch=last"},
		{"/windows/last", "name=Mine&from=2d"},
		{"/windows/last/leave-out", "session=refunds"},
		{"/windows/last/put-back", "session=refunds"},
		{"/windows/last/delete", ""},
		{"/windows", "workspace=all"},
		{"/windows", "workspace=all"},
		{"/windows/close", ""},
	} {
		before := state()
		notice := s.submit(write[0], write[1])
		if state() == before {
			t.Fatalf("%s changed nothing", write)
		}
		s.undo(notice).is(t, http.StatusNoContent)
		if after := state(); after != before {
			t.Errorf("undoing %s left\n%s\nwant\n%s", write, after, before)
		}
		s.submit(write[0], write[1])
	}
}

func TestPageOfAWindow(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.api("/windows/past", `{"name":"Week","from":"7d"}`)
	made, err := s.engine.Windows.Get(t.Context(), query.Last)
	must(t, err)
	start := made.Started.Local().Format("Jan 2")
	s.get("/").is(t, http.StatusOK, start, "to today", "Why are refunds slow?", `class="gist"`)

	page := s.get("/windows/last")
	page.is(t, http.StatusOK, start, "to today", `class="gist"`, `href="/windows/`+made.ID+`/manifest.json"`)
	if strings.Contains(page.body, s.engine.Journal.Path()) {
		t.Error("the page shows a path of the journal")
	}
	s.get("/windows/last/manifest.json").is(t, http.StatusOK, `"close_reason": "past_span"`)

	// The form has the span to the minute, which must not move it.
	s.formIn(page, `name="from"`).send("name", "Renamed").is(t, http.StatusSeeOther)
	if got, err := s.engine.Windows.Get(t.Context(), query.Last); err != nil || got.Name != "Renamed" ||
		got.Started != made.Started || got.Closed != made.Closed {
		t.Errorf("a rename made %+v of %+v, %v", got, made, err)
	}
	earlier := made.Started.Local().Add(-24 * time.Hour).Format("2006-01-02T15:04")
	s.formIn(s.get("/windows/last"), `name="from"`).send("from", earlier).is(t, http.StatusSeeOther)
	s.get("/windows/last").is(t, http.StatusOK, `value="`+earlier+`"`)

	s.api("/windows", `{"workspace":"all"}`)
	s.get("/windows/last/manifest.json").is(t, http.StatusNotFound, "when it is closed")
}

func TestAMomentDoesNotRepeatItsPromptAsItsPlace(t *testing.T) {
	t.Parallel()
	untitled := refundChat()
	untitled.Title = "Why are refunds slow?"
	untitled.Turns = append(untitled.Turns, said("And payouts?", "They are batched."))
	s := newSite(t, untitled)
	for _, turn := range []string{"1", "2"} {
		s.submit("/tag", "session=refunds&name=slow&turn="+turn)
	}
	s.get("/moments").is(t, http.StatusOK, "<span>Turn 1 · Copilot", "<span>Why are refunds slow? · Turn 2 · Copilot")
}
