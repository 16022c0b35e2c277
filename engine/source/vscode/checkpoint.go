package vscode

import (
	"bytes"
	"errors"
	"io"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
)

// A log seldom changes a request once others have followed it. So saving seals the older ones:
// each keeps the turn that it gave, and of its JSON only what the replay asks of any request.

// errSealed means that the log has to be replayed from its start.
var errSealed = errors.New("the log changes a request that its checkpoint has only as a turn")

// The last requests stay open, as do those that the last lines have changed.
const (
	openRequests = 4
	openLines    = 256
)

// savedLog is a Log. It names requests by their place in Requests, from 1; 0 is none.
type savedLog struct {
	Format   chat.Format
	Place    wire.Place
	Warnings wire.Warnings
	Size     int64
	// Root lacks the requests if they are a list, which is then Listed.
	Root     []byte
	HasList  bool
	Listed   []int
	Requests []savedRequest
	Dropped  []savedDrop
	LastFull []int

	Began, Headless, Untested, Placed bool
	PassedOver, Gap, Finishing, Spent int
}

type savedRequest struct {
	// JSON is bytes, so that it keeps its spelling.
	JSON                      []byte
	FirstLine, Place, Changed int              `json:",omitzero"`
	Sealed                    *savedConversion `json:",omitzero"`
}

type savedConversion struct {
	Turn         chat.Turn
	Trace        chat.Provenance `json:",omitzero"`
	Conversation string          `json:",omitzero"`
	Credits      *float64        `json:",omitzero"`
	Pieces, Size int
}

type savedDrop struct{ Request, Previous, Index, Line, Overwritten int }

// seal lets go of the JSON of the requests that are not likely to change.
func (l *Log) seal() {
	requests := l.replay.requests()
	open := map[*node]bool{}
	for _, req := range requests[max(0, len(requests)-openRequests):] {
		open[req] = true
	}
	for req, known := range l.converted {
		changed := l.replay.changed[req]
		inUse := open[req] || changed != known.changed || (changed > 0 && changed > l.place.Lines()-openLines)
		if inUse || known.sealed || known.tooLarge != nil || !req.is('{') {
			continue
		}
		l.sealRequest(req, known)
	}
}

// sealRequest leaves of an object only what the replay asks of any request.
func (l *Log) sealRequest(req *node, known *convertedRequest) {
	stub := newObject()
	for _, name := range []string{"requestId", stateKey} {
		if value := req.field(name); value != nil {
			stub.fields[name] = reopened(value.appendJSON(nil), &budget{})
		}
	}
	for _, name := range []string{"message", "result"} {
		if req.field(name) != nil {
			stub.fields[name] = newObject()
		}
	}
	*req, known.sealed = *stub, true
	l.sealedBytes += int64(known.size)
}

// reopened returns the node of some JSON that a node gave.
func reopened(text []byte, b *budget) *node {
	n, err := readNode(jsontext.NewDecoder(bytes.NewBuffer(text), wire.Tolerant), partDepth-2, b)
	if err != nil {
		return nil
	}
	return n
}

// Save implements agent.Saver.
func (l *Log) Save(to io.Writer) error {
	l.seal()
	r := l.replay
	saved := savedLog{
		Format: chat.FormatLog, Place: l.place, Warnings: r.warnings, Size: l.size, HasList: r.root.field(requestsKey).is('['),
		Began: r.began, Headless: r.headless, Untested: r.untested, Placed: r.placed, PassedOver: r.passedOver, Gap: r.gap,
		Spent: r.budget.spent,
	}
	numbers := map[*node]int{}
	number := func(req *node) int {
		if req != nil && numbers[req] == 0 {
			saved.Requests = append(saved.Requests, l.savedRequest(req))
			numbers[req] = len(saved.Requests)
		}
		return numbers[req]
	}
	for _, req := range r.requests() {
		saved.Listed = append(saved.Listed, number(req))
	}
	for _, req := range r.lastFull {
		saved.LastFull = append(saved.LastFull, number(req))
	}
	for _, d := range r.dropped {
		saved.Dropped = append(saved.Dropped, savedDrop{number(d.request), number(d.previous), d.index, d.line, d.overwritten})
	}
	saved.Finishing = number(r.finishing)
	root := &node{kind: '{', fields: maps.Clone(r.root.fields)}
	if saved.HasList {
		delete(root.fields, requestsKey)
	}
	saved.Root = root.appendJSON(nil)
	return json.MarshalWrite(to, &saved, wire.Tolerant)
}

func (l *Log) savedRequest(req *node) savedRequest {
	r := l.replay
	saved := savedRequest{JSON: req.appendJSON(nil), FirstLine: r.firstLine[req], Place: r.places[req], Changed: r.changed[req]}
	if known := l.converted[req]; known != nil && known.sealed {
		saved.Sealed = &savedConversion{known.turn, known.turn.Trace, known.conversation, known.credits, known.pieces, known.size}
		saved.Sealed.Turn.Answer = ""
	}
	return saved
}

// restoreLog returns the log that Save wrote, or false.
func restoreLog(text []byte, options wire.Options) (agent.Continuation, bool) {
	var saved savedLog
	if json.Unmarshal(text, &saved, wire.Tolerant) != nil || saved.Format != chat.FormatLog {
		return nil, false
	}
	l := NewLog(options)
	r := l.replay
	nodes := make([]*node, 1, 1+len(saved.Requests))
	for _, one := range saved.Requests {
		req := reopened(one.JSON, &r.budget)
		if req == nil {
			return nil, false
		}
		nodes, r.firstLine[req], r.places[req], r.changed[req] = append(nodes, req), one.FirstLine, one.Place, one.Changed
		if s := one.Sealed; s != nil {
			s.Turn.Trace, s.Turn.Answer = s.Trace, chat.AnswerOf(s.Turn.Parts)
			known := conversion{turn: s.Turn, conversation: s.Conversation, credits: s.Credits, pieces: s.Pieces}
			l.converted[req] = &convertedRequest{conversion: known, size: s.Size, changed: one.Changed, sealed: true}
			l.sealedBytes += int64(s.Size)
		}
	}
	named := func(numbers []int) (requests []*node) {
		for _, number := range numbers {
			requests = append(requests, nodes[number])
		}
		return requests
	}
	if r.root = reopened(saved.Root, &r.budget); !r.root.is('{') {
		return nil, false
	}
	if saved.HasList {
		r.root.fields[requestsKey] = &node{kind: '[', items: named(saved.Listed)}
	}
	for _, d := range saved.Dropped {
		r.dropped = append(r.dropped, droppedRequest{nodes[d.Request], nodes[d.Previous], d.Index, d.Line, d.Overwritten})
	}
	r.lastFull, r.finishing, r.warnings, r.budget.spent = named(saved.LastFull), nodes[saved.Finishing], saved.Warnings, saved.Spent
	r.began, r.headless, r.untested, r.placed = saved.Began, saved.Headless, saved.Untested, saved.Placed
	r.passedOver, r.gap, l.place, l.size = saved.PassedOver, saved.Gap, saved.Place, saved.Size
	return l, true
}
