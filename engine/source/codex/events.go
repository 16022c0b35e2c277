package codex

import (
	"cmp"
	"strings"

	"cce/engine/chat"
)

// reviewCall stands for the call that starts a review's thread, which Codex does not record.
const reviewCall = "review"

// event takes a record of what the screen showed. Newer releases wrap the same facts in items.
func (r *rollout) event(p *payload) {
	switch p.Type {
	case "item_completed":
		if p.Item != nil {
			r.event(p.Item)
		}
	case "task_started", "turn_started":
		r.startTask(p)
	case "task_complete", "turn_complete":
		r.endTask(chat.Complete, p)
	case "turn_aborted":
		r.endTask(chat.Cancelled, p)
	case "error":
		if t := r.current(); t != nil && !r.awaitsTurn() {
			t.State, t.Error = chat.Failed, p.Message
		}
	case "user_message", "UserMessage":
		r.userMessage(p)
	case "agent_message", "AgentMessage":
		r.showAnswer(cmp.Or(p.Message, p.Content.text("")))
	case "token_count":
		r.count(p.Info)
	case "thread_rolled_back":
		r.rollBack(p.NumTurns)
	case "thread_name_updated":
		r.thread.title = p.ThreadName
	case "entered_review_mode", "EnteredReviewMode":
		r.beginReview(p.Hint)
	case "exited_review_mode", "ExitedReviewMode":
		r.task.review = false
	default:
		r.callReport(p)
	}
}

func (r *rollout) startTask(p *payload) {
	if r.thread.forked && !r.thread.predates(p) {
		r.turns, r.dropped, r.early, r.thread.forked = nil, nil, turn{}, false
	}
	if !r.task.review || !r.task.open {
		r.task = task{id: p.TurnID, ordinal: r.ordinal, open: true}
	}
	r.sent = nil
}

func (r *rollout) endTask(state chat.State, p *payload) {
	if r.awaitsTurn() && (p.Error != "" || state == chat.Cancelled) {
		r.promptIfSent()
	}
	if t := r.current(); t != nil && !r.awaitsTurn() {
		if t.Error = cmp.Or(string(p.Error), t.Error); t.Error != "" {
			state = chat.Failed
		}
		t.State, t.last = state, r.now
		if r.task.prompts == 1 {
			t.DurationMS = p.DurationMS
		}
	}
	r.task, r.sent = task{}, nil
}

// beginReview starts the turn of a /review, whose work is in a thread of its own.
func (r *rollout) beginReview(hint string) {
	if !r.task.open {
		r.task = task{open: true}
	}
	t := r.beginTurn("", nil, chat.LabelAutomatic)
	title := strings.TrimSuffix("Review: "+chat.Excerpt(hint, maxTitle), ": ")
	r.add(t, chat.Part{Type: chat.ToolPart, Kind: chat.KindSubagent, ID: reviewCall, Title: title})
	r.task.review = true
}

// compact notes that the model's context was replaced. The record repeats earlier prompts, which are left out.
func (r *rollout) compact(summary string) {
	r.add(r.latest(), notice(chat.KindSummary, "Conversation compacted", cmp.Or(summary, "Codex keeps the summary encrypted.")))
}

// tokens counts the cached ones in the input, and reasoning in the output.
type tokens struct {
	Input   int64 `json:"input_tokens"`
	Cached  int64 `json:"cached_input_tokens"`
	Written int64 `json:"cache_write_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

type meter struct {
	Total tokens  `json:"total_token_usage"`
	Last  *tokens `json:"last_token_usage"`
}

// count adds the tokens of a call to the model. The event comes again, with the same total, when rate limits change.
func (r *rollout) count(m *meter) {
	if m == nil || (m.Total == r.counted && m.Total != tokens{}) {
		return
	}
	before, t := r.counted, r.latest()
	r.counted = m.Total
	inherits := r.thread.cut != nil || r.thread.forkedUntil > 0
	if inherits && (before == tokens{}) && !t.worked {
		return // it repeats the last count of an earlier file
	}
	used := cmp.Or(m.Last, &tokens{
		m.Total.Input - before.Input, m.Total.Cached - before.Cached, m.Total.Written - before.Written, m.Total.Output - before.Output,
	})
	if *used == (tokens{}) || min(used.Input, used.Cached, used.Written, used.Output) < 0 {
		return
	}
	usage := chat.Usage{
		InputTokens: new(max(0, used.Input-used.Cached-used.Written)), CachedTokens: &used.Cached, OutputTokens: &used.Output,
	}
	if used.Written > 0 {
		usage.CacheWriteTokens = &used.Written
	}
	share := chat.Share{Model: r.thread.model, Usage: usage}
	if m.Last != nil {
		share = chat.RequestShare(r.thread.model, usage)
	}
	t.Spend(share)
}
