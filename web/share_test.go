package web_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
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
