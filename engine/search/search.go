// Package search filters, ranks and counts what the index finds.
package search

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/indexer"
	"cce/engine/meaning"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/index"
)

// Service finds turns and cards.
type Service struct {
	Indexer   *indexer.Indexer
	Home      *home.Home
	Activity  *activity.Tracker
	Catalog   *catalog.Catalog
	Snapshots *query.Snapshots
	Sessions  *query.Sessions
	Meaning   *meaning.Service
	Knowledge interface {
		FindCards(context.Context, *index.Query) ([]result.CardHit, error)
	}

	traits traitCache
}

// Options says which hits to return, and in what order.
type Options struct {
	query.Page
	// Newest sorts by time instead of by best match.
	Newest bool
	// PerSession, if set, groups the hits by session and keeps that many of each.
	// Page then counts sessions.
	PerSession int
	// Closest leaves out the turns that have only some of the words, unless no turn has all.
	Closest bool
	// NoFacets is for a caller that shows none, and lets them be left uncounted.
	NoFacets bool
}

// maxQueryBytes is above any pasted stack trace.
const maxQueryBytes = 64 << 10

// Find finds turns. Any text is a query; package index has the syntax.
func (s *Service) Find(ctx context.Context, text string, options Options) (result.Search, error) {
	if len(text) > maxQueryBytes {
		return result.Search{}, reply.Errorf(reply.BadQuery, "The query has %d bytes; the limit is %d.", len(text), maxQueryBytes)
	}
	if strings.TrimSpace(text) == "" {
		return result.Search{}, reply.Errorf(reply.BadQuery,
			"Give something to search for: words, a \"phrase\", or a filter such as tag:decision.")
	}
	local := func(opened *index.Index) (result.Search, error) {
		search, err := s.newSearch(ctx, text)
		if err == nil {
			err = search.find(ctx, opened)
		}
		if err == nil {
			search, err = search.orPasted(ctx, opened)
		}
		if err == nil {
			err = search.addMeaning(ctx)
		}
		if err != nil {
			return result.Search{}, err
		}
		return search.page(ctx, options)
	}
	found, err := indexer.LocalOrServer(ctx, s.Indexer, http.MethodGet, "/search", options.values(text), local)
	if err == nil && options.Offset == 0 {
		found.Cards, err = s.Knowledge.FindCards(ctx, s.Query(text))
	}
	return found, err
}

// values spells a search as the API expects it.
func (o Options) values(text string) url.Values {
	return url.Values{
		"q": {text}, "offset": {strconv.Itoa(o.Offset)}, "limit": {strconv.Itoa(o.Limit)},
		"sort": {map[bool]string{true: "newest", false: "best"}[o.Newest]}, "per_session": {strconv.Itoa(o.PerSession)},
		"closest": {strconv.FormatBool(o.Closest)},
	}
}

// Query reads a search's text, for a caller that has to know what kind of search it is.
func (s *Service) Query(text string) *index.Query { return index.Parse(text, s.Home.Config.Now()) }

// searching is the state of one query.
type searching struct {
	service  *Service
	snapshot *query.Snapshot
	// typed is the query as it was read, and query the one that is run. They differ for pasted text.
	typed, query *index.Query
	filters      []turnTest
	// alternatives holds the tests of the filters of which any will do, by name.
	alternatives map[string][]turnTest
	matches      []index.Match
	// traits covers the matches, once they are all found.
	traits traits
	// excluded holds the rows with a word that the query rules out.
	excluded map[int64]bool
	// complete means that some turn has all the words, though it may be filtered out.
	complete bool
	// widened means that the matches are only there because the filters left no better ones.
	widened bool
	// passages has, for the rows that are best shown by what they mean, the place of the closest passage.
	passages map[int64]int
	found    result.Search
}

func (s *Service) newSearch(ctx context.Context, text string) (*searching, error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return nil, err
	}
	return s.searchIn(ctx, snapshot, text, s.Query(text))
}

func (s *Service) searchIn(ctx context.Context, snapshot *query.Snapshot, text string, query *index.Query) (search *searching, err error) {
	search = &searching{service: s, snapshot: snapshot, typed: query, query: query}
	search.found = result.Search{Query: text, Mode: string(index.AllWords), Notes: search.query.Notes}
	search.filters, err = search.compileFilters(ctx)
	return search, err
}

// Accepts implements index.Corpus. A window's doc passes only an unfiltered query.
func (s *searching) Accepts(row int64) bool {
	if len(s.filters) == 0 {
		return true
	}
	place := s.snapshot.At(row)
	return place.Turn != nil && !slices.ContainsFunc(s.filters, func(passes turnTest) bool { return !passes(place.Session, place.Turn) })
}

// EachDoc implements index.Corpus.
func (s *searching) EachDoc(ctx context.Context, rows []int64, visit func(chat.Doc)) error {
	return s.service.Catalog.Docs.EachDoc(ctx, rows, visit)
}

func (s *searching) find(ctx context.Context, opened *index.Index) error {
	if s.query.Regex != nil {
		return s.scan(ctx)
	}
	found, err := opened.Search(ctx, s.query, s)
	if err != nil {
		return err
	}
	if !s.query.HasText() && !s.query.Empty() {
		for _, row := range s.acceptedRows() {
			if !found.Excluded[row] {
				found.Matches = append(found.Matches, index.Match{Row: row, Share: 1})
			}
		}
	}
	windowRows := map[int64]bool{}
	s.matches = slices.DeleteFunc(found.Matches, func(match index.Match) bool {
		if s.snapshot.At(match.Row).Turn != nil {
			return false
		}
		windowRows[match.Row] = !match.Partial() || !found.Complete
		return true
	})
	for _, window := range s.snapshot.Windows {
		if windowRows[window.Row] {
			s.found.Windows = append(s.found.Windows, window.Window)
		}
	}
	s.excluded, s.complete, s.widened = found.Excluded, found.Complete, found.Widened
	putPartialLast(s.matches)
	s.explain(found.Spellings)
	return nil
}

const someWordsNote = "No turn has all the words, so these have some of them."

// explain says how loosely the query was taken.
func (s *searching) explain(spellings []string) {
	if len(s.matches) == 0 {
		return
	}
	if !slices.ContainsFunc(s.matches, isWhole) {
		s.found.Mode, s.found.Notes = string(index.AnyWord), append(s.found.Notes, someWordsNote)
	} else if len(spellings) > 0 {
		s.found.Mode = string(index.NearSpelling)
	}
	if len(spellings) > 0 {
		s.found.Notes = append(s.found.Notes, "Nothing has that exact spelling, so near ones were used: "+strings.Join(spellings, ", ")+".")
	}
}

func isWhole(match index.Match) bool { return !match.Partial() }

// acceptedRows returns the turns that pass the filters, the latest session first.
func (s *searching) acceptedRows() (rows []int64) {
	for _, session := range s.snapshot.Sessions {
		for i := range session.Turns {
			if s.Accepts(session.Turns[i].Row) {
				rows = append(rows, session.Turns[i].Row)
			}
		}
	}
	return rows
}

func (s *searching) page(ctx context.Context, options Options) (result.Search, error) {
	if options.Closest && slices.ContainsFunc(s.matches, isWhole) {
		s.matches = slices.DeleteFunc(s.matches, index.Match.Partial)
	}
	s.traits = s.service.traits.of(s.snapshot, s.matches)
	s.traits.weighSuperseded(s.matches)
	single, twins := s.putTwinsLast()
	if !options.NoFacets {
		var err error
		if s.found.Facets, err = s.facets(ctx, s.matches[:single], twins); err != nil {
			return result.Search{}, err
		}
	}
	s.matches = append(s.matches[:single], s.countedOnce(s.matches[single:])...)
	inSession := s.countTotals()
	shown := s.traits.shown(s.matches, options)
	for _, match := range shown {
		place := s.snapshot.At(match.Row)
		hit := result.Hit{
			TurnRef: result.RefOf(place.Session, place.Turn), Score: match.Score, Tags: place.Turn.TagNames(),
			ArchiveOnly: place.Session.ArchiveOnly, InSession: inSession[s.traits.byRow[match.Row].session],
			Partial: match.Partial(), Lacks: s.query.Words(match.Lacks), ByMeaning: byMeaning(match),
		}
		if len(place.Turn.Windows) > 0 {
			hit.Window = s.snapshot.WindowsByID[place.Turn.Windows[0]].Title()
		}
		s.found.Hits = append(s.found.Hits, hit)
	}
	if err := s.service.Sessions.AddOutcomes(ctx, result.Refs(s.found.Hits)); err != nil {
		return result.Search{}, err
	}
	return s.found, s.addSnippets(ctx, shown)
}

// countTotals counts the matches, and returns how many each session has.
func (s *searching) countTotals() (inSession []int) {
	inSession, s.found.Total = make([]int, s.traits.sessions+1), len(s.matches)
	for _, match := range s.matches {
		count := &inSession[s.traits.byRow[match.Row].session]
		if *count++; *count == 1 {
			s.found.Sessions++
		}
		if match.Partial() {
			s.found.Partial++
		}
		if byMeaning(match) {
			s.found.ByMeaning++
		}
	}
	return inSession
}

// snippetFields orders the fields by how well a snippet from each shows the turn.
var snippetFields = []chat.Field{
	chat.FieldPrompt, chat.FieldAnswer, chat.FieldNote, chat.FieldTitle, chat.FieldEdit,
	chat.FieldCommand, chat.FieldOutput, chat.FieldThinking, chat.FieldFile, chat.FieldTag,
}

func (s *searching) addSnippets(ctx context.Context, shown []index.Match) error {
	rows, places := make([]int64, len(shown)), make(map[int64]int, len(shown))
	for i, match := range shown {
		rows[i], places[match.Row] = match.Row, i
	}
	eachDoc := s.EachDoc
	if s.query.Regex != nil {
		eachDoc = s.eachWholeDoc
	}
	return eachDoc(ctx, rows, func(doc chat.Doc) {
		hit, fields, most := &s.found.Hits[places[doc.Row]], shown[places[doc.Row]].Fields, -1
		for _, field := range snippetFields {
			if doc.Text[field] == "" || (fields != 0 && !fields.Has(field)) || most >= s.query.WordCount() {
				continue
			}
			if spans, words := s.query.Snippet(doc.Text[field]); words > most {
				hit.Field, hit.Spans, most = field.String(), spans, words
			}
		}
		s.showPassage(hit, doc)
		for _, span := range hit.Spans {
			hit.Snippet += span.Text
		}
	})
}
