package markdown

import (
	"context"
	"fmt"
	"html"
	"runtime"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

func codeBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) {
	if !entering {
		return
	}
	code, language := codeOf(source, node)
	if language == "math" || language == "katex" {
		writeMath(w, "div", code, true)
		return
	}
	fmt.Fprintf(w, `<figure class="code%s"><figcaption><span>%s</span><button type="button" data-copy="code">Copy</button></figcaption>`+
		`<pre tabindex="0"><code>%s</code></pre></figure>`,
		pick(language == "mermaid", " diagram", ""), html.EscapeString(language), colours.of(language, strings.TrimSuffix(code, "\n")))
}

func codeOf(source []byte, node ast.Node) (code, language string) {
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = strings.ToLower(string(fenced.Language(source)))
	}
	return string(node.Lines().Value(source)), language
}

// Precolour colours the code in texts on all cores, so that Block finds it done.
// A page is rendered on one, and colours are its costliest part.
func Precolour(ctx context.Context, texts []string) {
	defer leavePanicToBlock()
	var colouring sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, markdown := range texts {
		if ctx.Err() != nil || !strings.Contains(markdown, "```") || tooLarge(markdown) {
			continue
		}
		source := []byte(markdown)
		document := blockMarkdown().Parser().Parse(text.NewReader(source))
		for node := document.FirstChild(); node != nil && ctx.Err() == nil; node = node.NextSibling() {
			if node.Kind() == ast.KindFencedCodeBlock {
				code, language := codeOf(source, node)
				// chroma gives up on a rule after a time, so no more run than can make progress.
				cores <- struct{}{}
				colouring.Go(func() {
					defer func() { <-cores }()
					defer leavePanicToBlock()
					colours.of(language, strings.TrimSuffix(code, "\n"))
				})
			}
		}
	}
	colouring.Wait()
}

// leavePanicToBlock keeps a lexer's panic from ending the process. Block will meet
// it again, on the goroutine of a request, where it is reported.
func leavePanicToBlock() { _ = recover() }
