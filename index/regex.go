package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp/syntax"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

// A match takes time for each step of the compiled expression, at each byte of the text.
const (
	// maxSteps bounds the steps other than literal characters. It admits .{0,1000} once.
	maxSteps = 2500
	// Up to fewSteps, and up to quickWork steps times bytes, a match is not worth watching.
	fewSteps  = 200
	quickWork = 1 << 20
	// Matching may take regexPatience, and usualPerByte for all text that it has seen.
	regexPatience = 3 * time.Second
	usualPerByte  = 3 * time.Microsecond
)

// Why a regular expression is refused.
var (
	ErrLargeRegex = fmt.Errorf("with its repeats written out, it has more than the limit of %d steps", maxSteps)
	ErrSlowRegex  = errors.New("it takes too long on these chats")
)

// regexCost is what a query's regular expression costs, and has cost so far.
type regexCost struct {
	steps    int
	tooLarge bool
	// overrun is the time beyond the usual, in nanoseconds.
	overrun atomic.Int64
}

func costOf(pattern string) *regexCost {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return &regexCost{tooLarge: true}
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return &regexCost{tooLarge: true}
	}
	choices := 0
	for _, step := range program.Inst {
		if len(step.Rune) != 1 {
			choices++
		}
	}
	return &regexCost{steps: len(program.Inst), tooLarge: choices > maxSteps}
}

// Refusal says why the query's regular expression is not, or no longer, tried. It is nil for any other query.
func (q *Query) Refusal() error {
	switch {
	case q.Regex == nil:
		return nil
	case q.cost.tooLarge:
		return ErrLargeRegex
	case q.cost.overrun.Load() > int64(regexPatience):
		return ErrSlowRegex
	}
	return nil
}

// meteredText is a text that ends early when its reader has been refused or has left.
type meteredText struct {
	ctx   context.Context //nolint:containedctx // it lives for one match
	query *Query
	text  *strings.Reader
	// unmetered counts the bytes read since meteredAt.
	unmetered int
	meteredAt time.Time
}

func (q *Query) meter(ctx context.Context, text string) *meteredText {
	return &meteredText{ctx: ctx, query: q, text: strings.NewReader(text), meteredAt: time.Now()}
}

func (m *meteredText) record(bytes int) (goOn bool) {
	now := time.Now()
	m.query.cost.overrun.Add(int64(now.Sub(m.meteredAt) - time.Duration(bytes)*usualPerByte))
	m.meteredAt, m.unmetered = now, 0
	return m.ctx.Err() == nil && m.query.Refusal() == nil
}

func (m *meteredText) ReadRune() (rune, int, error) {
	if m.unmetered > 1<<10 && !m.record(m.unmetered) {
		return 0, 0, io.EOF
	}
	r, size, err := m.text.ReadRune()
	m.unmetered += size
	return r, size, err
}

// regexPlaces returns where the expression matches. Of a costly one it returns only the first place.
func (q *Query) regexPlaces(text string) [][]int {
	if q.cost.steps <= fewSteps {
		return q.Regex.FindAllStringIndex(text, maxPlaces)
	}
	if q.Refusal() != nil {
		return nil
	}
	metered := q.meter(context.Background(), text)
	if first := q.Regex.FindReaderIndex(metered); metered.record(metered.unmetered) && first != nil {
		return [][]int{first}
	}
	return nil
}

// MatchesRegex reports whether text matches the query's regular expression.
// Ignoring case makes Go's engine slow, so a literal that every match needs is
// looked for first. It is false once ctx has ended or there is a Refusal.
func (q *Query) MatchesRegex(ctx context.Context, text string) bool {
	if ctx.Err() != nil || q.Refusal() != nil || (q.needed != "" && !strings.Contains(strings.ToLower(text), q.needed)) {
		return false
	}
	metered := q.meter(ctx, text)
	if q.cost.steps*len(text) <= quickWork {
		matches := q.Regex.MatchString(text)
		return metered.record(len(text)) && matches
	}
	matches := q.Regex.MatchReader(metered)
	return metered.record(metered.unmetered) && matches
}

// neededLiteral returns, in lower case, the longest ASCII text that every match
// of a valid pattern holds, or "".
func neededLiteral(pattern string) (longest string) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var visit func(node *syntax.Regexp)
	visit = func(node *syntax.Regexp) {
		switch node.Op {
		case syntax.OpLiteral:
			if text := string(node.Rune); len(text) > len(longest) && len(text) == utf8.RuneCountInString(text) {
				longest = strings.ToLower(text)
			}
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			for _, sub := range node.Sub {
				visit(sub)
			}
		}
	}
	visit(parsed)
	return longest
}
