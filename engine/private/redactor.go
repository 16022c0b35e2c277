package private

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/textfile"
)

// Redactor redacts one file of JSON or JSON lines, line by line. It changes only
// strings that hold private text, and the file need not be valid.
//
// A span lies in one string, or runs over the pieces or blocks of one prompt. An unclosed
// tag hides the rest of what the user typed, or of a string that breaks off.
// What a prompt hid is also removed where the file repeats it, or has it in Base64.
// So is what an edit or a diff shows of a span in a file.
type Redactor struct {
	// ClosedOnly leaves alone unclosed tags, repeats and all but the plain spelling of the tags, which do not nest.
	// A span over pieces then has to end on the line that it starts on.
	ClosedOnly bool

	scanner scanner
	secrets secrets
	files   fileSpans
	// replacing and block are what the strings so far have begun.
	replacing replacement
	block     openBlock
	// hidingString means that a span goes on in the next line of a string, and hidingList names the pieces that one goes on in.
	hidingString bool
	hidingList   int
	// open counts the unclosed tags of that span.
	open int
}

// JSONLine redacts one record by itself.
func JSONLine(line []byte) (redacted []byte, changed bool) { return new(Redactor).Line(line) }

// Remembers reports whether the lines so far bear on how the next is redacted.
func (r *Redactor) Remembers() bool {
	return len(r.secrets) > 0 || !r.files.empty() || r.scanner.inRecord()
}

// Line redacts the next line, which includes its line feed. It returns the line itself if nothing changes.
func (r *Redactor) Line(line []byte) (redacted []byte, changed bool) {
	tagged, closes := mayHoldTags(line)
	if tagged && !r.ClosedOnly {
		r.learn(line)
	}
	if startsRecord(line) {
		r.hidingString, r.hidingList, r.block, r.replacing = false, 0, openBlock{}, replacement{}
	}
	knows := len(r.secrets) > 0 || !r.files.empty()
	if !r.ClosedOnly && (tagged || knows || closes) {
		r.learnEdits(line)
		knows = knows || !r.files.empty()
	}
	if !tagged && !knows && !r.hidingString && r.hidingList == 0 && r.block.open == 0 && !mayHoldEncodedTag(line) {
		r.pass(line)
		return line, false
	}
	var closed map[int]int
	if tagged || r.ClosedOnly || r.block.open > 0 {
		closed = r.closedLists(line)
	}
	copied := 0
	r.scanner.scan(line, func(next span) {
		content := line[next.start:next.end]
		if clean := r.redact(content, next, closed); !bytes.Equal(clean, content) {
			redacted = append(append(redacted, line[copied:next.start]...), clean...)
			copied, changed = next.end, true
		}
	})
	if !changed {
		return line, false
	}
	return append(redacted, line[copied:]...), true
}

// pass moves over a line with nothing private. Most are whole records, which need no scan.
func (r *Redactor) pass(line []byte) {
	if startsRecord(line) && bytes.HasSuffix(bytes.TrimSpace(line), []byte("}")) {
		r.scanner.reset()
		return
	}
	r.scanner.scan(line, func(next span) { r.replacing.note(next, line) })
}

// learn notes what the prompts on a line hide. It goes first, as a title may come before its prompt.
func (r *Redactor) learn(line []byte) {
	ahead := r.scanner.clone()
	ahead.scan(line, func(next span) {
		content := line[next.start:next.end]
		if !next.isKey && mayHoldTag(content) {
			r.learnTyped(content, next.place)
		}
	})
}

// closedLists returns where the last closing tag lies in each list of pieces or blocks on a line.
func (r *Redactor) closedLists(line []byte) map[int]int {
	closed, ahead := map[int]int{}, r.scanner.clone()
	ahead.scan(line, func(next span) {
		closes := func(t tag) bool { return t.closes }
		if (next.place == pieces || next.inBlock) && slices.ContainsFunc(flatTags.find(line[next.start:next.end]), closes) {
			closed[next.list] = next.start
		}
	})
	return closed
}

// spellingAt returns the tags that count at a place.
func (r *Redactor) spellingAt(where place) spelling {
	switch {
	case r.ClosedOnly:
		return flatTags
	case where.typed():
		return typedTags
	}
	return bareTags
}

func (r *Redactor) redact(content []byte, at span, closed map[int]int) []byte {
	if !r.ClosedOnly && !at.place.typed() && mayHoldTag(content) {
		if isReply(content) {
			at.place = answers
		} else if holdsAnswers(content) {
			content = rewrite(content, redactAnswers)
		}
	}
	tags := r.spellingAt(at.place)
	if at.stray || at.isKey {
		clean, _ := tags.remove(content, at.stray || at.unfinished)
		return clean
	}
	inPieces := at.place == pieces
	if r.hidingList != 0 && (!inPieces || at.list != r.hidingList) {
		r.hidingList = 0
	}
	if at.key == "kind" && inPieces {
		return content
	}
	if (at.continued && r.hidingString) || r.hidingList != 0 {
		if content, r.open = tags.skip(content, r.open); r.open > 0 {
			r.hidingString = at.unfinished
			return content
		}
		r.hidingList = 0
	}
	inBlock := at.inBlock && !r.ClosedOnly
	if inBlock {
		content = r.continueBlock(content, at, closed)
	}
	hideUnclosed := at.unfinished || at.place.typed()
	if r.ClosedOnly {
		hideUnclosed = inPieces && closed[at.list] > at.start
	}
	content, r.open = tags.remove(content, hideUnclosed)
	r.hidingString = r.open > 0 && at.unfinished
	if r.open > 0 && inPieces {
		r.hidingList = at.list
	}
	if r.open > 0 && inBlock {
		r.block = openBlock{list: at.list, open: r.open, wrapped: isWrapped(content)}
	}
	if !r.ClosedOnly && at.place != output {
		content, _ = escapedTags.remove(content, false)
	}
	if holdsName(at.key) {
		return content
	}
	return r.removeRepeats(r.redactEncoded(r.redactEdit(content, at.key), at.place), at.place)
}

func (r *Redactor) removeRepeats(content []byte, where place) []byte {
	if len(r.secrets) == 0 || len(content) < minRepeatWithDigit {
		return content
	}
	return rewrite(content, func(text string) string { return r.secrets.remove(text, where == reference) })
}

// rewrite changes the text of a string's content.
func rewrite(content []byte, change func(string) string) []byte {
	text, valid := unquote(content)
	clean := change(text)
	switch {
	case clean == text:
		return content
	case !valid:
		return []byte(clean)
	}
	quoted, _ := jsontext.AppendQuote(nil, clean) // the only error is invalid UTF-8, which is replaced
	return quoted[1 : len(quoted)-1]
}

// unquote returns the text of a string's content, or the content itself if it is broken.
func unquote(content []byte) (text string, valid bool) {
	textfile.Reclaim(len(content))
	if bytes.IndexByte(content, '\\') < 0 {
		return string(content), false
	}
	if len(content) > pieceSize {
		return unquoteLong(content)
	}
	quoted := append(append([]byte{'"'}, content...), '"')
	if !jsontext.Value(quoted).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return string(content), false
	}
	decoded, _ := jsontext.AppendUnquote(nil, quoted) // the only error left is invalid UTF-8, which is replaced
	return string(decoded), true
}

const pieceSize = 1 << 20

// unquoteLong is unquote with one copy rather than three. Each piece is cut where no escape or character can go on.
func unquoteLong(content []byte) (text string, valid bool) {
	const escapeSize = len(`\u0000`)
	var plain strings.Builder
	plain.Grow(len(content))
	var quoted, decoded []byte
	for rest := content; len(rest) > 0; {
		size := min(len(rest), pieceSize)
		for size < len(rest) && (!utf8.RuneStart(rest[size]) || bytes.IndexByte(rest[size-escapeSize:size], '\\') >= 0) {
			size++
		}
		quoted, rest = append(append(append(quoted[:0], '"'), rest[:size]...), '"'), rest[size:]
		if !jsontext.Value(quoted).IsValid(jsontext.AllowInvalidUTF8(true)) {
			return string(content), false
		}
		decoded, _ = jsontext.AppendUnquote(decoded[:0], quoted) // the only error left is invalid UTF-8, which is replaced
		plain.Write(decoded)
	}
	return plain.String(), true
}
