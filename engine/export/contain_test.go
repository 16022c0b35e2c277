package export

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	dom "golang.org/x/net/html"
	"pgregory.net/rapid"

	"cce/engine/chat"
)

// TestMain makes the property test repeatable, unless flags say otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestContainedEscapesOnlyWhatIsLeftOpen(t *testing.T) {
	for text, want := range map[string]string{
		"see\n<!-- old footer":               "see\n\\<!-- old footer",
		"<SCRIPT>\nrun()":                    "\\<SCRIPT>\nrun()",
		"> <script>\n</script>":              "> \\<script>\n\\</script>",
		"> <?\n> ":                           "> \\<?\n> ",
		"<?php echo 1;":                      "\\<?php echo 1;",
		"the <textarea> is empty":            "the \\<textarea> is empty",
		"done\n\n</details>":                 "done\n\n\\</details>",
		"<p>a <!-- b":                        "<p>a &lt;!-- b",
		"<style>\n\n```\n<div>\n```":         "\\<style>\n\n```\n<div>\n```",
		"````go\nx := 1":                     "````go\nx := 1\n````",
		"- ```\n  cut short":                 "",
		"a <!-- b --> <b>c</b> `<script>`":   "",
		"```html\n<!-- a\n```":               "",
		"<details>\n\nList<T>\n\n</details>": "",
	} {
		if want == "" {
			want = text
		}
		if got := contained(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestNoTextSwallowsTheNextTurn(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n\n", "\r\n", " ", "    ", "\t", "> ", "- ", "word", "`", "```", "~~~",
		"<!--", "-->", "<script>", "</script>", "<pre", "<style>", "<textarea>",
		"<?", "<![CDATA[", "<!X", "<details>", "</details>", "<div>", "</div>", "<title>",
	})
	renderer := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	encloses := func(node *dom.Node) bool { return node.DataAtom != 0 && node.Data != "body" && node.Data != "html" }
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "text"), "")
		first := chat.Turn{
			Number: 1, Prompt: text, Parts: []chat.Part{{Type: chat.ThinkingPart, Text: text}, {Type: chat.ToolPart, Title: text}},
		}
		markdown := Markdown(chat.Session{Turns: []chat.Turn{first, {Number: 2}}}, time.UTC)
		var page bytes.Buffer
		if err := renderer.Convert([]byte(markdown), &page); err != nil {
			t.Fatal(err)
		}
		root, err := dom.Parse(&page)
		if err != nil {
			t.Fatal(err)
		}
		for node := range root.Descendants() {
			if node.Data == "Turn 2" && node.Parent.Data == "h2" &&
				!slices.ContainsFunc(slices.Collect(node.Parent.Ancestors()), encloses) {
				return
			}
		}
		t.Fatalf("the second turn is swallowed in\n%s", markdown)
	})
}
