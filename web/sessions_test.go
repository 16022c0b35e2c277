package web_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"cce/engine/demo"
)

// numberedChats returns chat-1, which is the latest, and so on. Each has one turn more than the one before, up to three.
func numberedChats(count int) (chats []demo.Chat) {
	for i := range count {
		name := fmt.Sprint("chat-", i+1)
		chat := demo.Chat{ID: name, Title: name, Project: []string{"shop", "Zoo", "api"}[i%3], Ago: time.Duration(i+1) * time.Hour}
		for turn := range i%3 + 1 {
			chat.Turns = append(chat.Turns, said(fmt.Sprint("question ", turn, " of ", name), "hi"))
		}
		chats = append(chats, chat)
	}
	return chats
}

var sessionBox = regexp.MustCompile(`name="sessions" value="chat-(\d+)"`)

// lists checks the numbers of the chats in the session table.
func (s *site) lists(query, want string) {
	s.t.Helper()
	var got []string
	for _, match := range sessionBox.FindAllStringSubmatch(s.get("/sessions?"+query).body, -1) {
		got = append(got, match[1])
	}
	if strings.Join(got, " ") != want {
		s.t.Errorf("/sessions?%s lists %v, want %s", query, got, want)
	}
}

func TestSessionsSortByEachColumnOverAllPages(t *testing.T) {
	t.Parallel()
	s := newSite(t, numberedChats(4)...)
	s.submit("/bookmark", "session=chat-3")
	s.submit("/rename", "session=chat-2&title=Zebra")
	for query, want := range map[string]string{
		"": "1 2 3 4", "order=asc": "4 3 2 1", "sort=created&order=asc": "4 3 2 1", "sort=title": "1 3 4 2", "sort=title&order=desc": "2 4 3 1",
		"sort=project": "3 1 4 2", "sort=turns": "3 2 1 4", "sort=Turns&order=ASC": "1 4 2 3", "sort=bookmarked": "3 1 2 4",
		"sort=agent": "1 2 3 4", "sort=turns&limit=2&offset=1": "2 1",
	} {
		s.lists(query, want)
	}
	s.get("/sessions?sort=turns&limit=1&project=shop").is(t, http.StatusOK, `aria-sort="descending"`,
		"/sessions?order=asc&amp;project=shop&amp;sort=turns", "/sessions?offset=1&amp;order=desc&amp;project=shop&amp;sort=turns")
	s.get("/api/v1/sessions?sort=size").is(t, http.StatusBadRequest, "size", "turns")
	s.get("/api/v1/sessions?order=up").is(t, http.StatusBadRequest, "asc")
}

func TestSeveralSessionsAreTaggedAndHiddenAndUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t, numberedChats(4)...)
	s.submit("/tag", "session=chat-1&name=audit")
	before := s.data("/sessions")
	notice := s.submit("/sessions/tag", "sessions=chat-1&sessions=chat-2&sessions=chat-2&name=Audit")
	s.get("/api/v1/moments?tag=audit").is(t, http.StatusOK, `"session_id":"chat-2"`)
	s.undo(notice).is(t, http.StatusNoContent)
	if after := s.data("/sessions"); after != before {
		t.Errorf("undoing left %s, want %s", after, before)
	}

	notice = s.submit("/sessions/hide", "all=true&project=shop")
	s.lists("", "2 3")
	s.lists("hidden=true", "1 4")
	s.get("/sessions").is(t, http.StatusOK, "2 hidden")
	if timeline := s.get("/").body; strings.Contains(timeline, "chat-4") || !strings.Contains(timeline, "chat-3") {
		t.Error("the timeline does not show just the sessions that are not hidden")
	}
	s.get("/api/v1/search?q=question+session:chat-4").is(t, http.StatusOK, `"session_id":"chat-4"`)
	s.send(http.MethodPost, "/api/v1/rebuild", "").is(t, http.StatusOK)
	s.lists("", "2 3")
	s.undo(notice).is(t, http.StatusNoContent)
	s.lists("", "1 2 3 4")

	s.send(http.MethodPost, "/api/v1/sessions/hide", `{"sessions":["chat-1","absent"]}`).is(t, http.StatusNotFound, "absent")
	s.send(http.MethodPost, "/api/v1/sessions/hide", `{}`).is(t, http.StatusBadRequest, "at least one")
	s.lists("", "1 2 3 4")
}

func TestSeveralSessionsAreExportedAndForgotten(t *testing.T) {
	t.Parallel()
	s := newSite(t, numberedChats(3)...)
	const two = "sessions=chat-1&sessions=chat-3"
	s.send(http.MethodPost, "/sessions/export", two+"&format=md").is(t, http.StatusOK, "question 0 of chat-1", "question 2 of chat-3")
	s.get("/api/v1/export?session=chat-1&session=chat-3").is(t, http.StatusOK, `"sessions":2`)
	raw := s.send(http.MethodPost, "/sessions/export", "all=true&format=raw").body
	archive, err := zip.NewReader(strings.NewReader(raw), int64(len(raw)))
	if err != nil || len(archive.File) != 3 {
		t.Fatalf("the raw export of all: %v, %v", archive, err)
	}

	s.send(http.MethodPost, "/sessions/forget/ask", two).is(t, http.StatusOK, "Forget 2 sessions?", "chat-3", "cannot be undone")
	s.send(http.MethodPost, "/api/v1/sessions/forget", two).is(t, http.StatusBadRequest, "cannot be undone")
	s.send(http.MethodPost, "/api/v1/sessions/forget", two+"&sessions=absent&yes=true").is(t, http.StatusNotFound)
	s.lists("", "1 2 3")
	if s.submit("/sessions/forget", two+"&yes=true") != "" {
		t.Error("forgetting offers Undo")
	}
	s.submit("/sync", "")
	s.lists("", "2")
	s.get("/api/v1/search?q=question").is(t, http.StatusOK, `"total":2`)
}

func TestBrowserKeepsASelectionThroughLiveUpdates(t *testing.T) {
	t.Parallel()
	s := newSite(t, numberedChats(51)...)
	b := s.open("/sessions")
	b.press(input.KeyJ, input.KeyX)
	// The last row of the first page, which a new session pushes off it.
	b.eval(`document.querySelector("[value=chat-50]").click()`)
	b.sees("#chosen output", "2 selected")
	s.save(demo.Chat{ID: "chat-0", Title: "chat-0", Project: "shop", Turns: []demo.Turn{said("new", "hi")}})
	b.sees("#list", "chat-0")
	b.until(`document.querySelector("[value=chat-1]").checked`)
	b.click("#chosen summary", "Tag")
	b.submit("audit")
	b.sees("#toasts", "to 2 sessions")
	b.sees("#session-chat-1", "audit")
	b.click("#chosen button", "Hide")
	b.sees("#count", "2 hidden")
	s.lists("hidden=true", "1 50")
	b.click("#toasts button", "Undo")
	b.sees("#count", "52 sessions")

	b.click("[name=all]", "")
	b.sees("#chosen output", "52 selected")
	s.save(demo.Chat{ID: "later", Title: "later", Project: "shop", Turns: []demo.Turn{said("newer", "hi")}})
	b.sees("#count", "53 sessions")
	b.until(`!document.querySelector("[value=later]").checked && document.querySelector("[value=chat-2]").checked`)
	b.lacks("#chosen output", "53 selected")
	b.click("[name=all]", "")
	b.sees("#chosen output", "53 selected")
	b.click("#chosen button", "Hide")
	b.sees("#count", "53 hidden")
	b.click("#toasts button", "Undo")
	b.sees("#count", "53 sessions")
	b.click("[value=chat-2]", "")
	b.click("#chosen button", "Forget")
	b.click("button", "Forget 1 session for good")
	b.sees("#count", "52 sessions")
	b.click("#list a", "chat-3")
	b.click("#session-head summary", "Forget")
	b.click("button", "Forget for good")
	b.sees("#count", "51 sessions")
}
