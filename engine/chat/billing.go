package chat

import (
	"cmp"
	"slices"
)

// Billing is what a price depends on, besides a turn's model and usage.
type Billing struct {
	// Shares are the parts of the turn's usage that the source tells apart. The rest is that of the turn's own model.
	Shares []Share `json:"shares,omitempty"`
	// Later means that the credits of a later turn, which come from a running total, pay for this one too.
	Later bool `json:"later,omitzero"`
	// Running is how many of its credits are what such a total had gained. After a rewind that may hold those of the turns that were cut.
	Running float64 `json:"running,omitzero"`
}

// Share is a part of a turn's usage that has one price.
type Share struct {
	// Model is empty for the turn's own.
	Model string `json:"model,omitempty"`
	// Above is the greatest of ContextSteps that the input of each of its requests exceeded, if that is known.
	Above int64 `json:"above,omitzero"`
	Usage Usage `json:"usage"`
	// HourWrites is how many of the tokens written to the cache were kept there for an hour.
	HourWrites int64 `json:"hour_writes,omitzero"`
}

// ContextSteps returns the sizes of a request, in tokens, above which some model costs more.
func ContextSteps() [6]int64 { return [6]int64{100_000, 128_000, 200_000, 256_000, 272_000, 512_000} }

// RequestShare returns the share of one request to a model.
func RequestShare(model string, used Usage) Share {
	share := Share{Model: model, Usage: used}
	var size int64
	for _, count := range [...]*int64{used.InputTokens, used.CachedTokens, used.CacheWriteTokens} {
		if count != nil {
			size += *count
		}
	}
	for _, step := range ContextSteps() {
		if size > step {
			share.Above = step
		}
	}
	return share
}

// With returns b with more shares, each joined to one of the same price. It leaves b's own list as it is.
func (b Billing) With(shares ...Share) Billing {
	b.Shares = slices.Clone(b.Shares)
	for _, share := range shares {
		at := slices.IndexFunc(b.Shares, func(known Share) bool { return known.Model == share.Model && known.Above == share.Above })
		switch {
		case share.Usage == (Usage{}):
		case at < 0:
			b.Shares = append(b.Shares, share)
		default:
			b.Shares[at].Usage = b.Shares[at].Usage.Plus(share.Usage)
			b.Shares[at].HourWrites += share.HourWrites
		}
	}
	return b
}

// Spend adds shares to the turn's usage.
func (t *Turn) Spend(shares ...Share) {
	for _, share := range shares {
		t.Usage = t.Usage.Plus(share.Usage)
	}
	t.Billing = t.Billing.With(shares...)
}

// Split returns all of a turn's usage as shares that name their models, which add up to it.
// Shares that exceed it, as they may where a log has lost its start, are passed over.
func (b Billing) Split(model string, whole Usage) []Share {
	if len(b.Shares) == 0 {
		return []Share{{Model: model, Usage: whole}}
	}
	rest, named := whole, make([]Share, len(b.Shares))
	for i, share := range b.Shares {
		var fits bool
		if rest, fits = rest.minus(share.Usage); !fits {
			return []Share{{Model: model, Usage: whole}}
		}
		named[i], named[i].Model = share, cmp.Or(share.Model, model)
	}
	named = Billing{}.With(append(named, Share{Model: model, Usage: rest})...).Shares
	if len(named) == 0 {
		return []Share{{Model: model, Usage: whole}}
	}
	// What is missing from a turn is missing from its own model's share, unless another's says so.
	if whole.AtLeast && !slices.ContainsFunc(named, func(share Share) bool { return share.Usage.AtLeast }) {
		named[max(slices.IndexFunc(named, func(share Share) bool { return share.Model == model }), 0)].Usage.AtLeast = true
	}
	for i := range named {
		named[i].Usage.AtLeast = named[i].Usage.AtLeast && whole.AtLeast
	}
	return named
}

// Shares is Billing.Split for the turn.
func (t Turn) Shares() []Share { return t.Billing.Split(t.Model, t.Usage) }

// PlainBilling returns the turn's billing without the share that its model and usage imply.
func (t Turn) PlainBilling() Billing {
	plain := Billing{Later: t.Billing.Later, Running: t.Billing.Running}
	for _, share := range t.Shares() {
		if share.Model != t.Model || share.Above > 0 || share.HourWrites > 0 {
			plain.Shares = append(plain.Shares, share)
		}
	}
	return plain
}

// minus returns what u has besides v, and whether u holds v. A figure that v takes all of becomes unknown.
func (u Usage) minus(v Usage) (Usage, bool) {
	fits := true
	rest := Usage{
		InputTokens: less(u.InputTokens, v.InputTokens, &fits), OutputTokens: less(u.OutputTokens, v.OutputTokens, &fits),
		CachedTokens: less(u.CachedTokens, v.CachedTokens, &fits), CacheWriteTokens: less(u.CacheWriteTokens, v.CacheWriteTokens, &fits),
		Credits: less(u.Credits, v.Credits, &fits), Dollars: less(u.Dollars, v.Dollars, &fits),
	}
	return rest, fits
}

func less[N int64 | float64](whole, part *N, fits *bool) *N {
	const rounding = 1e-9
	if part == nil {
		return whole
	}
	rest := -*part
	if whole != nil {
		rest += *whole
	}
	if float64(rest) > rounding {
		return &rest
	}
	*fits = *fits && float64(rest) >= -rounding
	return nil
}
