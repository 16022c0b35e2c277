package usage

import (
	"cmp"
	_ "embed" // the built-in prices
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/textfile"
)

// builtInDate is the day on which the makers' list prices in prices.csv were taken.
const builtInDate = "2026-12-30"

//go:embed prices.csv
var builtInTable string

var builtIn = sync.OnceValues(func() ([]result.Price, error) { return parsePrices(builtInTable) })

const maxTableBytes = 4 << 20

// PricesPath returns the path of the user's table.
func (s *Service) PricesPath() string { return filepath.Join(s.Home.Config.Home, "prices.csv") }

// Prices returns the user's table and the built-in one. If the user's cannot be read, the error is a
// BadSettings and the result has its text, but no price at all: the built-in ones may be those that it corrects.
func (s *Service) Prices() (result.Prices, error) {
	prices := result.Prices{PriceTable: result.PriceTable{Date: builtInDate, Path: s.PricesPath()}}
	text, err := textfile.ReadUpTo(prices.Path, maxTableBytes)
	if info, statErr := os.Stat(prices.Path); statErr == nil && len(text) > 0 {
		prices.Edited, prices.Text = chat.TimeOf(info.ModTime()).Day(), string(text)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		prices.Own, err = parsePrices(prices.Text)
	}
	if err != nil {
		err = reply.Errorf(reply.BadSettings, "Your prices in %s cannot be read: %w.", prices.Path, err)
		prices.Problem, prices.Own = err.Error(), nil
		return prices, err
	}
	prices.BuiltIn, err = builtIn()
	return prices, err
}

// SavePrices replaces the user's table, unless text cannot be read as one.
func (s *Service) SavePrices(text string) (result.Done, error) {
	if len(text) > maxTableBytes {
		return result.Done{}, reply.Errorf(reply.BadRequest, "The prices were not saved: they are larger than the limit of 4 MiB.")
	}
	own, err := parsePrices(text)
	if err != nil {
		return result.Done{}, reply.Errorf(reply.BadRequest, "The prices were not saved: %w.", err)
	}
	done := result.Done{Code: reply.SettingsSaved, Message: "Saved " + result.Count(len(own), "price") + "."}
	return done, s.RestorePrices(strings.ReplaceAll(text, "\r\n", "\n"))
}

// RestorePrices puts back a text that the user's table had, whatever it holds.
func (s *Service) RestorePrices(text string) error {
	defer s.Home.Activity.Touch()
	return textfile.Replace(s.PricesPath(), []byte(text), 0o600)
}

var (
	// vendorPrefix is what a gateway or a cloud puts before a model's name, and variant what an agent or a maker puts after it.
	vendorPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*/)?(([a-z]+\.)?anthropic\.)?`) })
	variant      = sync.OnceValue(func() *regexp.Regexp {
		const dated = `[-@]\d{8}|-\d{4}-\d\d-\d\d|-preview(-\d\d-\d\d(\d\d)?)?`
		return regexp.MustCompile(`(` + dated + `|-v\d:0|\[1m]|-latest|-thinking|-low|-medium|-x?high)+$`)
	})
	versionFirst = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^claude-(\d(?:-\d)?)-([a-z]+)$`) })
)

// plainName spells alike the names that agents give one model, such as anthropic/claude-4.5-sonnet and claude-sonnet-4-5-20250929.
func plainName(model string) string {
	name := vendorPrefix().ReplaceAllString(strings.ToLower(model), "")
	name = variant().ReplaceAllString(strings.NewReplacer(".", "-", " ", "-").Replace(name), "")
	return versionFirst().ReplaceAllString(name, "claude-$2-$1")
}

// pricer finds the prices of models, and remembers them.
type pricer struct {
	// rows holds the user's, then the built-in ones.
	rows  []namedPrice
	found map[string][]namedPrice
}

type namedPrice struct {
	result.Price
	own   bool
	plain string
}

func newPricer(prices result.Prices) *pricer {
	p := &pricer{found: map[string][]namedPrice{}}
	for i, price := range slices.Concat(prices.Own, prices.BuiltIn) {
		p.rows = append(p.rows, namedPrice{price, i < len(prices.Own), plainName(price.Model)})
	}
	return p
}

// rowsOf returns the rows that may price a model, those to prefer first. The user's come before the built-in ones:
// by the very name, by another spelling of it, and then by a pattern.
func (p *pricer) rowsOf(model string) []namedPrice {
	rows, known := p.found[model]
	if known || model == "" {
		return rows
	}
	plain := plainName(model)
	for _, matches := range []func(namedPrice) bool{
		func(row namedPrice) bool { return row.own && strings.EqualFold(row.Model, model) },
		func(row namedPrice) bool { return row.own && row.plain == plain && !strings.Contains(row.Model, "/") },
		func(row namedPrice) bool { return strings.Contains(row.Model, "*") && chat.Wildcard(row.Model)(model) },
		func(row namedPrice) bool { return !row.own && row.plain == plain },
	} {
		group := slices.DeleteFunc(slices.Clone(p.rows), func(row namedPrice) bool { return !matches(row) })
		slices.SortStableFunc(group, func(a, b namedPrice) int {
			return cmp.Or(cmp.Compare(len(b.Model), len(a.Model)), cmp.Compare(b.From, a.From), cmp.Compare(b.Above, a.Above))
		})
		rows = append(rows, group...)
	}
	p.found[model] = rows
	return rows
}

// estimate returns what a share cost on a day, in dollars, if it has tokens and its model a price.
func (p *pricer) estimate(share chat.Share, day string) (dollars float64, known bool) {
	if !hasTokens(share.Usage) {
		return 0, false
	}
	for _, row := range p.rowsOf(share.Model) {
		if row.From <= day && row.Above <= share.Above {
			return costAt(row.Price, share), true
		}
	}
	return 0, false
}

func hasTokens(used chat.Usage) bool {
	return cmp.Or(used.InputTokens, used.OutputTokens, used.CachedTokens, used.CacheWriteTokens) != nil
}

// costAt takes a price that is left out to be the plainer one: that of a cache write, or of input.
func costAt(price result.Price, share chat.Share) float64 {
	count := func(tokens *int64) float64 {
		if tokens == nil {
			return 0
		}
		return float64(max(*tokens, 0))
	}
	used, write := share.Usage, cmp.Or(price.CacheWrite, &price.Input)
	hour := min(count(&share.HourWrites), count(used.CacheWriteTokens))
	return (count(used.InputTokens)*price.Input + count(used.OutputTokens)*price.Output +
		count(used.CachedTokens)**cmp.Or(price.CacheRead, &price.Input) +
		(count(used.CacheWriteTokens)-hour)**write + hour**cmp.Or(price.HourWrite, write)) / 1e6
}
