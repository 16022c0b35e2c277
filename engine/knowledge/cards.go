package knowledge

import (
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/store"
)

// Cards lists and changes the cards, and their folders.
type Cards struct {
	home      *home.Home
	store     *store.Store
	sessions  *query.Sessions
	projects  projectFinder
	publisher *publisher
	dir       journal.Dir
	files     *cardFiles
	queue     *Queue
}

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

func (s cardSet) chosen(project result.Project, filter CardFilter) []card {
	return slices.DeleteFunc(slices.Clone(s.all), func(c card) bool { return !c.seenFrom(project) || !filter.passes(c) })
}

// List lists cards. A project's include the global ones.
func (s *Cards) List(ctx context.Context, filter CardFilter, page query.Page) (list result.Cards, err error) {
	project, err := s.projects.named(ctx, filter.Project)
	if err != nil {
		return list, err
	}
	set, err := s.files.load()
	if err != nil {
		return list, err
	}
	chosen := set.chosen(project, filter)
	list.Total, list.Errors = len(chosen), set.problems
	ownerOf, err := s.owners(ctx)
	if err != nil {
		return list, err
	}
	for _, c := range query.PageOf(chosen, page) {
		c.ProjectName = ownerOf(c.Project).Name
		list.Cards = append(list.Cards, c.Card)
	}
	// A folder counts what choosing it would list.
	filter.Folder = ""
	list.Folders, err = s.folders(set.chosen(project, filter), project)
	return list, err
}

func (s *Cards) owners(ctx context.Context) (ownerFunc, error) {
	list, err := s.projects.List(ctx)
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

// Get returns one card, with its turns, its near duplicates and the state of its anchors.
func (s *Cards) Get(ctx context.Context, id string) (detail result.CardDetail, err error) {
	set, err := s.files.load()
	if err != nil {
		return detail, err
	}
	c, err := set.find(id)
	if err != nil {
		return detail, err
	}
	ownerOf, err := s.owners(ctx)
	if err != nil {
		return detail, err
	}
	project := ownerOf(c.Project)
	c.ProjectName, c.Anchors = project.Name, s.checkAnchors(c.Anchors, project)
	for _, other := range set.all {
		if other.ConflictOf == c.ID || other.ID == c.ConflictOf {
			detail.Conflicts = append(detail.Conflicts, other.ref())
		}
	}
	turns, err := s.sessions.ObserveCited(ctx, c.Sources)
	detail.Card, detail.Turns, detail.Similar = c.Card, query.RefsOf(turns), similar(c, set.inUse(project), ownerOf)
	return detail, err
}

// changed returns a card after something was done to it, unless that failed.
func (s *Cards) changed(ctx context.Context, id, did string, failure error) (result.CardDetail, error) {
	if failure != nil {
		return result.CardDetail{}, failure
	}
	var detail result.CardDetail
	err := s.store.Retry(ctx, func() (err error) {
		detail, err = s.Get(ctx, id)
		return err
	})
	detail.Did = did
	return detail, err
}
