package vscode

import (
	"slices"
	"sync"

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
	buffer := treeBuffers.Get().(*[]byte)
	defer treeBuffers.Put(buffer)
	tree := treeText{dec: dec, text: (*buffer)[:0]}
	err := tree.readNode(false)
	*v, *buffer = resultValue(tree.text), tree.text
	return err
}

// treeBuffers spares growing a buffer, line by line, for each tree.
var treeBuffers = sync.Pool{New: func() any { return new([]byte) }}

// treeText gathers a tree's text as it is decoded. These trees have a node for
// each line of each file read, and are most of a chat's bytes, so none is built.
type treeText struct {
	dec  *jsontext.Decoder
	text []byte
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
func (t *treeText) readNode(first bool) error {
	if t.dec.PeekKind() != '{' {
		return t.dec.SkipValue()
	}
	node := treeNode{start: len(t.text), lineBreak: first}
	_, err := t.dec.ReadToken()
	for err == nil && t.dec.PeekKind() != '}' {
		err = t.readMember(&node)
	}
	if err != nil {
		return err
	}
	switch {
	case node.kind == opaqueNode:
		t.text = t.text[:node.start]
	case node.kind == textNode && node.lineBreak && node.start > 0 && t.text[node.start-1] != '\n':
		t.text = slices.Insert(t.text, node.start, '\n')
	case node.ctor == imageCtor:
		t.text = append(t.text[:node.start], "[image]"...)
	case node.ctor == documentCtor:
		t.text = append(t.text[:node.start], "[document]"...)
	}
	_, err = t.dec.ReadToken()
	return err
}

func (t *treeText) readMember(node *treeNode) error {
	name, err := t.dec.ReadValue()
	if err != nil {
		return err
	}
	var digit *byte
	isText, isBreak := false, false
	switch string(name) {
	case `"node"`:
		return t.readNode(false)
	case `"children"`:
		return t.readChildren()
	case `"type"`:
		digit = &node.kind
	case `"ctor"`:
		digit = &node.ctor
	case `"text"`:
		isText = true
	case `"lineBreakBefore"`:
		isBreak = true
	}
	value, err := t.dec.ReadValue()
	switch {
	case err != nil:
		return err
	case digit != nil && len(value) == 1:
		*digit = value[0]
	case isBreak && value[0] == 't':
		node.lineBreak = true
	case isText && value[0] == '"':
		// The only error is invalid UTF-8, which is replaced.
		t.text, _ = jsontext.AppendUnquote(t.text, value)
	}
	return nil
}

func (t *treeText) readChildren() error {
	if t.dec.PeekKind() != '[' {
		return t.dec.SkipValue()
	}
	_, err := t.dec.ReadToken()
	for first := true; err == nil && t.dec.PeekKind() != ']'; first = false {
		err = t.readNode(first)
	}
	if err == nil {
		_, err = t.dec.ReadToken()
	}
	return err
}
