package private

import (
	"bytes"
	"slices"

	"cce/engine/lazyregexp"
)

// scanner finds the strings of JSON or JSON lines, one line at a time, and says
// where each lies. It reads on through damage, as what is left of a prompt is private too.
type scanner struct {
	// open holds the objects and lists that have begun. Those past maxDepth are only counted.
	open   []container
	deeper int
	// inString means that the last line ended inside a string, which lies at carried.
	inString bool
	carried  place
	// target is the place that a log entry's path names, and event the record's type.
	target    place
	hasTarget bool
	event     string
	// lists counts the lists of a prompt's pieces or blocks, to tell one from the next.
	lists int
	// answerList is the list of blocks that has the result of a question to the user, where nothing in that result says so.
	answerList int
	// hasRows means that a row has been read.
	hasRows bool
}

// maxDepth is deeper than any prompt lies.
const maxDepth = 64

type container struct {
	isObject, wantsKey bool
	// place is its own. Key and member are the name and place of the value being read.
	place, member place
	key           string
	// fromUser and fromModel say whose message it is, once a member has.
	fromUser, fromModel bool
	// isRow marks a row of a chat on the screen, whose member "say" tells what its text is.
	isRow bool
}

// span is the content of a string, or text outside any.
type span struct {
	start, end int
	place      place
	key        string
	// list identifies the pieces or blocks that it is one of.
	list int
	// continued means that it began on an earlier line, and unfinished that no quote ends it on this one.
	continued, unfinished bool
	// isKey marks a member's name, and stray the text between strings.
	isKey, stray bool
	// inBlock marks the text of one block of a prompt.
	inBlock bool
}

func (s *scanner) clone() scanner {
	copied := *s
	copied.open = slices.Clone(s.open)
	return copied
}

func (s *scanner) reset() { *s = scanner{open: s.open[:0], lists: s.lists, hasRows: s.hasRows} }

// inRecord reports whether the next line goes on with a record.
func (s *scanner) inRecord() bool { return s.inString || len(s.open) > 0 }

// startsRecord holds for no line inside a string, where the quote would be escaped.
func startsRecord(line []byte) bool { return bytes.HasPrefix(line, []byte(`{"`)) }

func (s *scanner) scan(line []byte, visit func(span)) {
	trimmed := bytes.TrimSpace(line)
	switch {
	case startsRecord(line):
		s.reset()
	case !s.inRecord() && len(trimmed) > 0 && trimmed[0] != '{' && trimmed[0] != '[':
		// The record's start is lost, or it had a raw line break after a brace.
		s.inString, s.carried = true, promptCopy
	}
	at := 0
	if s.inString {
		at = s.scanString(line, span{place: s.carried, list: s.lists, continued: true}, visit)
	}
	for at < len(line) {
		size, found := stringSize(line[at:])
		visit(span{start: at, end: at + size, place: promptCopy, stray: true})
		s.punctuate(line[at : at+size])
		if !found {
			return
		}
		at = s.scanString(line, s.spanAt(at+size+1), visit)
	}
}

func (s *scanner) spanAt(start int) span {
	next := span{start: start, list: s.lists}
	if len(s.open) > 0 {
		top := s.open[len(s.open)-1]
		next.place, next.key, next.isKey = top.member, top.key, top.wantsKey
		if next.place == output && s.answerList > 0 && s.answerList == s.lists {
			next.place = answers
		}
		next.inBlock = top.place == blocks && top.member == prompt && !top.wantsKey
	}
	return next
}

// scanString visits a string from its start, and returns where to go on.
func (s *scanner) scanString(line []byte, next span, visit func(span)) int {
	size, closed := stringSize(line[next.start:])
	next.end, next.unfinished = next.start+size, !closed
	if closed && size > 0 && gluedRecord(line[next.end-1:]) {
		next.end, next.unfinished = next.end-1, true
		visit(next)
		s.reset()
		return next.end
	}
	visit(next)
	s.inString, s.carried = !closed, next.place
	s.note(next, line)
	return next.end + 1
}

// gluedRecord reports whether a brace and a quote start a new record where a torn one breaks off.
func gluedRecord(text []byte) bool {
	return len(text) > 2 && text[0] == '{' && 'a' <= text[2] && text[2] <= 'z'
}

// note takes in the strings that say where later ones lie.
func (s *scanner) note(read span, line []byte) {
	if len(s.open) == 0 || s.deeper > 0 {
		return
	}
	text := line[read.start:min(read.end, read.start+64)]
	top := &s.open[len(s.open)-1]
	if !read.isKey {
		top.noteSpeaker(string(text))
	}
	switch {
	case read.isKey:
		top.key, top.wantsKey = string(text), false
		top.member = s.memberPlace(top, line)
	case top.place == record && top.key == "say":
		top.isRow, top.fromUser, s.hasRows = true, isTypedRow(string(text), !s.hasRows), true
	case top.place < prompt && top.key == "name" && string(text) == "ask_question":
		s.answerList = s.lists + 1
	case top.place == reference && top.key == "kind" && string(text) == "paste":
		top.place = paste
	case len(s.open) == 1 && top.key == "type":
		s.event = string(text)
	case len(s.open) == 2 && s.open[0].key == "k":
		s.target = s.target.child(string(text))
	}
}

// These serve a record whose members were put in another order.
var (
	logPath   = lazyregexp.New(`"k"\s*:\s*\[([^\[\]]*)\]`)
	pathKey   = lazyregexp.New(`"(\w+)"`)
	eventType = lazyregexp.New(`"type"\s*:\s*"([a-z_]+\.[a-z_.]+)"`)
)

func (s *scanner) memberPlace(parent *container, line []byte) place {
	if content, isContent := parent.contentPlace(line, len(s.open)); isContent {
		return content
	}
	if parent.key == "text" && parent.fromUser && parent.isRow {
		return prompt
	}
	if len(s.open) > 1 {
		return parent.place.child(parent.key)
	}
	switch parent.key {
	case "content":
		// Such a record repeats a command that was typed.
		if s.event == "system" {
			return promptCopy
		}
	case "payload":
		if userPayload.Match(line) {
			return sent
		}
	case "k":
		s.target, s.hasTarget = record, true
	case "v":
		if s.hasTarget {
			return s.target
		}
		return targetIn(line)
	case "attrs":
		// A debug log cuts its texts short, so that any of them may have lost a closing tag.
		if s.event == "user_message" || (s.event == "" && bytes.Contains(line, []byte(`"user_message"`))) {
			return userEvent
		}
		return promptCopy
	case "data":
		if s.event == "" {
			if match := eventType.FindSubmatch(line); match != nil {
				s.event = string(match[1])
			}
		}
		if s.event == "" || s.event == "user.message" {
			return userEvent
		}
		if s.event == "human_response.recorded" {
			return dialog
		}
		if s.event == "tool.execution_complete" {
			return output
		}
	}
	return record.child(parent.key)
}

func targetIn(line []byte) place {
	target := record
	if match := logPath.FindSubmatch(line); match != nil {
		for _, key := range pathKey.FindAllSubmatch(match[1], maxDepth) {
			target = target.child(string(key[1]))
		}
	}
	return target
}

// punctuate follows the brackets and commas between two strings.
func (s *scanner) punctuate(text []byte) {
	for _, c := range text {
		switch depth := len(s.open); {
		case c == '{' || c == '[':
			s.begin(c == '{')
		case depth == 0:
		case c == ',' && s.deeper == 0:
			s.open[depth-1].wantsKey = s.open[depth-1].isObject
		case c != '}' && c != ']':
		case s.deeper > 0:
			s.deeper--
		case depth == 1:
			s.reset()
		default:
			s.open = s.open[:depth-1]
		}
	}
}

func (s *scanner) begin(isObject bool) {
	if len(s.open) == maxDepth {
		s.deeper++
		return
	}
	next := container{isObject: isObject, wantsKey: isObject, place: record}
	if len(s.open) > 0 {
		parent := s.open[len(s.open)-1]
		next.place, next.key = parent.member, parent.key
		if (next.place == pieces || next.place == blocks) && parent.place != next.place {
			s.lists++
		}
	}
	next.member = next.place
	s.open = append(s.open, next)
}

// stringSize measures the text up to the next quote that is not escaped, if there is one.
func stringSize(text []byte) (size int, closed bool) {
	for {
		next := bytes.IndexByte(text[size:], '"')
		if next < 0 {
			return len(text), false
		}
		size += next
		if backslashes := size - len(bytes.TrimRight(text[:size], `\`)); backslashes%2 == 0 {
			return size, true
		}
		size++
	}
}
