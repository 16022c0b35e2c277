package views

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cce/engine/result"
	"cce/views/ui"
)

// UsagePage shows one measure of usage, over the last Period days or else the report's own range.
type UsagePage struct {
	ui.Frame
	result.Usage
	Measure string
	Period  int
	// Limit is how many rows of a group, or loops, to show at least.
	Limit int
	// Problem says why there is no report.
	Problem string
}

var periods = []struct {
	days  int
	label string
}{{30, "30 days"}, {90, "90 days"}, {365, "Year"}, {0, "All time"}}

// A page shows so many rows of each group, and so many more at a time of a single one.
const briefRows, moreRows = 10, 200

// hasRange reports whether the user gave the first or the last day.
func (p UsagePage) hasRange() bool { return p.Period == 0 && p.From+p.To != "" }

// link is the address of this page at path, with some parameters changed.
func (p UsagePage) link(path string, changes ...string) string {
	pairs := []string{"project", p.Project, "agent", p.Agent, "branch", p.Branch, "by", p.By, "measure", p.Measure, "limit", ""}
	if p.hasRange() {
		pairs = append(pairs, "days", "", "from", p.From, "to", p.To)
	} else {
		pairs = append(pairs, "days", strconv.Itoa(p.Period), "from", "", "to", "")
	}
	for change := range slices.Chunk(changes, 2) {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == change[0] {
				pairs[i+1] = change[1]
			}
		}
	}
	return ui.Link(path, pairs...)
}

// rowLink is where a row of a group leads.
func (p UsagePage) rowLink(by string, row result.UsageRow) string {
	switch by {
	case result.ByMonth:
		return p.link("/usage", "by", "", "days", "", "from", row.Key, "to", row.Key)
	case result.ByDay:
		return p.ScopedLink("/", "day", row.Key)
	case result.BySession:
		return ui.SessionPath(row.Key)
	case result.ByModel:
		return ""
	}
	return p.link("/usage", "by", "", by, row.Key)
}

func isMoney(measure string) bool {
	return measure == result.StatedCost || measure == result.EstimatedCost
}

// chosen returns the measure that is drawn: the one asked for, or else money if any was spent. One kind of money stands for both.
func (p UsagePage) chosen() string {
	figures := p.Total.Figures(p.Total)
	switch {
	case slices.ContainsFunc(figures, func(figure result.Figure) bool { return figure.Measure == p.Measure }):
		return p.Measure
	case p.Total.Money() > 0:
		return result.EstimatedCost
	}
	return result.TurnsMeasure
}

func (p UsagePage) isChosen(measure string) bool {
	chosen := p.chosen()
	return measure == chosen || (isMoney(measure) && isMoney(chosen))
}

// amount is a row's part in a drawing.
type amount struct {
	// estimated is the part of value that is an estimate.
	value, estimated float64
	known            bool
	text             string
}

func (p UsagePage) amounts(rows []result.UsageRow) (amounts []amount, most float64) {
	measure := p.chosen()
	for _, row := range rows {
		a := amount{value: row.Money(), estimated: *cmp.Or(row.EstimatedDollars, new(0.0)), text: row.MoneyText()}
		a.known, a.text = a.text != "", cmp.Or(a.text, "unknown")
		if !isMoney(measure) {
			figures := row.Figures(p.Total)
			figure := figures[slices.IndexFunc(figures, func(figure result.Figure) bool { return figure.Measure == measure })]
			a = amount{value: figure.Value, known: figure.Known, text: figure.Text}
		}
		amounts, most = append(amounts, a), max(most, a.value)
	}
	return amounts, max(most, 1e-9)
}

// usageLine is a row of a table with its bar, in SVG lengths.
type usageLine struct {
	result.UsageRow
	whole, stated string
}

// lines returns the rows of a group that the page shows, the latest or the greatest first, and how many the group has.
func (p UsagePage) lines(by string) (lines []usageLine, count int) {
	rows := p.Group(by)
	amounts, most := p.amounts(rows)
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	switch count = len(rows); by {
	case result.ByMonth, result.ByDay:
		slices.Reverse(order)
	case result.BySession:
		count = p.SessionCount
	default:
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(amounts[b].value, amounts[a].value) })
	}
	limit := briefRows
	if p.By != "" {
		limit = max(p.Limit, moreRows)
	}
	for _, i := range ui.First(order, limit) {
		lines = append(lines, usageLine{rows[i], percent(amounts[i].value / most), percent((amounts[i].value - amounts[i].estimated) / most)})
	}
	return lines, count
}

// groups returns those that the page shows. A single agent would only repeat the total.
func (p UsagePage) groups() []string {
	if p.By != "" {
		return []string{p.By}
	}
	all := []string{result.BySession, result.ByModel, result.ByAgent, result.ByProject, result.ByMonth}
	return slices.DeleteFunc(all, func(by string) bool { return by == result.ByAgent && len(p.Agents) < 2 })
}

func groupHeading(by string) string {
	if by == result.BySession {
		return "Costliest sessions"
	}
	return "By " + by
}

func rowLabel(by string, row result.UsageRow) string {
	if month, err := time.Parse("2006-01", row.Key); by == result.ByMonth && err == nil {
		return month.Format("January 2006")
	}
	return row.Label
}

func percent(part float64) string { return strconv.FormatFloat(100*max(part, 0), 'f', 2, 64) + "%" }

// chart lays days, or months, out on a calendar.
type chart struct {
	heading, peak, from, to string
	bars                    []bar
	hasUnknown              bool
}

// bar is one day or month of the chart, in SVG lengths. Its stated part is drawn over the foot of the whole.
type bar struct {
	x, width, y, height, statedY, statedHeight string
	link, label                                string
	known                                      bool
}

const (
	// unknownHeight is that of the mark for a day with turns and no figure.
	unknownHeight = 0.015
	// mostDays is how many days are drawn one by one.
	mostDays = 200
)

func (p UsagePage) chart() chart {
	last := p.Days[len(p.Days)-1].Key
	c := chart{from: cmp.Or(p.From, p.Days[0].Key), to: cmp.Or(p.To, max(p.Now.Day(), last))}
	by, place := result.ByDay, dayNumber
	if dayNumber(c.to)-dayNumber(c.from) > mostDays {
		by, place = result.ByMonth, monthNumber
	}
	c.heading = ui.Either(isMoney(p.chosen()), "Cost", ui.Capitalised(p.chosen())) + " by " + by
	rows, slots := p.Group(by), place(c.to)-place(c.from)+1
	amounts, most := p.amounts(rows)
	for i, a := range amounts {
		height, stated := unknownHeight, 0.0
		if a.known {
			height = max(a.value/most, 0.005)
			stated = height * (1 - a.estimated/max(a.value, 1e-9))
		}
		c.hasUnknown = c.hasUnknown || !a.known
		if a.value == most {
			c.peak = "most: " + a.text + ui.Either(by == result.ByDay, " on ", " in ") + rowLabel(by, rows[i])
		}
		c.bars = append(c.bars, bar{
			x: percent((place(rows[i].Key) - place(c.from) + 0.1) / slots), width: percent(max(0.8/slots, 0.001)),
			y: percent(1 - height), height: percent(height), statedY: percent(1 - stated), statedHeight: percent(stated),
			link: p.rowLink(by, rows[i]), label: rowLabel(by, rows[i]) + ": " + a.text, known: a.known,
		})
	}
	return c
}

// dayNumber and monthNumber take dates that the engine or the clock spelled, so they parse.
func dayNumber(day string) float64 {
	date, _ := time.Parse(time.DateOnly, day)
	return float64(date.Unix()) / (24 * 60 * 60)
}

func monthNumber(dayOrMonth string) float64 {
	date, _ := time.Parse("2006-01", dayOrMonth[:min(len(dayOrMonth), len("2006-01"))])
	return float64(date.Year()*12 + int(date.Month()))
}

// priceDraft is the user's table or, if there is none, one to fill in for the models that lack a price.
func priceDraft(prices result.Prices, unpriced []string) string {
	if prices.Text != "" {
		return strings.ToValidUTF8(prices.Text, "\uFFFD")
	}
	lines := []string{result.PriceHeader}
	for _, model := range unpriced {
		if !strings.ContainsAny(model, ",\"\n#") {
			lines = append(lines, model+",,,,")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// columnClasses says which columns a table has room for. Money and the chosen measure, or else turns, are always shown,
// and most others on a wide page. One that is left out has no class.
func (p UsagePage) columnClasses(by string, columns []result.Figure) (classes []string) {
	third := ui.Either(isMoney(p.chosen()), result.TurnsMeasure, p.chosen())
	for _, figure := range columns {
		switch {
		case isMoney(figure.Measure) || figure.Measure == third:
			classes = append(classes, "number")
		case figure.Measure == "credits" || (by == result.BySession && strings.HasPrefix(figure.Measure, "cache")):
			classes = append(classes, "")
		default:
			classes = append(classes, "number wide")
		}
	}
	return classes
}
