package markdown

import (
	"fmt"
	"html"
	"regexp"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// nodeRenderer replaces goldmark's rendering of the nodes that could reach out of
// the page, and of those that the page does more with. Its writer keeps the first
// error, which goldmark returns when it flushes.
type nodeRenderer struct {
	// inline leaves out paragraphs and links.
	inline bool
}

type renderFunc func(w util.BufWriter, source []byte, node ast.Node, entering bool)

// RegisterFuncs implements renderer.NodeRenderer.
func (r *nodeRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	renderers := map[ast.NodeKind]renderFunc{
		ast.KindLink: r.link, ast.KindImage: r.link, ast.KindAutoLink: r.autoLink, ast.KindHeading: heading,
		ast.KindFencedCodeBlock: codeBlock, ast.KindCodeBlock: codeBlock, extast.KindTaskCheckBox: checkBox, extast.KindTable: table,
		kindMath: inlineMath, kindMathBlock: blockMath,
	}
	if r.inline {
		renderers[ast.KindParagraph] = func(util.BufWriter, []byte, ast.Node, bool) {}
	}
	for kind, render := range renderers {
		registry.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			render(w, source, node, entering)
			return ast.WalkContinue, nil
		})
	}
}

var webAddress = regexp.MustCompile(`(?i)^(https?://[^\s/]|mailto:)`)

// tagsFor returns what goes around a link's text. A file, a command or a script
// is only named, in a tooltip.
func (r *nodeRenderer) tagsFor(destination []byte, nested bool) (open, end string) {
	if r.inline || nested || !webAddress.Match(destination) {
		return `<span class="ref" title="` + html.EscapeString(string(destination)) + `">`, `</span>`
	}
	return `<a href="` + html.EscapeString(string(util.URLEscape(destination, true))) +
		`" target="_blank" rel="noopener noreferrer">`, `</a>`
}

// link also shows an image as a link to it.
func (r *nodeRenderer) link(w util.BufWriter, _ []byte, node ast.Node, entering bool) {
	var destination []byte
	label := ""
	switch link := node.(type) {
	case *ast.Link:
		destination = link.Destination
	case *ast.Image:
		destination, label = link.Destination, "Image: "
	}
	open, end := r.tagsFor(destination, node.Parent().Kind() == ast.KindLink)
	if !entering {
		fmt.Fprint(w, end)
		return
	}
	if !node.HasChildren() {
		label += html.EscapeString(string(destination[:min(len(destination), maxBareLink)]))
	}
	fmt.Fprint(w, open, label)
}

const maxBareLink = 120

func (r *nodeRenderer) autoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) {
	if link, ok := node.(*ast.AutoLink); ok && entering {
		destination := link.URL(source)
		if link.AutoLinkType == ast.AutoLinkEmail {
			destination = append([]byte("mailto:"), destination...)
		}
		open, end := r.tagsFor(destination, false)
		fmt.Fprint(w, open, html.EscapeString(string(link.Label(source))), end)
	}
}

// heading ranks an answer's headings below the page's and the turn's.
func heading(w util.BufWriter, _ []byte, node ast.Node, entering bool) {
	if head, ok := node.(*ast.Heading); ok {
		fmt.Fprintf(w, pick(entering, "<h%d>", "</h%d>"), min(max(head.Level+1, 3), 6))
	}
}

func checkBox(w util.BufWriter, _ []byte, node ast.Node, entering bool) {
	if box, ok := node.(*extast.TaskCheckBox); ok && entering {
		fmt.Fprintf(w, `<input type="checkbox" disabled %s> `, pick(box.IsChecked, `checked aria-label="Done"`, `aria-label="To do"`))
	}
}

// table lets a wide table scroll by itself.
func table(w util.BufWriter, _ []byte, _ ast.Node, entering bool) {
	fmt.Fprint(w, pick(entering, `<div class="scroll" tabindex="0"><table>`, `</table></div>`))
}

func pick(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
