package web_test

import (
	"net/http"
	"testing"

	"cce/engine/demo"
)

func TestClearingTheQueueTakesOnlyWhatWasListed(t *testing.T) {
	t.Parallel()
	s := newSite(t, demo.Chat{ID: "locks", Project: "shop", Turns: []demo.Turn{
		said("Which lock? *tag: a*", "The row lock."),
		said("Which queue? *tag: b*", "The table."),
		said("Which key? *tag: c*", "The order."),
	}})
	const clearQueue = `{"action":"clear_queue"}`
	s.callTool("ck3_ctx", `{"action":"list","params":{"type":"queue","limit":1}}`).is(t, http.StatusOK, "next_cursor")
	s.callTool("ck3_ctx", clearQueue).is(t, http.StatusOK, "Rejected 1 proposal. The queue has 2 others.")
	s.send(http.MethodPost, "/api/v1/queue/clear", `{}`).is(t, http.StatusOK, "Rejected 0 proposals.")
	s.get("/api/v1/queue").is(t, http.StatusOK)
	s.send(http.MethodPost, "/api/v1/queue/clear", `{}`).is(t, http.StatusOK, "Rejected 2 proposals.")
}

func TestAllSessionsAreThoseThatWereCounted(t *testing.T) {
	t.Parallel()
	s := newSite(t, numberedChats(3)...)
	for _, path := range []string{"/sessions/hide", "/sessions/tag", "/sessions/forget"} {
		s.send(http.MethodPost, "/api/v1"+path, `{"all":true,"total":2,"name":"old"}`).is(t, http.StatusConflict, "Select them again")
	}
	s.send(http.MethodPost, "/api/v1/sessions/forget", `{"all":true,"yes":true}`).is(t, http.StatusBadRequest, "name the sessions")
	s.lists("", "1 2 3")
	s.send(http.MethodPost, "/api/v1/sessions/hide", `{"all":true,"total":3}`).is(t, http.StatusOK, "Hid 3 sessions")
}
