package private

import (
	"bytes"
	"slices"
	"strings"

	"cce/engine/lazyregexp"
)

// An edit or a diff shows a part of a file, which can lie in a private span and have neither of its tags.

var (
	oldKeys = []string{"old_string", "oldString", "old_str", "old_text", "oldText"}
	newKeys = []string{"new_string", "newString", "new_str", "new_text", "newText"}
	// fileKeys hold the whole file that an edit changes.
	fileKeys = []string{"originalFile", "originalFileContents", "originalContent", "newContent", "before", "after"}

	searchAndReplace = lazyregexp.New(`(?s)[-<]{3} SEARCH\n(?::start_line:\d+\n-+\n)?(.*?)\n={3,}\n(.*?)[+>]{3,} REPLACE`)
)

// hunkKey holds the lines of a hunk, as a list.
const hunkKey = "lines"

// maxEmbedding is how deep JSON in a string is followed.
const maxEmbedding = 2

// replacement is the arguments of the latest edit, as they are spelt. An indented file has them on two lines.
type replacement struct {
	old, new       []byte
	hasOld, hasNew bool
}

// note takes in a string, and reports whether that completes the arguments.
func (p *replacement) note(at span, line []byte) bool {
	if at.isKey || at.stray || !strings.HasPrefix(at.key, "old") && !strings.HasPrefix(at.key, "new") {
		return false
	}
	isOld := slices.Contains(oldKeys, at.key)
	if !isOld && !slices.Contains(newKeys, at.key) {
		return false
	}
	if p.complete() {
		*p = replacement{}
	}
	if content := bytes.Clone(line[at.start:at.end]); isOld {
		p.old, p.hasOld = content, true
	} else {
		p.new, p.hasNew = content, true
	}
	return p.complete()
}

func (p *replacement) complete() bool { return p.hasOld && p.hasNew }

// edits is what one line shows of changes to files.
type edits struct {
	replacements []replacement
	hunks        [][]string
	// hasFile means that it has an edited file with private text.
	hasFile bool
}

// learnEdits notes the private spans of the files on a line, and what its edits show of them.
func (r *Redactor) learnEdits(line []byte) {
	var found edits
	r.findEdits(&found, r.scanner.clone(), line, 0)
	if found.hasFile && len(found.replacements) == 0 && r.replacing.complete() {
		found.replacements = append(found.replacements, r.replacing)
	}
	for _, next := range found.replacements {
		before, _ := unquote(next.old)
		after, _ := unquote(next.new)
		for _, side := range r.files.sides(before, after, found.hasFile) {
			if side.isCut {
				noteClean(&r.files.arguments, Output(side.text), side.clean(0, len(side.text)))
				r.learnSide(side)
			}
		}
	}
	for _, hunk := range found.hunks {
		r.learnHunk(hunk, found.hasFile)
	}
}

func (r *Redactor) findEdits(found *edits, ahead scanner, line []byte, depth int) {
	inHunk := false
	ahead.scan(line, func(next span) {
		content := line[next.start:next.end]
		switch {
		case next.stray:
		case next.isKey:
			inHunk = false
		case next.key == hunkKey:
			if !inHunk {
				found.hunks, inHunk = append(found.hunks, nil), true
			}
			text, _ := unquote(content)
			found.hunks[len(found.hunks)-1] = append(found.hunks[len(found.hunks)-1], text)
		case r.replacing.note(next, line):
			found.replacements = append(found.replacements, r.replacing)
		case next.place.typed():
		case bytes.HasPrefix(content, []byte(`{\"`)) && depth < maxEmbedding:
			text, _ := unquote(content)
			r.findEdits(found, scanner{}, []byte(text), depth+1)
		case mayHoldTag(content) || mayBeDiff(content):
			text, _ := unquote(content)
			r.findInText(found, text, slices.Contains(fileKeys, next.key))
		}
	})
}

func mayBeDiff(content []byte) bool {
	return bytes.Contains(content, []byte("@@")) || bytes.Contains(content, []byte("*** Update File")) ||
		bytes.Contains(content, []byte(" SEARCH"))
}

// findInText takes in a text that may be a file or a diff.
func (r *Redactor) findInText(found *edits, text string, isFile bool) {
	if !isFile {
		for _, match := range searchAndReplace.FindAllStringSubmatch(text, -1) {
			found.hunks = append(found.hunks, slices.Concat(marked("-", match[1]), marked("+", match[2])))
		}
		found.hunks = append(found.hunks, hunksOf(text)...)
	}
	if !isFile && !strings.Contains(text, "\n") {
		return
	}
	for _, next := range bareTags.spans([]byte(text), false) {
		inner := text[next.textStart:next.textEnd]
		r.files.add(squeeze(inner))
		r.files.add(squeeze(lineNumber.ReplaceAllLiteralString(inner, "\n")))
		found.hasFile = found.hasFile || isFile
		// A tool shows the lines around its edit. A tag in quotes is more likely a mention, and what follows common code.
		if isFile && strings.Contains(inner, "\n") && !strings.ContainsAny(text[max(next.start-1, 0):next.start], "`'\"") {
			r.secrets.learnFromFile(inner)
		}
	}
}

// lineNumber is what tools put before each line of a file that they read.
var lineNumber = lazyregexp.New(`\n *\d+(?:\t|→|[:.|]| \|)`)

func marked(mark, text string) []string {
	return strings.Split(mark+strings.ReplaceAll(text, "\n", "\n"+mark), "\n")
}

// hunksOf returns the hunks of a unified diff or a patch.
func hunksOf(diff string) (hunks [][]string) {
	inHunk := false
	for line := range strings.SplitSeq(diff, "\n") {
		switch {
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "*** Update File"):
			hunks, inHunk = append(hunks, nil), true
		case inHunk && (line == "" || strings.ContainsAny(line[:1], ` +-\`)):
			hunks[len(hunks)-1] = append(hunks[len(hunks)-1], line)
		default:
			inHunk = false
		}
	}
	return hunks
}

func (r *Redactor) learnHunk(lines []string, sure bool) {
	var before, after strings.Builder
	for _, line := range lines {
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "-") {
			before.WriteString(line[1:] + "\n")
		}
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "+") {
			after.WriteString(line[1:] + "\n")
		}
	}
	for _, side := range r.files.sides(before.String(), after.String(), sure) {
		at := 0
		for line := range strings.SplitSeq(side.text, "\n") {
			noteClean(&r.files.lines, Output(line), side.clean(at, at+len(line)))
			at += len(line) + 1
		}
		if side.isCut {
			r.learnSide(side)
		}
	}
}

func (r *Redactor) learnSide(side excerpt) {
	for _, next := range side.spans {
		r.secrets.learnFromFile(side.text[next.start:next.end])
	}
}

// redactEdit replaces the arguments and the lines of diffs that are known to be private, however short they are.
func (r *Redactor) redactEdit(content []byte, key string) []byte {
	switch {
	case len(r.files.arguments) > 0 && (slices.Contains(oldKeys, key) || slices.Contains(newKeys, key)):
		return rewrite(content, func(text string) string {
			if clean, known := r.files.arguments[text]; known {
				return clean
			}
			return text
		})
	case len(r.files.lines) > 0 && (key == hunkKey || mayBeDiff(content)):
		return rewrite(content, r.files.redactDiff)
	}
	return content
}
