package knowledge

import (
	"context"
	"slices"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/result"
)

// CardFilter narrows the list of cards. An empty field narrows nothing.
type CardFilter struct {
	Project, Folder, Category, Tag string
	// Archived lists the archived cards instead of the others.
	Archived bool
}

func (f CardFilter) passes(c card) bool {
	return c.Archived == f.Archived &&
		(f.Folder == "" || inFolder(c.Folder, tidyFolder(f.Folder))) &&
		(f.Category == "" || strings.EqualFold(c.Category, f.Category)) &&
		(f.Tag == "" || slices.ContainsFunc(c.Tags, chat.Wildcard(f.Tag)))
}

// Cards lists cards. A project's include the global ones.
func (b *Base) Cards(ctx context.Context, filter CardFilter, page engine.Page) (list result.Cards, err error) {
	project, err := b.project(ctx, filter.Project)
	if err != nil {
		return list, err
	}
	d, err := b.deck()
	if err != nil {
		return list, err
	}
	chosen := slices.DeleteFunc(slices.Clone(d.cards), func(c card) bool { return !c.seenFrom(project) || !filter.passes(c) })
	list.Total, list.Errors = len(chosen), d.problems
	ownerOf, err := b.owners(ctx)
	if err != nil {
		return list, err
	}
	for _, c := range engine.PageOf(chosen, page) {
		c.ProjectName = ownerOf(c.Project).Name
		list.Cards = append(list.Cards, c.Card)
	}
	list.Folders, err = b.folders(d.inUse(project), project)
	return list, err
}

// owners returns a function that gives the project of a card, or else the zero project.
func (b *Base) owners(ctx context.Context) (func(of string) result.Project, error) {
	list, err := b.engine.Projects(ctx)
	known := map[string]result.Project{"": {}}
	return func(of string) result.Project {
		if _, asked := known[of]; !asked {
			if at := slices.IndexFunc(list.Projects, func(p result.Project) bool { return belongs(p, of) }); at >= 0 {
				known[of] = list.Projects[at]
			}
		}
		return known[of]
	}, err
}

// Card returns one card, with its turns, its near duplicates and the state of its anchors.
func (b *Base) Card(ctx context.Context, id string) (detail result.CardDetail, err error) {
	d, err := b.deck()
	if err != nil {
		return detail, err
	}
	c, err := d.find(id)
	if err != nil {
		return detail, err
	}
	ownerOf, err := b.owners(ctx)
	if err != nil {
		return detail, err
	}
	project := ownerOf(c.Project)
	c.ProjectName, c.Anchors = project.Name, b.checkAnchors(c.Anchors, project)
	for _, other := range d.cards {
		if other.ConflictOf == c.ID || other.ID == c.ConflictOf {
			detail.Conflicts = append(detail.Conflicts, other.ref())
		}
	}
	turns, err := b.engine.ObserveCited(ctx, c.Sources)
	detail.Card, detail.Turns, detail.Similar = c.Card, engine.RefsOf(turns), similar(c.words, d.inUse(project), c.ID)
	return detail, err
}

// changed returns a card after something was done to it, unless that failed.
func (b *Base) changed(ctx context.Context, id, did string, failure error) (result.CardDetail, error) {
	if failure != nil {
		return result.CardDetail{}, failure
	}
	var detail result.CardDetail
	err := b.engine.Retry(ctx, func() (err error) {
		detail, err = b.Card(ctx, id)
		return err
	})
	detail.Did = did
	return detail, err
}
