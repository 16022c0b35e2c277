package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cce/engine/chat"
)

const (
	snippetBytes = 200
	leadBytes    = 50
	// maxPlaces bounds the work on a text that has a word very often.
	maxPlaces = 200
)

type place struct {
	Range
	word int
}

func (q *Query) places(text string) []place {
	var places []place
	if q.Regex != nil {
		for _, match := range q.regexPlaces(text) {
			places = append(places, place{Range: Range{match[0], match[1]}})
		}
		return places
	}
	folded := &q.scratch
	folded.reset(text)
	for i, w := range q.words {
		count := 0
		folded.find(w, func(at Range, _ bool) bool {
			count++
			if !w.not {
				places = append(places, place{at, i})
			}
			return count < maxPlaces
		})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	return places
}

// Snippet cuts from text the passage with the most of the query's words, and
// returns how many of them it has. With none it is the start of the text. It is not
// safe for concurrent use.
func (q *Query) Snippet(text string) (spans []chat.Span, words int) {
	places := q.places(text)
	first := 0
	for i := range places {
		var seen uint64
		count := 0
		for _, later := range places[i:] {
			if later.Start-places[i].Start > snippetBytes-leadBytes {
				break
			}
			if bit := uint64(1) << later.word; seen&bit == 0 {
				seen, count = seen|bit, count+1
			}
		}
		if count > words {
			first, words = i, count
		}
	}
	start := 0
	if len(places) > 0 {
		start = passageStart(text, places[first].Start)
	}
	end := runeStart(text, min(len(text), start+snippetBytes))
	if space := strings.LastIndexByte(text[start:end], ' '); end < len(text) && start+space > end-20 {
		end = start + space
	}
	return cut(text, Range{start, end}, places), words
}

// passageStart goes back a little from a hit, to the start of its line or a word.
func passageStart(text string, hit int) int {
	start := runeStart(text, max(0, hit-leadBytes))
	if newline := strings.LastIndexByte(text[start:hit], '\n'); newline >= 0 {
		return start + newline + 1
	}
	if space := strings.IndexByte(text[start:hit], ' '); start > 0 && space >= 0 {
		return start + space + 1
	}
	return start
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

func cut(text string, passage Range, places []place) (spans []chat.Span) {
	add := func(piece string, hit bool) {
		if piece != "" {
			spans = append(spans, chat.Span{Text: oneLine(piece), Hit: hit})
		}
	}
	if passage.Start > 0 && text[passage.Start-1] != '\n' {
		add("…", false)
	}
	at := passage.Start
	for _, p := range places {
		if p.Start >= at && p.Start < passage.End {
			add(text[at:p.Start], false)
			at = min(p.End, passage.End)
			add(text[p.Start:at], true)
		}
	}
	add(text[at:passage.End], false)
	if passage.End < len(text) {
		add("…", false)
	}
	return spans
}

// oneLine makes each run of white space one space, and drops Markdown's ticks.
func oneLine(text string) string {
	last := rune(0)
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			r = ' '
		}
		if r == '`' || (r == ' ' && last == ' ') {
			return -1
		}
		last = r
		return r
	}, text)
}
