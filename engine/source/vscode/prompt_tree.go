package vscode

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/source/internal/wire"
)

// resultValue is a string, or the text of a prompt-tsx tree.
type resultValue string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *resultValue) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return (*wire.Text)(v).UnmarshalJSONFrom(dec)
	}
	tree, err := dec.ReadValue()
	if err != nil {
		return err
	}
	quoted, _, _ := appendTreeText(nil, tree) // the decoder has found it sound
	*v = resultValue(wire.Unquote(quoted))
	return nil
}

// flattenTrees replaces each prompt-tsx tree in JSON text by the string that it stands for, using scratch for the result.
// The trees have a node for each line of each file read, and are most of a chat's bytes, so no decoder gets to see them.
// From a broken one on, the text is left for the decoder to report.
func flattenTrees(text []byte, scratch *[]byte) []byte {
	out, copied := *scratch, 0
	for at := 0; ; {
		// Quotes are too frequent in JSON to search for quickly.
		found := bytes.Index(text[at:], []byte(`$mid"`))
		if found < 0 {
			break
		}
		at += found + len(`$mid"`)
		c := cursor{text: text, at: at}
		if !bytes.HasSuffix(text[:at], []byte(`"$mid"`)) || !c.take(':') || len(c.scalar()) == 0 || !c.take(',') || string(c.key()) != "value" {
			continue
		}
		start := c.at
		if !c.take('{') || string(c.key()) != "node" {
			continue
		}
		more, size, sound := appendTreeText(append(out, text[copied:start]...), text[start:])
		if !sound {
			break
		}
		out, copied, at = more, start+size, start+size
	}
	if copied == 0 {
		return text
	}
	out = append(out, text[copied:]...)
	*scratch = out
	return out
}

// appendTreeText appends the tree that text starts with as a JSON string, and returns the tree's size.
func appendTreeText(out, text []byte) (_ []byte, size int, sound bool) {
	t := treeText{cursor: cursor{text: text}, out: append(out, '"'), first: len(out) + 1}
	sound = t.readNode(false, 0)
	return append(t.out, '"'), t.at, sound
}

// treeText gathers a tree's text, with its escapes as they are.
type treeText struct {
	cursor
	// out has the text from first on.
	out   []byte
	first int
}

// treeNode is what has been read of a node. Its members can come in any order.
type treeNode struct {
	// start is where its text begins.
	start      int
	kind, ctor byte
	lineBreak  bool
}

// The types and constructors of prompt-tsx nodes, which are single digits.
const (
	textNode     = '2'
	opaqueNode   = '3'
	imageCtor    = '3'
	documentCtor = '4'
)

// readNode reads a node, or the object around the root, whose "node" is its only child.
func (t *treeText) readNode(first bool, depth int) bool {
	if depth > maxDepth || !t.take('{') {
		return t.skip(depth)
	}
	node := treeNode{start: len(t.out), lineBreak: first}
	for more := t.peek() != '}'; more; more = t.take(',') {
		if !t.readMember(&node, depth+1) {
			return false
		}
	}
	switch {
	case node.kind == opaqueNode:
		t.out = t.out[:node.start]
	case node.kind == textNode && node.lineBreak && node.start > t.first && !endsLine(t.out[t.first:node.start]):
		t.out = slices.Insert(t.out, node.start, '\\', 'n')
	case node.ctor == imageCtor:
		t.out = append(t.out[:node.start], "[image]"...)
	case node.ctor == documentCtor:
		t.out = append(t.out[:node.start], "[document]"...)
	}
	return t.take('}')
}

func (t *treeText) readMember(node *treeNode, depth int) bool {
	name := t.key()
	if name == nil {
		return false
	}
	kind, start := t.peek(), t.at
	switch {
	case string(name) == "node":
		return t.readNode(false, depth)
	case string(name) == "children" && t.take('['):
		for first, more := true, t.peek() != ']'; more; first, more = false, t.take(',') {
			if !t.readNode(first, depth+1) {
				return false
			}
		}
		return t.take(']')
	case !t.skip(depth):
		return false
	}
	switch value := t.text[start:t.at]; {
	case kind == '"' && string(name) == "text":
		t.out = append(t.out, value[1:len(value)-1]...)
	case kind == 't' && string(name) == "lineBreakBefore":
		node.lineBreak = true
	case len(value) == 1 && string(name) == "type":
		node.kind = kind
	case len(value) == 1 && string(name) == "ctor":
		node.ctor = kind
	}
	return true
}

// endsLine reports whether the content of a JSON string ends in a line feed.
func endsLine(content []byte) bool {
	letters := 1
	if last := content[len(content)-1]; last != 'n' {
		letters = len("u000a")
		if last|0x20 != 'a' || !bytes.HasSuffix(content[:len(content)-1], []byte("u000")) {
			return false
		}
	}
	return isEscaped(content, len(content)-letters)
}
