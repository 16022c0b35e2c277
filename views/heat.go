package views

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"cce/engine/result"
)

// heat is a year of days, laid out in columns of weeks.
type heat struct {
	viewBox string
	cells   []heatDay
	months  []heatDay
	// years lists those that have any work, the latest first.
	years []string
}

type heatDay struct {
	x, y, level int
	date, label string
}

const (
	heatStep   = 16
	heatTop    = 14
	heatWeeks  = 53
	heatLevels = 4
)

// heat covers the chosen year, else the year up to today or, if that is all
// empty, up to the last day of work.
func (p TimelinePage) heat() heat {
	dates := slices.Sorted(maps.Keys(p.Heat))
	last := p.Now.Day()
	switch yearAgo := p.Now.DayAfter(-365); {
	case p.Year != "":
		last = p.Year + "-12-31"
	case len(dates) > 0 && dates[len(dates)-1] < yearAgo:
		last = dates[len(dates)-1]
	}
	end, err := time.Parse(time.DateOnly, last)
	if err != nil {
		return heat{}
	}
	h := heat{viewBox: fmt.Sprintf("0 0 %d %d", heatWeeks*heatStep, heatTop+7*heatStep)}
	for _, date := range slices.Backward(dates) {
		if !slices.Contains(h.years, date[:4]) {
			h.years = append(h.years, date[:4])
		}
	}
	counts := slices.Sorted(maps.Values(p.Heat))
	days := (heatWeeks-1)*7 + (int(end.Weekday())+6)%7
	for i := range days + 1 {
		day := end.AddDate(0, 0, i-days)
		cell := heatDay{x: i / 7 * heatStep, y: heatTop + i%7*heatStep, date: day.Format(time.DateOnly)}
		if count := p.Heat[cell.date]; count > 0 {
			// Levels are quartiles, so that one huge day does not pale the rest.
			rank, _ := slices.BinarySearch(counts, count+1)
			cell.level, cell.label = 1+(rank*heatLevels-1)/len(counts), day.Format("Mon, Jan 2, 2006: ")+result.Count(count, "turn")
		}
		h.cells = append(h.cells, cell)
		if day.Day() == 1 && i/7 < heatWeeks-1 {
			h.months = append(h.months, heatDay{x: cell.x, label: day.Format("Jan")})
		}
	}
	return h
}
