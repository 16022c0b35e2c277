package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/source"
	"cce/index"
)

type turnTest func(*chat.SessionSummary, *chat.TurnSummary) bool

// eitherWillDo lists the filters of which a turn mostly has one value, so that
// giving several means any of them. Other filters all have to hold.
var eitherWillDo = []string{
	index.FilterProject, index.FilterWindow, index.FilterSession, index.FilterModel, index.FilterAgent, index.FilterBranch, index.FilterType,
	index.FilterMachine,
}

func (s *searching) compileFilters(ctx context.Context) ([]turnTest, error) {
	var tests []turnTest
	s.alternatives = map[string][]turnTest{}
	for _, filter := range s.query.Filters {
		test, err := s.compile(ctx, filter)
		switch {
		case err != nil:
			return nil, err
		case filter.Not:
			tests = append(tests, func(session *chat.SessionSummary, turn *chat.TurnSummary) bool { return !test(session, turn) })
		case slices.Contains(eitherWillDo, filter.Name):
			s.alternatives[filter.Name] = append(s.alternatives[filter.Name], test)
		default:
			tests = append(tests, test)
		}
	}
	for _, either := range s.alternatives {
		tests = append(tests, func(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
			return slices.ContainsFunc(either, func(test turnTest) bool { return test(session, turn) })
		})
	}
	return tests, nil
}

func (s *searching) compile(ctx context.Context, filter index.Filter) (turnTest, error) {
	switch filter.Name {
	case index.FilterTag:
		matches := anySpelling(filter.Value)
		return func(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
			return query.HasTag(session, turn, matches)
		}, nil
	case index.FilterProject:
		return s.ofSessions(filter, s.snapshot.InProject(filter.Value)), nil
	case index.FilterSession:
		return s.ofSessions(filter, func(session *chat.SessionSummary) bool {
			return session.ID == filter.Value || slices.Contains(session.Stored.Aliases, filter.Value) ||
				(s.snapshot.Session(filter.Value) == nil && strings.HasPrefix(session.ID, filter.Value))
		}), nil
	case index.FilterWindow:
		return s.ofWindows(filter), nil
	case index.FilterFile:
		return s.ofFiles(ctx, filter.Value)
	case index.FilterModel:
		matches := remembering(chat.Wildcard("*" + filter.Value + "*"))
		return func(_ *chat.SessionSummary, turn *chat.TurnSummary) bool { return matches(turn.Model) }, nil
	case index.FilterAgent:
		agents := source.FindAgents(filter.Value)
		if len(agents) == 0 {
			s.noteUnknown(filter)
		}
		return func(session *chat.SessionSummary, _ *chat.TurnSummary) bool {
			return slices.Contains(agents, session.Agent)
		}, nil
	case index.FilterBranch:
		matches := remembering(chat.Wildcard(filter.Value))
		return func(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
			return session.BranchOf(turn) != "" && matches(session.BranchOf(turn))
		}, nil
	case index.FilterMachine:
		matches := chat.Wildcard(filter.Value)
		return s.ofSessions(filter, func(session *chat.SessionSummary) bool { return slices.ContainsFunc(session.Machines, matches) }), nil
	case index.FilterType:
		return func(_ *chat.SessionSummary, turn *chat.TurnSummary) bool { return turn.Type == filter.Value }, nil
	case index.FilterAfter:
		return func(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
			return session.When(turn) >= filter.Time
		}, nil
	case index.FilterBefore:
		return func(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
			return session.When(turn) < filter.Time
		}, nil
	default:
		return isTests[filter.Value], nil
	}
}

var isTests = map[string]turnTest{
	index.IsBookmarked: func(s *chat.SessionSummary, t *chat.TurnSummary) bool { return s.Bookmarked || t.Bookmarked() },
	index.IsSuperseded: func(_ *chat.SessionSummary, t *chat.TurnSummary) bool { return t.Superseded },
	index.IsRecovered:  func(s *chat.SessionSummary, _ *chat.TurnSummary) bool { return s.Recovered },
	index.IsFailed:     func(_ *chat.SessionSummary, t *chat.TurnSummary) bool { return t.Failed },
	index.IsAsked:      func(s *chat.SessionSummary, _ *chat.TurnSummary) bool { return s.Asked() },
	index.IsArchived:   func(s *chat.SessionSummary, _ *chat.TurnSummary) bool { return s.ArchiveOnly },
}

// anySpelling is chat.Wildcard for names that may be composed, decomposed or half-width.
func anySpelling(pattern string) func(string) bool {
	matches := chat.Wildcard(norm.NFKC.String(pattern))
	return func(name string) bool { return matches(norm.NFKC.String(name)) }
}

func remembering[K comparable](test func(K) bool) func(K) bool {
	known := map[K]bool{}
	return func(key K) bool {
		if _, ok := known[key]; !ok {
			known[key] = test(key)
		}
		return known[key]
	}
}

func (s *searching) noteUnknown(filter index.Filter) {
	s.found.Notes = append(s.found.Notes, fmt.Sprintf("There is no %s “%s”.", filter.Name, filter.Value))
}

func (s *searching) ofSessions(filter index.Filter, wanted func(*chat.SessionSummary) bool) turnTest {
	if wanted = remembering(wanted); !slices.ContainsFunc(s.snapshot.Sessions, wanted) {
		s.noteUnknown(filter)
	}
	return func(session *chat.SessionSummary, _ *chat.TurnSummary) bool { return wanted(session) }
}

// ofWindows accepts an id or a name; failing that, the start of an id or a part of a name.
func (s *searching) ofWindows(filter index.Filter) turnTest {
	wanted := map[string]bool{}
	for _, patterns := range [][2]string{{filter.Value, filter.Value}, {filter.Value + "*", "*" + filter.Value + "*"}} {
		isID, isName := chat.Wildcard(patterns[0]), chat.Wildcard(patterns[1])
		for i, window := range s.snapshot.Windows {
			if isID(window.ID) || isName(window.Title()) || (i == 0 && filter.Value == query.Last) {
				wanted[window.ID] = true
			}
		}
		if len(wanted) > 0 {
			break
		}
	}
	if len(wanted) == 0 {
		s.noteUnknown(filter)
	}
	return func(_ *chat.SessionSummary, turn *chat.TurnSummary) bool {
		return slices.ContainsFunc(turn.Windows, func(id string) bool { return wanted[id] })
	}
}

func (s *searching) ofFiles(ctx context.Context, pattern string) (turnTest, error) {
	pattern = chat.NormalPath(pattern)
	// Only ASCII has one spelling, which the catalog can look for.
	literal := strings.TrimLeft(pattern, "*")
	if end := strings.IndexFunc(literal, func(r rune) bool { return r == '*' || r > unicode.MaxASCII }); end >= 0 {
		literal = literal[:end]
	}
	touches, err := s.service.Catalog.Sessions.Touches(ctx, literal)
	matches, rows := remembering(anySpelling("*"+pattern+"*")), map[int64]bool{}
	for _, touch := range touches {
		if matches(chat.NormalPath(touch.Path)) {
			rows[touch.Row] = true
		}
	}
	return func(_ *chat.SessionSummary, turn *chat.TurnSummary) bool { return rows[turn.Row] }, err
}
