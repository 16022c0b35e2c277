package index

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
)

// maxWords keeps a pasted page from becoming a query of thousands of words.
const maxWords = 64

// Query is a parsed search. Any text is a query: what is not valid syntax is
// searched for as words, and Notes says so.
type Query struct {
	Filters []Filter
	// Regex is set in place of words by a query of the form /pattern/.
	Regex *regexp.Regexp
	// Fields is where to look.
	Fields chat.Fields
	Notes  []string

	// text and now are what Parse was given.
	text  string
	now   time.Time
	words []*word
	// typedWords counts the words to look for as they were typed, stop words too.
	typedWords int
	// needed is a text that every match of Regex holds.
	needed string
	cost   *regexCost
	// filterPlaces is set by typedFilters.
	filterPlaces []typedFilter
	// scratch is reused from one snippet to the next.
	scratch foldedText
}

// Filter narrows a search by something other than text.
type Filter struct {
	Name, Value string
	Not         bool
	// Time is the instant that Value names, for after and before.
	Time chat.Time
}

// The names of filters.
const (
	FilterTag     = "tag"
	FilterProject = "project"
	FilterWindow  = "window"
	FilterSession = "session"
	FilterFile    = "file"
	FilterModel   = "model"
	FilterAgent   = "agent"
	FilterBranch  = "branch"
	FilterMachine = "machine"
	FilterType    = "type"
	FilterIs      = "is"
	FilterAfter   = "after"
	FilterBefore  = "before"
	FilterIn      = "in"
)

// The values of the is filter.
const (
	IsBookmarked = "bookmarked"
	IsFailed     = "failed"
	IsSuperseded = "superseded"
	IsRecovered  = "recovered"
	IsArchived   = "archived"
	IsAsked      = "asked"
)

var filterNames = []string{
	FilterTag, FilterProject, FilterWindow, FilterSession, FilterFile, FilterModel,
	FilterAgent, FilterBranch, FilterMachine, FilterType, FilterIs, FilterAfter, FilterBefore, FilterIn,
}

// HasText reports whether the query looks for any text, as opposed to only
// filtering or excluding.
func (q *Query) HasText() bool {
	return q.Regex != nil || slices.ContainsFunc(q.words, func(w *word) bool { return !w.not })
}

// wanted returns the words that are not ruled out.
func (q *Query) wanted() []*word {
	return slices.DeleteFunc(slices.Clone(q.words), func(w *word) bool { return w.not })
}

// Words returns the words that a match lacks, as they were typed.
func (q *Query) Words(lacks uint64) (typed []string) {
	for i, w := range q.wanted() {
		if lacks&(1<<i) != 0 {
			typed = append(typed, cmp.Or(w.verbatim, strings.Trim(w.typed, `,.;:!?"'`)))
		}
	}
	return typed
}

// WordCount returns the most words that a snippet can have.
func (q *Query) WordCount() int {
	if q.Regex != nil {
		return 1
	}
	return len(q.words)
}

// Scans reports whether the query is a regular expression, which takes a while.
func (q *Query) Scans() bool { return q.Regex != nil }

// InProject reports whether the query names a project to search.
func (q *Query) InProject() bool { return q.narrowedBy(FilterProject) }

// InSession reports whether the query names a session to search.
func (q *Query) InSession() bool { return q.narrowedBy(FilterSession) }

func (q *Query) narrowedBy(name string) bool {
	return slices.ContainsFunc(q.Filters, func(filter Filter) bool { return filter.Name == name && !filter.Not })
}

// Empty reports whether the query asks for nothing.
func (q *Query) Empty() bool { return q.Regex == nil && len(q.words)+len(q.Filters) == 0 }

// Parse reads a query. Dates in it are relative to now, and in its time zone.
func Parse(text string, now time.Time) *Query {
	q := &Query{text: straightQuotes.Replace(text), now: now}
	expression, around := cutRegex(q.text)
	rest := strings.TrimSpace(expression + " " + q.cutFilters(around, now))
	if q.Fields == 0 {
		q.Fields = chat.AllFields
	}
	if len(rest) > 2 && rest[0] == '/' && rest[len(rest)-1] == '/' {
		pattern, err := regexp.Compile("(?im)" + rest[1:len(rest)-1])
		if err == nil {
			q.Regex, q.needed, q.cost = pattern, neededLiteral(pattern.String()), costOf(pattern.String())
			return q
		}
		q.Notes = append(q.Notes,
			fmt.Sprintf("Searched as words, since it is no regular expression: %v.", strings.Replace(err.Error(), "(?im)", "", 1)))
	}
	for _, piece := range pieces.FindAllString(rest, -1) {
		if len(q.words) == maxWords {
			q.Notes = append(q.Notes, fmt.Sprintf("Only the first %d words were used.", maxWords))
			break
		}
		if w := parseWord(piece); w != nil {
			q.words = append(q.words, w)
		}
	}
	if rest != "" && (len(q.words) == 0 || (len(q.words) <= 2 && symbolic.MatchString(rest))) {
		q.Notes = append(q.Notes,
			fmt.Sprintf("Symbols are not indexed. To find them as typed, search for /%s/", regexp.QuoteMeta(chat.Excerpt(rest, 40))))
	}
	q.typedWords = len(q.wanted())
	q.words = withoutStopWords(q.words)
	return q
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`)

var (
	// symbolic matches the names that are others without their symbols, as C++ and F# are.
	symbolic      = regexp.MustCompile(`\pL(\+\+|#)(\s|$)`)
	pieces        = regexp.MustCompile(`-?"[^"]*"\*?|[^\s\p{Z}]+`)
	filterOrPiece = regexp.MustCompile(`(-?)([A-Za-z]+):("[^"]*"|[^\s\p{Z}]+)|` + pieces.String())
)

func filterOf(piece string) (filter Filter, ok bool) {
	match := filterOrPiece.FindStringSubmatch(piece)
	filter = Filter{Name: strings.ToLower(match[2]), Value: strings.TrimSpace(strings.Trim(match[3], `"`)), Not: match[1] != ""}
	return filter, slices.Contains(filterNames, filter.Name) && filter.Value != "" && !strings.HasPrefix(filter.Value, "//")
}

// cutRegex parts a /regular expression/ from the filters around it, so that nothing within it is taken for one.
func cutRegex(text string) (expression, around string) {
	words := slices.DeleteFunc(filterOrPiece.FindAllStringIndex(text, -1), func(at []int) bool {
		_, isFilter := filterOf(text[at[0]:at[1]])
		return isFilter
	})
	if len(words) > 0 {
		if from, to := words[0][0], words[len(words)-1][1]; text[from] == '/' && text[to-1] == '/' {
			return text[from:to], text[:from] + " " + text[to:]
		}
	}
	return "", text
}

// cutFilters returns text without its filters.
func (q *Query) cutFilters(text string, now time.Time) string {
	return strings.TrimSpace(filterOrPiece.ReplaceAllStringFunc(text, func(piece string) string {
		filter, ok := filterOf(piece)
		if !ok {
			return piece
		}
		if err := q.addFilter(filter, now); err != nil {
			q.Notes = append(q.Notes, fmt.Sprintf("%s was searched as words: %v.", piece, err))
			return piece
		}
		return ""
	}))
}

func (q *Query) addFilter(filter Filter, now time.Time) (err error) {
	switch filter.Name {
	case FilterIn:
		return q.lookIn(filter)
	case FilterAfter, FilterBefore:
		filter.Time, err = chat.ParseTime(filter.Value, now)
	case FilterIs, FilterType:
		values := []string{IsBookmarked, IsFailed, IsSuperseded, IsRecovered, IsArchived, IsAsked}
		if filter.Name == FilterType {
			values = chat.TurnTypes()
		}
		filter.Value = strings.ToLower(filter.Value)
		if !slices.Contains(values, filter.Value) {
			err = fmt.Errorf("%s: takes %s", filter.Name, strings.Join(values, ", "))
		}
	}
	if err == nil {
		q.Filters = append(q.Filters, filter)
	}
	return err
}

var fieldAliases = map[string]chat.Fields{
	"tool": 1<<chat.FieldCommand | 1<<chat.FieldOutput, "terminal": 1<<chat.FieldCommand | 1<<chat.FieldOutput,
	"path": 1 << chat.FieldFile, "action": 1 << chat.FieldNote,
}

func (q *Query) lookIn(filter Filter) error {
	var chosen chat.Fields
	for name := range strings.SplitSeq(strings.ToLower(filter.Value), ",") {
		name = strings.TrimSuffix(name, "s")
		fields, known := fieldAliases[name], make([]string, chat.FieldCount)
		for field := range chat.FieldCount {
			known[field] = field.String()
			if known[field] == name {
				fields = 1 << field
			}
		}
		if fields == 0 {
			return fmt.Errorf("in: takes %s", strings.Join(known, ", "))
		}
		chosen |= fields
	}
	switch {
	case !filter.Not:
		q.Fields |= chosen
	case q.Fields == 0:
		q.Fields = chat.AllFields &^ chosen
	default:
		q.Fields &^= chosen
	}
	return nil
}
