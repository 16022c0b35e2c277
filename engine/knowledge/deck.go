package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/secrets"
)

const cardsDir = "cards"

// card is a card with the file that it came from.
type card struct {
	result.Card
	// name is the file's on the shelf, and is empty for a new card.
	name string
	file []byte
	// words is shared between the copies of a card, and never changed.
	words wordSet
}

// deck is every card as the files now stand, the pinned first and then the latest.
type deck struct {
	cards    []card
	problems []result.Problem
}

type parsedFile struct {
	size, modified int64
	card           card
	err            error
}

// isCardName passes over what editors and ContextManager leave beside cards.
func isCardName(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && !strings.ContainsAny(path.Base(name)[:1], "._")
}

// deck reads only the files that have changed since the last call.
func (b *Base) deck() (deck, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	d, parsed, err := readDeck(b.shelf, b.parsed)
	b.parsed = parsed
	for i := range d.cards {
		d.cards[i].Project = config.ExpandHome(d.cards[i].Project, b.engine.Config().Env.Home())
	}
	return d, err
}

func readDeck(shelf journal.Shelf, known map[string]parsedFile) (d deck, parsed map[string]parsedFile, err error) {
	parsed = make(map[string]parsedFile, len(known))
	err = shelf.Walk(cardsDir, func(name string, info fs.FileInfo) {
		if !isCardName(name) {
			return
		}
		file, ok := known[name]
		if !ok || file.size != info.Size() || file.modified != info.ModTime().UnixNano() {
			file = parsedFile{size: info.Size(), modified: info.ModTime().UnixNano()}
			file.card, file.err = readCard(shelf, name, info)
		}
		if parsed[name] = file; file.err == nil {
			d.cards = append(d.cards, file.card)
		} else if !errors.Is(file.err, fs.ErrNotExist) {
			d.problems = append(d.problems, result.Problem{Path: shelf.Path(name), Message: file.err.Error()})
		}
	})
	// A file with no id, or a copy of another, goes by its name. A copy's is the longer.
	slices.SortStableFunc(d.cards, func(a, b card) int { return cmp.Compare(len(a.name), len(b.name)) })
	taken := map[string]bool{"": true}
	for i := range d.cards {
		if taken[d.cards[i].ID] {
			d.cards[i].ID = digest(d.cards[i].name)
		}
		taken[d.cards[i].ID] = true
	}
	slices.SortStableFunc(d.cards, func(a, b card) int {
		return cmp.Or(compareBools(b.Pinned, a.Pinned), cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID))
	})
	return d, parsed, err
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

var errLargeCard = fmt.Errorf("it is larger than the limit of %d MiB", maxCardFile>>20)

func readCard(shelf journal.Shelf, name string, info fs.FileInfo) (c card, err error) {
	if info.Size() > maxCardFile {
		return c, errLargeCard
	}
	if c.file, err = shelf.Read(name); err != nil {
		return c, err
	}
	file, err := parseCardFile(c.file)
	modified := chat.TimeOf(info.ModTime())
	c.Card = file.own(file.over(result.Card{Created: modified, Updated: modified}, strings.TrimPrefix(name, cardsDir+"/")))
	c.name, c.Path, c.Version, c.words = name, shelf.Path(name), digest(string(c.file)), wordsOf(c.Title+" "+c.Content)
	return c, err
}

// find takes an id, a unique start of one, or "last" for the card changed last.
func (d deck) find(id string) (card, error) {
	if id == engine.Last && len(d.cards) > 0 {
		return slices.MaxFunc(d.cards, func(a, b card) int { return cmp.Compare(a.Updated, b.Updated) }), nil
	}
	at, err := engine.ByPrefix("Card", id, d.cards, func(c card) string { return c.ID })
	if err != nil {
		return card{}, err
	}
	return d.cards[at], nil
}

// exactly returns the card with an id.
func (d deck) exactly(id string) (card, bool) {
	if at := slices.IndexFunc(d.cards, func(c card) bool { return c.ID == id }); at >= 0 {
		return d.cards[at], true
	}
	return card{}, false
}

// inUse returns the cards that a project can see and that are not archived.
func (d deck) inUse(project result.Project) []card {
	return slices.DeleteFunc(slices.Clone(d.cards), func(c card) bool { return c.Archived || !c.seenFrom(project) })
}

func (c card) seenFrom(project result.Project) bool {
	return c.everywhere() || belongs(project, c.Project)
}

func (c card) everywhere() bool { return c.Global || c.Project == "" }

func (c card) ref() result.CardRef { return result.CardRef{ID: c.ID, Title: c.Title} }

// keepVersion stores a card's text as an archived card that links to it, and returns that one's id.
// Keeping one text twice gives one card.
func (b *Base) keepVersion(c result.Card, why string) (string, error) {
	kept := card{Card: c}
	kept.ID, kept.Title, kept.ConflictOf, kept.Archived, kept.Pinned = digest(c.ID, c.Title, c.Content), c.Title+" ("+why+")", c.ID, true, false
	d, err := b.deck()
	if _, known := d.exactly(kept.ID); known || err != nil {
		return kept.ID, err
	}
	return kept.ID, b.store(kept)
}

const earlierVersion = "earlier version"

func sameText(a, b result.Card) bool { return a.Title == b.Title && a.Content == b.Content }

// replace stores a card over what it was before. Its new text may come from a masked
// copy, so secrets are put back; if one cannot be, the earlier text is kept.
func (b *Base) replace(c card, before result.Card, keepEarlier bool) error {
	var wholeTitle, wholeContent bool
	c.Title, wholeTitle = secrets.Restore(c.Title, before.Title)
	c.Content, wholeContent = secrets.Restore(c.Content, before.Content)
	if !wholeTitle || !wholeContent || (keepEarlier && !strings.Contains(c.Content, before.Content)) {
		if _, err := b.keepVersion(before, earlierVersion); err != nil {
			return err
		}
	}
	return b.store(c)
}

// store writes a card's file. The caller holds the lock.
func (b *Base) store(c card) error {
	if c.name == "" {
		c.name = path.Join(cardsDir, slug(c.Title)+"-"+chat.FileName(c.ID)+".md")
	}
	file, err := encodeCardFile(c.file, ownFront(c.Card), c.Title, c.Content)
	if err != nil {
		return fmt.Errorf("encode the card %s: %w", c.ID, err)
	}
	// A file rewritten within one tick of the clock may keep its size and its time.
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.parsed, c.name)
	}()
	return b.shelf.Write(c.name, file)
}
