package export

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"cce/engine/chat"
)

// maxRepairs is how often a text is parsed. Each repair can change how the rest reads.
const maxRepairs = 8

// contained returns Markdown that cannot swallow what follows it. An open code
// fence is closed, and HTML that is opened or closed alone is escaped.
func contained(markdown string) string {
	if !strings.Contains(markdown, "<") && !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return markdown
	}
	repaired := markdown
	for range maxRepairs {
		if slowToParse(repaired) {
			break
		}
		next := repair(repaired)
		if next == repaired {
			return repaired
		}
		repaired = next
	}
	return chat.CodeBlock("", markdown)
}

// Limits on what the parser takes quadratic time over.
const (
	maxNesting = 200
	maxOpeners = 2000
)

func slowToParse(markdown string) bool {
	openers := 0
	for line := range strings.Lines(markdown) {
		content := strings.TrimLeft(line, " \t\r\n>-+*.)0123456789")
		if markers := line[:len(line)-len(content)]; strings.Count(markers, ">")+len(strings.Fields(markers)) > maxNesting {
			return true
		}
		if strings.TrimSpace(line) == "" {
			openers = 0
		}
		openers += strings.Count(line, "<!") + strings.Count(line, "<?") + strings.Count(strings.ToLower(line), "<script")
		if openers > maxOpeners {
			return true
		}
	}
	return false
}

// htmlFinder parses no more than it takes to tell HTML from code.
var htmlFinder = sync.OnceValue(func() parser.Parser {
	inline := parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewRawHTMLParser(), 400))
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), inline)
})

func repair(markdown string) string {
	// What becomes of a paragraph after the text shows what the text leaves open.
	source := []byte(markdown + "\n\nnext")
	document := htmlFinder().Parse(text.NewReader(source))
	if strays := strayTags(rawHTML(document, source)); len(strays) > 0 {
		return escaped(markdown, strays)
	}
	switch last := document.LastChild().(type) {
	case *ast.FencedCodeBlock:
		return markdown + "\n" + openingFence(source, last)
	case *ast.HTMLBlock:
		start := last.Lines().At(0).Start
		return escaped(markdown, []tag{{at: start + strings.IndexByte(markdown[start:], '<'), inline: true}})
	}
	return markdown
}

var fencePattern = regexp.MustCompile("`{3,}|~{3,}")

// openingFence returns the fence of a block that has at least one line.
func openingFence(source []byte, block *ast.FencedCodeBlock) string {
	before := string(source[:block.Lines().At(0).Start])
	before = before[:strings.LastIndexByte(before, '\n')]
	return fencePattern.FindString(before[strings.LastIndexByte(before, '\n')+1:])
}

// piece is a stretch of a document that a browser would be given as it is.
type piece struct {
	start int
	html  string
	// container is the quote, list item or document that holds it.
	container ast.Node
}

func (p piece) end() int { return p.start + len(p.html) }

// pieceOf joins lines. The marks of quotes between them are blanked, since they close no tag.
func pieceOf(lines []text.Segment, container ast.Node, source []byte) piece {
	var html strings.Builder
	for _, line := range lines {
		html.WriteString(strings.Repeat(" ", max(line.Start-lines[0].Start-html.Len(), 0)))
		html.Write(source[line.Start:line.Stop])
	}
	return piece{lines[0].Start, html.String(), container}
}

func rawHTML(document ast.Node, source []byte) (pieces []piece) {
	// The function returns no error, so neither does the walk.
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var lines []text.Segment
		block := node
		switch raw := node.(type) {
		case *ast.HTMLBlock:
			lines = raw.Lines().Sliced(0, raw.Lines().Len())
			if raw.HasClosure() {
				lines = append(slices.Clip(lines), raw.ClosureLine)
			}
		case *ast.RawHTML:
			lines, block = raw.Segments.Sliced(0, raw.Segments.Len()), raw.Parent()
		}
		if entering && len(lines) > 0 {
			pieces = append(pieces, pieceOf(lines, block.Parent(), source))
		}
		return ast.WalkContinue, nil
	})
	return pieces
}

// tag is where an HTML tag starts.
type tag struct {
	at int
	// inline means that a backslash escapes it. Within a block of HTML only an entity does.
	inline bool
}

// markup matches a comment, a whole script, a declaration or a tag. One that never ends lacks the last >.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<!--(?:-?>|.*?--!?>)?|<script(?:\s[^<>]*)?>.*?</script>|` +
		`<[?!](?:[^<>]*>)?|<(/?)([a-z][a-z0-9-]*)[^<>]*>?`)
})

// enclosing lists the elements that hide or restyle all up to their end tag.
var enclosing = strings.Fields(`script style pre textarea title xmp iframe noembed noframes noscript plaintext
	template select details summary dialog div span section form button table svg math object video audio canvas
	blockquote ul ol h1 h2 h3 h4 h5 h6 a b i s u em strong del code sub sup`)

// strayTags returns the tags in pieces that lack their other half in the same container, in order.
func strayTags(pieces []piece) (strays []tag) {
	type element struct {
		name      string
		container ast.Node
	}
	open := map[element][]tag{}
	for _, piece := range pieces {
		html := piece.html
		indent := len(html) - len(strings.TrimLeft(html, " \t"))
		for _, match := range markup().FindAllStringSubmatchIndex(html, -1) {
			found := tag{piece.start + match[0], match[0] == indent}
			name := ""
			if match[4] >= 0 {
				name = strings.ToLower(html[match[4]:match[5]])
			}
			key, closes := element{name, piece.container}, match[3] > match[2]
			switch {
			case html[match[1]-1] != '>':
				strays = append(strays, found)
			case !slices.Contains(enclosing, name):
			case !closes:
				open[key] = append(open[key], found)
			case len(open[key]) > 0:
				open[key] = open[key][:len(open[key])-1]
			default:
				strays = append(strays, found)
			}
		}
	}
	for _, tags := range open {
		strays = append(strays, tags...)
	}
	slices.SortFunc(strays, func(a, b tag) int { return a.at - b.at })
	// Escaping the start of a block makes Markdown of the rest of it, which may be code.
	return slices.DeleteFunc(strays, laterInBlock(pieces, strays))
}

// laterInBlock returns a test for the tags of a piece whose first tag is among strays.
func laterInBlock(pieces []piece, strays []tag) func(tag) bool {
	later := map[tag]bool{}
	current, end := 0, 0
	for _, stray := range strays {
		for pieces[current].end() <= stray.at {
			current++
		}
		later[stray] = stray.at < end
		if stray.inline {
			end = pieces[current].end()
		}
	}
	return func(t tag) bool { return later[t] }
}

func escaped(markdown string, tags []tag) string {
	var out strings.Builder
	copied := 0
	for _, t := range tags {
		out.WriteString(markdown[copied:t.at])
		if t.inline {
			out.WriteString(`\<`)
		} else {
			out.WriteString("&lt;")
		}
		copied = t.at + 1
	}
	return out.String() + markdown[copied:]
}
