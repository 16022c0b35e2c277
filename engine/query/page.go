package query

// Page is a run of a list. A Limit of zero means all that follows Offset.
type Page struct{ Offset, Limit int }

// PageOf returns a page of items.
func PageOf[T any](items []T, page Page) []T {
	items = items[min(max(page.Offset, 0), len(items)):]
	if page.Limit > 0 && page.Limit < len(items) {
		return items[:page.Limit]
	}
	return items
}
