package ui

import (
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/result"
)

const maxWindowChoices = 100

// windowChoices lists what a window can be on: everything, then each project once, the likeliest first.
func (f Frame) windowChoices() []result.Project {
	choices := []result.Project{{Workspace: chat.AllWorkspaces()}}
	for _, w := range First(f.Workspaces, maxWindowChoices) {
		holds := func(project result.Project) bool { return project.Has(w.Key) }
		switch at := slices.IndexFunc(f.Totals.Projects, holds); {
		case slices.ContainsFunc(choices, holds):
		case at >= 0:
			choices = append(choices, f.Totals.Projects[at])
		default:
			choices = append(choices, result.Project{Workspace: w, Workspaces: []chat.Workspace{w}})
		}
	}
	return choices
}

// Period says from when to when, with the date of each end unless they share it. To is unknown for what is still open.
func (f Frame) Period(from, to chat.Time) string {
	switch {
	case !to.Known():
		return "since " + f.Moment(from)
	case f.Moment(from) == f.Moment(to):
		return f.Moment(from)
	case from.Day() == to.Day():
		return f.Moment(from) + " to " + Clock(to)
	}
	return f.Moment(from) + " to " + f.Moment(to)
}

// Length says how long a period is, if that is a minute or more. To is unknown for what is still open.
func (f Frame) Length(from, to chat.Time) string {
	if !to.Known() {
		return strings.TrimSpace("open " + f.Length(from, f.Now))
	}
	length := to.Sub(from)
	if length >= 48*time.Hour {
		length = length.Round(24 * time.Hour)
	}
	return When(length >= time.Minute, span(length))
}
