package vscode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/source/internal/wire"
)

// The kinds of log entry.
const (
	noKind = iota - 1
	resetKind
	setKind
	pushKind
	unsetKind
)

// Limits on a log entry. A chat of 3,000 turns is already very long.
const (
	maxIndex      = 100_000
	maxPathLength = 32
)

// partDepth is how far below the root the response parts lie. Opening a value
// down to there as it is read saves scanning it again for each later mutation.
const partDepth = 4

// step is a key or, if index is not negative, an array index.
type step struct {
	key   string
	index int
}

// mutation is one entry of the log.
type mutation struct {
	kind  int
	path  []step
	value *node
	// cut is the length that a push first cuts its array to; negative for none.
	cut int
}

func parseMutation(record []byte, b *budget) (mutation, error) {
	m := mutation{kind: noKind, cut: -1}
	dec := jsontext.NewDecoder(bytes.NewBuffer(record), wire.Tolerant)
	opening, err := dec.ReadToken()
	if err == nil && opening.Kind() != '{' {
		return m, errors.New("not a log entry")
	}
	for err == nil && dec.PeekKind() != '}' {
		err = m.readField(dec, b)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	if err != nil {
		return m, err
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return m, errors.New("more text follows the entry")
	}
	return m, nil
}

func (m *mutation) readField(dec *jsontext.Decoder, b *budget) error {
	name, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch name.String() {
	case "kind":
		m.kind, err = readIndex(dec)
	case "i":
		m.cut, err = readIndex(dec)
	case "k":
		m.path, err = readPath(dec)
	case "v":
		m.value, err = readNode(dec, partDepth-len(m.path), b)
	default:
		err = dec.SkipValue()
	}
	return err
}

// readIndex reads a whole number within the limit, or -1 for null.
func readIndex(dec *jsontext.Decoder) (int, error) {
	raw, err := dec.ReadValue()
	if err != nil || raw.Kind() == 'n' {
		return -1, err
	}
	number, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || number < 0 || number > maxIndex || number != math.Trunc(number) {
		return -1, fmt.Errorf("%.30s is not a whole number from 0 to the limit of %d", raw, maxIndex)
	}
	return int(number), nil
}

func readPath(dec *jsontext.Decoder) ([]step, error) {
	opening, err := dec.ReadToken()
	if err == nil && opening.Kind() != '[' {
		return nil, errors.New(`"k" is not a list`)
	}
	var path []step
	for err == nil && dec.PeekKind() != ']' {
		if len(path) == maxPathLength {
			return nil, fmt.Errorf("the path is longer than the limit of %d steps", maxPathLength)
		}
		next := step{index: -1}
		if dec.PeekKind() == '"' {
			var key jsontext.Token
			key, err = dec.ReadToken()
			next.key = key.String()
		} else {
			next.index, err = readIndex(dec)
		}
		path = append(path, next)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return path, err
}

var errNoParent = errors.New("the entry changes something that is not there")

// applyTo performs a set, push or unset on the tree at root.
func (m mutation) applyTo(root *node) error {
	parent, last := root, m.path[len(m.path)-1]
	for _, next := range m.path[:len(m.path)-1] {
		parent = parent.child(next)
	}
	value := m.value
	switch m.kind {
	case unsetKind:
		value = nil
	case pushKind:
		if value = parent.child(last); !value.is('[') {
			value = newArray()
		}
		if m.cut >= 0 && m.cut < len(value.items) {
			value.items = value.items[:m.cut]
		}
		value.items = append(value.items, m.value.list()...)
	}
	return parent.setChild(last, value)
}

func (n *node) child(at step) *node {
	if at.index < 0 {
		return n.field(at.key)
	}
	if items := n.list(); at.index < len(items) {
		return items[at.index]
	}
	return nil
}

func (n *node) setChild(at step, value *node) error {
	switch {
	case at.index < 0 && n.is('{'):
		n.fields[at.key] = value
		if value == nil {
			delete(n.fields, at.key)
		}
	case at.index >= 0 && n.is('[') && at.index < len(n.items):
		n.items[at.index] = value
	case at.index >= 0 && n.is('[') && at.index == len(n.items):
		n.items = append(n.items, value)
	default:
		return errNoParent
	}
	return nil
}
