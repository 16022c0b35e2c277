package usage

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"cce/engine/chat"
	"cce/engine/result"
)

// columns are those that a price table may have. It needs the first three.
var columns = []string{"model", "input", "output", "cache_read", "cache_write", "cache_write_1h", "above", "from"}

const neededColumns = 3

// parsePrices reads a price table as people and spreadsheets save one. The header tells the separator, and what is above it is passed over.
func parsePrices(text string) ([]result.Price, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(text)
	if strings.HasPrefix(text, "PK\x03\x04") || strings.ContainsRune(text, 0) {
		return nil, errors.New("it is not text; save it as CSV UTF-8")
	}
	skipped, empty := 0, true
	for rest := text; rest != ""; skipped++ {
		line, next, _ := strings.Cut(rest, "\n")
		for _, separator := range ",;\t|" {
			if header, _ := cellsOf(line, separator).Read(); slices.ContainsFunc(header, isModelColumn) && len(header) > 1 {
				return readRows(cellsOf(strings.Repeat("\n", skipped)+rest, separator))
			}
		}
		rest, empty = next, empty && (strings.Trim(line, ",; \t") == "" || strings.HasPrefix(line, "#"))
	}
	if empty {
		return nil, nil
	}
	return nil, fmt.Errorf("no line is a header, such as %s", result.PriceHeader)
}

func cellsOf(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, '#', -1, separator != '\t'
	return reader
}

func isModelColumn(cell string) bool { return columnName(cell) == columns[0] }

// columnName returns the column that a header's cell names, in any case and spacing and with any unit in brackets.
func columnName(cell string) string {
	letters := func(text string) string {
		isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), isOther), "")
	}
	name, _, _ := strings.Cut(norm.NFKC.String(cell), "(")
	if at := slices.IndexFunc(columns, func(column string) bool { return letters(column) == letters(name) }); at >= 0 {
		return columns[at]
	}
	return strings.TrimSpace(cell)
}

func readHeader(reader *csv.Reader) ([]string, error) {
	header, err := reader.Read()
	for i, cell := range header {
		header[i] = columnName(cell)
		if slices.Contains(columns, header[i]) && slices.Contains(header[:i], header[i]) {
			return nil, fmt.Errorf("the header has %s twice", header[i])
		}
	}
	for _, column := range columns[:neededColumns] {
		if !slices.Contains(header, column) {
			return nil, fmt.Errorf("the header lacks the column %s", column)
		}
	}
	return header, err
}

const shownRunes = 40

func readRows(reader *csv.Reader) (prices []result.Price, err error) {
	header, err := readHeader(reader)
	if err != nil {
		return nil, err
	}
	lines := map[string]int{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return prices, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		price, given, err := priceOf(header, cells, reader.Comma)
		key := fmt.Sprintln(strings.ToLower(price.Model), price.Above, price.From)
		switch {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", line, err)
		case given && lines[key] > 0:
			return nil, fmt.Errorf("lines %d and %d both price %s; keep one", lines[key], line, price.Model)
		case given:
			lines[key], prices = line, append(prices, price)
		}
	}
}

// priceOf reads a row. One with no price, a total or the header again gives none.
func priceOf(header, cells []string, separator rune) (price result.Price, given bool, err error) {
	row := map[string]string{}
	for i, cell := range cells {
		cell = strings.TrimSpace(norm.NFKC.String(cell))
		switch {
		case cell == "":
		case i >= len(header):
			return price, false, errors.New("it has more cells than the header; write decimals with a point, as 1.25")
		case slices.Contains(columns, header[i]):
			row[header[i]] = cell
		default:
			// A column of numbers is more likely a misspelled price than a note.
			if _, err := parseAmount(cell, ';'); err == nil {
				return price, false, fmt.Errorf("there is no column %q; use %s",
					chat.Excerpt(header[i], shownRunes), strings.Join(columns, ", "))
			}
		}
	}
	if slices.Contains([]string{"total", "sum", "average"}, strings.ToLower(strings.TrimRight(row["model"], ":"))) {
		return price, false, nil
	}
	amounts := map[string]*float64{}
	for _, column := range columns[1:slices.Index(columns, "above")] {
		if cell := row[column]; !slices.Contains([]string{"", "-", "–", "n/a"}, strings.ToLower(cell)) && columnName(cell) != column {
			amount, err := parseAmount(cell, separator)
			if err != nil {
				return price, false, fmt.Errorf("%s is %q, %w", column, chat.Excerpt(cell, shownRunes), err)
			}
			amounts[column] = &amount
		}
	}
	switch {
	case len(amounts) == 0:
		return price, false, nil
	case row["model"] == "":
		return price, false, errors.New("it names no model")
	case amounts["input"] == nil || amounts["output"] == nil:
		return price, false, fmt.Errorf("%s needs a price for both input and output; write 0 for one that is free", row["model"])
	}
	price = result.Price{
		Model: row["model"], Input: *amounts["input"], Output: *amounts["output"],
		CacheRead: amounts["cache_read"], CacheWrite: amounts["cache_write"], HourWrite: amounts["cache_write_1h"],
	}
	if price.Above, err = parseStep(row["above"]); err == nil {
		price.From, err = parseDay(row["from"])
	}
	return price, true, err
}

var (
	decimal   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`) })
	thousands = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`) })
)

// parseAmount reads dollars. A comma is the decimal sign, unless it could as well part thousands.
func parseAmount(cell string, separator rune) (float64, error) {
	number := strings.TrimSpace(strings.NewReplacer("US$", "", "USD", "", "$", "", "'", "").Replace(cell))
	if separator != ';' && thousands().MatchString(number) {
		return 0, errors.New("which can be read in two ways; write decimals with a point, and no sign for thousands")
	}
	if number = strings.Replace(number, ",", ".", 1); !decimal().MatchString(number) {
		return 0, errors.New("which is no price; write the dollars for a million tokens, as 1.25")
	}
	return strconv.ParseFloat(number, 64)
}

func parseStep(cell string) (int64, error) {
	digits := strings.NewReplacer(".00 ", "", ".0 ", "", ",", "", ".", "", " ", "", "'", "", "k", "000", "K", "000").Replace(cell + " ")
	if digits == "" || digits == "0" {
		return 0, nil
	}
	var steps []string
	for _, step := range chat.ContextSteps() {
		if steps = append(steps, strconv.FormatInt(step, 10)); digits == steps[len(steps)-1] {
			return step, nil
		}
	}
	return 0, fmt.Errorf("above is %q; use one of %s", chat.Excerpt(cell, shownRunes), strings.Join(steps, ", "))
}

func parseDay(cell string) (string, error) {
	if cell == "" {
		return "", nil
	}
	if day, sure := spreadsheetDay(cell); sure {
		return day.Format(time.DateOnly), nil
	}
	// A day that depends on when it is read, such as 7d, falls before this clock's next morning.
	clock := time.Date(2000, 1, 1, 12, 0, 0, 0, time.Local)
	day, err := chat.ParseTime(cell, clock)
	if err != nil || day.Day() <= clock.Format(time.DateOnly) {
		return "", fmt.Errorf("from is %q, which is not a clear day; write it year first, as 2026-01-31", chat.Excerpt(cell, shownRunes))
	}
	return day.Day(), nil
}

// spreadsheetDay reads a day as a spreadsheet saves one, if it can be read in only one way.
func spreadsheetDay(cell string) (day time.Time, sure bool) {
	const serialDigits = 5
	if serial, err := strconv.Atoi(cell); err == nil && len(cell) == serialDigits && serial > 0 {
		return time.Date(1899, time.December, 30+serial, 0, 0, 0, 0, time.UTC), true
	}
	for _, layout := range []string{"2.1.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006", "2-Jan-06", "2-Jan-2006"} {
		reading, err := time.Parse(layout, cell)
		if err == nil && sure && !reading.Equal(day) {
			return day, false
		} else if err == nil {
			day, sure = reading, true
		}
	}
	return day, sure
}
