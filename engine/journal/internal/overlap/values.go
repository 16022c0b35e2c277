package overlap

import (
	"bytes"
	"slices"
)

// value is an object, a list or a string in a text.
type value struct {
	start, end int
	// list is the offset of the list that it is an item of.
	list int
}

const (
	// The values of list for a line, and for an object's member.
	topLevel = -1
	noList   = -2

	// minValue is the size of the smallest value that is looked for. It grows so that a level has at most maxValues.
	minValue  = 48
	maxValues = 1 << 18
	maxDepth  = 12
)

// valuesOf returns the values of at least some size, each before those inside it. Unlike a decoder it reads on
// past damage, as a log with a torn line and a file that was caught half written are both stored.
func valuesOf(text []byte, smallest int) (values []value) {
	// open holds the places in values of those that have not ended, and deeper counts the ones past maxDepth.
	var open []int
	deeper := 0
	list := func() int {
		if len(open) == 0 {
			return topLevel
		}
		if start := values[open[len(open)-1]].start; text[start] == '[' {
			return start
		}
		return noList
	}
	for at := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '"':
			end := stringEnd(text, at)
			if end-at >= smallest && deeper == 0 && !bytes.HasPrefix(bytes.TrimLeft(text[end:], " \t\r\n"), []byte(":")) {
				values = append(values, value{at, end, list()})
			}
			at = end - 1
		case '{', '[':
			if c == '{' && at > 0 && text[at-1] == '\n' {
				open, deeper = open[:0], 0
			}
			if len(open) == maxDepth {
				deeper++
			} else {
				values = append(values, value{start: at, list: list()})
				open = append(open, len(values)-1)
			}
		case '}', ']':
			if deeper > 0 {
				deeper--
			} else if len(open) > 0 {
				last := open[len(open)-1]
				open, values[last].end = open[:len(open)-1], at+1
				if at+1-values[last].start < smallest {
					values = values[:last]
				}
			}
		}
	}
	return slices.DeleteFunc(values, func(v value) bool { return v.end == 0 })
}

// stringEnd returns the offset after the string that starts at one, or that of its line's end if it is torn.
func stringEnd(text []byte, start int) int {
	for at := start + 1; ; {
		piece := text[at:]
		quote := bytes.IndexByte(piece, '"')
		if quote >= 0 {
			piece = piece[:quote]
		}
		if feed := bytes.IndexByte(piece, '\n'); feed >= 0 {
			return at + feed
		} else if quote < 0 {
			return len(text)
		}
		if at += quote + 1; (len(piece)-len(bytes.TrimRight(piece, `\`)))%2 == 0 {
			return at
		}
	}
}
