// Package usage sums what chats cost. It keeps the money that a source states apart from what a price table estimates.
package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// Service reports usage, and keeps the user's prices.
type Service struct {
	Home      *home.Home
	Catalog   *catalog.Catalog
	Snapshots *query.Snapshots
}

// Request chooses the turns to sum, by local days. With no range it takes all time.
type Request struct {
	query.Scope `embed:""`
	From        string `help:"The first day, such as 2026-01-31, or a month, yesterday or 7d." placeholder:"DAY"`
	To          string `help:"The last day, which counts too, or a month." placeholder:"DAY"`
	Days        uint16 `help:"Only the last N days." placeholder:"N"`
	By          string `help:"List it by month, day, model, agent, project or session." placeholder:"GROUP"`
	CSV         bool   `help:"Write that list as CSV, by day unless --by says otherwise."`
}

type turnTest = func(*chat.SessionSummary, *chat.TurnSummary) bool

// costliest is how many sessions a report lists, unless it is by session.
const costliest = 10

// Report sums the turns of a request. A price table that cannot be read costs only the estimates, and the report names it.
func (s *Service) Report(ctx context.Context, request Request) (result.Usage, error) {
	var report result.Usage
	var err error
	if report.From, report.To, err = request.days(s.Home.Config.Now()); err != nil {
		return report, err
	}
	if request.By != "" || request.CSV {
		if report.By, err = input.OneOf("grouping", cmp.Or(request.By, result.ByDay), result.UsageGroups()); err != nil {
			return report, err
		}
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return report, err
	}
	inScope, err := snapshot.InScope(request.Scope)
	if err != nil {
		return report, err
	}
	turns, err := s.sum(&report, snapshot, inScope)
	if err != nil {
		return report, err
	}
	if report.Rows = report.Group(report.By); report.By != result.BySession {
		report.Sessions = report.Sessions[:min(len(report.Sessions), costliest)]
	}
	if request.CSV {
		report.CSV, err = csvOf(report)
	} else {
		report.Loops, err = s.loops(ctx, turns)
	}
	return report, err
}

// Sum returns what the turns that pass a test cost in all, each counted once.
func (s *Service) Sum(snapshot *query.Snapshot, wanted turnTest) (result.UsageRow, error) {
	var report result.Usage
	_, err := s.sum(&report, snapshot, wanted)
	return report.Total, err
}

// days returns the first and the last day of a request. An open end is empty.
func (r Request) days(now time.Time) (from, to string, err error) {
	if r.Days > 0 && r.From+r.To != "" {
		return "", "", reply.Errorf(reply.BadRequest, "Give either a number of days, or a first and a last day.")
	}
	if r.Days > 0 {
		return chat.TimeOf(now).DayAfter(1 - int(r.Days)), "", nil
	}
	if from, _, err = spanOf("first", r.From, now); err == nil {
		_, to, err = spanOf("last", r.To, now)
	}
	if err == nil && to != "" && from > to {
		err = reply.Errorf(reply.BadRequest, "The first day, %s, is after the last, %s.", from, to)
	}
	return from, to, err
}

// spanOf returns the first and the last day of the day, month or year that text names.
func spanOf(which, text string, now time.Time) (first, last string, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", "", nil
	}
	if month, err := time.Parse("2006-1", text); err == nil {
		return month.Format(time.DateOnly), month.AddDate(0, 1, -1).Format(time.DateOnly), nil
	}
	if year, err := time.Parse("2006", text); err == nil {
		return year.Format(time.DateOnly), year.AddDate(1, 0, -1).Format(time.DateOnly), nil
	}
	start, err := chat.ParseTime(text, now)
	if err != nil {
		return "", "", reply.Errorf(reply.BadRequest, "The %s day cannot be read: %w.", which, err)
	}
	return start.Day(), start.Day(), nil
}

// sum fills in a report that has its range, and returns the turns that it counted.
func (s *Service) sum(report *result.Usage, snapshot *query.Snapshot, wanted turnTest) (parts []query.SessionTurns, err error) {
	prices, err := s.Prices()
	if err != nil && prices.Problem == "" {
		return nil, err
	}
	report.Total, report.Prices = result.UsageRow{Key: "total", Label: "Total"}, prices.PriceTable
	t := tally{
		report: report, snapshot: snapshot, pricer: newPricer(prices), unpriced: map[string]bool{},
		months: rows{}, days: rows{}, models: rows{}, agents: rows{}, projects: rows{}, sessions: rows{},
	}
	standing := standingCopies(snapshot)
	var turns []counted
	for _, session := range snapshot.Sessions {
		var calendar query.Calendar
		part := query.SessionTurns{Session: session}
		turns = appendCounted(turns[:0], session, standing)
		for _, turn := range turns {
			day := calendar.DayOf(session.When(turn.TurnSummary))
			if day >= report.From && (report.To == "" || day <= report.To) && wanted(session, turn.TurnSummary) {
				t.add(session, turn, day)
				part.Turns = append(part.Turns, turn.TurnSummary)
			}
		}
		if part.Turns != nil {
			parts = append(parts, part)
		}
	}
	t.finish()
	return parts, nil
}

// tally gathers a report.
type tally struct {
	report                                           *result.Usage
	snapshot                                         *query.Snapshot
	pricer                                           *pricer
	months, days, models, agents, projects, sessions rows
	unpriced                                         map[string]bool
}

func (t *tally) add(session *chat.SessionSummary, turn counted, day string) {
	charges := t.pricer.charges(turn, day)
	for _, charge := range charges {
		t.models.row(charge.model, cmp.Or(charge.model, "unknown")).Add(charge.Charge)
		if charge.lacksPrice {
			t.unpriced[charge.model] = true
		}
	}
	charge := whole(turn, charges)
	t.days.row(day, day).Add(charge)
	t.sessions.row(session.ID, session.Title).Add(charge)
}

// finish sums the days and the sessions into the wider groups.
func (t *tally) finish() {
	byKey := func(a, b result.UsageRow) int { return cmp.Compare(a.Key, b.Key) }
	r := t.report
	r.Days = t.days.sorted(byKey)
	for _, day := range r.Days {
		month := day.Key[:strings.LastIndexByte(day.Key, '-')]
		t.months.row(month, month).Merge(day)
		r.Total.Merge(day)
	}
	r.Sessions, r.SessionCount = t.sessions.sorted(costliestFirst), len(t.sessions)
	for i, row := range r.Sessions {
		session := t.snapshot.Session(row.Key)
		project := t.snapshot.ProjectOf(session)
		if t.projects[project.Key] == nil {
			t.projects.row(project.Key, result.DistinctName(project.Workspace, t.snapshot.Totals.Projects))
		}
		t.projects[project.Key].Merge(row)
		t.agents.row(session.Agent, session.Stored.AgentName).Merge(row)
		r.Sessions[i].Agent, r.Sessions[i].Project = session.Stored.AgentName, t.projects[project.Key].Label
	}
	r.Months, r.Models = t.months.sorted(byKey), t.models.sorted(mostTurns)
	r.Agents, r.Projects = t.agents.sorted(mostTurns), t.projects.sorted(mostTurns)
	r.Unpriced = slices.Sorted(maps.Keys(t.unpriced))
}

func mostTurns(a, b result.UsageRow) int {
	return cmp.Or(cmp.Compare(b.Turns, a.Turns), cmp.Compare(a.Key, b.Key))
}

// costliestFirst orders by stated and estimated money together, and then by tokens.
func costliestFirst(a, b result.UsageRow) int {
	if order := cmp.Compare(b.Money(), a.Money()); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(tokensOf(b), tokensOf(a)), mostTurns(a, b))
}

func tokensOf(row result.UsageRow) (sum int64) {
	for _, count := range [...]*int64{row.InputTokens, row.CachedTokens, row.CacheWriteTokens, row.OutputTokens} {
		if count != nil {
			sum += *count
		}
	}
	return sum
}

type rows map[string]*result.UsageRow

func (r rows) row(key, label string) *result.UsageRow {
	if r[key] == nil {
		r[key] = &result.UsageRow{Key: key, Label: label}
	}
	return r[key]
}

func (r rows) sorted(compare func(a, b result.UsageRow) int) (list []result.UsageRow) {
	for _, row := range r {
		list = append(list, *row)
	}
	slices.SortFunc(list, compare)
	return list
}
