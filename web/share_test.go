package web_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
	"cce/engine/model"
	"cce/engine/result"
	"cce/web/mcp"
)

var madeUpToken = "dop_v1_" + strings.Repeat("9f8e", 16)

func chatOf(turns ...demo.Turn) demo.Chat {
	return demo.Chat{ID: "deploy", Project: "billing", Ago: time.Hour, Turns: turns}
}

func (b *tab) copiedWithout(text, unwanted string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`navigator.clipboard.readText().then((text) => text.includes(%q) && !text.includes(%q))`, text, unwanted))
}

func TestBrowserCopiesMaskedTextWithoutNotes(t *testing.T) {
	t.Parallel()
	s := newSite(t, chatOf(said("Deploy with "+madeUpToken, "Set this:\n\n```sh\nDB_PASSWORD=swordfish\nDB_NAME=orders\n```")))
	s.send(http.MethodPost, "/api/v1/bookmark", `{"session":"deploy","turn":"1","note":"my aside"}`).is(t, http.StatusOK)
	s.send(http.MethodPost, "/api/v1/windows/past", `{"name":"Day","from":"4h"}`).is(t, http.StatusOK)
	s.send(http.MethodPost, "/api/v1/windows/last", `{"note":"my aside"}`).is(t, http.StatusOK)
	b := s.open("/sessions/deploy")
	b.sees(".code", "swordfish")
	b.click(".code button", "Copy")
	b.copied("DB_PASSWORD=[MASKED]\nDB_NAME=orders")
	b.click(".turn header button", "Copy")
	b.copiedWithout("Deploy with [MASKED]", "swordfish")
	b.copiedWithout("Deploy with [MASKED]", "aside")
	b.visit("/windows/last")
	b.click("button", "Copy log")
	b.copiedWithout(`- Deploy with \[MASKED\]`, "aside")
}

func TestHTMLExportEmbedsAPastedImage(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	s := newSite(t, chatOf(demo.Turn{Prompt: "Why is this grey?", Image: picture.Bytes()}))
	s.get("/export?session=deploy&format=html").is(t, http.StatusOK, `src="data:image/png;base64,`+base64.StdEncoding.EncodeToString(picture.Bytes()))
}

func TestPagesShowNoColourCodes(t *testing.T) {
	t.Parallel()
	s := newSite(t, chatOf(said("Why \x1b[1mtimeout\x1b[0m", "A \x1b[31mmismatch\x1b[0m:\n\n```\nrow \x1b[32mtwo\x1b[0m\n```")))
	s.get("/export?session=deploy&format=html").is(t, http.StatusOK, "<h1>Why timeout</h1>", "A mismatch", "row two")
	s.get("/sessions/deploy").is(t, http.StatusOK, "Why timeout", "A mismatch", "row two")
}

func TestToolRepliesHoldNoHalfSecretNoteOrReplacedTurn(t *testing.T) {
	t.Parallel()
	padded := func(size int) string { return "quokka" + strings.Repeat(" x", size/2) + "=" + madeUpToken }
	edited := said("quokka again *tag: key*", "Fine.")
	edited.Edited = true
	s := newSite(t, chatOf(
		said(padded(170), "Title."), said(padded(110), "Headline."), said(padded(170)+" *tag: key*", "Moment."), said(madeUpToken+",wombat", "Snippet."),
		demo.Turn{Prompt: "Run it", Steps: []demo.Step{{Run: padded(130)}}}, said("quokka regretted *tag: key*", "Fine."), edited,
	))
	s.send(http.MethodPost, "/api/v1/bookmark", `{"session":"deploy","turn":"1","note":"numbat aside"}`).is(t, http.StatusOK)
	s.send(http.MethodPost, "/api/v1/cards", `{"title":"Keys","content":"`+madeUpToken+`,wombat"}`).is(t, http.StatusOK)
	queue, err := s.knowledge.Queue.List(t.Context(), "")
	must(t, err)
	noted := queue.Proposals[slices.IndexFunc(queue.Proposals, func(p result.Proposal) bool { return strings.Contains(p.Content, "aside") })]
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
		var encoded bytes.Buffer
		must(t, mcp.New(s.engine, s.knowledge).Call(t.Context(), model.Call{Name: call.tool, Arguments: call.arguments}, "").Write(&encoded))
		text := encoded.String()
		if !strings.Contains(text, call.want) || strings.Contains(text, "9f8e") || strings.Contains(text, "quokka regretted") || strings.Contains(text, "aside") {
			t.Errorf("%s gave %s", call.arguments, text)
		}
	}
}
