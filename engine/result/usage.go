package result

import (
	"fmt"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Usage is what chats cost, grouped in several ways.
type Usage struct {
	// From and To are the first and the last local day that was asked for, if any.
	From  string   `json:"from,omitempty"`
	To    string   `json:"to,omitempty"`
	Total UsageRow `json:"total"`
	// By names the group that was asked for. Rows is that group, and CSV the same for a spreadsheet.
	By       string     `json:"by,omitempty"`
	Rows     []UsageRow `json:"rows,omitempty"`
	CSV      string     `json:"csv,omitempty"`
	Months   []UsageRow `json:"months"`
	Days     []UsageRow `json:"days"`
	Models   []UsageRow `json:"models"`
	Agents   []UsageRow `json:"agents"`
	Projects []UsageRow `json:"projects"`
	// Sessions holds the costliest, of SessionCount.
	Sessions     []UsageRow `json:"sessions"`
	SessionCount int        `json:"session_count"`
	Loops        []Loop     `json:"loops"`
	Prices       PriceTable `json:"prices"`
	// Unpriced names the models whose tokens have no price.
	Unpriced []string `json:"unpriced_models"`
}

// Summary implements reply.Outcome.
func (u Usage) Summary() (reply.Code, string) {
	return reply.Retrieved, fmt.Sprintf("%s on %s.", Count(u.Total.Turns, "turn"), Count(len(u.Days), "day"))
}

// FileName names the report's CSV.
func (u Usage) FileName() string {
	name := "usage-by-" + u.By
	if u.From != "" {
		name += "-from-" + u.From
	}
	if u.To != "" {
		name += "-to-" + u.To
	}
	return name + ".csv"
}

// Notes explains the marks in the report's figures, and what they hold.
func (u Usage) Notes() (notes []string) {
	for _, note := range []struct {
		holds bool
		text  string
	}{
		{u.Total.Credits != nil, "A credit is $0.01."},
		{u.Total.Estimated > 0, "~ marks an estimate, at " + u.Prices.Origin() + "."},
		{u.Total.AtLeast || u.Total.EstimateAtLeast, "+ means at least: some tokens or prices are not known."},
		{u.Total.Unknown > 0, "The cost of " + Count(u.Total.Unknown, "turn") + " is unknown."},
		{u.Total.Replaced > 0, "The figures include " + Count(u.Total.Replaced, "turn") + " that a rewind or an edit replaced."},
	} {
		if note.holds {
			notes = append(notes, note.text)
		}
	}
	return notes
}

// The groups of a Usage.
const (
	ByMonth   = "month"
	ByDay     = "day"
	ByModel   = "model"
	ByAgent   = "agent"
	ByProject = "project"
	BySession = "session"
)

// UsageGroups names the groups.
func UsageGroups() []string { return []string{ByMonth, ByDay, ByModel, ByAgent, ByProject, BySession} }

// Group returns the rows of a group.
func (u Usage) Group(by string) []UsageRow {
	return map[string][]UsageRow{
		ByMonth: u.Months, ByDay: u.Days, ByModel: u.Models, ByAgent: u.Agents, ByProject: u.Projects, BySession: u.Sessions,
	}[by]
}

// UsageRow sums a group of turns. The figures cover the turns that state them.
type UsageRow struct {
	Key   string `json:"key"`
	Label string `json:"label"`
	// Agent and Project name those of a session.
	Agent   string `json:"agent,omitempty"`
	Project string `json:"project,omitempty"`
	// Turns counts those in a conversation. The figures also hold the Replaced ones, which were paid for and then rewound or edited away.
	Turns    int `json:"turns"`
	Replaced int `json:"replaced_turns"`
	chat.Usage
	Stated Stated `json:"turns_stating"`
	// StatedDollars is the worth of Credits and Dollars. EstimatedDollars prices the tokens that no stated money pays for.
	StatedDollars    *float64 `json:"stated_dollars,omitzero"`
	EstimatedDollars *float64 `json:"estimated_dollars,omitzero"`
	// EstimateAtLeast means that the estimate lacks some tokens or prices.
	EstimateAtLeast bool `json:"estimate_at_least,omitzero"`
	Estimated       int  `json:"turns_estimated"`
	// Unknown counts the turns of whose cost some or all is neither stated nor estimated.
	Unknown int `json:"turns_of_unknown_cost"`
}

// Stated counts the turns that state each figure.
type Stated struct {
	InputTokens      int `json:"input_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	CacheWriteTokens int `json:"cache_write_tokens"`
	OutputTokens     int `json:"output_tokens"`
	Credits          int `json:"credits"`
	Dollars          int `json:"dollars"`
	// Money counts those that stated money pays for.
	Money int `json:"money"`
}

// Charge is what one turn cost, or one model's work in it.
type Charge struct {
	chat.Usage
	Stated, Estimated *float64
	// Paid means that stated money covers some of it, which may be another turn's or another model's.
	Paid bool
	// Partial means that the estimate lacks tokens, and Unknown that some of the cost is neither stated nor estimated.
	Partial, Unknown bool
	Replaced         bool
}

// Plus returns the sum of two charges of one turn.
func (c Charge) Plus(d Charge) Charge {
	return Charge{
		Usage: c.Usage.Plus(d.Usage), Stated: chat.SumKnown(c.Stated, d.Stated), Estimated: chat.SumKnown(c.Estimated, d.Estimated),
		Paid: c.Paid || d.Paid, Partial: c.Partial || d.Partial, Unknown: c.Unknown || d.Unknown, Replaced: c.Replaced,
	}
}

// Add counts one more turn.
func (r *UsageRow) Add(c Charge) {
	r.Merge(UsageRow{
		Turns: oneIf(!c.Replaced), Replaced: oneIf(c.Replaced), Usage: c.Usage,
		Stated: Stated{
			InputTokens: oneIf(c.InputTokens != nil), CachedTokens: oneIf(c.CachedTokens != nil),
			CacheWriteTokens: oneIf(c.CacheWriteTokens != nil), OutputTokens: oneIf(c.OutputTokens != nil),
			Credits: oneIf(c.Credits != nil), Dollars: oneIf(c.Dollars != nil), Money: oneIf(c.Paid),
		},
		StatedDollars: c.Stated, EstimatedDollars: c.Estimated, EstimateAtLeast: c.Partial,
		Estimated: oneIf(c.Estimated != nil), Unknown: oneIf(c.Unknown),
	})
}

// Merge counts the turns of another row.
func (r *UsageRow) Merge(other UsageRow) {
	r.Turns, r.Replaced, r.Usage = r.Turns+other.Turns, r.Replaced+other.Replaced, r.Plus(other.Usage)
	r.Stated.InputTokens += other.Stated.InputTokens
	r.Stated.CachedTokens += other.Stated.CachedTokens
	r.Stated.CacheWriteTokens += other.Stated.CacheWriteTokens
	r.Stated.OutputTokens += other.Stated.OutputTokens
	r.Stated.Credits += other.Stated.Credits
	r.Stated.Dollars += other.Stated.Dollars
	r.Stated.Money += other.Stated.Money
	r.StatedDollars, r.EstimatedDollars = chat.SumKnown(r.StatedDollars, other.StatedDollars), chat.SumKnown(r.EstimatedDollars, other.EstimatedDollars)
	r.Estimated, r.Unknown = r.Estimated+other.Estimated, r.Unknown+other.Unknown
	r.EstimateAtLeast = r.EstimateAtLeast || other.EstimateAtLeast || (r.Estimated > 0 && r.Unknown > 0)
}

// Money returns the stated and the estimated dollars together. It is for ordering and drawing, and is never shown.
func (r UsageRow) Money() (dollars float64) {
	for _, part := range [...]*float64{r.StatedDollars, r.EstimatedDollars} {
		if part != nil {
			dollars += *part
		}
	}
	return dollars
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Loop is one command that failed again and again in a session, without passing in between.
type Loop struct {
	Command  string `json:"command"`
	Failures int    `json:"failures"`
	// Passed means that it was seen to pass in the end.
	Passed bool `json:"passed"`
	// Turns are those in which it failed.
	Turns []TurnRef `json:"turns"`
}

// Verdict says in a few words how the loop went.
func (l Loop) Verdict() string {
	return chat.CommandRuns{Failures: l.Failures, Passed: l.Passed}.Verdict()
}
