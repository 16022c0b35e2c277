package outcome

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
)

type lineKind int

const (
	paragraph lineKind = iota
	heading
	item
	code
)

// line is a line of an answer, or a whole code block.
type line struct {
	kind lineKind
	// text is still Markdown, without what marks its kind.
	text   string
	nested bool
	// unticked marks an item of a checklist that is not done.
	unticked bool
}

// linesIn parts Markdown into lines, and joins those of a paragraph that was wrapped. Tables, rules and formulas are left out.
func linesIn(markdown string) (lines []line) {
	for i, piece := range chat.SplitAtFences(markdown) {
		if i%2 == 1 {
			_, body, _ := strings.Cut(piece, "\n")
			lines = append(lines, line{kind: code, text: strings.TrimSpace(strings.TrimRight(body, "`~ \r\n"))})
			continue
		}
		wrapped := 0
		if strings.Contains(piece, "$$") {
			piece = formula.ReplaceAllString(piece, "")
		}
		for raw := range strings.Lines(piece) {
			next, ok := lineOf(raw)
			first, _ := utf8.DecodeRuneInString(next.text)
			switch {
			case !ok:
				wrapped = 0
				continue
			case wrapped > 0 && wrapped < maxWrapped && next.kind == paragraph && unicode.IsLower(first):
				lines[len(lines)-1].text += " " + next.text
				wrapped++
				continue
			}
			lines, wrapped = append(lines, next), 0
			if next.kind != heading && len(next.text) > 50 {
				wrapped = 1
			}
		}
	}
	return lines
}

// formula matches maths that is displayed on lines of its own.
var formula = lazyregexp.New(`(?m)^[ \t]*\$\$[^$]+\$\$[ \t\r]*$`)

// maxWrapped is how many lines are joined into one paragraph.
const maxWrapped = 12

func lineOf(raw string) (l line, ok bool) {
	text := strings.TrimSpace(strings.TrimLeft(raw, " \t>"))
	if strings.Trim(text, "-*_=─ ") == "" || text[0] == '|' {
		return l, false
	}
	marker, rest, _ := strings.Cut(strings.Replace(text, "\t", " ", 1), " ")
	number := strings.TrimRight(marker, ".)")
	switch {
	case strings.Trim(marker, "#") == "":
		return line{kind: heading, text: rest}, true
	case among(" - * + • ", marker), number != marker && number != "" && len(number) < 4 && strings.Trim(number, "0123456789") == "":
		l = line{kind: item, nested: strings.HasPrefix(raw, "  ") || raw[0] == '\t'}
		rest, l.unticked = strings.CutPrefix(strings.TrimSpace(rest), "[ ] ")
		l.text = strings.TrimPrefix(strings.TrimPrefix(rest, "[x] "), "[X] ")
		return l, true
	case strings.HasPrefix(text, "**") && strings.Count(text, "**") == 2 && strings.HasSuffix(strings.TrimSuffix(text, ":"), "**") &&
		len(text) < 60 && !strings.ContainsAny(text[len(text)-3:], ".!") && !strings.HasSuffix(text, "。**"):
		return line{kind: heading, text: text}, true
	}
	return line{text: text}, true
}

var link = lazyregexp.New(`!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*(?: "[^"]*")?\)`)

// Plain returns a line of Markdown without links, emphasis and emoji. Code stays, between single backticks.
func Plain(markdown string) string {
	if strings.Contains(markdown, "](") {
		markdown = link.ReplaceAllString(markdown, "$1")
	}
	var plain strings.Builder
	for markdown != "" {
		before, rest, _ := strings.Cut(markdown, "`")
		plain.WriteString(withoutEmphasis(before))
		inner := strings.TrimLeft(rest, "`")
		span, after, closed := strings.Cut(inner, strings.Repeat("`", 1+len(rest)-len(inner)))
		if span = withoutLineNumber(strings.TrimSpace(strings.ReplaceAll(span, "`", "'"))); !closed {
			plain.WriteString(withoutEmphasis(span))
		} else if span != "" {
			plain.WriteString("`" + span + "`")
		}
		markdown = after
	}
	// Two places in one file have become its name twice.
	pieces := strings.Split(plain.String(), "`")
	for i := len(pieces) - 2; i >= 3; i -= 2 {
		if pieces[i] == pieces[i-2] && (pieces[i-1] == " and " || pieces[i-1] == ", ") {
			pieces = slices.Delete(pieces, i-1, i+1)
		}
	}
	return chat.CollapseSpace(strings.Join(pieces, "`"))
}

var lineNumber = lazyregexp.New(`^([\w./\\-]+\.[a-zA-Z]{1,6})(?::\d{1,3}|#L\d+)(?:[-:]L?\d+)?$`)

// withoutLineNumber returns a file's name without a place in it, which the next edit makes wrong.
func withoutLineNumber(code string) string {
	if !strings.ContainsAny(code, ":#") {
		return code
	}
	if match := lineNumber.FindStringSubmatch(code); match != nil && !among(" .com .org .net .io .dev .local ", path.Ext(match[1])) {
		return match[1]
	}
	return code
}

var italics = lazyregexp.New(`(^|[\s(])[*_]([^\s*_](?:[^*_]*[^\s*_])?)[*_]($|[\s.,:;!?)])`)

func withoutEmphasis(text string) string {
	text = strings.ReplaceAll(text, "**", "")
	if strings.Count(text, "*") > 1 || strings.Contains(text, " _") || strings.HasPrefix(text, "_") {
		text = italics.ReplaceAllString(text, "$1$2$3")
	}
	return strings.Map(func(r rune) rune {
		if r >= 0x1F000 && r <= 0x1FAFF || r >= 0x2600 && r <= 0x27BF && r != '❤' || r == 0x200D || r == 0xFE0F || r == '⭐' {
			return -1
		}
		return r
	}, text)
}

// Sentences parts a plain line. Code, quotes and brackets are not split.
func Sentences(text string) (sentences []string) {
	start, depth, inCode, quoted := 0, 0, false, false
	pairedQuotes, pairedBrackets := strings.Count(text, `"`)%2 == 0, strings.Count(text, "(") == strings.Count(text, ")")
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		switch {
		case r == '`':
			inCode = !inCode
		case inCode:
		case r == '"' && pairedQuotes:
			quoted = !quoted
		case r == '(' && pairedBrackets:
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth > 0 || quoted:
		case r == '。' || r == '！' || r == '？',
			(r == '.' || r == '!' || r == '?') && strings.HasPrefix(text[end:], " ") && !abbreviates(text[start:i]):
			sentences, start = append(sentences, strings.TrimSpace(text[start:end])), end
		}
	}
	if rest := strings.TrimSpace(text[start:]); rest != "" {
		sentences = append(sentences, rest)
	}
	return sentences
}

// abbreviates reports whether a full stop after text ends no sentence.
func abbreviates(text string) bool {
	word := text[strings.LastIndexByte(text, ' ')+1:]
	return word == "" || among(" e.g i.e vs etc cf approx Mr Dr ", word) || (len(text) < 4 && strings.Trim(text, " 0123456789") == "")
}

// Shorten cuts a plain line to about limit runes: after a clause if one ends near there, and else after a word.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return closed(text)
	}
	clause, word, end, count, depth, inCode := 0, 0, 0, 0, 0, false
	for i, r := range text {
		if count++; count > limit {
			end = i
			break
		}
		switch {
		case r == '`':
			inCode = !inCode
		case inCode:
		case r == ' ':
			word = i
			if depth == 0 && i > 0 && (strings.ContainsAny(text[i-1:i], ",;.") || strings.HasPrefix(text[i:], " (") ||
				strings.HasPrefix(text[i:], " — ")) {
				clause = i
			}
		case r == '(':
			depth++
		case r == ')':
			depth = max(0, depth-1)
		case r == '、' || r == '。':
			clause = i
		}
	}
	switch {
	case clause > end*3/5:
		end = clause
	case word > end/2:
		end = word
	}
	return closed(strings.TrimRight(text[:end], " ,;:.(") + "…")
}

// closed ends the code that a line breaks off in, if it does.
func closed(text string) string { return text + strings.Repeat("`", strings.Count(text, "`")%2) }
