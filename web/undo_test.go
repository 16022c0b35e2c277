package web_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// submit sends a form as the page's script does, and returns the id that undoes it, if any.
func (s *site) submit(path, body string) string {
	s.t.Helper()
	got := s.send(http.MethodPost, path, body, "HX-Request", "true")
	if got.status != http.StatusNoContent {
		s.t.Fatalf("POST %s %s: %d %s", path, body, got.status, got.header.Get("X-Message"))
	}
	return got.header.Get("X-Undo")
}

func (s *site) undo(notice string) answer {
	s.t.Helper()
	return s.send(http.MethodPost, "/undo", "notice="+notice, "HX-Request", "true")
}

// data returns the data of some of the API's answers, as one text.
func (s *site) data(paths ...string) (all string) {
	s.t.Helper()
	for _, path := range paths {
		_, data, _ := strings.Cut(s.get("/api/v1"+path).body, `"data"`)
		data, _, _ = strings.Cut(data, `"trace"`)
		all += data
	}
	return all
}

func TestUndoPutsBackWhatAFormChanged(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.submit("/actions", "title=Ask&session=refunds")
	action, err := s.engine.Marks.Action(t.Context(), "last")
	must(t, err)
	state := func() string { return s.data("/sessions/refunds", "/actions?all=true") }
	for _, write := range [][2]string{
		{"/tag", "session=refunds&name=Perf"},
		{"/tag", "session=refunds&name=perf&remove=true"},
		{"/bookmark", "session=refunds&note=First"},
		{"/bookmark", "session=refunds&note=Second"},
		{"/bookmark", "session=refunds&remove=true"},
		{"/rename", "session=refunds&title=Mine"},
		{"/rename", "session=refunds&title="},
		{"/actions", "title=Another"},
		{"/actions/" + action.ID, "status=done&tags=a,b"},
		{"/actions/" + action.ID + "/delete", ""},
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
		s.undo(notice).is(t, http.StatusNotFound)
		s.submit(write[0], write[1])
	}
}

func TestUndoTakesBackNoOtherChange(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	notice := s.submit("/rename", "session=refunds&title=First")
	s.submit("/rename", "session=refunds&title=Second")
	s.undo(notice).is(t, http.StatusConflict)
	s.get("/sessions/refunds").is(t, http.StatusOK, "Second")

	first := s.submit("/tag", "session=refunds&name=perf&once=A")
	if repeat := s.submit("/tag", "session=refunds&name=perf&once=A"); repeat != first || first == "" {
		t.Errorf("a form that is sent twice offers %q, then %q", first, repeat)
	}
	if s.submit("/tag", "session=refunds&name=perf") != "" {
		t.Error("adding a tag that was there offers to remove it")
	}
}

func TestUndoIsOfferedWithoutScripts(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	cookie, _, _ := strings.Cut(s.send(http.MethodPost, "/rename", "session=refunds&title=Mine").header.Get("Set-Cookie"), ";")
	next := s.get("/sessions", "Cookie", cookie)
	next.is(t, http.StatusOK, "The session is now called “Mine”.")
	if !strings.Contains(next.header.Get("Set-Cookie"), "Max-Age=0") {
		t.Error("later pages would show the notice again")
	}
	notice := regexp.MustCompile(`name="notice" value="(\w+)"`).FindStringSubmatch(next.body)[1]
	s.send(http.MethodPost, "/undo", "notice="+notice).is(t, http.StatusSeeOther)
	s.get("/sessions").is(t, http.StatusOK, "Refund questions")
}

func TestBrowserGoesByKeysAndTabsAndUndoes(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.submit("/bookmark", "session=refunds&note=Keep")
	b := s.open("/")
	b.until(`document.querySelectorAll(".side nav a").length === 8`)
	b.press(input.Digit3)
	b.click(".tabs a", "Bookmarks")
	b.sees(".side [aria-current=page]", "Moments")
	b.click("main .bookmark", "★")
	b.sees("main", "No bookmarks")
	b.press(input.KeyU)
	b.sees("main .note", "Keep")
	b.click("#query", "")
	b.submit("refunds")
	b.sees(".side [aria-current=page]", "Search")
	b.click(".search button", "Ask")
	b.until(`location.pathname + location.search === "/ask?q=refunds"`)
}
