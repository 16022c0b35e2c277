package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
)

// Figure is one measure of a row.
type Figure struct {
	// Measure names it in an address, and with spaces for people.
	Measure string
	Value   float64
	Known   bool
	// Text spells the value, and Short does so for a narrow column. A figure that no turn states is "unknown", not zero.
	Text, Short string
	// Coverage says how many turns it covers, if only some.
	Coverage string
}

// The measures that are money, and the one that every row has.
const (
	StatedCost    = "stated_cost"
	EstimatedCost = "estimated_cost"
	TurnsMeasure  = "turns"
)

// Figures returns the row's turns and tokens, and each other measure that is known of whole.
func (r UsageRow) Figures(whole UsageRow) []Figure {
	figures := r.allFigures()
	for i, figure := range slices.Backward(whole.allFigures()) {
		always := figure.Measure == "tokens_in" || figure.Measure == "tokens_out" || (figure.Measure == EstimatedCost && whole.Unknown > 0)
		if !figure.Known && !always {
			figures = slices.Delete(figures, i, i+1)
		}
	}
	return figures
}

func (r UsageRow) allFigures() []Figure {
	all := r.Turns + r.Replaced
	count := func(measure string, value *int64, stated int) Figure {
		figure := figureOf(measure, value, func(n int64) string { return tokens(r.Usage, n) }, stated, all)
		if figure.Known {
			figure.Short = shortNumber(*value) + orMore(r.AtLeast)
		}
		return figure
	}
	stated := figureOf(StatedCost, r.StatedDollars, dollars, r.Stated.Money, all)
	estimated := figureOf(EstimatedCost, r.EstimatedDollars, func(amount float64) string {
		return strings.Replace(dollars(amount), "$", "~$", 1) + orMore(r.EstimateAtLeast)
	}, r.Estimated, all)
	// Only a cost that neither kind of money covers is unknown.
	if !stated.Known {
		stated.Text, stated.Short = none, none
	}
	if !estimated.Known && r.Unknown == 0 {
		estimated.Text, estimated.Short = none, none
	}
	turns := figureOf(TurnsMeasure, new(int64(r.Turns)), Number, all, all)
	if r.Replaced > 0 {
		turns.Coverage = "and " + Number(int64(r.Replaced)) + " paid for and replaced"
	}
	return []Figure{
		stated, estimated, turns,
		count("tokens_in", r.InputTokens, r.Stated.InputTokens),
		count("cache_reads", r.CachedTokens, r.Stated.CachedTokens),
		count("cache_writes", r.CacheWriteTokens, r.Stated.CacheWriteTokens),
		count("tokens_out", r.OutputTokens, r.Stated.OutputTokens),
		figureOf("credits", r.Credits, credits, r.Stated.Credits, all),
	}
}

const none = "–"

func orMore(atLeast bool) string {
	if atLeast {
		return "+"
	}
	return ""
}

func figureOf[N int64 | float64](measure string, value *N, spell func(N) string, stated, turns int) Figure {
	if value == nil {
		return Figure{Measure: measure, Text: "unknown", Short: "unknown"}
	}
	text := spell(*value)
	figure := Figure{Measure: measure, Value: float64(*value), Known: true, Text: text, Short: text}
	if stated < turns {
		figure.Coverage = fmt.Sprintf("from %s of %s", Number(int64(stated)), Count(turns, "turn"))
	}
	return figure
}

// shortNumber spells a million and more as 5.6M.
func shortNumber(n int64) string {
	switch {
	case n >= 999_950_000:
		return strconv.FormatFloat(float64(n)/1e9, 'f', 1, 64) + "B"
	case n >= 1_000_000:
		return strconv.FormatFloat(float64(n)/1e6, 'f', 1, 64) + "M"
	}
	return Number(n)
}

// tokens spells one of usage's counts of tokens.
func tokens(usage chat.Usage, count int64) string {
	if usage.AtLeast {
		return "at least " + Number(count)
	}
	return Number(count)
}

func credits(amount float64) string { return decimals(amount, 1) }

func dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "under $0.01"
	}
	return "$" + decimals(amount, 2)
}

// decimals spells an amount with commas between the thousands.
func decimals(amount float64, places int) string {
	text := strconv.FormatFloat(amount, 'f', places, 64)
	if math.Abs(amount) < 999 || math.Abs(amount) > 1e15 {
		return text
	}
	whole, fraction, _ := strings.Cut(text, ".")
	number, _ := strconv.ParseInt(whole, 10, 64) // it was just spelled, and is in range
	return Number(number) + "." + fraction
}

// MoneyText spells the row's money, such as "$1.20 and about $0.35 (estimated)". It is empty if none is known.
func (r UsageRow) MoneyText() string {
	var parts []string
	if r.StatedDollars != nil {
		parts = append(parts, dollars(*r.StatedDollars))
	}
	if estimate := r.EstimatedDollars; estimate != nil {
		text := "about " + dollars(*estimate)
		if *estimate > 0 && *estimate < 0.005 {
			text = dollars(*estimate)
		} else if r.EstimateAtLeast {
			text += " or more"
		}
		parts = append(parts, text+" (estimated)")
	}
	return strings.Join(parts, " and ")
}

// CostText says what the turns cost: in money if that is known, else in tokens, else not at all.
func (r UsageRow) CostText() string {
	switch money := r.MoneyText(); {
	case money != "" && r.Unknown > 0:
		return money + "; unknown for " + Count(r.Unknown, "turn")
	case money != "":
		return money
	}
	return strings.Join(Cost(r.Usage), ", ")
}

// Cost spells the figures of usage that are known.
func Cost(usage chat.Usage) (figures []string) {
	if usage.InputTokens != nil {
		figures = append(figures, tokens(usage, *usage.InputTokens)+" tokens in")
	}
	if cached := usage.CachedTokens; cached != nil && *cached > 0 {
		figures = append(figures, tokens(usage, *cached)+" from the cache")
	}
	if written := usage.CacheWriteTokens; written != nil && *written > 0 {
		figures = append(figures, tokens(usage, *written)+" to the cache")
	}
	if usage.OutputTokens != nil {
		figures = append(figures, tokens(usage, *usage.OutputTokens)+" tokens out")
	}
	if usage.Credits != nil {
		figures = append(figures, credits(*usage.Credits)+" credits")
	}
	if usage.Dollars != nil {
		figures = append(figures, dollars(*usage.Dollars))
	}
	return figures
}
