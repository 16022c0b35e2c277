package web_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func TestBrowserSearches(t *testing.T) {
	t.Parallel()
	b := newDemoSite(t).open("/search")
	b.press(input.Slash)
	b.write("idempotency_key")
	b.sees("h1", "5 turns in 3 sessions")
	b.until(`location.search.includes("q=idempotency_key")`)
	b.click(".facet", "Edit")
	b.sees("h1", "2 turns in 2 sessions")
	b.eval(`history.back()`)
	b.sees("h1", "5 turns")
	b.click("a", "Newest")
	b.sees("#list > .card:first-child", "Write a migration")
	b.click("a.hit", "Redis")
	b.until(`[...CSS.highlights.get("found")].some((range) => range.toString() === "idempotency key")`)

	b.visit("/search?q=idempotancy")
	b.sees(".banner", "near ones were used: idempotency")
	b.visit("/search?q=/requestTimeout+=+%5Cd/")
	b.sees("mark", "requestTimeout = 8")

	must(t, b.KeyActions().Press(input.ControlLeft).Type(input.KeyK).Do())
	b.write("同期")
	b.sees("#palette mark", "同期")
	b.press(input.ArrowDown, input.Enter)
	b.sees("h1", "Conflict rules")
}

func TestBrowserMomentsFilesAndUsage(t *testing.T) {
	t.Parallel()
	b := newDemoSite(t).open("/moments")
	b.click(".facet", "perf")
	b.sees("#count", "2 moments")
	b.click(".facet", "bug")
	b.sees("#count", "3 moments")
	b.click("input[name=to]", "")
	b.submit("bug")
	b.sees(".facet", "bug 3")
	b.lacks(".facet", "perf")

	b.click(".side a", "Files")
	b.click("main a", "retry.go internal/refund/")
	b.click("main a", "A timeout makes us")
	b.sees(".diff", "computeIdempotencyKeyV2")

	b.click(".side a", "Usage")
	b.click(".figures a", "Credits")
	b.sees(".chart", "Credits by day")
	b.sees(".usage", "gpt-5.4")

	b.press(input.Key('?'))
	b.sees("#help", "Bookmark it")
	b.press(input.Escape)
	b.click("button", "Theme")
	b.visit("/")
	b.until(`getComputedStyle(document.body).backgroundColor === "rgb(22, 22, 26)"`)
}

func TestBrowserSourcesAndSettings(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	kept := s.save(refundChat())
	b := s.open("/sources")
	b.sees("td", "1 chat file")
	b.sees(".checks", "No hook is installed")
	b.sees(".projects a", "billing")
	must(t, os.Rename(kept, kept+".bak"))
	must(t, os.WriteFile(strings.Replace(kept, "refunds.jsonl", "broken.json", 1), []byte(`{"requests":[{`), 0o600))
	b.sees(".problems", "cut short")
	b.sees(".listed", "Refund questions")

	chooser, err := b.Element("input[type=file]")
	must(t, err)
	must(t, chooser.SetFiles([]string{s.write("chat.json", `{"requests":[{"message":"An uploaded chat"}]}`)}))
	b.click("button", "Import")
	b.sees(".listed", "An uploaded chat")
	b.click("button", "Open folder")
	if got := <-s.opened; got != s.engine.Store.JournalPath() {
		t.Errorf("opened %s", got)
	}

	b.click(".side a", "Settings")
	b.click("textarea[name=roots]", "")
	b.write("relative/folder")
	b.click("button", "Save settings")
	b.sees("#toasts .failed", "not a full path")
	b.click("textarea[name=roots]", "")
	b.write(s.home)
	b.click("label", "Only the sessions")
	b.click("button", "Save settings")
	b.sees("#toasts", "Saved the settings")
	if settings, err := s.engine.Home.Settings(); err != nil || settings.Capture != "windows" || len(settings.Roots) != 1 {
		t.Errorf("settings = %+v, %v", settings, err)
	}
	b.expectComplaints("400")
}

// everyPage lists the pages, for a journal whose chosen session and file are given.
func everyPage(session, file string) []string {
	return []string{
		"/", "/sessions", "/sessions/" + session, "/windows/last", "/search", "/search?q=refund", "/moments", "/bookmarks",
		"/actions", "/files", "/files?path=" + file, "/usage", "/sources", "/settings", "/ask?question=refund",
		"/knowledge", "/knowledge/cards/last", "/knowledge/cards/last/edit", "/knowledge/suggestions", "/knowledge/learnings",
		"/knowledge/projects", "/knowledge/context",
	}
}

func TestBrowserFindsNoSeriousAccessibilityViolation(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile("../testdata/vendor/axe-core-4.14.1/axe.min.js")
	must(t, err)
	b := newDemoSite(t).open("/")
	for _, path := range append(everyPage("5d2e", "retry.go"), "/sessions/a7c4", "/sessions/91be") {
		b.visit(path)
		_, err := proto.RuntimeEvaluate{Expression: string(axe)}.Call(b)
		must(t, err)
		b.eval(`document.querySelectorAll("details:not(.pop)").forEach((fold) => { fold.open = true })`)
		b.lacks(".loading", "")
		// Only the colours differ between the themes.
		for theme, options := range map[string]string{"light": "{}", "dark": `{runOnly: ["color-contrast", "link-in-text-block"]}`} {
			found := b.eval(fmt.Sprintf(`(document.documentElement.dataset.theme = %q, axe.run({...%s, preload: false, resultTypes: ["violations"]})).then((report) => report.violations
				.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary).join("\n"))`, theme, options))
			if found != "" {
				t.Errorf("%s in %s:\n%s", path, theme, found)
			}
		}
		for _, width := range []int{390, 900, 1440} {
			if b.resize(width); b.eval(`document.documentElement.scrollWidth > innerWidth`) == "true" {
				t.Errorf("%s scrolls sideways at %d px", path, width)
			}
		}
	}
}
