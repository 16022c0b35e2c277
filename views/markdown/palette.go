package markdown

import (
	"fmt"
	"html"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"

	"cce/views/markdown/lexers"
)

// maxColoured is the longest code that is coloured, in bytes.
const maxColoured = 32 << 10

// palette colours code. It remembers recent results, since a page is rendered again on each change.
type palette struct {
	mu     sync.Mutex
	recent map[[2]string]string
	bytes  int
}

var colours palette

const maxRemembered = 4 << 20

func (p *palette) of(name, code string) string {
	language := languages()[name]
	if language == nil || len(code) > maxColoured {
		return html.EscapeString(code)
	}
	key := [2]string{name, code}
	if coloured := p.recall(key); coloured != "" {
		return coloured
	}
	if !language.inTime(0) {
		return html.EscapeString(code)
	}
	coloured := language.colour(code)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent[key], p.bytes = coloured, p.bytes+len(code)+len(coloured)
	return coloured
}

func (p *palette) recall(key [2]string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.recent == nil || p.bytes > maxRemembered {
		p.recent, p.bytes = map[[2]string]string{}, 0
	}
	return p.recent[key]
}

// languages holds each lexer under its names and its files' endings. chroma's own
// search tries every file pattern, which takes milliseconds for a name that it lacks.
var languages = sync.OnceValue(func() map[string]*language {
	byFile, byName := map[string]*language{}, map[string]*language{}
	for _, lexer := range lexers.Registry().Lexers {
		config, one := lexer.Config(), &language{lexer: lexer}
		for _, name := range append([]string{config.Name}, config.Aliases...) {
			byName[strings.ToLower(name)] = one
		}
		for _, pattern := range config.Filenames {
			name := strings.TrimPrefix(pattern, "*.")
			if rival := byFile[name]; rival == nil || (chroma.PrioritisedLexers{lexer, rival.lexer}).Less(0, 1) {
				byFile[name] = one
			}
		}
	}
	maps.Copy(byFile, byName)
	return byFile
})

// Some lexers take cubic time on some text. One that has overrun its usual time by
// maxOverrun leaves code plain for the rest of the period.
const (
	usualPerByte = 5 * time.Microsecond
	maxOverrun   = time.Second
	period       = 15 * time.Second
)

// language is a lexer with the time that it has wasted.
type language struct {
	lexer chroma.Lexer

	mu      sync.Mutex
	since   time.Time
	overrun time.Duration
}

// inTime adds to the overrun, and reports whether the lexer may go on.
func (l *language) inTime(overrun time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.since) > period {
		l.since, l.overrun = time.Now(), 0
	}
	l.overrun += overrun
	return l.overrun < maxOverrun
}

func (l *language) colour(code string) string {
	tokens, err := l.lexer.Tokenise(nil, code)
	if err != nil {
		return html.EscapeString(code)
	}
	var out strings.Builder
	class, due := "", time.Now().Add(time.Duration(len(code))*usualPerByte)
	for token := range tokens.Stdlib() {
		if late := time.Since(due); late > 0 {
			due = due.Add(late)
			if !l.inTime(late) {
				return html.EscapeString(code)
			}
		}
		if next := classOf(token.Type); next != class && token.Value != "" {
			out.WriteString(pick(class != "", "</span>", ""))
			if class = next; class != "" {
				fmt.Fprintf(&out, `<span class="%s">`, class)
			}
		}
		out.WriteString(html.EscapeString(token.Value))
	}
	return out.String() + pick(class != "", "</span>", "")
}

// classOf maps chroma's many token types to the few colours of the style sheet.
func classOf(token chroma.TokenType) string {
	switch {
	case token.InCategory(chroma.Comment):
		return "t-comment"
	case token == chroma.KeywordType || token.InSubCategory(chroma.NameBuiltin) ||
		token == chroma.NameClass || token == chroma.NameAttribute:
		return "t-type"
	case token.InCategory(chroma.Keyword) || token == chroma.NameTag || token == chroma.GenericDeleted:
		return "t-keyword"
	case token.InSubCategory(chroma.LiteralString) || token == chroma.GenericInserted:
		return "t-string"
	case token.InCategory(chroma.Literal) || token == chroma.NameConstant:
		return "t-number"
	case token.InSubCategory(chroma.NameFunction) || token == chroma.GenericHeading || token == chroma.NameDecorator:
		return "t-function"
	}
	return ""
}
