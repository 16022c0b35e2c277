// Package markdown renders chat text as HTML in which it stays text: raw HTML is
// shown as typed, only web and mail links are live, and images are never loaded.
package markdown

import (
	"bytes"
	"context"
	"html"
	"io"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"cce/engine/chat"
)

// newMarkdown has no parsers for raw HTML, so that List<T> is ordinary text.
func newMarkdown(blocks []util.PrioritizedValue, nodes *nodeRenderer, extensions ...goldmark.Extender) goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(append(blocks, util.Prioritized(parser.NewParagraphParser(), 1000))...),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(mathParser{}, 150),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500)),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extensions...),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(nodes, 1))))
}

var blockMarkdown = sync.OnceValue(func() goldmark.Markdown {
	return newMarkdown([]util.PrioritizedValue{
		util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(mathBlockParser{}, 750),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
	}, &nodeRenderer{}, extension.Linkify, extension.Strikethrough, extension.TaskList,
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)))
})

var inlineMarkdown = sync.OnceValue(func() goldmark.Markdown { return newMarkdown(nil, &nodeRenderer{inline: true}) })

// Block renders Markdown, in an element where htmx attributes have no effect.
func Block(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		return write(w, blockMarkdown(), `<div class="prose" hx-disable>`, text, `</div>`)
	})
}

// Inline renders one line of Markdown, with no links, so that it can be a label.
func Inline(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		return write(w, inlineMarkdown(), `<span class="label" hx-disable>`, strings.Join(strings.Fields(text), " "), `</span>`)
	})
}

func write(w io.Writer, markdown goldmark.Markdown, open, text, end string) error {
	text = chat.StripEscapes(text)
	page := bytes.NewBufferString(open)
	if tooLarge(text) {
		page.WriteString(`<span class="typed">` + html.EscapeString(text) + `</span>`)
	} else if err := markdown.Convert([]byte(text), page); err != nil {
		return err
	}
	page.WriteString(end)
	_, err := page.WriteTo(w)
	return err
}
