package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/window"
)

// markup would plant an element, run a script and make a request if it ever became HTML.
const markup = `"'></title></pre></textarea><img src=x onerror=alert(1) class=planted><script>alert(2)</script><b class=planted hx-post=/windows hx-trigger=load hx-swap-oob=true id=side>`

func hostileChat() demo.Chat {
	answer := strings.Join([]string{
		markup, "[link](javascript:alert(3)) <javascript:alert(4)> [command](command:workbench.action.quit) [near](//remote.invalid)",
		"![remote](https://remote.invalid/pixel.png) ![inline](data:image/svg+xml;base64,PHN2Zy8+)", "| " + markup + " |\n|---|\n| x |",
		`$\href{javascript:alert(5)}{x}$ and $\includegraphics{https://remote.invalid/m.png}$ and $\htmlClass{planted}{y}$ and $\bad{` + markup + `}$`,
		"```" + markup + "\n" + markup + "\n```", "```html\n" + markup + "\n```",
		"```mermaid\nflowchart LR\n A[\"<img src='https://remote.invalid/d.png' onerror='alert(6)'>\"] --> B\n click A \"javascript:alert(7)\"\n```",
		"```mermaid\n" + markup + "\n```",
	}, "\n\n")
	return demo.Chat{ID: "hostile", Title: "refund " + markup, Project: "<b class=planted>", Model: markup, Ago: time.Hour, Turns: []demo.Turn{{
		Prompt: "refund " + markup + " *tag: <i class=planted>*", Attach: []string{markup}, Error: markup,
		Image: []byte(`<svg xmlns="http://www.w3.org/2000/svg" class="planted" onload="alert(8)"><script>alert(9)</script></svg>`),
		Steps: []demo.Step{
			{Think: markup}, {Say: answer}, {Read: markup, Output: markup}, {Search: markup, Output: markup},
			{Run: markup, Exit: 1, Output: "\x1b]8;;javascript:alert(10)\a\x1b[31m" + markup}, {Edit: "<u class=planted>.go", Old: markup, New: markup + "!"},
			{Todos: []string{markup}}, {Ask: markup, Choices: []string{markup}, Output: markup}, {Delegate: markup, Output: markup},
		},
	}}}
}

// inert unfolds the page, and fails if any chat text has become an element or a live link.
func (b *tab) inert() {
	b.t.Helper()
	b.eval(`document.querySelectorAll("details:not(.pop)").forEach((fold) => { fold.open = true })`)
	b.lacks(".loading", "")
	const live = `.planted, [onerror], body script, a[href^="javascript"], a[href^="command"], a[href^="//"], a[href^="data"], img[src^="http"], img[src*="svg"]`
	if found := b.eval("document.querySelector(`" + live + "`)?.outerHTML ?? ''"); found != "" {
		b.t.Errorf("%s has %s", b.eval("location.href"), found)
	}
}

func TestBrowserKeepsHostileTextInert(t *testing.T) {
	t.Parallel()
	s := newSite(t, hostileChat())
	ctx, turn := t.Context(), query.Ref{Session: "hostile", Turn: "1"}
	_, err := s.engine.Windows.Add(ctx, window.PastWindow{Name: "refund " + markup, From: "2h"})
	must(t, err)
	_, err = s.engine.Windows.Edit(ctx, query.Last, window.Changes{Note: new(markup)})
	must(t, err)
	_, err = s.engine.Marks.Bookmark(ctx, turn, new(markup), false)
	must(t, err)
	_, err = s.engine.Marks.AddAction(ctx, turn, marks.ActionChange{Title: new(markup), Details: new(markup), Tags: new(markup)})
	must(t, err)

	_, err = s.knowledge.Cards.Add(ctx, knowledge.CardChange{From: []string{"hostile/1"}, Folder: new(markup), Tags: []string{markup}, Pinned: new(true)})
	must(t, err)
	_, err = s.knowledge.Learnings.Learn(ctx, knowledge.Lesson{Kind: "convention", Text: markup, Files: []string{markup}}, "confirmed")
	must(t, err)

	b := s.open("/")
	typed := url.QueryEscape(markup)
	for _, path := range append(everyPage("hostile", url.QueryEscape("<u class=planted>.go")), "/search?q="+typed, "/?tag="+typed+"&project="+typed, "/sessions/hostile?find="+typed+"&hl="+typed) {
		b.visit(path)
		b.inert()
		b.sees("body", "<b class=planted>")
	}
	b.sees(".diagram img", "")
	b.sees(".diagram .meta", "Not drawn")
	b.sees(".math .katex", "")
	b.click("#session-head .bookmark", "")
	b.sees("#toasts", "onerror")
	b.inert()
	if picture := s.get(b.eval(`document.querySelector(".attachments img").getAttribute("src")`)); strings.Contains(picture.body, "alert") {
		t.Error("the SVG attachment is served as it is")
	}

	exported := s.get("/export?session=hostile&format=html")
	if exported.is(t, http.StatusOK); !strings.HasPrefix(exported.header.Get("Content-Disposition"), "attachment") {
		t.Error("the export is served as a page of the dashboard")
	}
	b.visit("file://" + s.write("export.html", exported.body))
	b.inert()
	b.sees(".diff .added", "onerror")
	b.until(`getComputedStyle(document.querySelector(".prompt")).borderRadius === "10px"`)
	if windows, err := s.engine.Windows.List(ctx); err != nil || len(windows.Windows) != 1 {
		t.Errorf("a planted hx-post ran: %v, %v", windows, err)
	}
}
