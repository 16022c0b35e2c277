package markdown_test

import (
	"strings"
	"testing"

	"github.com/a-h/templ"

	"cce/views/markdown"
)

func rendered(t *testing.T, component templ.Component) string {
	t.Helper()
	var html strings.Builder
	if err := component.Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestBlock(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"a List<T> of them":               "<p>a List&lt;T&gt; of them</p>",
		"<div hx-get=/x>\n*still* text":   "<p>&lt;div hx-get=/x&gt;\n<em>still</em> text</p>",
		"[x](javascript:alert(1))":        `<span class="ref" title="javascript:alert(1)">x</span>`,
		"[x](&#106;avascript:alert(1))":   `<span class="ref"`,
		"[a.go](file:///src/a.go)":        `<span class="ref" title="file:///src/a.go">a.go</span>`,
		`[x](https://a.example/"q)`:       `<a href="https://a.example/%22q" target="_blank" rel="noopener noreferrer">x</a>`,
		"![logo](https://a.example/l)":    `rel="noopener noreferrer">Image: logo</a>`,
		"see https://a.example/x.":        `>https://a.example/x</a>.`,
		"# Title":                         "<h3>Title</h3>",
		"| a |\n|--:|\n| 1 |":             `<td align="right">1</td>`,
		"- [x] done":                      `checked aria-label="Done"> done`,
		"```go\nfunc f() {}\n```":         `<span class="t-keyword">func</span>`,
		"```nosuchlanguage\n<b>\n```":     "<code>&lt;b&gt;</code>",
		"```mermaid\nA-->B\n```":          `<figure class="code diagram">`,
		"so $a_1 < b_2$.":                 `so <span class="math">a_1 &lt; b_2</span>.`,
		"$$x^2$$":                         `<span class="math display">x^2</span>`,
		"Then\n$$\na\n- b\n$$\nafter":     "<div class=\"math display\">a\n- b\n</div><p>after</p>",
		"$$\nstray\n\nthe rest":           "<p>the rest</p>",
		"it costs $5 and $6":              "<p>it costs $5 and $6</p>",
		"from $5-$6, or US$7 and 8$":      "<p>from $5-$6, or US$7 and 8$</p>",
		"$HOME/$USER and $a/${b} `$x$`":   "<p>$HOME/$USER and $a/${b} <code>$x$</code></p>",
		strings.Repeat(">", 30_000):       `<span class="typed">&gt;&gt;`,
		strings.Repeat("*a _b\n", 8000):   `<span class="typed">*a _b`,
		strings.Repeat("*a* b\n\n", 8000): "<p><em>a</em> b</p>",
		strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) + strings.Repeat("\nx", 2000): `<span class="typed">|a|a`,
		strings.Repeat("[<", 40_000): `<span class="typed">[&lt;[&lt;`,
	} {
		if got := rendered(t, markdown.Block(text)); !strings.Contains(got, want) {
			t.Errorf("%.60q gave\n%.400s\nwant it to hold\n%s", text, got, want)
		}
	}
}

func TestInlineHasNoBlocksOrLinks(t *testing.T) {
	t.Parallel()
	got := rendered(t, markdown.Inline("# Ran `ls`\n\n[docs](https://a.example)"))
	if want := `<span class="label" hx-disable># Ran <code>ls</code> <span class="ref" title="https://a.example">docs</span></span>`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
