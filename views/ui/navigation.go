package ui

import (
	"slices"

	"cce/engine/result"
)

// Page is one of the pages that the side bar, a row of tabs or the palette leads to.
type Page struct {
	Name, Path string
	// Count is shown beside the name, unless it is zero.
	Count int
}

// sections returns the entries of the side bar. Each is its tabs, and is named after the first.
func sections(t result.Totals) [][]Page {
	return [][]Page{
		{{"Timeline", "/", 0}},
		{{"Sessions", "/sessions", t.Sessions - t.Hidden}},
		{{"Moments", "/moments", t.Moments}, {"Bookmarks", "/bookmarks", t.Bookmarks}, {"Actions", "/actions", t.Actions}},
		{{"Search", "/search", 0}},
		{{"Knowledge", "/knowledge", 0}},
		{{"Files", "/files", 0}},
		{{"Usage", "/usage", 0}},
		{{"Settings", "/settings", 0}, {"Sources", "/sources", 0}, {"Secrets", "/secrets", 0}},
	}
}

// askPage has no entry: it is reached from the search box, and lies under Search.
var askPage = Page{Name: "Ask", Path: "/ask"}

// Pages lists every page that has a name.
func Pages() []Page {
	return append(slices.Concat(sections(result.Totals{})...), askPage, Page{Name: "Recap", Path: "/recap"})
}

// inSection reports whether the page with a name lies under an entry of the side bar.
func inSection(section []Page, name string) bool {
	if name == askPage.Name {
		name = "Search"
	}
	return slices.ContainsFunc(section, func(page Page) bool { return page.Name == name })
}

// tabsAround returns the tabs that the page with a name is one of, if any. They keep to the page's project.
func (f Frame) tabsAround(name string) []Page {
	for _, tabs := range sections(f.Totals) {
		if len(tabs) > 1 && inSection(tabs, name) {
			for i := range tabs {
				tabs[i].Path = f.ScopedLink(tabs[i].Path)
			}
			return tabs
		}
	}
	return nil
}
