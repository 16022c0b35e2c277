package markdown

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	kindMath      = ast.NewNodeKind("Math")
	kindMathBlock = ast.NewNodeKind("MathBlock")
)

// writeMath leaves TeX as text, for the page's script to typeset.
func writeMath(w util.BufWriter, element, tex string, display bool) {
	fmt.Fprintf(w, `<%s class="math%s">%s</%[1]s>`, element, pick(display, " display", ""), html.EscapeString(tex))
}

type mathNode struct {
	ast.BaseInline
	tex     string
	display bool
}

func (n *mathNode) Kind() ast.NodeKind            { return kindMath }
func (n *mathNode) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

func inlineMath(w util.BufWriter, _ []byte, node ast.Node, entering bool) {
	if math, ok := node.(*mathNode); ok && entering {
		writeMath(w, "span", math.tex, math.display)
	}
}

// mathParser reads $x$ and $$x$$. Single dollars have to hug their formula and
// stand clear of the words around, so that "$5 and $6" and "$HOME/$USER" stay text.
type mathParser struct{}

var (
	displayMath = regexp.MustCompile(`^\$\$([^$]+)\$\$`)
	singleMath  = regexp.MustCompile("^\\$([^\\s$`](?:[^$`]*[^\\s$`\\\\])?)\\$(?:[^\\w$({]|$)")
)

const maxFormula = 2000

func (mathParser) Trigger() []byte { return []byte{'$'} }

func (mathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	line = line[:min(len(line), maxFormula)]
	if match := displayMath.FindSubmatch(line); match != nil {
		block.Advance(len(match[0]))
		return &mathNode{tex: string(match[1]), display: true}
	}
	before := block.PrecendingCharacter()
	if match := singleMath.FindSubmatch(line); match != nil && before != '$' && !unicode.In(before, unicode.Latin, unicode.Digit) {
		block.Advance(len(match[1]) + 2)
		return &mathNode{tex: string(match[1])}
	}
	return nil
}

type mathBlockNode struct{ ast.BaseBlock }

func (n *mathBlockNode) Kind() ast.NodeKind            { return kindMathBlock }
func (n *mathBlockNode) IsRaw() bool                   { return true }
func (n *mathBlockNode) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

func blockMath(w util.BufWriter, source []byte, node ast.Node, entering bool) {
	if entering {
		writeMath(w, "div", string(node.Lines().Value(source)), true)
	}
}

// mathBlockParser reads a formula between two lines of $$. A blank line ends it
// too, so that a stray $$ cannot swallow an answer.
type mathBlockParser struct{}

func isMathFence(line []byte) bool { return string(bytes.TrimSpace(line)) == "$$" }

func (mathBlockParser) Trigger() []byte { return []byte{'$'} }

func (mathBlockParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !isMathFence(line) {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return &mathBlockNode{}, parser.NoChildren
}

func (mathBlockParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	line, segment := reader.PeekLine()
	reader.AdvanceToEOL()
	if isMathFence(line) || util.IsBlank(line) {
		return parser.Close
	}
	node.Lines().Append(segment)
	return parser.Continue | parser.NoChildren
}

func (mathBlockParser) Close(ast.Node, text.Reader, parser.Context) {}
func (mathBlockParser) CanInterruptParagraph() bool                 { return true }
func (mathBlockParser) CanAcceptIndentedLine() bool                 { return false }
