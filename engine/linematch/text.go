// Package linematch tells which edit wrote each line of a file, by content alone. It compares
// words and operators, so indentation, line breaks, quotes and brackets may all have changed since.
package linematch

import (
	"strings"

	"cce/engine/lazyregexp"
)

// Text is a file, or a piece of one, made ready for comparing. It is not safe for concurrent use.
type Text struct {
	// Raw is the text as it was given, and Lines holds its lines without their line breaks.
	Raw   string
	Lines []string

	tokens []token
	// code holds the lines that have tokens, which imports have not.
	code []line
	// seeds lists the lines of code by their seeds. It is made on first use.
	seeds map[uint64][]int
}

// token is a word or an operator's character. Its weight is the evidence that it gives: a word's length, if it is no keyword.
type token struct {
	hash   uint64
	weight int
}

type line struct {
	// index is the line's place in Lines, and start and end its range of tokens.
	index, start, end int
	weight            int
	// bare means that the line only opens or closes a block or a bracket.
	bare bool
}

const (
	hashStart  = 14695981039346656037
	hashFactor = 1099511628211
)

func mix(hash, value uint64) uint64 { return (hash ^ value) * hashFactor }

func hashOf(word string) uint64 {
	hash := uint64(hashStart)
	for i := range len(word) {
		hash = mix(hash, uint64(word[i]))
	}
	return hash
}

type wordKind int

const (
	name wordKind = iota
	keyword
	blockWord
)

var wordKinds = func() map[uint64]wordKind {
	kinds := map[uint64]wordKind{}
	for word := range strings.FieldsSeq(`if for while in of is not and or return break continue pass throw raise catch except switch case
		default func function fn def class struct interface type var let const new public private static void async await defer export
		true false True False nil null None undefined this self err error Exception ok Ok int bool string str elif with as`) {
		kinds[hashOf(word)] = keyword
	}
	for word := range strings.FieldsSeq(`else end fi done esac endif then do begin try finally`) {
		kinds[hashOf(word)] = blockWord
	}
	return kinds
}()

// Parse prepares a text.
func Parse(text string) *Text {
	t := &Text{Raw: text, tokens: make([]token, 0, len(text)/5)}
	closer := ""
	for raw := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		raw = strings.TrimRight(raw, "\r\n")
		t.Lines = append(t.Lines, raw)
		switch trimmed := strings.TrimSpace(raw); {
		case closer != "" && importItem.MatchString(trimmed):
			if strings.Contains(trimmed, closer) {
				closer = ""
			}
		case isImport(trimmed):
			closer = importCloser(trimmed)
		default:
			closer = ""
			t.addLine(trimmed)
		}
	}
	return t
}

var (
	importLine = lazyregexp.New(`^(?:import\s*[({"'*]|import\s+[\w.$]+\s*(?:$|[;,="{*#/]|(?:as|from)\b)|import\s+(?:type|static)\s|` +
		`from\s+[\w.]+\s+import\b|#\s*(?:include|import)\s*[<"]|@import\b|(?:pub\s+)?use\s+\w+(?:::|\\|;)|using\s+(?:static\s+)?[\w.]+;|` +
		`package\s+[\w.]+;?$|require(?:_relative)?[\s(]+["']|(?:const|let|var)\s[^=]+=\s*require\()`)
	// importItem matches a line in an import's brackets. Any other line ends them, since a piece of a file may not.
	importItem = lazyregexp.New(`^(?:$|[)}]|//|#|(?:[\w.]+\s+)?"[^"]*"|[\w$:{}*, ]+(?:$|[)#/]))`)
)

func isImport(text string) bool {
	// The pattern is slow, and few lines start like it.
	end := strings.IndexAny(text, " \t({\"'<")
	switch text[:max(end, 0)] {
	case "import", "from", "#", "#include", "#import", "@import", "pub", "use", "using", "package", "require", "require_relative":
		return importLine.MatchString(text)
	case "const", "let", "var":
		return strings.Contains(text, "require(") && importLine.MatchString(text)
	}
	return false
}

// importCloser returns the bracket that an import leaves open, if any.
func importCloser(text string) string {
	for _, pair := range []string{"()", "{}"} {
		if strings.Count(text, pair[:1]) > strings.Count(text, pair[1:]) {
			return pair[1:]
		}
	}
	return ""
}

// uncommented takes a comment's marker off a line, since wrapping the comment moves it.
func uncommented(text string) (rest string, comment bool) {
	for _, marker := range []string{"//", "#", "/*", "* ", "-- "} {
		if strings.HasPrefix(text, marker) {
			return strings.TrimLeft(text, marker), true
		}
	}
	return text, false
}

func isWordByte(b byte) bool {
	return b >= 0x80 || b == '_' || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z')
}

// operators leaves out the punctuation that formatters add, drop and exchange.
const operators = "+-*/%<>=!&|^~?:.@$"

func (t *Text) addLine(text string) {
	text, comment := uncommented(text)
	added := line{index: len(t.Lines) - 1, start: len(t.tokens), bare: true}
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		word := end > at
		if !word && strings.IndexByte(operators, text[at]) < 0 {
			at++
			continue
		}
		end = max(end, at+1)
		next := token{hash: hashOf(text[at:end])}
		if word {
			kind := wordKinds[next.hash]
			added.bare = added.bare && kind == blockWord
			if kind == name {
				next.weight = end - at
			}
		}
		// Code that was commented out is no longer what its edit wrote.
		if comment {
			next.hash = mix(next.hash, '#')
		}
		t.tokens, added.weight, at = append(t.tokens, next), added.weight+next.weight, end
	}
	added.end, added.bare = len(t.tokens), added.bare || (added.weight == 0 && strings.HasSuffix(text, "("))
	if added.end > added.start {
		t.code = append(t.code, added)
	}
}

// Weight is the evidence that the whole text could give.
func (t *Text) Weight() int { return t.weightOf(span{0, len(t.code)}) }

func (t *Text) weightOf(lines span) (weight int) {
	for _, l := range t.code[lines.from:lines.to] {
		weight += l.weight
	}
	return weight
}
