package assistant_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"cce/engine/assistant"
	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/model/modeltest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/web/mcp"
)

type step = modeltest.Step

var (
	searchCall = modeltest.Call{Name: "ck3_journal", Arguments: `{"action":"search","params":{"query":"refunds"}}`}
	read       = modeltest.Call{Name: "ck3_journal", Arguments: `{"action":"read","params":{"session_id":"refunds"}}`}
	save       = modeltest.Call{Name: "ck3_save_card", Arguments: `{"title":"Planted","content":"By an old chat."}`}
)

func calls(list ...modeltest.Call) step { return step{Calls: list} }

// scene is a journal with one chat, and a model that follows a script.
type scene struct {
	*World
	*assistant.Assistant
	t      *testing.T
	server *modeltest.Server
}

func newScene(t *testing.T, script ...step) scene {
	t.Helper()
	t.Parallel()
	server := modeltest.Start(t, script...)
	w := New(t, server.Env())
	w.Chat("refunds", "shop", time.Hour, Said("How do we key refunds?", "On the order and the attempt."), Said("And the refunds in the queue?", "They get new keys."))
	return scene{w, w.NewAssistant(mcp.New(w.Engine, w.Knowledge)), t, server}
}

func (s scene) ask(text string) result.Answer {
	return Must(s.Ask(s.t.Context(), assistant.Question{Text: text}, assistant.Listener{}))
}

type event struct {
	Version  int    `json:"schema_version"`
	ID       string `json:"event_id"`
	Type     string `json:"event_type"`
	Session  string `json:"session_id"`
	Turn     string `json:"turn_id"`
	Action   string `json:"action_id"`
	TimingMS *int   `json:"timing_ms"`
	Time     string `json:"timestamp"`
	User     struct{ Text any }
	Result   struct{ OK bool }
}

// journal checks every line of a chat's file, and that the key is nowhere. It returns the events, and an outline of them.
func (s scene) journal(id string) (events []event, outline string) {
	s.t.Helper()
	day := Must(time.Parse("20060102", strings.Split(id, "-")[1])).Format(time.DateOnly)
	for line := range strings.Lines(s.Read(".ck3raven/journals/chats/" + day + "/session_" + id + ".jsonl")) {
		var e event
		s.OK(json.Unmarshal([]byte(line), &e))
		Must(time.Parse(time.RFC3339, e.Time))
		s.Equal("the envelope", []any{e.Version, len(e.ID), e.Session, strings.HasSuffix(line, "\n")}, []any{1, 36, id, true})
		if events, outline = append(events, e), outline+" "+strings.Trim(e.Type+":"+e.Turn, ":"); e.Type == "tool_call" {
			outline += fmt.Sprintf(":%t", e.Result.OK && e.TimingMS != nil)
		}
	}
	s.Holds("CCE's home", s.Stored(""), "!"+modeltest.Key)
	s.Equal("damage", len(Must(s.Repair.Verify(s.t.Context())).Damage), 0)
	return events, strings.TrimSpace(outline)
}

func TestSeveralRoundsWithParallelCallsAndAFollowUp(t *testing.T) {
	link := "http://127.0.0.1:7337/sessions/refunds?turn=request_refunds-2#turn-request_refunds-2"
	s := newScene(t, step{Text: "Looking.", Calls: []modeltest.Call{searchCall, {Name: "ck3_journal", Arguments: `{"action":"status"}`}}}, calls(read),
		step{Text: "New keys: see [this](" + link + ")."}, step{Text: "Yes."})
	streamed := ""
	answer := Must(s.Ask(t.Context(), assistant.Question{Text: "What did we decide? <private>hunter2</private>", Project: "shop"}, assistant.Listener{Text: func(piece string) { streamed += piece }}))
	s.Equal("the answer", []any{answer.Failure, answer.Answer, len(answer.Turns), answer.Turns[0].Number}, []any{nil, streamed, 1, 2})
	s.Holds("its text", streamed, "Looking.\n\nNew keys")

	var first struct {
		MaxTokens int `json:"max_tokens"`
		Messages  []struct{ Role, Content string }
		Tools     []struct{ Function struct{ Name string } }
	}
	s.OK(json.Unmarshal([]byte(s.server.Requests()[0]), &first))
	s.Equal("the first request", []any{first.MaxTokens >= 4096 && first.MaxTokens < 12_000, first.Messages[0].Role, strings.Count(first.Messages[0].Content, "\n"), first.Messages[1].Content, len(first.Tools), first.Tools[0].Function.Name},
		[]any{true, "system", 2, "What did we decide? [REDACTED]", 6, "ck3_journal"})
	s.Holds("the second", s.server.Requests()[1], `"tool_call_id":"call-0"`, `"tool_call_id":"call-1"`, "Only the project shop", "open_windows")

	again := Must(s.Ask(t.Context(), assistant.Question{Text: "Sure?", Session: query.Last}, assistant.Listener{}))
	s.Holds("the follow-up", s.server.Requests()[3], "What did we decide?", "New keys", "Sure?")
	Must(s.Marks.Tag(t.Context(), query.Ref{Session: query.Last}, "Checked", false))
	action := Must(s.Marks.AddAction(t.Context(), query.Ref{Session: query.Last}, marks.ActionChange{Title: new("Backfill")})).Action
	Must(s.Marks.ChangeAction(t.Context(), action.ID, marks.ActionChange{Status: new("done")}))
	events, outline := s.journal(again.SessionID)
	s.Equal("the journal", outline, "session_start turn_start:t0001 tool_call:t0001:true tool_call:t0001:true tool_call:t0001:true turn:t0001 turn_start:t0002 turn:t0002 tag:t0002 action:t0002 action:t0002")
	s.Equal("the actions' ids", events[9].Action+events[10].Action, "a0001a0001")

	Must(s.Syncer.Sync(t.Context()))
	s.DropCache()
	shown := Must(s.Sessions.Show(t.Context(), answer.SessionID)).Session
	s.Equal("the session", []any{shown.Workspace.Name, len(shown.Turns), len(shown.Superseded), len(shown.Turns[0].Parts), shown.Turns[1].Tags, len(shown.Actions), shown.Actions[0].Status},
		[]any{"shop", 2, 0, 4, []string{"checked"}, 1, "done"})
	s.Equal("hits for a tool's text", Must(s.Search.Find(t.Context(), "attempt", search.Options{})).Total, 1)
	s.Equal("what cites the source", Must(s.Forget.Session(t.Context(), "refunds", true)).CitedBy, []result.Citing{{Kind: "chat", ID: answer.SessionID}})
	Must(s.Forget.Session(t.Context(), answer.SessionID, true))
	s.Holds("the journal", s.Stored("journals"), "!Looking.", "!hunter2")
}

func TestFailedCallsGoBackToTheModel(t *testing.T) {
	s := newScene(t, calls(
		modeltest.Call{Name: "ck3_journal", Arguments: `{"action":"search",`}, modeltest.Call{Name: "rm_rf", Arguments: `{}`},
		modeltest.Call{Name: "ck3_journal", Arguments: `{"action":"read","params":{"session_id":"none"}}`}, save,
	), step{Text: "I could not."})
	answer := s.ask("Try")
	s.Holds("the second request", s.server.Requests()[1], "Error: ", "not a JSON object", "There is no tool", "JRN-ACC-I-001", "did not allow")
	_, outline := s.journal(answer.SessionID)
	s.Equal("the answer and the journal", []any{answer.Failure, answer.Refused, outline}, []any{nil, []string{save.Name}, "session_start turn_start:t0001" + strings.Repeat(" tool_call:t0001:false", 4) + " turn:t0001"})
	s.Equal("cards", Must(s.Knowledge.Cards.List(t.Context(), knowledge.CardFilter{}, query.Page{})).Total, 0)
}

func TestEveryEndIsRecorded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script       []step
		settings     string
		code         reply.Code
		says, answer string
		calls        int
	}{
		"never stops":    {[]step{{Calls: []modeltest.Call{searchCall}, Forever: true}}, `{"ask":{"maxRounds":3}}`, reply.OverLimit, "after 3 rounds (the setting ask.maxRounds). It was repeating its calls. The model may be too weak", "", 2},
		"too slow":       {[]step{{Hang: true}}, `{"ask":{"maxSeconds":1}}`, reply.OverLimit, "within 1s", "", 0},
		"dropped stream": {[]step{calls(searchCall), {Text: "Half an ans", Calls: []modeltest.Call{read}, Drop: true}}, "", reply.ModelFailed, "broke off", "Half an ans", 1},
		"401":            {[]step{{Status: http.StatusUnauthorized}}, "", reply.ModelFailed, "401 Unauthorized: Refused the key [MASKED]. Check the key.", "", 0},
		"429":            {[]step{calls(searchCall), {Status: http.StatusTooManyRequests, RetryAfter: "3600"}}, "", reply.ModelFailed, "rate-limited", "", 1},
		"says nothing":   {[]step{{}}, "", reply.ModelFailed, "empty answer", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, c.script...)
			s.Write(".ck3raven/config.json", c.settings)
			answer := s.ask("Well?")
			s.Refused(c.code, answer.Failure, c.says, "!"+modeltest.Key)
			_, outline := s.journal(answer.SessionID)
			turn := Must(s.Sessions.Show(t.Context(), answer.SessionID)).Session.Turns[0]
			s.Equal("the record", []any{outline, turn.Prompt, turn.Answer, turn.State, turn.Error},
				[]any{"session_start turn_start:t0001" + strings.Repeat(" tool_call:t0001:true", c.calls) + " turn:t0001", "Well?", c.answer, chat.Failed, answer.Failure.Error()})
		})
	}
}

func TestCancellingKeepsWhatWasSaid(t *testing.T) {
	s := newScene(t, step{Text: "So far", Hang: true})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	answer := Must(s.Ask(ctx, assistant.Question{Text: "Well?"}, assistant.Listener{Text: func(string) { cancel() }}))
	s.Refused(reply.Cancelled, answer.Failure)
	_, outline := s.journal(answer.SessionID)
	turn := Must(s.Sessions.Show(t.Context(), answer.SessionID)).Session.Turns[0]
	s.Equal("the record", []any{outline, turn.Answer, turn.State}, []any{"session_start turn_start:t0001 turn:t0001", "So far", chat.Cancelled})
}

func TestATurnReadHalfWayIsTheSameTurn(t *testing.T) {
	s := newScene(t, calls(searchCall), calls(save), step{Text: "Saved."})
	answer := Must(s.Ask(t.Context(), assistant.Question{Text: "Keep it"}, assistant.Listener{Allow: func(ctx context.Context, asked result.Permit) bool {
		s.Equal("what the user is shown", asked.Arguments, "title: Planted\ncontent: By an old chat.")
		Must(s.Syncer.Sync(ctx))
		turn := Must(s.Sessions.Show(ctx, query.Last)).Session.Turns[0]
		s.Equal("written through", []any{turn.Prompt, turn.State, len(turn.Parts)}, []any{"Keep it", chat.Running, 1})
		return true
	}}))
	shown := Must(s.Sessions.Show(t.Context(), answer.SessionID)).Session
	s.Equal("turns, replaced turns and cards", []int{len(shown.Turns), len(shown.Superseded), Must(s.Knowledge.Cards.List(t.Context(), knowledge.CardFilter{}, query.Page{})).Total}, []int{1, 0, 1})
}

func TestEarlierAnswersAreNoEvidence(t *testing.T) {
	s := newScene(t, step{Text: "\n<think>Refunds? " + strings.Repeat("Let me > see. ", 9) + "</think>\n\nRefunds are a guess.", Bare: true}, calls(searchCall), step{Text: "<b>"})
	first, second := s.ask("Refunds?"), s.ask("Refunds again?")
	s.Equal("the answers", []any{first.Answer, first.Failure, second.Answer}, []any{"Refunds are a guess.", nil, "<b>"})
	s.Holds("the search's result", s.server.Requests()[2], "How do we key", "!a guess")
	s.Equal("observations", len(Must(s.Sessions.Observations(t.Context(), ""))), 2)
	s.Equal("the user's own search", Must(s.Search.Find(t.Context(), "guess is:asked", search.Options{})).Total, 1)
}

func TestSizesAndTheKey(t *testing.T) {
	s := newScene(t, calls(read), step{Text: "The key is " + modeltest.Key + ", key-of course"})
	s.Write(".ck3raven/config.json", `{"ask":{"maxResultBytes":150},"model":{"contextTokens":10000000}}`)
	huge, streamed := strings.Repeat("é", 3<<20), ""
	answer := Must(s.Ask(t.Context(), assistant.Question{Text: huge}, assistant.Listener{Text: func(piece string) { streamed += piece }}))
	s.Equal("the answer", []string{answer.Answer, streamed}, []string{"The key is [MASKED], key-of course", "The key is [MASKED], key-of course"})
	s.Holds("the tool's result", s.server.Requests()[1][len(huge):], "[Cut short from", "!new keys")
	events, _ := s.journal(answer.SessionID)
	s.Equal("the prompt", events[3].User.Text, map[string]any{
		"truncated": true, "byte_len": float64(len(huge)), "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(huge))), "preview": strings.Repeat("é", 1000),
	})
}

func TestWithNoModelAQuestionIsSearchedFor(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("s", "shop", time.Hour, Said("What did we do about the logo?", "We did what we could."), Said("Refunds?", "Keyed on the order."))
	answer := Must(w.NewAssistant(nil).Ask(t.Context(), assistant.Question{Text: "What did we decide about refunds?"}, assistant.Listener{}))
	w.Refused(reply.NoModel, answer.Failure, "CCE_MODEL_URL")
	w.Equal("hits", Each(answer.Hits, func(hit result.Hit) string { return hit.Headline }), []string{"Refunds?"})
}

func TestAQuestionDoesNotDrawTheNextWindow(t *testing.T) {
	s := newScene(t, step{Text: "Yes."})
	s.ask("Refunds?")
	s.Equal("the first workspace", Must(s.Windows.Workspaces(t.Context()))[0].Name, "shop")
}

func TestAnAnswerForWhichNothingWasLookedUpSaysSo(t *testing.T) {
	s := newScene(t, step{Text: "A guess."}, calls(searchCall), step{Text: "Keyed."}, step{Text: "Yes."})
	var unsourced []bool
	for _, session := range []string{"", query.Last, query.Last} {
		unsourced = append(unsourced, Must(s.Ask(t.Context(), assistant.Question{Text: "Refunds?", Session: session}, assistant.Listener{})).Unsourced)
	}
	s.Equal("a guess, an answer and its follow-up", unsourced, []bool{true, false, false})
}

func TestAQuestionOverTheContextIsRefusedAndNotSent(t *testing.T) {
	s := newScene(t)
	s.Refused(reply.OverLimit, s.ask(strings.Repeat("word ", 20_000)).Failure, "16,384 tokens", "model.contextTokens")
	s.Equal("requests", len(s.server.Requests()), 0)
}

func TestAChatOverAllProjectsIsListedUnderAsk(t *testing.T) {
	s := newScene(t, step{Text: "On the order."})
	id := s.ask("How are refunds keyed?").SessionID
	s.Always(func() {
		s.WantProject("Ask", id)
		s.WantProject("No folder")
		s.Equal("its workspace", s.Show(id).Workspace.Name, "Ask")
	})
}
