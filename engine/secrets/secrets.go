// Package secrets masks credentials in text that is about to leave CCE. It finds
// them by their shape, with gitleaks' rules and a few more, and by their label.
package secrets

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[MASKED]"

// span is a range of bytes in a text.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// minText is the length of the shortest text that can hold a secret.
const minText = 8

// find returns where the secrets in text are, in order and apart from each other.
func find(text string) []span {
	var found []span
	each(text, func(_ *rule, secret span) { found = append(found, secret) })
	return joined(found)
}

// each visits what each rule finds in text, in no order.
func each(text string, visit func(*rule, span)) {
	if len(text) < minText {
		return
	}
	rules().each(blankColours(text), visit)
	for _, decoded := range decodings(text) {
		rules().each(decoded.text, func(r *rule, secret span) { visit(r, decoded.source(secret)) })
	}
}

// joined sorts spans, and makes one of those that touch.
func joined(spans []span) (apart []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, next := range spans {
		apart = extend(apart, next)
	}
	return apart
}

// extend adds next, which starts no earlier than the last of spans.
func extend(spans []span, next span) []span {
	last := len(spans) - 1
	if last < 0 || next.start > spans[last].end {
		return append(spans, next)
	}
	spans[last].end = max(spans[last].end, next.end)
	return spans
}

func replace(text string, secrets []span) string {
	if len(secrets) == 0 {
		return text
	}
	var masked strings.Builder
	at := 0
	for _, secret := range secrets {
		masked.WriteString(text[at:secret.start])
		masked.WriteString(Placeholder)
		at = secret.end
	}
	masked.WriteString(text[at:])
	return masked.String()
}

// Mask replaces each secret in text with Placeholder. Call it before cutting a
// text short: half a secret can no longer be told.
func Mask(text string) string { return replace(text, find(text)) }

// minRepeated is the length from which a secret is not likely to be some other word as well.
const minRepeated = 8

var ordinaryWord = lazy(`^\W*(?:(?:[A-Z]?[a-z]+[ _.-]?)+|[A-Z_]+|[\d.-]+)\W*$`)

// MaskAll masks texts in place. A secret that one of them gives away is also
// masked where another repeats it without its label.
func MaskAll(texts []*string) {
	values := map[string]bool{}
	for _, text := range texts {
		found := find(*text)
		for _, secret := range found {
			value := secret.of(*text)
			if len(value) >= minRepeated && !ordinaryWord().MatchString(value) {
				values[value] = true
			}
		}
		*text = replace(*text, found)
	}
	if len(values) == 0 {
		return
	}
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(values), longestFirst) {
		pairs = append(pairs, value, Placeholder)
	}
	repeats := strings.NewReplacer(pairs...)
	for _, text := range texts {
		*text = repeats.Replace(*text)
	}
}

// MaskCut is Mask for a text whose end is already lost. Its last word goes too,
// unless that is an ordinary one.
func MaskCut(text string) string {
	text = Mask(text)
	before := strings.TrimRightFunc(text, func(r rune) bool { return r > ' ' && r <= '~' })
	last := text[len(before):]
	if len(last) < minRepeated || strings.HasSuffix(last, Placeholder) || ordinaryWord().MatchString(last) {
		return text
	}
	return before + Placeholder
}

// Restore returns edited, which began as the masked form of original, with the lines that
// it left alone as they were. Whole is false if a secret of the original may be lost by that.
func Restore(edited, original string) (restored string, whole bool) {
	if !strings.Contains(edited, Placeholder) || Mask(original) == original {
		return edited, true
	}
	plain := map[string][]string{}
	for line := range strings.SplitSeq(original, "\n") {
		plain[Mask(line)] = append(plain[Mask(line)], line)
	}
	lines := strings.Split(edited, "\n")
	whole = true
	for i, line := range lines {
		if was := plain[line]; len(was) > 0 {
			lines[i], plain[line] = was[0], was[1:]
		} else if strings.Contains(line, Placeholder) {
			whole = false
		}
	}
	return strings.Join(lines, "\n"), whole
}
