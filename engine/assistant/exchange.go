package assistant

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/model"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source/raven"
)

// exchange is the answering of one question.
type exchange struct {
	*Assistant
	client    *model.Client
	limits    config.Ask
	session   string
	workspace chat.Workspace
	project   string
	listener  Listener

	messages []model.Message
	turn     chat.Turn
	calls    []chat.Part
	refused  []string
	// lookedUp means that a call has succeeded in this chat.
	lookedUp bool
	// undecided means that the question ended while a call waited for the user.
	undecided bool
	// written holds the calls that succeeded in earlier tries at this question, which were cut short.
	written []chat.Part
}

var errCancelled = reply.Errorf(reply.Cancelled, "The question was cancelled.")

// begin records the question. It outlasts a crash from then on, and a journal that cannot be written costs no request.
func (x *exchange) begin(ctx context.Context) error {
	if err := x.services.OwnChats.Record(ctx, x.session, x.workspace, raven.TurnStartEvent(x.turn)); err != nil {
		return err
	}
	reply.NoteWrite(ctx)
	// It is listed from here on, also by other processes.
	return x.services.Store.Retry(ctx, func() error { return x.services.OwnChats.Read(ctx, x.session) })
}

// answer runs the loop, and records the turn however that ends.
func (x *exchange) answer(ctx context.Context, listener Listener) (result.Answer, error) {
	limit := time.Duration(x.limits.MaxSeconds) * time.Second
	bounded, cancel := context.WithTimeoutCause(ctx, limit,
		reply.Errorf(reply.OverLimit, "There was no answer within %s (the setting ask.maxSeconds).", limit))
	defer cancel()
	x.listener = listener
	began := time.Now()
	failure := x.loop(bounded)
	if failure != nil && x.undecided {
		failure = reply.Errorf(reply.OverLimit,
			"The change was not allowed within %s (the setting ask.maxSeconds), so it was not made.", limit)
	} else if failure != nil && bounded.Err() != nil && (len(x.calls) > 0 || x.turn.Answer != "") {
		failure = fmt.Errorf("%w%s", failure, x.weakness())
	}
	x.turn.State = chat.Complete
	switch {
	case failure != nil && ctx.Err() != nil:
		x.turn.State, failure = chat.Cancelled, errCancelled
	case failure != nil:
		x.turn.State, x.turn.Error = chat.Failed, failure.Error()
	}
	x.turn.DurationMS, x.turn.Cites = time.Since(began).Milliseconds(), citationsIn(x.calls, x.turn.Answer)

	ctx = context.WithoutCancel(ctx)
	answer := result.Answer{Answer: x.turn.Answer, SessionID: x.session, TurnID: x.turn.ID, Refused: x.refused, Failure: failure}
	answer.Unsourced = failure == nil && !x.lookedUp
	err := x.services.OwnChats.Record(ctx, x.session, x.workspace, raven.TurnEvent(x.turn, len(x.calls)))
	if err != nil {
		return answer, err
	}
	err = x.services.Store.Retry(ctx, func() (err error) {
		if err = x.services.OwnChats.Read(ctx, x.session); err == nil {
			answer.Turns, err = x.services.Sessions.Cited(ctx, x.turn.Cites)
		}
		return err
	})
	return answer, err
}

func (x *exchange) loop(ctx context.Context) error {
	tools, err := x.tools.Tools()
	if err != nil {
		return err
	}
	for round := 1; ; round++ {
		gap := strings.Repeat("\n\n", min(len(x.turn.Answer), 1))
		said, err := x.client.Stream(ctx, x.messages, tools, x.limits.MaxOutputTokens, func(piece string) {
			piece, gap = gap+piece, ""
			if x.listener.Text != nil {
				x.listener.Text(piece)
			}
		})
		x.turn.Answer, x.turn.Usage = strings.TrimSpace(x.turn.Answer+"\n\n"+said.Text), x.turn.Usage.Plus(said.Usage)
		switch {
		case err != nil:
			return err
		case said.CutShort:
			return x.cutShort(said.MaxTokens)
		case len(said.Calls) == 0 && x.turn.Answer == "":
			return reply.Errorf(reply.ModelFailed, "The model gave an empty answer.%s", x.weakness())
		case len(said.Calls) == 0:
			return nil
		case round >= x.limits.MaxRounds:
			return reply.Errorf(reply.OverLimit, "The model was still calling tools after %s (the setting ask.maxRounds).%s",
				result.Count(round, "round"), x.weakness())
		}
		x.messages = append(x.messages, said.Message())
		for _, call := range said.Calls {
			if err := errors.Join(x.run(ctx, call), context.Cause(ctx)); err != nil {
				return err
			}
		}
	}
}

func (x *exchange) cutShort(tokens int) error {
	cause := "the setting ask.maxOutputTokens"
	if tokens < x.limits.MaxOutputTokens {
		cause = "what the setting model.contextTokens left"
	}
	return reply.Errorf(reply.OverLimit, "The answer was cut short at the model's limit, or at %d tokens (%s).%s",
		tokens, cause, x.weakness())
}

// weakness is what to add to a failure, if the model has not managed a single call, or goes round in circles.
func (x *exchange) weakness() string {
	if n := len(x.calls); n > 1 && slices.ContainsFunc(x.calls[:n-1], func(earlier chat.Part) bool {
		return earlier.Name == x.calls[n-1].Name && sameJSON(earlier.Input, x.calls[n-1].Input)
	}) {
		return " It was repeating its calls. " + model.TooWeak
	}
	if !x.lookedUp {
		return " It had looked nothing up. " + model.TooWeak
	}
	return ""
}

// askLeave asks the user about a call that writes. The leave is for what they were shown,
// so it is an error if the call would do something else by the time that they answer.
func (x *exchange) askLeave(ctx context.Context, call model.Call, id string) (allowed bool, err error) {
	shown, err := x.tools.Preview(ctx, call, x.project)
	if err != nil {
		return false, err
	}
	permit := shown
	permit.ID, permit.Tool, permit.Arguments = id, call.Name, result.Arguments(call.Arguments, "\n")
	if !x.listener.Allow(ctx, permit) {
		x.undecided = ctx.Err() != nil
		return false, nil
	}
	now, err := x.tools.Preview(ctx, call, x.project)
	if err == nil && now != shown {
		err = reply.Errorf(reply.StaleEdit, "Nothing was done, since what this would do changed while the user decided. Call it again.")
	}
	return err == nil, err
}

// run makes a call, records it, and adds its result to the messages. Its error is the journal's:
// a tool's own failure goes back to the model as text.
func (x *exchange) run(ctx context.Context, call model.Call) error {
	part := chat.Part{Type: chat.ToolPart, ID: fmt.Sprintf("%s-%d", x.turn.ID, len(x.calls)+1), Name: call.Name, Input: call.Arguments}
	repeats := x.tools.Writes(call) && slices.ContainsFunc(x.written, func(done chat.Part) bool {
		return done.Name == call.Name && sameJSON(done.Input, call.Arguments)
	})
	allowed := repeats || !x.tools.Writes(call)
	// The user is not asked about a call that cannot be described, as one that names no card.
	var unfit error
	if !allowed && x.listener.Allow != nil {
		allowed, unfit = x.askLeave(ctx, call, part.ID)
	}
	if !allowed && unfit == nil {
		x.refused = append(x.refused, call.Name)
	}
	began := time.Now()
	answer := reply.Of(ctx, nil, cmp.Or(unfit, reply.Errorf(reply.Declined, "The user did not allow this change. Do not try it again.")))
	if repeats {
		const message = "This was done when the question was first asked, so it was not done again."
		answer = reply.Of(ctx, result.Done{Code: reply.KnowledgeSaved, Message: message}, nil)
	} else if allowed {
		answer = x.tools.Call(ctx, call, x.project)
	}
	var encoded bytes.Buffer
	if err := answer.Write(&encoded); err != nil {
		return err
	}
	part.Output, part.DurationMS = x.client.WithoutKey(strings.TrimSpace(encoded.String())), time.Since(began).Milliseconds()
	sent := part.Output
	if answer.Type == reply.Success {
		x.lookedUp = true
	} else {
		part.Outcome, part.Title = chat.OutcomeFailed, x.client.WithoutKey(answer.Message)
		sent = "Error: " + sent
	}
	if len(sent) > x.limits.MaxResultBytes {
		sent = strings.ToValidUTF8(sent[:x.limits.MaxResultBytes], "") +
			fmt.Sprintf("\n[Cut short from %d bytes. Ask for less, with limit or max_bytes.]", len(sent))
	}
	x.calls, x.messages = append(x.calls, part), append(x.messages, model.Message{Role: model.ToolRole, CallID: call.ID, Text: sent})
	if x.listener.Called != nil {
		x.listener.Called(part)
	}
	return x.services.OwnChats.Record(ctx, x.session, x.workspace, raven.ToolEvent(x.turn, part, len(x.calls) == 1))
}

func sameJSON(a, b string) bool {
	first, second := jsontext.Value(a), jsontext.Value(b)
	return first.Canonicalize() == nil && second.Canonicalize() == nil && bytes.Equal(first, second)
}
