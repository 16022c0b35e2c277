package vscode

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/source/internal/wire"
)

// node is a JSON value that stays as text until a mutation reaches into it.
// A nil node is an unset value.
type node struct {
	kind jsontext.Kind
	// raw is nil once an object or array has been opened into fields or items.
	raw    jsontext.Value
	fields map[string]*node
	items  []*node
	// budget pays for opening raw.
	budget *budget
}

// maxNodes is how many values a file may have opened or copied. A real log has about one for each kilobyte.
const maxNodes = 2_000_000

// objectNodes is how many nodes take the memory of an opened object's map.
const objectNodes = 4

// budget counts the nodes of one file.
type budget struct{ spent int }

func (b *budget) spend(nodes int) error {
	if b.spent += nodes; b.spent > maxNodes {
		return wire.Stop(maxNodes, "values")
	}
	return nil
}

func newObject() *node { return &node{kind: '{', fields: map[string]*node{}} }
func newArray() *node  { return &node{kind: '['} }

// readNode reads the next value, opened to the given depth.
func readNode(dec *jsontext.Decoder, depth int, b *budget) (*node, error) {
	if err := b.spend(1); err != nil {
		return nil, err
	}
	kind := dec.PeekKind()
	if depth <= 0 || (kind != '{' && kind != '[') {
		raw, err := dec.ReadValue()
		return &node{kind: kind, raw: wire.Keep(raw), budget: b}, err
	}
	opened, closer := newArray(), jsontext.Kind(']')
	if kind == '{' {
		opened, closer = newObject(), '}'
		b.spent += objectNodes
	}
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != closer {
		err = opened.readChild(dec, depth-1, b)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return opened, err
}

func (n *node) readChild(dec *jsontext.Decoder, depth int, b *budget) error {
	// One item too many is enough for the list to be refused when it is decoded.
	if len(n.items) > wire.MaxList {
		return dec.SkipValue()
	}
	if n.kind == '[' {
		item, err := readNode(dec, depth, b)
		n.items = append(n.items, item)
		return err
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	name := token.String()
	n.fields[name], err = readNode(dec, depth, b)
	return err
}

// is reports whether n is of the given kind, and if so opens it.
func (n *node) is(kind jsontext.Kind) bool {
	if n == nil || n.kind != kind {
		return false
	}
	if n.raw != nil {
		opened, err := readNode(jsontext.NewDecoder(bytes.NewBuffer(n.raw), wire.Tolerant), 1, n.budget)
		if err != nil {
			return false
		}
		*n = *opened
	}
	return true
}

// field returns a member of an object, or nil.
func (n *node) field(name string) *node {
	if !n.is('{') {
		return nil
	}
	return n.fields[name]
}

// list returns the items of an array, or nil.
func (n *node) list() []*node {
	if !n.is('[') {
		return nil
	}
	return n.items
}

// clone copies the structure of n. The text at its leaves is shared.
func (n *node) clone(b *budget) *node {
	if n == nil {
		return nil
	}
	b.spent++
	if n.fields != nil {
		b.spent += objectNodes
	}
	copied := &node{kind: n.kind, raw: n.raw, budget: n.budget, fields: maps.Clone(n.fields), items: slices.Clone(n.items)}
	for name, field := range copied.fields {
		copied.fields[name] = field.clone(b)
	}
	for i, item := range copied.items {
		copied.items[i] = item.clone(b)
	}
	return copied
}

// size is about the length of n as JSON.
func (n *node) size() int {
	if n == nil {
		return len("null")
	}
	size := len(n.raw) + len("{}")
	for name, field := range n.fields {
		size += len(name) + len(`"":,`) + field.size()
	}
	for _, item := range n.items {
		size += item.size()
	}
	return size
}

func (n *node) appendJSON(out []byte) []byte {
	switch {
	case n == nil:
		return append(out, "null"...)
	case n.raw != nil:
		return append(out, n.raw...)
	case n.kind == '[':
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	out = append(out, '{')
	for _, name := range slices.Sorted(maps.Keys(n.fields)) {
		// The only error is invalid UTF-8, which the decoder has already replaced.
		out, _ = jsontext.AppendQuote(out, name)
		out = append(n.fields[name].appendJSON(append(out, ':')), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}

// decoded returns what fits T of n.
func decoded[T any](n *node) T {
	if n == nil {
		return *new(T)
	}
	if n.raw != nil {
		return wire.Loose[T](n.raw)
	}
	return wire.Loose[T](n.appendJSON(nil))
}
