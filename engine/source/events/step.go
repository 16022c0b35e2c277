package events

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/toolcall"
)

// maxNesting is how deep subagents are nested; deeper ones stay at that level.
const maxNesting = 16

// step is a part that later events can still add to.
type step struct {
	part     chat.Part
	segment  *segment
	parent   *step
	depth    int
	children []*step
	// prompted and failed are of a subagent's call; started and ended, of any call.
	prompted, failed, started, ended bool
	// inBackground means that the call's subagent works on, whether or not the call has returned.
	inBackground bool
}

func (s *step) add(part chat.Part) *step {
	if s.depth > maxNesting {
		return s.parent.add(part)
	}
	s.segment.calls.steps++
	child := &step{part: part, segment: s.segment, parent: s, depth: s.depth + 1}
	s.children = append(s.children, child)
	return child
}

func (s *step) addText(kind chat.PartType, text string) {
	text = strings.TrimSpace(text)
	// Reasoning can come as an event and again inside the message.
	repeated := kind == chat.ThinkingPart && len(s.children) > 0 && s.children[len(s.children)-1].part.Text == text
	if text != "" && !repeated {
		s.add(chat.Part{Type: kind, Text: text})
	}
}

// addNotice returns nil, and adds nothing, if there is no text.
func (s *step) addNotice(kind, title, text string) *step {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return s.add(chat.Part{Type: chat.NoticePart, Kind: kind, Title: title, Text: text})
}

// says reports whether a text right below s holds text.
func (s *step) says(text string) bool {
	return slices.ContainsFunc(s.children, func(child *step) bool {
		return child.part.Type == chat.TextPart && strings.Contains(child.part.Text, text)
	})
}

// within reports whether s is other or lies below it.
func (s *step) within(other *step) bool {
	return s != nil && (s == other || s.parent.within(other))
}

// description is what toolcall.Describe made of a call.
type description struct {
	plain, call chat.Part
	edits       []chat.Part
}

// describe is toolcall.Describe, which decodes a call's arguments, for a call that may be as it was in the last reading.
func (s *step) describe(call *chat.Part) (edits []chat.Part) {
	described := s.segment.calls.described
	if described == nil {
		return toolcall.Describe(call)
	}
	known := described[s]
	if known == nil || !known.plain.Equal(call) {
		known = &description{plain: *call, call: *call}
		known.edits, described[s] = toolcall.Describe(&known.call), known
	}
	*call = known.call
	return known.edits
}

// parts returns what lies below s, with each call followed by the edits it made.
func (s *step) parts() []chat.Part {
	parts := slices.Grow([]chat.Part(nil), len(s.children))
	for _, child := range s.children {
		part := child.part
		part.Parts = child.parts()
		if child.inBackground {
			part.Outcome = cmp.Or(part.Outcome, chat.OutcomeUnfinished)
		}
		var edits []chat.Part
		if part.Type == chat.ToolPart {
			edits = child.describe(&part)
		}
		if part.Outcome != "" {
			edits = nil
		}
		part.Hidden = len(edits) > 0
		parts = append(append(parts, part), edits...)
	}
	return parts
}
