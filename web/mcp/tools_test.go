package mcp_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/model"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/window"
	"cce/web/mcp"
)

const (
	read    = "JRN-ACC-S-001"
	invalid = "JRN-VAL-I-001"
	saved   = "JRN-KNOW-S-001"
)

// client calls the tools with no transport. The transports are tested with the program.
type client struct {
	*World
	tools *mcp.Toolbox
}

func newClient(t *testing.T) client {
	w := New(t, nil)
	return client{w, mcp.New(w.Engine, w.Knowledge)}
}

// refunds has the sessions "words" and "tagged", and a file that cannot be read.
func refunds(t *testing.T) client {
	c := newClient(t)
	c.Write(c.Storage("shop", "chatSessions", "broken.json"), `{"requests":[{`)
	c.Write(c.LogPath("words"), Opening("words", Answered(c.Turn("refund refund refund with ghp_"+strings.Repeat("a", 30)), "Noted.")))
	c.Write(c.LogPath("tagged"), Opening("tagged", Answered(c.Turn("Keyed on the order *tag: refund*"), "Noted.")))
	Must(c.Syncer.Sync(t.Context()))
	return c
}

// call checks that a tool's reply has a code and holds each of wanted, in order.
func (c client) call(tool, arguments, code string, wanted ...string) string {
	c.T.Helper()
	var encoded strings.Builder
	c.OK(c.tools.Call(c.T.Context(), model.Call{Name: tool, Arguments: arguments}, "").Write(&encoded))
	text := strings.TrimSpace(encoded.String())
	rest, found := text, false
	for _, piece := range append([]string{`"code":"` + code}, wanted...) {
		if _, rest, found = strings.Cut(rest, piece); !found || len(text) > 8000 {
			c.T.Errorf("%s %.200s: %d bytes, want at most 8,000 with %s in its place:\n%.1500s", tool, arguments, len(text), piece, text)
			break
		}
	}
	return text
}

func (c client) journal(action, params, code string, wanted ...string) string {
	c.T.Helper()
	return c.call("ck3_journal", fmt.Sprintf(`{"action":%q,"params":%s}`, action, params), code, wanted...)
}

func field(text, name string) string {
	_, rest, _ := strings.Cut(text, `"`+name+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

func TestTheJournalToolReadsAndNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	c := refunds(t)
	window := Must(c.Windows.Add(t.Context(), window.PastWindow{Name: "Morning", From: "1h"})).Window.ID
	c.call("ck3_journal", `{"action":"status"}`, read, `"open_windows":[]`, `"sessions":2`)
	c.journal("list", `{}`, read, window, `"sessions":[{`)
	c.journal("list", `{"window_id":"`+window+`","limit":1}`, read, "Morning", `"next_cursor":"1"`)
	c.journal("search", `{"query":"Refund"}`, read, `"kind":"moment"`, `"session_id":"tagged"`, "/sessions/tagged?turn=", `"kind":"text"`, `"session_id":"words"`, "[MASKED]")
	c.journal("read", `{"session_id":"wor","detail":"full"}`, read, `"prompt":"refund refund refund with [MASKED]"`, `"answer":"Noted."`)
	c.journal("read", `{"session_id":"words/1"}`, read, `"answer":"Noted."`)
	for action, params := range map[string]string{"list": `{}`, "read": `{"session_id":"words"}`, "search": `{"query":"refund"}`} {
		c.journal(action, params, read, `"agent":"copilot"`)
	}
	c.journal("read", `{"session_id":"words/../x"}`, "JRN-ACC-D-001")
	c.journal("read", `{"session_id":"none"}`, "JRN-ACC-I-001")
	c.journal("list", `{"window_id":"none"}`, "JRN-ACC-I-001")
	c.journal("read", `{"session_id":"../../token"}`, "JRN-ACC-D-001")
	c.journal("read", `{"session_id":"broken","_trace_id":"t-9"}`, "JRN-SYS-E-001", "t-9")
	c.journal("read", `{"session_id":"words","from_turn":5}`, invalid, "turns 1 to 1")
	c.journal("read", `{"session_id":"words","cursor":"x"}`, invalid, "next_cursor")
	c.journal("read", `{}`, invalid, "session_id", "read {session_id, turn_id?")
	c.journal("read", `{"session_id":7}`, invalid, "string")
	c.journal("search", `{"query":"x","limit":0}`, invalid, "limit", "0 is less than 1.")
	c.journal("status", `{"extra":1}`, invalid, "extra")
	c.journal("status", `"{}"`, invalid, "must be an object")
	c.journal("dance", `{}`, invalid, "list {", "read {", "search {", "status {}")
	c.call("ck3_journal", `{"action":"search","query":"x","_trace_id":"t-8"}`, invalid, "go in params", `"trace_id":"t-8"`)
	c.call("ck3_journal", `{"action":"status","_trace_id":"a\nb"}`, invalid, "printable")
}

func TestTheKnowledgeToolsGoFromAProposalToAFiledCard(t *testing.T) {
	t.Parallel()
	c := refunds(t)
	ctx := func(action, params, code string, wanted ...string) string {
		t.Helper()
		return c.call("ck3_ctx", fmt.Sprintf(`{"action":%q,"params":%s}`, action, params), code, wanted...)
	}
	proposal := field(ctx("list", `{"type":"queue"}`, read, "Tagged refund"), "id")
	ctx("get_queue_item", `{"id":"`+proposal+`"}`, read, `"content":"Noted."`)
	ctx("distil_queue", `{}`, "JRN-MODEL-I-001", "approve_queue_item")
	card := ctx("approve_queue_item", `{"id":"`+proposal+`","title":"Refund keys"}`, saved, `"project":"shop"`)
	ctx("reject_queue_item", `{"id":"`+proposal+`"}`, "JRN-ACC-I-001")
	ctx("clear_queue", `{}`, saved, "0 proposals")
	ctx("learn", `{"kind":"hint","text":"Run the refund tests with -race.","project":"shop"}`, saved, "inferred")
	ctx("retrospect", `{"summary":"Keyed refunds.","conventions":["Use cents."],"cards":[{"title":"Cents","content":"Integers."}],"from":["tagged/1"]}`, saved, "convention", "note", "Cents")
	ctx("search", `{"query":"refund"}`, read, `"title":"Refund keys"`, "-race")
	ctx("fetch", `{"turns":["tagged/1","words"]}`, read, "Keyed on the order", "[MASKED]")
	for kind, holds := range map[string]string{"cards": "Cents", "conventions": "Use cents.", "notes": "Keyed refunds.", "hints": "-race", "observations": `"type":"change"`, "projects": "src/shop", "context": `"content":""`} {
		ctx("list", `{"project":"shop","type":"`+kind+`"}`, read, holds)
	}
	edit := `{"id":"` + field(card, "id") + `","version":"` + field(card, "version") + `","content":"%s"}`
	c.call("ck3_edit_card", fmt.Sprintf(edit, strings.Repeat("long ", 9000)), saved)
	c.call("ck3_edit_card", fmt.Sprintf(edit, "late"), "JRN-KNOW-I-001")
	c.call("ck3_get_card", `{"id":"`+field(card, "id")+`"}`, read, `"content":"long long`, `"session_id":"tagged"`, "next_cursor")
	c.call("ck3_save_card", `{"title":"No content"}`, invalid, "content")
	c.call("ck3_organize_cards", `{"action":"create_folder","params":{"folder":"Refunds"}}`, saved)
	c.call("ck3_organize_cards", `{"action":"auto_organize"}`, saved, "Filed 2 cards")
	c.call("ck3_organize_cards", `{"action":"move_card","params":{"id":"`+field(card, "id")+`","folder":"Net"}}`, saved, `"folder":"Net"`)
	c.call("ck3_organize_cards", `{"action":"list_folders"}`, read, `{"folder":"Net","cards":1}`)
}

func TestACursorGivesEveryByteOnce(t *testing.T) {
	t.Parallel()
	c, want := newClient(t), ""
	var turns []demo.Turn
	for i, size := range []int{3, 30_000, 5, 4000, 4000, 4000} {
		prompt := fmt.Sprint("quokkas ", i, strings.Repeat(`é"`, size))
		turns = append(turns, Said(prompt, "Noted."))
		want += prompt + "Noted."
	}
	c.Chat("long", "shop", time.Hour, turns...)
	got, hits := "", 0
	follow := func(action, params string, use func(prompt, answer string)) {
		for cursor, first := "", true; first || cursor != ""; first = false {
			var page struct {
				Data struct {
					Turns, Hits []struct{ Prompt, Answer string }
					Next        string `json:"next_cursor"`
				}
			}
			c.OK(json.Unmarshal([]byte(c.journal(action, fmt.Sprintf(`{%s,"cursor":%q}`, params, cursor), read)), &page))
			for _, item := range append(page.Data.Turns, page.Data.Hits...) {
				use(item.Prompt, item.Answer)
			}
			cursor = page.Data.Next
		}
	}
	follow("read", `"session_id":"long"`, func(prompt, answer string) { got += prompt + answer })
	follow("search", `"query":"quokkas","limit":4`, func(string, string) { hits++ })
	if got != want || hits != 6 {
		t.Errorf("read %d bytes of %d, and found %d turns of 6", len(got), len(want), hits)
	}
}

func TestToolRepliesHoldNoHalfSecretNoteOrReplacedTurn(t *testing.T) {
	t.Parallel()
	madeUpToken := "dop_v1_" + strings.Repeat("9f8e", 16)
	padded := func(size int) string { return "quokka" + strings.Repeat(" x", size/2) + "=" + madeUpToken }
	edited := Said("quokka again *tag: key*", "Fine.")
	edited.Edited = true
	c := newClient(t)
	untitled := demo.Chat{ID: "deploy", Project: "billing", Ago: time.Hour, Turns: []demo.Turn{
		Said(padded(170), "Title."), Said(padded(110), "Headline."), Said(padded(170)+" *tag: key*", "Moment."), Said(madeUpToken+",wombat", "Snippet."),
		{Prompt: "Run it", Steps: []demo.Step{{Run: padded(130)}}}, Said("quokka regretted *tag: key*", "Fine."), edited,
	}}
	Must(untitled.Write(c.Path(".config/Code/User"), c.Pass(0)))
	c.Sync()
	Must(c.Marks.Bookmark(t.Context(), query.Ref{Session: "deploy", Turn: "1"}, new("numbat aside"), false))
	Must(c.Knowledge.Cards.Add(t.Context(), knowledge.CardChange{Title: new("Keys"), Content: new(madeUpToken + ",wombat")}))
	queue := Must(c.Knowledge.Queue.List(t.Context(), ""))
	noted := queue.Proposals[slices.IndexFunc(queue.Proposals, func(p result.Proposal) bool { return strings.Contains(p.Content, "Title.") })]
	for _, call := range []struct{ tool, arguments, want string }{
		{"ck3_journal", `{"action":"list"}`, "quokka x"},
		{"ck3_journal", `{"action":"search","params":{"query":"quokka"}}`, "quokka again"},
		{"ck3_journal", `{"action":"search","params":{"query":"key"}}`, `"moment"`},
		{"ck3_journal", `{"action":"search","params":{"query":"wombat"}}`, `"snippet":"[MASKED],wombat"`},
		{"ck3_journal", `{"action":"search","params":{"query":"numbat"}}`, `"hits"`},
		{"ck3_journal", `{"action":"read","params":{"session_id":"deploy","detail":"full"}}`, "Run it"},
		{"ck3_journal", `{"action":"search","params":{"query":"regretted"}}`, `"hits":[]`},
		{"ck3_ctx", `{"action":"get_queue_item","params":{"id":"` + noted.ID + `"}}`, "Title."},
		{"ck3_ctx", `{"action":"list","params":{"type":"observations"}}`, "quokka x"},
	} {
		c.Holds(call.arguments, c.call(call.tool, call.arguments, read), call.want, "!9f8e", "!quokka regretted", "!aside")
	}
	card := Must(c.Knowledge.Queue.Approve(t.Context(), noted.ID, knowledge.CardChange{}, "")).Card
	c.Holds("the card of a noted turn", c.call("ck3_get_card", `{"id":"`+card.ID+`"}`, read), "Title.", "!aside")
}
