package recap

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/outcome"
	"cce/engine/result"
	"cce/engine/secrets"
)

// A recap is also pasted where Markdown is not rendered, so only what would be taken for markup is escaped.
var (
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\\\\(?:[[:punct:]]|$)|[*`~]|\\][(:\\[]|<[A-Za-z/!?]|&#?\\w+;|\\b_|_\\b|\\$[^\\d\\s]")
	})
	// opener is what would start a block at the start of an item.
	opener = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-+>=\[]|#+(?: |$)|\d+[.)](?: |$))`) })
	// mention would notify whoever has that name on GitHub.
	mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s("])(@[\w-]+(?:[./][\w-]+)*)`) })
)

func escaped(plain string) string {
	plain = markup().ReplaceAllStringFunc(plain, func(found string) string {
		var out strings.Builder
		for _, r := range found {
			if strings.ContainsRune("\\*`~[]<&_$", r) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
		}
		return out.String()
	})
	return mention().ReplaceAllString(plain, "$1`$2`")
}

// text returns a plain line, whose secrets have been masked, as Markdown that shows it as it is. What lies between backticks is code.
func text(plain string) string {
	pieces := strings.Split(chat.CollapseSpace(chat.Printable(chat.StripEscapes(plain))), "`")
	if len(pieces)%2 == 0 {
		pieces = []string{strings.Join(pieces, "`")}
	}
	for i, piece := range pieces {
		if i%2 == 1 {
			pieces[i] = chat.CodeSpan(piece)
		} else {
			pieces[i] = escaped(piece)
		}
	}
	line := strings.Join(pieces, "")
	if found := opener().FindString(line); found != "" && !strings.HasPrefix(line, secrets.Placeholder) {
		digits := len(found) - len(strings.TrimLeft(found, "0123456789"))
		return line[:digits] + `\` + line[digits:]
	}
	return line
}

func code(plain string) string { return chat.CodeSpan(chat.Printable(plain)) }

func maskedText(plain string) string { return text(outcome.Shorten(secrets.Mask(plain), askedRunes)) }

func maskedCode(plain string) string { return code(chat.Excerpt(secrets.Mask(plain), askedRunes)) }

func titleOf(session *chat.SessionSummary) string {
	return text(outcome.Shorten(export.MaskedTitle(session.Title), askedRunes))
}

// bullet makes an item of a line, which names its project if the recap has several.
func (w *work) bullet(project *result.Project, line string) string {
	if len(w.projects) == 1 {
		return "- " + line
	}
	return "- **" + maskedText(project.Name) + "**: " + line
}

// grouped makes items of a project's lines, under its name if the recap has several.
func (w *work) grouped(project *result.Project, lines []string) (items []string) {
	if len(w.projects) == 1 || len(lines) < 2 {
		for _, line := range lines {
			items = append(items, w.bullet(project, line))
		}
		return items
	}
	return []string{"- **" + maskedText(project.Name) + "**\n  - " + strings.Join(lines, "\n  - ")}
}

// more returns an item that counts what found no room, if anything did.
func more(count int, thing string) []string {
	if count <= 0 {
		return nil
	}
	return []string{"- And " + result.Count(count, thing) + "."}
}

func last[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }

// joined joins the texts that are not empty.
func joined(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}
