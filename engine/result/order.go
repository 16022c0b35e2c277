package result

// Order is how the session list is sorted. Its zero value is the latest first.
type Order struct{ By, Direction string }

// The directions of an Order.
const (
	Ascending  = "asc"
	Descending = "desc"
)

// OrderBy returns the usual order of a column: words from A to Z, and otherwise the most or the latest first.
func OrderBy(column string) Order {
	if column == "title" || column == "project" || column == "agent" {
		return Order{column, Ascending}
	}
	return Order{column, Descending}
}

// Reversed returns the order the other way round.
func (o Order) Reversed() Order {
	if o.Direction == Ascending {
		return Order{o.By, Descending}
	}
	return Order{o.By, Ascending}
}
