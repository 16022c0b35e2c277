package web_test

import (
	"net/http"
	"testing"

	"cce/engine/demo"
	"cce/engine/knowledge"
)

func knowingSite(t *testing.T) *site {
	t.Helper()
	chat := refundChat()
	chat.Turns = append(chat.Turns, said("Always keep money in cents. *tag: money*", "Noted."), said("Never log a card. *tag: logs*", "Noted."))
	return newSite(t, chat, demo.Chat{ID: "other", Project: "blog", Turns: []demo.Turn{said("Hello", "Hi")}})
}

func TestUndoPutsBackTheKnowledge(t *testing.T) {
	t.Parallel()
	s, ctx := knowingSite(t), t.Context()
	first, err := s.knowledge.Cards.Add(ctx, knowledge.CardChange{Title: new("Queues"), Folder: new("Polling")})
	must(t, err)
	second, err := s.knowledge.Cards.Add(ctx, knowledge.CardChange{Title: new("Polling"), Content: new("Once a minute.")})
	must(t, err)
	queue, err := s.knowledge.Queue.List(ctx, "")
	must(t, err)
	list, err := s.knowledge.Learnings.List(ctx, "")
	must(t, err)
	state := func() string {
		return s.data("/cards", "/cards?archived=true", "/queue", "/learnings", "/projects", "/context?project=billing", "/sessions/other")
	}
	card, proposal, learning := "/cards/"+second.Card.ID, "/queue/"+queue.Proposals[0].ID, "/learnings/"+list.Learnings[0].ID
	for _, write := range [][2]string{
		{"/projects", "project=blog&name=Journal"},
		{"/projects", "project=billing&merge=blog"},
		{"/bind", "session=other&project=billing"},
		{"/context", "project=billing&goals=Refund+once"},
		{"/cards", "title=Third"},
		{card, "content=Twice&pinned=true&keep_earlier=true"},
		{card, "archived=true"},
		{card + "/merge", "into=" + first.Card.ID},
		{card + "/delete", ""},
		{"/folders/organize", ""},
		{proposal + "/approve", ""},
		{proposal + "/approve", "into=" + first.Card.ID},
		{proposal + "/reject", ""},
		{"/queue/clear", ""},
		{"/learnings", "kind=note&text=Refunds+are+polled."},
		{learning + "/confirm", "text=Reworded."},
		{learning + "/discard", ""},
	} {
		if write[0] == "/context" {
			// What is kept for a project saves it, which no undo takes back.
			s.submit("/context", "project=billing&stack=Go")
		}
		before := state()
		notice := s.submit(write[0], write[1])
		if state() == before {
			t.Fatalf("%s changed nothing", write)
		}
		s.undo(notice).is(t, http.StatusNoContent)
		if after := state(); after != before {
			t.Errorf("undoing %s left\n%s\nwant\n%s", write, after, before)
		}
	}
}

func TestUndoOfKnowledgeTakesBackNoOtherChange(t *testing.T) {
	t.Parallel()
	s := knowingSite(t)
	added := s.submit("/cards", "title=First")
	s.submit("/cards/last", "content=Typed+since")
	s.undo(added).is(t, http.StatusConflict)

	deleted := s.submit("/cards/last/delete", "")
	s.submit("/cards", "title=Second")
	s.undo(deleted).is(t, http.StatusNoContent)
	s.get("/knowledge").is(t, http.StatusOK, "Typed since", "Second")

	list, err := s.knowledge.Learnings.List(t.Context(), "")
	must(t, err)
	discarded := s.submit("/learnings/"+list.Learnings[0].ID+"/discard", "")
	s.api("/forget", `{"session":"refunds","yes":true}`)
	s.undo(discarded).is(t, http.StatusNoContent)
	s.get("/api/v1/learnings").is(t, http.StatusOK, `"learnings":[]`)
}
