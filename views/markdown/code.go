package markdown

import (
	"fmt"
	"html"
	"runtime"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxColoured is the longest code that is coloured, in bytes.
const maxColoured = 32 << 10

func codeBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) {
	if !entering {
		return
	}
	code, language := codeOf(source, node)
	if language == "math" || language == "katex" {
		writeMath(w, "div", code, true)
		return
	}
	fmt.Fprintf(w, `<figure class="code%s"><figcaption><span>%s</span><button type="button" data-copy="code">Copy</button></figcaption><pre tabindex="0"><code>%s</code></pre></figure>`,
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
func Precolour(texts []string) {
	defer leavePanicToBlock()
	var colouring sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, markdown := range texts {
		if !strings.Contains(markdown, "```") || tooLarge(markdown) {
			continue
		}
		source := []byte(markdown)
		for node := blockMarkdown().Parser().Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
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

// palette colours code. It remembers lexers, since looking for one that does not
// exist is slow, and recent results, since a page is rendered again on each change.
type palette struct {
	mu     sync.Mutex
	lexers map[string]chroma.Lexer
	recent map[[2]string]string
	bytes  int
}

var colours palette

const maxRemembered = 4 << 20

func (p *palette) of(language, code string) string {
	if language == "" || len(language) > 32 || len(code) > maxColoured {
		return html.EscapeString(code)
	}
	key := [2]string{language, code}
	lexer, coloured := p.recall(key)
	if coloured == "" {
		coloured = colour(lexer, code)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.recent[key], p.bytes = coloured, p.bytes+len(code)+len(coloured)
	}
	return coloured
}

func (p *palette) recall(key [2]string) (chroma.Lexer, string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.recent == nil || p.bytes > maxRemembered {
		p.lexers, p.recent, p.bytes = map[string]chroma.Lexer{}, map[[2]string]string{}, 0
	}
	lexer, known := p.lexers[key[0]]
	if !known {
		lexer = lexers.Get(key[0])
		p.lexers[key[0]] = lexer
	}
	return lexer, p.recent[key]
}

func colour(lexer chroma.Lexer, code string) string {
	if lexer == nil {
		return html.EscapeString(code)
	}
	tokens, err := chroma.Coalesce(lexer).Tokenise(nil, code)
	if err != nil {
		return html.EscapeString(code)
	}
	var out strings.Builder
	for token := range tokens.Stdlib() {
		if class := classOf(token.Type); class != "" {
			fmt.Fprintf(&out, `<span class="%s">%s</span>`, class, html.EscapeString(token.Value))
		} else {
			out.WriteString(html.EscapeString(token.Value))
		}
	}
	return out.String()
}

// classOf maps chroma's many token types to the few colours of the style sheet.
func classOf(token chroma.TokenType) string {
	switch {
	case token.InCategory(chroma.Comment):
		return "t-comment"
	case token == chroma.KeywordType || token.InSubCategory(chroma.NameBuiltin) || token == chroma.NameClass || token == chroma.NameAttribute:
		return "t-type"
	case token.InCategory(chroma.Keyword) || token == chroma.NameTag || token == chroma.GenericDeleted:
		return "t-keyword"
	case token.InSubCategory(chroma.LiteralString) || token == chroma.GenericInserted:
		return "t-string"
	case token.InCategory(chroma.Literal) || token == chroma.NameConstant:
		return "t-number"
	case token.InSubCategory(chroma.NameFunction) || token == chroma.GenericHeading || token == chroma.NameDecorator:
		return "t-function"
	}
	return ""
}
