package engine

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/index"
)

// SearchOptions says which hits to return, and in what order.
type SearchOptions struct {
	Page
	// Newest sorts by time instead of by best match.
	Newest bool
	// PerSession, if set, groups the hits by session and keeps that many of each.
	// Page then counts sessions.
	PerSession int
}

// maxQueryBytes is above any pasted stack trace.
const maxQueryBytes = 64 << 10

// Search finds turns. Any text is a query; package index has the syntax.
func (e *Engine) Search(ctx context.Context, text string, options SearchOptions) (result.Search, error) {
	if len(text) > maxQueryBytes {
		return result.Search{}, reply.Errorf(reply.BadQuery, "The query has %d bytes; the limit is %d.", len(text), maxQueryBytes)
	}
	if strings.TrimSpace(text) == "" {
		return result.Search{}, reply.Errorf(reply.BadQuery, "Give something to search for: words, a \"phrase\", or a filter such as tag:decision.")
	}
	found, err := hereOrThere(ctx, e, http.MethodGet, "/search", options.values(text), func(opened *index.Index) (result.Search, error) {
		s, err := e.newSearch(ctx, text)
		if err == nil {
			err = s.find(ctx, opened)
		}
		if err == nil {
			s, err = s.orPasted(ctx, opened)
		}
		if err != nil {
			return result.Search{}, err
		}
		return s.page(ctx, options)
	})
	if err == nil && options.Offset == 0 {
		found.Cards, err = e.extension.FindCards(ctx, e.Query(text))
	}
	return found, err
}

// values spells a search as the API takes it.
func (o SearchOptions) values(text string) url.Values {
	return url.Values{
		"q": {text}, "offset": {strconv.Itoa(o.Offset)}, "limit": {strconv.Itoa(o.Limit)},
		"sort": {map[bool]string{true: "newest", false: "best"}[o.Newest]}, "per_session": {strconv.Itoa(o.PerSession)},
	}
}

// Query reads a search's text, for a caller that has to know what kind of search it is.
func (e *Engine) Query(text string) *index.Query { return index.Parse(text, e.config.Now()) }

// search is the state of one query.
type search struct {
	engine  *Engine
	book    *ledger
	query   *index.Query
	filters []turnTest
	matches []index.Match
	found   result.Search
}

func (e *Engine) newSearch(ctx context.Context, text string) (*search, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return nil, err
	}
	return e.searchIn(ctx, book, text, e.Query(text))
}

func (e *Engine) searchIn(ctx context.Context, book *ledger, text string, query *index.Query) (s *search, err error) {
	s = &search{engine: e, book: book, query: query}
	s.found = result.Search{Query: text, Mode: string(index.AllWords), Notes: s.query.Notes}
	s.filters, err = s.compileFilters(ctx)
	return s, err
}

// Accepts implements index.Corpus. A window's doc passes only an unfiltered query.
func (s *search) Accepts(row int64) bool {
	if len(s.filters) == 0 {
		return true
	}
	place := s.book.At(row)
	return place.Turn != nil && !slices.ContainsFunc(s.filters, func(passes turnTest) bool { return !passes(place.Session, place.Turn) })
}

// EachDoc implements index.Corpus.
func (s *search) EachDoc(ctx context.Context, rows []int64, visit func(chat.Doc)) error {
	return s.engine.catalog.EachDoc(ctx, rows, visit)
}

func (s *search) find(ctx context.Context, opened *index.Index) error {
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
				found.Matches = append(found.Matches, index.Match{Row: row})
			}
		}
	}
	windowRows := map[int64]bool{}
	s.matches = slices.DeleteFunc(found.Matches, func(match index.Match) bool {
		if s.book.At(match.Row).Turn != nil {
			return false
		}
		windowRows[match.Row] = true
		return true
	})
	for _, window := range s.book.Windows {
		if windowRows[window.Row] {
			s.found.Windows = append(s.found.Windows, window.Window)
		}
	}
	if s.found.Mode = string(found.Mode); found.Mode == index.AnyWord {
		s.found.Notes = append(s.found.Notes, "No turn has all the words, so these have some of them.")
	}
	if len(found.Spellings) > 0 && found.Mode != index.AllWords {
		s.found.Notes = append(s.found.Notes, "Nothing has that exact spelling, so near ones were used: "+strings.Join(found.Spellings, ", ")+".")
	}
	return nil
}

// acceptedRows returns the turns that pass the filters, the latest session first.
func (s *search) acceptedRows() (rows []int64) {
	for _, session := range s.book.Sessions {
		for i := range session.Turns {
			if s.Accepts(session.Turns[i].Row) {
				rows = append(rows, session.Turns[i].Row)
			}
		}
	}
	return rows
}

func (s *search) page(ctx context.Context, options SearchOptions) (result.Search, error) {
	matches, counts := s.ranked(), map[*chat.SessionSummary]int{}
	for run := range sessionRuns(matches) {
		counts[run[0].Session] += len(run)
	}
	s.found.Total, s.found.Sessions, s.found.Facets = len(matches), len(counts), s.facets(matches, counts)
	shown := options.shown(matches)
	for _, match := range shown {
		place := match.Place
		hit := result.Hit{
			TurnRef: result.RefOf(place.Session, place.Turn), Score: match.Score, Tags: place.Turn.TagNames(),
			ArchiveOnly: place.Session.ArchiveOnly, InSession: counts[place.Session],
		}
		if len(place.Turn.Windows) > 0 {
			hit.Window = s.book.windows[place.Turn.Windows[0]].Title()
		}
		s.found.Hits = append(s.found.Hits, hit)
	}
	return s.found, s.addSnippets(ctx, shown)
}

// snippetFields orders the fields by how well a snippet from each shows the turn.
var snippetFields = []chat.Field{
	chat.FieldPrompt, chat.FieldAnswer, chat.FieldNote, chat.FieldTitle, chat.FieldEdit,
	chat.FieldCommand, chat.FieldOutput, chat.FieldThinking, chat.FieldFile, chat.FieldTag,
}

func (s *search) addSnippets(ctx context.Context, shown []ranked) error {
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
		for _, span := range hit.Spans {
			hit.Snippet += span.Text
		}
	})
}
