package vscode

import "bytes"

// maxDepth is the JSON decoder's own limit.
const maxDepth = 10_000

// cursor steps through JSON text several times as fast as a decoder, as it checks
// the structure but not what is inside a string or a number.
type cursor struct {
	text []byte
	at   int
}

// peek passes white space, and returns the next byte or zero.
func (c *cursor) peek() byte {
	text, at := c.text, c.at
	for ; at < len(text); at++ {
		if next := text[at]; next > ' ' || (next != ' ' && next != '\n' && next != '\t' && next != '\r') {
			c.at = at
			return next
		}
	}
	c.at = at
	return 0
}

// take passes a punctuation mark, if it is next.
func (c *cursor) take(mark byte) bool {
	if (c.at < len(c.text) && c.text[c.at] == mark) || c.peek() == mark {
		c.at++
		return true
	}
	return false
}

// quoted passes a string and returns its content, or nil if none is next.
func (c *cursor) quoted() []byte {
	if !c.take('"') {
		return nil
	}
	for start := c.at; ; {
		size := bytes.IndexByte(c.text[c.at:], '"')
		if size < 0 {
			return nil
		}
		c.at += size + 1
		if !isEscaped(c.text, c.at-1) {
			return c.text[start : c.at-1]
		}
	}
}

// isEscaped reports whether an odd number of backslashes comes before a place in text.
func isEscaped(text []byte, at int) (escaped bool) {
	for ; at > 0 && text[at-1] == '\\'; at-- {
		escaped = !escaped
	}
	return escaped
}

// key passes a member's name and its colon, and returns the name or nil.
func (c *cursor) key() []byte {
	if name := c.quoted(); name != nil && c.take(':') {
		return name
	}
	return nil
}

// scalar passes a number or a word, and returns it.
func (c *cursor) scalar() []byte {
	c.peek()
	text, start, end := c.text, c.at, c.at
	for end < len(text) && (text[end]-'0' <= 9 || text[end]|0x20-'a' < 26 || text[end] == '-' || text[end] == '+' || text[end] == '.') {
		end++
	}
	c.at = end
	return text[start:end]
}

// skip passes a value that lies at some depth, and reports whether it is sound.
func (c *cursor) skip(depth int) bool {
	opener := c.peek()
	switch {
	case depth > maxDepth:
		return false
	case opener == '"':
		return c.quoted() != nil
	case opener != '{' && opener != '[':
		return len(c.scalar()) > 0
	}
	c.at++
	closer := opener + ('}' - '{')
	for more := c.peek() != closer; more; more = c.take(',') {
		if (opener == '{' && c.key() == nil) || !c.skip(depth+1) {
			return false
		}
	}
	return c.take(closer)
}
