package vscode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

const (
	requestsKey = "requests"
	responseKey = "response"
	titleKey    = "customTitle"
	stateKey    = "modelState"
)

// replay folds a log into its last state, and keeps the requests that the log
// replaces on the way.
type replay struct {
	root     *node
	warnings wire.Warnings
	budget   budget
	// began is true once an entry has been applied.
	began bool
	// headless means that the first entry was no snapshot.
	headless bool
	// untested means that the list began empty and no entry has yet named a request
	// by its place. If the file was blanked under the editor, places are then too high.
	untested bool
	// placed means that a cut has shown how long the list is that the log lacks the
	// start of. places holds the requests whose place in that list is thus known.
	placed bool
	places map[*node]int
	// passedOver counts the lines that are JSON but no entry.
	passedOver int
	// firstLine holds the line on which each request appeared.
	firstLine map[*node]int
	// changed holds the last line that has changed a request since then.
	changed map[*node]int
	dropped []droppedRequest
	// lastFull holds the last requests of a log that then emptied its list.
	lastFull []*node
	// gap is where in the requests a damaged line may have added some, or -1.
	gap int
	// finishing is the request that has just been marked finished. One save
	// writes that mark first and the end of the answer after it.
	finishing *node
}

type droppedRequest struct {
	request, previous *node
	index, line       int
	// overwritten is the line that wrote the whole list anew, if one did.
	overwritten int
}

func newReplay() *replay {
	return &replay{root: newObject(), firstLine: map[*node]int{}, changed: map[*node]int{}, places: map[*node]int{}, gap: -1}
}

func (r *replay) requests() []*node { return r.root.field(requestsKey).list() }

// apply performs the entry on one line.
func (r *replay) apply(line int, record []byte) error {
	err := r.perform(line, record)
	return cmp.Or(r.budget.spend(0), err)
}

func (r *replay) perform(line int, record []byte) error {
	m, err := parseMutation(record, &r.budget)
	switch {
	case err != nil:
		r.gap = len(r.requests())
		return err
	case m.kind == noKind:
		r.passedOver++
		return nil
	case m.kind > unsetKind:
		return fmt.Errorf("unknown kind of entry: %d", m.kind)
	case m.kind == resetKind:
		return r.reset(line, m.value)
	case !r.began:
		r.began, r.headless, r.gap = true, true, 0
		r.warnings.Add(line, errors.New("the log has no opening snapshot"))
	}
	switch {
	case len(m.path) == 0:
		return nil
	case m.path[0].key != requestsKey:
		return m.applyTo(r.root)
	case len(m.path) == 1:
		return r.changeList(line, m)
	default:
		return r.changeRequest(line, m)
	}
}

func (r *replay) reset(line int, state *node) error {
	if !state.is('{') {
		return errors.New("the snapshot is not an object")
	}
	r.overwrite(line)
	if title := r.root.field(titleKey); title != nil && state.field(titleKey) == nil {
		state.fields[titleKey] = title
	}
	r.root, r.began, r.gap = state, true, -1
	r.untested, r.placed = len(r.requests()) == 0, false
	r.noteNew(line, 0)
	return nil
}

func (r *replay) changeList(line int, m mutation) error {
	if m.kind != pushKind {
		r.overwrite(line)
		err := m.applyTo(r.root)
		r.noteNew(line, 0)
		return err
	}
	keep := len(r.requests())
	if m.cut >= 0 {
		r.placed = r.placed || r.headless || m.cut > keep
		if m.cut > keep {
			r.fillGap(line, m.cut)
		}
		keep = m.cut
	}
	r.dropFrom(keep)
	err := m.applyTo(r.root)
	r.noteNew(line, keep)
	if r.placed && keep < len(r.requests()) {
		r.places[r.requests()[keep]] = keep + 1
	}
	return err
}

func (r *replay) changeRequest(line int, m mutation) error {
	index := m.path[1].index
	if index < 0 {
		return errNoParent
	}
	if index >= len(r.requests()) {
		r.fillGap(line, index+1)
	}
	r.untested = false
	if r.requests()[index] == nil {
		fragment := newObject()
		r.requests()[index], r.firstLine[fragment], r.places[fragment] = fragment, line, index+1
	}
	req := r.requests()[index]
	r.changed[req] = line
	wasFinished := isFinished(req)
	if len(m.path) == 2 || r.replaces(req, m, wasFinished) {
		r.drop(index, req.clone(&r.budget))
	}
	err := m.applyTo(r.root)
	switch {
	case len(m.path) == 2:
		r.firstLine[r.requests()[index]] = line
	case m.path[2].key == responseKey:
		r.finishing = nil
	case m.path[2].key == stateKey && !wasFinished:
		r.finishing = req
	}
	return err
}

// replaces reports whether m overwrites a request's prompt or finished answer.
func (r *replay) replaces(req *node, m mutation, finished bool) bool {
	switch field := m.path[2].key; {
	case field == "message":
		return req.field(field) != nil
	case !finished:
		return false
	case field == stateKey:
		return len(m.path) == 3 && !decoded[modelState](m.value).finished()
	case field != responseKey || (m.kind == pushKind && m.cut < 0):
		return false
	case len(m.path) > 3:
		return true
	}
	parts := req.field(responseKey).list()
	keep := min(max(m.cut, 0), len(parts))
	// Most often the parts that are cut off are sent again, with more after them.
	sameText := func(a, b *node) bool { return a != nil && b != nil && a.raw != nil && bytes.Equal(a.raw, b.raw) }
	if again := m.value.list(); slices.EqualFunc(parts[keep:], again[:min(len(again), len(parts)-keep)], sameText) {
		return false
	}
	removed := plainText(parts[keep:])
	if removed == "" {
		return false
	}
	added := plainText(m.value.list())
	if r.finishing == req {
		kept := plainText(parts[:keep])
		return !chat.Continues(kept+removed, kept+added)
	}
	return !strings.HasPrefix(added, removed)
}

// fragmentEnd returns when a request ended that the log only fills in, which is
// the one time known of it. It is zero for any other request.
func (r *replay) fragmentEnd(req *node) chat.Time {
	if r.places[req] == 0 || req.field("message") != nil {
		return 0
	}
	return chat.Time(decoded[modelState](req.field(stateKey)).CompletedAt)
}

func isFinished(req *node) bool {
	if state := req.field(stateKey); state != nil {
		return decoded[modelState](state).finished()
	}
	return req.field("result") != nil
}

// plainText joins the Markdown of response parts.
func plainText(parts []*node) string {
	var text strings.Builder
	for _, part := range parts {
		shape := decoded[struct {
			Kind  string    `json:"kind"`
			Value wire.Text `json:"value"`
		}](part)
		if shape.Kind == "" {
			text.WriteString(string(shape.Value))
		}
	}
	return text.String()
}

// fillGap makes room for requests that were added by a line now damaged or
// missing, so that later entries reach the requests they mean.
func (r *replay) fillGap(line, length int) {
	if !r.root.field(requestsKey).is('[') {
		r.root.fields[requestsKey] = newArray()
	}
	list := r.root.fields[requestsKey]
	if r.gap < 0 {
		r.gap = len(list.items)
		if r.untested && r.gap > 0 && !isFinished(list.items[r.gap-1]) {
			r.gap = 0
		}
		r.warnings.Add(line, errors.New("the entry refers to a request that the log never added"))
	}
	at, missing := min(r.gap, len(list.items)), length-len(list.items)
	list.items = slices.Insert(list.items, at, make([]*node, missing)...)
	r.gap, r.budget.spent = at+missing, r.budget.spent+missing
}

func (r *replay) noteNew(line, from int) {
	for _, req := range r.requests()[min(from, len(r.requests())):] {
		r.firstLine[req] = line
	}
}

// overwrite drops every request, for a line that writes the whole list anew.
func (r *replay) overwrite(line int) {
	from := len(r.dropped)
	r.dropFrom(0)
	for i := range r.dropped[from:] {
		r.dropped[from+i].overwritten = line
	}
}

func (r *replay) dropFrom(from int) {
	requests := r.requests()
	if from == 0 && len(requests) > 0 {
		r.lastFull = slices.Clone(requests)
	}
	for index := from; index < len(requests); index++ {
		r.drop(index, requests[index])
	}
}

// drop keeps the given state of the request at index.
func (r *replay) drop(index int, state *node) {
	if state == nil {
		return
	}
	dropped := droppedRequest{request: state, index: index, line: r.firstLine[r.requests()[index]]}
	if index > 0 {
		dropped.previous = r.requests()[index-1]
	}
	r.dropped = append(r.dropped, dropped)
}
