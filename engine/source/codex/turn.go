package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// turn is a turn that later lines can still add to.
type turn struct {
	chat.Turn
	steps []*step
	// worked means that the model has begun to answer.
	worked bool
	// shown holds the answers that only an event has told of so far.
	shown []string
	// said is the last answer that the model's own record had.
	said string
	// opening is what tells its answer from another to the same prompt: the first call, text or count of tokens.
	opening string
	last    chat.Time
}

func (r *rollout) current() *turn {
	if len(r.turns) == 0 {
		return nil
	}
	return r.turns[len(r.turns)-1]
}

// awaitsTurn reports whether a task has started that has no turn yet.
func (r *rollout) awaitsTurn() bool { return r.task.open && r.task.prompts == 0 }

// beginTurn ends the last turn, if nothing else did.
func (r *rollout) beginTurn(prompt string, attachments []chat.Attachment, labels ...string) *turn {
	if last := r.current(); last != nil && last.State == chat.Running {
		last.State = chat.Complete
		if r.awaitsTurn() || !last.worked && !r.task.open {
			last.State = chat.Cancelled
		}
	}
	t := &turn{steps: r.early.steps, Turn: chat.Turn{
		Time: r.now, Prompt: prompt, Attachments: attachments, Labels: labels, State: chat.Running,
		Usage: r.early.Usage, Billing: r.early.Billing,
		Model: r.thread.model, Mode: r.thread.mode, Branch: r.thread.branch, Number: len(r.turns) + 1,
		Trace: chat.Provenance{Line: r.line, Ordinal: r.ordinal},
	}}
	if r.task.open && r.task.id != "" {
		t.ID = r.task.id
		if r.task.prompts > 0 {
			t.ID += "-" + strconv.Itoa(r.task.prompts+1)
		}
	}
	if r.awaitsTurn() {
		t.Trace.Ordinal = cmp.Or(r.task.ordinal, r.ordinal)
	}
	r.task.prompts++
	r.turns, r.early, r.sent, r.calls.script = append(r.turns, t), turn{}, nil, nil
	r.tally.Add(&t.Turn)
	if from := r.thread.forkedFrom; t.Number == 1 && from != "" && r.thread.parent == "" {
		r.add(t, notice(chat.KindInfo, "Forked", "The earlier turns are in the session "+chat.CodeSpan(from)+"."))
	}
	return t
}

// working returns the turn that the model's work belongs to.
func (r *rollout) working() *turn {
	if r.current() == nil || r.awaitsTurn() {
		r.promptIfSent()
	}
	t := r.current()
	switch {
	case r.awaitsTurn():
		t = r.beginTurn("", nil, chat.LabelAutomatic)
	case t == nil:
		t = r.beginTurn("", nil) // the file has lost its start
	}
	t.worked, t.last, r.sent = true, r.now, nil
	return t
}

// latest returns the turn for what is no work of the model's: the last one, or else the one to come.
func (r *rollout) latest() *turn { return cmp.Or(r.current(), &r.early) }

func (r *rollout) add(t *turn, part chat.Part) *step {
	added := &step{Part: part}
	t.steps = append(t.steps, added)
	r.tally.Parts, r.tally.Text = r.tally.Parts+1, r.tally.Text+len(part.Text)
	return added
}

func notice(kind, title, text string) chat.Part {
	return chat.Part{Type: chat.NoticePart, Kind: kind, Title: title, Text: strings.TrimSpace(text)}
}

// rollBack drops the turns of the last prompts.
func (r *rollout) rollBack(prompts int) {
	kept := len(r.turns)
	for ; kept > 0 && prompts > 0; kept-- {
		if !slices.Contains(r.turns[kept-1].Labels, chat.LabelAutomatic) {
			prompts--
		}
	}
	for i, gone := range r.turns[kept:] {
		if at := kept + i; at > 0 {
			before := r.turns[at-1]
			gone.Follows = cmp.Or(before.ID, chat.FingerprintIDs([]chat.Turn{before.Turn})[0])
		}
	}
	r.dropped, r.turns = append(r.dropped, r.turns[kept:]...), r.turns[:kept]
}

// view returns the turn as it stands. Origin is the first thread in its line of forks.
func (t *turn) view(origin string) chat.Turn {
	view := t.Turn
	view.Parts = make([]chat.Part, 0, len(t.steps)+len(t.shown))
	for _, s := range t.steps {
		view.Parts = s.appendTo(view.Parts)
	}
	for _, text := range t.shown {
		view.Parts = append(view.Parts, chat.Part{Type: chat.TextPart, Text: text})
	}
	if view.DurationMS == 0 && view.Time.Known() && t.last > view.Time {
		view.DurationMS = int64(t.last - view.Time)
	}
	switch {
	case len(t.ID) >= chat.UniqueIDLength:
		view.Trace.Response = t.ID
	case t.opening != "" && origin != "":
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q", origin, t.Number, chat.Ends(t.opening, wire.MaxHashed)))
		view.Trace.Response = fmt.Sprintf("codex-%x", sum[:12])
	}
	return view
}
