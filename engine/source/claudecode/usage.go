package claudecode

import (
	"cmp"

	"cce/engine/chat"
)

type tokens struct {
	Input      *int64 `json:"input_tokens"`
	Cached     *int64 `json:"cache_read_input_tokens"`
	CacheWrite *int64 `json:"cache_creation_input_tokens"`
	Output     *int64 `json:"output_tokens"`
	Kept       struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

// reply is one answer of the model's. Each of its lines repeats its cost, as far as that was known.
type reply struct {
	turn  *exchange
	model string
	usage chat.Usage
	// hourWrites is how many of its cache writes are kept for an hour.
	hourWrites int64
	// written counts its bytes, and stopped means that a line was written after its end.
	written int
	stopped bool
}

// maxBytesPerToken is far above what any text reaches.
const maxBytesPerToken = 16

func (r *reply) add(e *line) {
	u, used := &r.usage, e.Message.Usage
	u.InputTokens, u.OutputTokens = greater(u.InputTokens, used.Input), greater(u.OutputTokens, used.Output)
	u.CachedTokens, u.CacheWriteTokens = greater(u.CachedTokens, used.Cached), greater(u.CacheWriteTokens, used.CacheWrite)
	u.Dollars, r.stopped = greater(u.Dollars, e.Dollars), r.stopped || e.Message.StopReason != ""
	r.model, r.hourWrites = cmp.Or(r.model, e.Message.Model), max(r.hourWrites, used.Kept.Hour)
	for i := range e.Message.Content {
		b := &e.Message.Content[i]
		r.written += len(b.Text) + len(b.Thinking) + len(b.Input.In(e.text))
	}
	// Some releases keep only the count with which the reply began.
	u.AtLeast = !r.stopped && u.OutputTokens != nil && int64(r.written/maxBytesPerToken) > *u.OutputTokens
}

func (r *reply) share() chat.Share {
	share := chat.RequestShare(r.model, r.usage)
	share.HourWrites = r.hourWrites
	return share
}

func greater[N int64 | float64](known, next *N) *N {
	if next != nil && *next >= 0 && (known == nil || *next > *known) {
		return next
	}
	return known
}
