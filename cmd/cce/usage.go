package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/usage"
)

type usageCommand struct {
	Request usage.Request `embed:""`
	Output  string        `short:"o" help:"Write the CSV to this file." placeholder:"PATH"`
}

func (usageCommand) Help() string {
	return `Stated cost is what the agents recorded, with a credit at $0.01. Estimated cost prices the other tokens: see cce prices.

Examples:

    cce usage --from 2026-03 --to 2026-03
    cce usage --by session --days 7
    cce usage --by month -o usage.csv`
}

func (c usageCommand) Run(ctx context.Context, a *app) error {
	c.Request.CSV = c.Request.CSV || c.Output != ""
	saved := ""
	return lookUp(ctx, a, func(e *engine.Engine) (result.Usage, error) {
		report, err := e.Usage.Report(ctx, c.Request)
		if report.Prices.Problem != "" && !a.JSON {
			a.errs.line("note: %s Nothing is estimated until they are mended.", report.Prices.Problem)
		}
		switch {
		case err != nil || !c.Request.CSV:
		case !isStdout(c.Output):
			saved, err = saveFile(c.Output, report.FileName(), []byte(report.CSV))
		case !a.JSON:
			_, err = io.WriteString(os.Stdout, report.CSV)
		}
		return report, err
	}, func(p *printer, report result.Usage) {
		if saved != "" {
			p.line("Wrote %s to %s.", result.Count(len(report.Rows), "row"), saved)
		} else if !c.Request.CSV {
			printUsage(p, report)
		}
	})
}

// shownLoops is how many loops are printed, and shownTurns how many turns of each.
const shownLoops, shownTurns = 10, 5

func printUsage(p *printer, report result.Usage) {
	if len(report.Days) == 0 {
		p.line("No turns in this period.")
		return
	}
	if report.By != "" {
		usageTable(p, report, report.By, append(report.Rows, report.Total))
		printUsageNotes(p, report)
		return
	}
	for _, by := range []string{result.BySession, result.ByModel, result.ByAgent, result.ByProject} {
		if rows := report.Group(by); len(rows) > 1 || by != result.ByAgent {
			usageTable(p, report, by, rows)
			p.line("")
		}
	}
	usageTable(p, report, result.ByMonth, append(report.Months, report.Total))
	printUsageNotes(p, report)
	printLoops(p, report.Loops)
}

func usageTable(p *printer, report result.Usage, by string, rows []result.UsageRow) {
	header := []string{by}
	for _, figure := range report.Total.Figures(report.Total) {
		header = append(header, strings.ReplaceAll(figure.Measure, "_", " "))
	}
	if by == result.BySession {
		header[0], header = "costliest sessions", append(header, "id")
	}
	table(p, strings.ToUpper(strings.Join(header, "\t")), rows, func(row result.UsageRow) []string {
		cells := []string{chat.Excerpt(row.Label, 40)}
		for _, figure := range row.Figures(report.Total) {
			cells = append(cells, figure.Short)
		}
		if row.Agent != "" {
			cells = append(cells, row.Key)
		}
		return cells
	})
}

func printUsageNotes(p *printer, report result.Usage) {
	p.line("")
	for _, figure := range report.Total.Figures(report.Total) {
		if name := strings.ReplaceAll(figure.Measure, "_", " "); figure.Coverage != "" && figure.Measure != result.TurnsMeasure {
			p.line("%s: %s.", strings.ToUpper(name[:1])+name[1:], figure.Coverage)
		}
	}
	for _, note := range report.Notes() {
		p.line("%s", note)
	}
	if len(report.Unpriced) > 0 && report.Prices.Problem == "" {
		p.line("No price for %s: add one to %s (see cce prices).", strings.Join(report.Unpriced, ", "), report.Prices.Path)
	}
}

func printLoops(p *printer, loops []result.Loop) {
	if len(loops) == 0 {
		return
	}
	p.line("\nLOOPS")
	for _, loop := range loops[:min(len(loops), shownLoops)] {
		p.line("%s: %s, in “%s”", chat.CollapseSpace(loop.Command), loop.Verdict(), chat.Excerpt(loop.Turns[0].Title, 60))
		for _, turn := range loop.Turns[:min(len(loop.Turns), shownTurns)] {
			p.line("  cce show %s", refOf(turn))
		}
		if more := len(loop.Turns) - shownTurns; more > 0 {
			p.line("  and %s", result.Count(more, "more turn"))
		}
	}
	if more := len(loops) - shownLoops; more > 0 {
		p.line("And %s, which --json lists.", result.Count(more, "shorter loop"))
	}
}

type pricesCommand struct{}

func (pricesCommand) Help() string {
	return fmt.Sprintf(`To change or add a price, write prices.csv beside config.json, in dollars for a million tokens:

    %s
    my-model,0.50,2.00,0.05,`, result.PriceHeader)
}

func (pricesCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Prices, error) { return e.Usage.Prices() }, func(p *printer, prices result.Prices) {
		header := strings.ToUpper(strings.Join(result.PriceHeadings(), "\t"))
		p.line("Dollars for a million tokens. List prices of %s:", prices.Date)
		table(p, header, prices.BuiltIn, result.Price.Cells)
		if len(prices.Own) == 0 {
			p.line("\nYour own go in %s, under the line %s", prices.Path, result.PriceHeader)
			return
		}
		p.line("\nYour own, which come first, in %s of %s:", prices.Path, prices.Edited)
		table(p, header, prices.Own, result.Price.Cells)
	})
}
