package engine

import (
	"cmp"
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// Usage sums the turns, tokens and credits of the last so many days, or of all
// time if that is zero. A turn that a fork copied counts once.
func (e *Engine) Usage(ctx context.Context, project string, days int) (result.Usage, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Usage{}, err
	}
	first := ""
	if days > 0 {
		first = e.Now().DayAfter(1 - days)
	}
	isCopy, wanted := copiesIn(book.Sessions), book.inProject(project)
	usage := result.Usage{Total: result.UsageRow{Key: "total", Label: "Total"}}
	byDay, byModel, byProject := usageRows{}, usageRows{}, usageRows{}
	for date, shares := range book.days {
		for _, part := range shares {
			for _, turn := range part.turns {
				if date >= first && wanted(part.session) && !isCopy(part.session, turn) {
					of := book.projectOf(part.session)
					usage.Total.Add(turn.Usage)
					byDay.row(date, date).Add(turn.Usage)
					byModel.row(turn.Model, cmp.Or(turn.Model, "unknown")).Add(turn.Usage)
					byProject.row(of.Key, of.Name).Add(turn.Usage)
				}
			}
		}
	}
	for key, row := range byProject {
		row.Label = result.DistinctName(book.projects.byKey[key].Workspace, book.totals.Projects)
	}
	mostTurns := func(a, b result.UsageRow) int {
		return cmp.Or(cmp.Compare(b.Turns, a.Turns), cmp.Compare(a.Key, b.Key))
	}
	usage.Days = byDay.sorted(func(a, b result.UsageRow) int { return cmp.Compare(a.Key, b.Key) })
	usage.Models, usage.Projects = byModel.sorted(mostTurns), byProject.sorted(mostTurns)
	return usage, nil
}

// copiesIn returns a test for the turns whose answer another session had first.
func copiesIn(sessions []*chat.SessionSummary) turnTest {
	type original struct {
		session *chat.SessionSummary
		time    chat.Time
	}
	originals := map[string]original{}
	for _, session := range sessions {
		for _, turn := range session.Conversation() {
			if known, ok := originals[turn.Response]; turn.Response != "" && (!ok || session.When(&turn) <= known.time) {
				originals[turn.Response] = original{session, session.When(&turn)}
			}
		}
	}
	return func(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
		return turn.Response != "" && originals[turn.Response].session != session
	}
}

type usageRows map[string]*result.UsageRow

func (r usageRows) row(key, label string) *result.UsageRow {
	if r[key] == nil {
		r[key] = &result.UsageRow{Key: key, Label: label}
	}
	return r[key]
}

func (r usageRows) sorted(compare func(a, b result.UsageRow) int) (rows []result.UsageRow) {
	for _, row := range r {
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, compare)
	return rows
}
