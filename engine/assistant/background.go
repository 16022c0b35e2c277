package assistant

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
)

// background is a question that is answered while a page follows it.
type background struct {
	result.Asking
	cancel context.CancelFunc
	// verdicts carries the user's word on the pending call.
	verdicts chan bool
}

// Begin records a question and starts to answer it. Conversation shows how far it has got.
func (a *Assistant) Begin(ctx context.Context, question Question) (result.Asking, error) {
	a.beginning.Lock()
	defer a.beginning.Unlock()
	x, err := a.prepare(ctx, question)
	if err != nil {
		return result.Asking{}, err
	}
	if before := a.underWay(x.session); before != nil && before.Turn.State == chat.Running {
		return result.Asking{}, reply.Errorf(reply.BadRequest, "The last question is still being answered. Wait for it, or cancel it.")
	}
	if err := x.begin(ctx); err != nil {
		return result.Asking{}, err
	}
	b := &background{Asking: result.Asking{SessionID: x.session, Turn: x.turn}, verdicts: make(chan bool, 1)}
	a.mu.Lock()
	defer a.mu.Unlock()
	ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx))
	a.asking[x.session] = b
	a.running.Go(func() {
		defer b.cancel()
		_, err := x.answer(ctx, a.listenerOf(b))
		a.change(func() {
			// An answer that could not be recorded stays here, to be read.
			if err != nil {
				b.Turn.State, b.Turn.Error = chat.Failed, "This could not be recorded: "+err.Error()
			} else {
				delete(a.asking, x.session)
			}
		})
	})
	a.services.Activity.Touch()
	return b.Asking, nil
}

// underWay returns a copy of the question that is being answered in a session, or nil.
func (a *Assistant) underWay(session string) *result.Asking {
	a.mu.Lock()
	defer a.mu.Unlock()
	if b := a.asking[session]; b != nil {
		return new(b.Asking)
	}
	return nil
}

func (a *Assistant) change(apply func()) {
	defer a.services.Activity.Touch()
	a.mu.Lock()
	defer a.mu.Unlock()
	apply()
}

func (a *Assistant) listenerOf(b *background) Listener {
	return Listener{
		Text:   func(piece string) { a.change(func() { b.Turn.Answer += piece }) },
		Called: func(call chat.Part) { a.change(func() { b.Turn.Parts = append(b.Turn.Parts, call) }) },
		Allow: func(ctx context.Context, call result.Permit) bool {
			a.change(func() { b.Pending = &call })
			select {
			case allowed := <-b.verdicts:
				return allowed
			case <-ctx.Done():
				a.change(func() { b.Pending = nil })
				return false
			}
		},
	}
}

// Decide allows or refuses the call that is pending in a session.
func (a *Assistant) Decide(session, callID string, allow bool) (result.Done, error) {
	err := reply.Errorf(reply.NotFound, "That call is no longer waiting.")
	a.change(func() {
		if b := a.asking[session]; b != nil && b.Pending != nil && b.Pending.ID == callID {
			b.Pending, err = nil, nil
			b.verdicts <- allow
		}
	})
	if allow {
		return result.Done{Code: reply.Marked, Message: "Allowed."}, err
	}
	return result.Done{Code: reply.Marked, Message: "Refused."}, err
}

// Cancel stops the answer that is being made in a session. Given a turn's id, it stops no other.
func (a *Assistant) Cancel(session, turn string) (result.Done, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if b := a.asking[session]; b != nil && (turn == "" || turn == b.Turn.ID) {
		b.cancel()
		return result.Done{Code: reply.Marked, Message: "Cancelled."}, nil
	}
	return result.Done{}, reply.Errorf(reply.NotFound, "No question is being answered in that session.")
}

// Stop cancels every answer, and waits until they have been recorded.
func (a *Assistant) Stop() {
	a.change(func() {
		for _, b := range a.asking {
			b.cancel()
		}
	})
	a.running.Wait()
}

// Conversation returns a chat with the assistant, as far as it has got.
func (a *Assistant) Conversation(ctx context.Context, session string) (c result.Conversation, err error) {
	// This is looked at first, so that an answer which ends meanwhile is in one place or the other.
	c.Asking = a.underWay(session)
	shown, err := a.services.Sessions.Show(ctx, session)
	c.SessionID, c.Turns = shown.Session.ID, shown.Session.Turns
	if c.Asking != nil {
		c.SessionID, c.Turns = session, slices.DeleteFunc(c.Turns, func(turn chat.Turn) bool { return turn.ID == c.Asking.Turn.ID })
		if reply.CodeOf(err) == reply.NotFound {
			err = nil
		}
	}
	c.Cited = make([][]result.TurnRef, len(c.Turns))
	for i := 0; i < len(c.Turns) && err == nil; i++ {
		c.Cited[i], err = a.services.Sessions.Cited(ctx, c.Turns[i].Cites)
	}
	return c, err
}
