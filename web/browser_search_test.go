package web_test

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
)

func TestBrowserPaletteOpensWhatIsHighlighted(t *testing.T) {
	t.Parallel()
	const highlighted = `#palette [aria-selected="true"]`
	b := newDemoSite(t).open("/search")
	typed := func(text, want string) {
		must(t, b.KeyActions().Press(input.ControlLeft).Type(input.KeyK).Do())
		b.write(text)
		b.sees("#palette a", "Ask: "+text)
		b.sees(highlighted, want)
	}
	typed("usa", "Go to Usage")
	b.press(input.Enter)
	b.until(`location.pathname === "/usage"`)

	b.visit("/search")
	typed("sess", "Go to Sessions")
	b.press(input.ArrowUp)
	b.sees(highlighted, "Ask: sess")
	b.press(input.ArrowDown, input.ArrowDown, input.Enter)
	b.until(`location.search === "?q=sess"`)

	typed("同期", "同期")
	b.eval(`document.querySelector("#palette mark").dispatchEvent(new PointerEvent("pointermove", {bubbles: true}))`)
	b.press(input.Enter)
	b.sees("h1", "Conflict rules")
}

func TestBrowserReachesFacetsInANarrowWindow(t *testing.T) {
	t.Parallel()
	b := newDemoSite(t).open("/search?q=refund+retry+timeout")
	b.sees(".lacks", "Without")
	b.sees("a.hit .turn-outcome", "")
	b.resize(390)
	b.until(`document.querySelector(".facets").getBoundingClientRect().top < document.querySelector("h1").getBoundingClientRect().top`)
	b.click(".facets summary", "Narrow the search")
	count := b.eval(`[...document.querySelectorAll(".facet")].find((link) => link.innerText.includes("Answer")).lastElementChild.innerText`)
	b.click(".facet", "Answer")
	b.until(`location.search.includes("answer")`)
	b.sees("h1", count+" turn")
}
