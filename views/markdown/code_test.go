package markdown

import (
	"strings"
	"testing"
)

func TestPrecolouredCodeIsWhatBlockShows(t *testing.T) {
	t.Parallel()
	const text = "Try:\n\n```Go\nfunc early() {}\n```\n"
	Precolour([]string{"no code", text})
	_, coloured := colours.recall([2]string{"go", "func early() {}"})
	var page strings.Builder
	if err := Block(text).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(coloured, "t-keyword") || !strings.Contains(page.String(), "<code>"+coloured+"</code>") {
		t.Errorf("precoloured %q, but shown %q", coloured, page.String())
	}
}
