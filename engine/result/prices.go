package result

import (
	"strconv"

	"cce/engine/reply"
)

// PriceHeader is the first line of a price table that has the usual columns.
const PriceHeader = "model,input,output,cache_read,cache_write"

// PriceTable says where the prices of an estimate come from.
type PriceTable struct {
	// Date is the day of the built-in prices.
	Date string `json:"date"`
	// Path is that of the user's own table, and Edited the day of its last change, if it exists.
	Path   string `json:"path"`
	Edited string `json:"edited,omitempty"`
	// Problem says why the user's table cannot be read. Nothing is estimated until it is mended.
	Problem string `json:"problem,omitempty"`
}

// Origin names the prices in a few words.
func (t PriceTable) Origin() string {
	if t.Edited != "" {
		return "your prices of " + t.Edited + " and list prices of " + t.Date
	}
	return "list prices of " + t.Date
}

// Prices holds the user's prices, which come first, and the built-in ones.
type Prices struct {
	PriceTable
	// Text is the user's table as it is saved.
	Text    string  `json:"text"`
	Own     []Price `json:"own"`
	BuiltIn []Price `json:"built_in"`
}

// Summary implements reply.Outcome.
func (p Prices) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(p.Own), "price") + " of your own, and " + strconv.Itoa(len(p.BuiltIn)) + " built in."
}

// Price is what a million tokens of a model cost, in dollars.
type Price struct {
	Model      string   `json:"model"`
	Input      float64  `json:"input"`
	Output     float64  `json:"output"`
	CacheRead  *float64 `json:"cache_read,omitzero"`
	CacheWrite *float64 `json:"cache_write,omitzero"`
	HourWrite  *float64 `json:"cache_write_1h,omitzero"`
	// Above limits it to requests with more tokens of input, and From to that day and later ones.
	Above int64  `json:"above,omitzero"`
	From  string `json:"from,omitempty"`
}

// PriceHeadings names the cells of a price.
func PriceHeadings() []string {
	return []string{"Model", "Input", "Output", "Cache read", "Cache write", "Cache write 1h", "Holds for"}
}

// Cells spells the price for a table.
func (p Price) Cells() []string {
	cells := []string{p.Model}
	for _, amount := range []*float64{&p.Input, &p.Output, p.CacheRead, p.CacheWrite, p.HourWrite} {
		cell := none
		if amount != nil {
			cell = strconv.FormatFloat(*amount, 'f', -1, 64)
		}
		cells = append(cells, cell)
	}
	limit := ""
	if p.Above > 0 {
		limit = "requests above " + Number(p.Above) + " tokens "
	}
	if p.From != "" {
		limit += "from " + p.From
	}
	return append(cells, limit)
}
