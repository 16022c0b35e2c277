package knowledge

import (
	"fmt"
	"slices"
	"strings"

	"cce/engine/lazyregexp"
)

// block is what stands between the markers of a repository's instructions. Several people's
// journals write to it, so each line names those that have it, and each changes only its own.
type block struct{ conventions, cards []entry }

// entry is one line of a list. It has no authors if CCE 1.0.0 wrote it, or a hand.
type entry struct {
	text    string
	authors []string
}

const (
	blockOpening = "## Project memory\n\n" +
		"CCE rewrites this block. Before redoing earlier work, search past chats with the `ck3_journal` tool and cards with `ck3_ctx`."
	conventionsHeading = "Conventions:"
	cardsHeading       = "Pinned cards, which `ck3_get_card` gives whole:"
	authorDigits       = 6
)

var (
	authorPattern    = lazyregexp.New(fmt.Sprintf(`^[0-9a-f]{%d}$`, authorDigits))
	signaturePattern = lazyregexp.New(` ?<!-- by ([0-9a-f ]+) -->\s*$`)
	cardLinePattern  = lazyregexp.New(`^- \*\*.*?\*\* \(\w+, (id .+?)\):`)
)

// parseBlock reads the lists. Where Git has left a conflict in them, it takes both sides.
func parseBlock(text string) (b block) {
	for line := range strings.Lines(text) {
		// A formatter may have changed the bullets.
		line = strings.TrimRight(strings.TrimLeft(line, " \t"), "\r\n")
		if !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "* ") {
			continue
		}
		e := entry{text: "-" + line[1:]}
		if signature := signaturePattern.FindStringSubmatch(e.text); signature != nil {
			e = entry{strings.TrimSuffix(e.text, signature[0]), strings.Fields(signature[1])}
		}
		if cardLinePattern.MatchString(e.text) {
			b.cards = append(b.cards, e)
		} else {
			b.conventions = append(b.conventions, e)
		}
	}
	return b
}

// key is the same for two lines of one convention, or of one card.
func (e entry) key() string {
	if match := cardLinePattern.FindStringSubmatch(e.text); match != nil {
		return match[1]
	}
	return strings.TrimSpace(e.text)
}

func (e entry) signed() string {
	if len(e.authors) == 0 {
		return e.text
	}
	return e.text + " <!-- by " + strings.Join(e.authors, " ") + " -->"
}

func (b block) render(spell func(entry) string) string {
	var text strings.Builder
	text.WriteString(blockOpening)
	list := func(heading string, entries []entry) {
		for i, e := range entries {
			if i == 0 {
				text.WriteString("\n\n" + heading + "\n")
			}
			text.WriteString("\n" + spell(e))
		}
	}
	list(conventionsHeading, b.conventions)
	list(cardsHeading, b.cards)
	return text.String()
}

// digest covers the text, without the authors.
func (b block) digest() string { return digest(b.render(func(e entry) string { return e.text })) }

// adopted gives the lines with no author to this one, if they are the very block that it last wrote.
func (b block) adopted(author, lastWritten string) block {
	signed := func(e entry) bool { return len(e.authors) > 0 }
	unsigned := block{slices.DeleteFunc(slices.Clone(b.conventions), signed), slices.DeleteFunc(slices.Clone(b.cards), signed)}
	if unsigned.digest() != lastWritten {
		return b
	}
	sign := func(entries []entry) []entry {
		entries = slices.Clone(entries)
		for i, e := range entries {
			if !signed(e) {
				entries[i].authors = []string{author}
			}
		}
		return entries
	}
	return block{sign(b.conventions), sign(b.cards)}
}

// with returns the block with own as the author's part. Lines keep their places, and new ones go last.
func (b block) with(author string, own block) block {
	// Someone else may have written the same convention, but not the same card.
	return block{mergeEntries(b.conventions, own.conventions, author, false), mergeEntries(b.cards, own.cards, author, true)}
}

func mergeEntries(present, own []entry, author string, claimUnsigned bool) (merged []entry) {
	wanted, places := map[string]entry{}, map[string]int{}
	for _, e := range own {
		wanted[e.key()] = e
	}
	for _, e := range present {
		mine, isWanted := wanted[e.key()]
		others := slices.DeleteFunc(slices.Clone(e.authors), func(name string) bool { return name == author })
		switch {
		case len(e.authors) == 0 && (!isWanted || !claimUnsigned):
		case isWanted:
			e = entry{mine.text, append(others, author)}
		case len(others) == 0:
			continue
		default:
			e.authors = others
		}
		if at, listed := places[e.key()]; listed {
			merged[at].authors = append(merged[at].authors, e.authors...)
		} else {
			places[e.key()], merged = len(merged), append(merged, e)
		}
	}
	for _, e := range own {
		if _, listed := places[e.key()]; !listed {
			places[e.key()], merged = len(merged), append(merged, entry{e.text, []string{author}})
		}
	}
	for i := range merged {
		merged[i].authors = slices.Compact(slices.Sorted(slices.Values(merged[i].authors)))
	}
	return merged
}
