package chat

import (
	"slices"
	"strings"
	"unicode"

	"cce/engine/lazyregexp"
)

// Element is a piece of XML that a program put before or after what a user typed.
type Element struct {
	Name, Attributes, Text string
}

// SkillElement names the element that holds the text of a skill.
const SkillElement = "skill-context"

// IsInjected reports whether name is that of an element that Copilot adds to prompts.
func IsInjected(name string) bool {
	return slices.Contains([]string{
		SkillElement, "reminder", "system_reminder", "system-reminder", "system_notification", "current_datetime",
	}, name)
}

var openingTag = lazyregexp.New(`^<([\w-]+)(\s[^<>]*)?>`)

// CutElements parts a message into what was typed and the elements around it whose
// names are injected. One in the middle of the message, or never closed, was typed.
func CutElements(message string, injected func(name string) bool) (typed string, elements []Element) {
	typed = strings.TrimSpace(message)
	for {
		element, rest, ok := cutLeading(typed)
		if !ok || !injected(element.Name) {
			break
		}
		typed, elements = rest, append(elements, element)
	}
	leading := len(elements)
	for {
		element, rest, ok := cutTrailing(typed)
		if !ok || !injected(element.Name) {
			break
		}
		typed, elements = rest, append(elements, element)
	}
	if len(elements) == 0 {
		return message, nil
	}
	slices.Reverse(elements[leading:])
	return typed, elements
}

func cutLeading(text string) (element Element, rest string, ok bool) {
	tag := openingTag.FindStringSubmatch(text)
	if tag == nil {
		return element, text, false
	}
	body, closing := text[len(tag[0]):], "</"+tag[1]+">"
	inside, rest, ok := strings.Cut(body, closing)
	// An element that quotes its own tags ends where the message does.
	if ok && strings.Contains(inside, "<"+tag[1]) && strings.HasSuffix(rest, closing) && !strings.Contains(rest, "<"+tag[1]) {
		inside, rest = strings.TrimSuffix(body, closing), ""
	}
	return Element{tag[1], tag[2], strings.TrimSpace(inside)}, strings.TrimLeftFunc(rest, unicode.IsSpace), ok
}

// cutTrailing takes only an element that starts a line.
func cutTrailing(text string) (element Element, rest string, ok bool) {
	if !strings.HasSuffix(text, ">") {
		return element, text, false
	}
	closing := strings.LastIndex(text, "</")
	if closing < 0 {
		return element, text, false
	}
	start := strings.LastIndex(text, "\n<"+text[closing+len("</"):len(text)-len(">")])
	if start < 0 {
		return element, text, false
	}
	element, after, ok := cutLeading(text[start+1:])
	return element, strings.TrimRightFunc(text[:start], unicode.IsSpace), ok && after == ""
}

// TypedTitle is a title that a program made of the start of a message, without the
// injected elements. It is empty if the title was cut off inside one.
func TypedTitle(title string) string {
	title, _ = CutElements(title, IsInjected)
	if tag, ok := strings.CutPrefix(strings.TrimSpace(title), "<"); ok {
		if end := strings.IndexAny(tag, "> \n"); end > 0 && IsInjected(tag[:end]) {
			return ""
		}
	}
	return title
}
