package private

import (
	"bytes"
	"strings"

	"cce/engine/lazyregexp"
)

// openBlock is a span that one text block of a prompt has left open for the next.
type openBlock struct {
	list, open int
	// wrapped means that it began in a block of the program's.
	wrapped bool
}

var element = lazyregexp.New(`^(?:\s|\\n)*(?:<|\\u003c)/?([\w-]+)`)

// isWrapped reports whether a block is an element, in which programs put their own text.
func isWrapped(content []byte) bool {
	match := element.FindSubmatch(content[:min(len(content), 64)])
	return match != nil && !bytes.EqualFold(match[1], []byte("private"))
}

// continueBlock removes the part of a block that belongs to an earlier one's span.
// Only a closing tag takes a span into or out of the program's own blocks.
func (r *Redactor) continueBlock(content []byte, at span, closed map[int]int) []byte {
	if at.list != r.block.list {
		r.block = openBlock{}
	}
	if r.block.open == 0 || (closed[at.list] < at.start && (r.block.wrapped || isWrapped(content))) {
		return content
	}
	text, _ := unquote(content)
	r.secrets.learn(strings.Repeat("<private>", r.block.open) + text)
	content, r.block.open = typedTags.skip(content, r.block.open)
	return content
}
