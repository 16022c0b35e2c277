package lexers_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/alecthomas/chroma/v2"
	original "github.com/alecthomas/chroma/v2/lexers"

	"cce/views/markdown/lexers"
)

func TestTheBuildHasEachOfTheModulesLexers(t *testing.T) {
	t.Parallel()
	built, all := lexers.Registry().Lexers, original.GlobalLexerRegistry.Lexers
	if len(built) != len(all) {
		t.Fatalf("%d lexers, want %d: run go generate", len(built), len(all))
	}
	for i, lexer := range all {
		got, want := built[i].Config(), lexer.Config()
		if got.Name != want.Name || !slices.Equal(got.Aliases, want.Aliases) || !slices.Equal(got.Filenames, want.Filenames) {
			t.Errorf("got %+v, want %+v: run go generate", got, want)
		}
	}
}

func tokens(t *testing.T, lexer chroma.Lexer, code string) []chroma.Token {
	t.Helper()
	found, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, code)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEachKindOfLexerReadsAsTheModulesDoes(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]string{
		"go":       "// Add adds.\nfunc Add(a int) string { return `raw` + \"s\" }\n",
		"html":     "<p class=\"a\">x</p><style>p { color: red }</style><script>let a = 1</script>\n",
		"erb":      "<b><%= user.name %></b>\n",
		"lisp":     "(defun twice (x) (if x (car x) nil))\n",
		"markdown": "---\ntitle: A\n---\n# Heading\n\n```json\n{\"a\": 1}\n```\n",
		"http":     "POST /a HTTP/1.1\nContent-Type: application/json\n\n{\"a\": 1}\n",
	} {
		got, want := tokens(t, lexers.Registry().Get(name), code), tokens(t, original.Get(name), code)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %#v\nwant %#v", name, got, want)
		}
	}
}
