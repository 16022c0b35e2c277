package usage

import (
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/result"
)

// csvOf writes a report's rows for a spreadsheet. An unknown figure is an empty cell, and there is no row of totals to be summed twice.
func csvOf(report result.Usage) (string, error) {
	names := []string{report.By}
	if report.By == result.BySession {
		names = append(names, "title", "agent", "project")
	}
	records := [][]string{append(names, "turns", "replaced_turns", "input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens",
		"tokens_at_least", "credits", "stated_dollars", "estimated_dollars", "estimate_at_least", "turns_of_unknown_cost")}
	for _, row := range report.Rows {
		var record []string
		switch report.By {
		case result.ByDay, result.ByMonth:
			record = []string{row.Key}
		case result.BySession:
			record = []string{noFormula(row.Key), textCell(row.Label), textCell(row.Agent), textCell(row.Project)}
		default:
			record = []string{textCell(row.Label)}
		}
		records = append(records, append(record, strconv.Itoa(row.Turns), strconv.Itoa(row.Replaced),
			countCell(row.InputTokens), countCell(row.CachedTokens), countCell(row.CacheWriteTokens), countCell(row.OutputTokens),
			strconv.FormatBool(row.AtLeast), amountCell(row.Credits), amountCell(row.StatedDollars), amountCell(row.EstimatedDollars),
			strconv.FormatBool(row.EstimateAtLeast), strconv.Itoa(row.Unknown)))
	}
	var text strings.Builder
	text.WriteString("\ufeff") // without it, Excel takes UTF-8 for the system's code page
	writer := csv.NewWriter(&text)
	writer.UseCRLF = true
	err := writer.WriteAll(records)
	return text.String(), err
}

func countCell(count *int64) string {
	if count == nil {
		return ""
	}
	return strconv.FormatInt(*count, 10)
}

func amountCell(amount *float64) string {
	if amount == nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(*amount, 'f', 6, 64), "0"), ".")
}

var (
	// formulaStart also looks behind a semicolon, where a spreadsheet in much of Europe begins a cell.
	formulaStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|;)([ "]*[-=+@＝＋－＠])`) })
	// valueLike is text that a spreadsheet would turn into a number, a date, a time or a truth value.
	valueLike = sync.OnceValue(func() *regexp.Regexp {
		const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
		return regexp.MustCompile(`(?i)^(true|false|#[a-z/0]+[!?]?|(` + month + `)?[^\pL\d]*\d(\PL|e\d|e[-+]\d|[ap]m|` + month + `)*)$`)
	})
)

// noFormula puts text on one line, with an apostrophe before whatever would start a formula.
func noFormula(text string) string {
	return formulaStart().ReplaceAllString(chat.CollapseSpace(chat.Printable(strings.ToValidUTF8(text, "\uFFFD"))), "$1'$2")
}

// textCell spells a user's text, with its secrets masked, so that a spreadsheet keeps it as text.
func textCell(text string) string {
	if text = noFormula(export.MaskedTitle(text)); !strings.HasPrefix(text, "'") && valueLike().MatchString(text) {
		return "'" + text
	}
	return text
}
