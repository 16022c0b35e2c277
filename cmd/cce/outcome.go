package main

import (
	"bufio"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
)

// printOutcome prints what came of a turn, indented under its line. Nil prints nothing.
func printOutcome(p *printer, outcome *chat.Outcome) {
	if outcome == nil {
		return
	}
	if outcome.Gist != "" {
		p.line("    → %s", outcome.Gist)
	}
	if facts := result.OutcomeFacts(*outcome, chat.CodeSpan, chat.CollapseSpace); len(facts) > 0 {
		p.line("      %s", strings.Join(facts, " · "))
	}
}

// turnTable is table for items that are turns, each with its outcome under its row.
func turnTable[T any](p *printer, header string, items []T, cells func(T) []string, outcomeOf func(T) *chat.Outcome) {
	var text strings.Builder
	rows := &printer{w: bufio.NewWriter(&text)}
	table(rows, header, items, cells)
	_ = rows.flush() // a Builder does not fail
	at := -1
	for row := range strings.Lines(text.String()) {
		p.text(row)
		if at >= 0 {
			printOutcome(p, outcomeOf(items[at]))
		}
		at++
	}
}
