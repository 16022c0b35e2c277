package markdown

import (
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2/lexers"
)

func TestPrecolouredCodeIsWhatBlockShows(t *testing.T) {
	t.Parallel()
	const text = "Try:\n\n```Go\nfunc early() {}\n```\n"
	Precolour(t.Context(), []string{"no code", text})
	coloured := colours.recall([2]string{"go", "func early() {}"})
	var page strings.Builder
	if err := Block(text).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(coloured, "t-keyword") || !strings.Contains(page.String(), "<code>"+coloured+"</code>") {
		t.Errorf("precoloured %q, but shown %q", coloured, page.String())
	}
}

func TestLanguagesAreFoundAsChromaFindsThem(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"go", "golang", "c++", "c#", "cs", "h", "js", "mjs", "tsx", "py", "yml", "sh", "ps1", "rs", "kt", "md", "dockerfile", "makefile", "txt"} {
		if got, want := languages()[name], lexers.Get(name); got == nil || got.lexer.Config().Name != want.Config().Name {
			t.Errorf("%s: got %v, want %s", name, got, want.Config().Name)
		}
	}
}
