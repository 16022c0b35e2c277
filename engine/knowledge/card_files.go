package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/secrets"
)

// cardFiles reads and writes the cards' files.
type cardFiles struct {
	home *home.Home
	dir  journal.Dir

	mu     sync.Mutex
	parsed map[string]parsedFile
}

const cardsDir = "cards"

// card is a card with the file that it came from.
type card struct {
	result.Card
	// name is the file's in the knowledge's folder, and is empty for a new card.
	name string
	file []byte
	// words is shared between the copies of a card, and never changed.
	words wordSet
}

// cardSet is every card as the files now stand, the pinned first and then the latest.
type cardSet struct {
	all      []card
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

// load reads only the files that have changed since the last call.
func (s *cardFiles) load() (cardSet, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	set, parsed, err := readCards(s.dir, s.parsed)
	s.parsed = parsed
	for i := range set.all {
		set.all[i].Project = chat.ExpandHome(set.all[i].Project, s.home.Config.Env.Home())
	}
	return set, err
}

func readCards(dir journal.Dir, known map[string]parsedFile) (set cardSet, parsed map[string]parsedFile, err error) {
	parsed = make(map[string]parsedFile, len(known))
	err = dir.Walk(cardsDir, func(name string, info fs.FileInfo) {
		if !isCardName(name) {
			return
		}
		file, ok := known[name]
		if !ok || file.size != info.Size() || file.modified != info.ModTime().UnixNano() {
			file = parsedFile{size: info.Size(), modified: info.ModTime().UnixNano()}
			file.card, file.err = readCard(dir, name, info)
		}
		parsed[name] = file
		if file.err == nil {
			set.all = append(set.all, file.card)
		} else if !errors.Is(file.err, fs.ErrNotExist) {
			set.problems = append(set.problems, result.Problem{Path: dir.Path(name), Message: file.err.Error()})
		}
	})
	// A file with no id, or a copy of another, goes by its name. A copy's is the longer.
	slices.SortStableFunc(set.all, func(a, b card) int { return cmp.Compare(len(a.name), len(b.name)) })
	taken := map[string]bool{"": true}
	for i := range set.all {
		if taken[set.all[i].ID] {
			set.all[i].ID = digest(set.all[i].name)
		}
		taken[set.all[i].ID] = true
	}
	slices.SortStableFunc(set.all, func(a, b card) int {
		return cmp.Or(compareBools(b.Pinned, a.Pinned), cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID))
	})
	return set, parsed, err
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

func readCard(dir journal.Dir, name string, info fs.FileInfo) (c card, err error) {
	if info.Size() > maxCardFile {
		return c, errLargeCard
	}
	if c.file, err = dir.Read(name); err != nil {
		return c, err
	}
	file, err := parseCardFile(c.file)
	modified := chat.TimeOf(info.ModTime())
	c.Card = file.own(file.over(result.Card{Created: modified, Updated: modified}, strings.TrimPrefix(name, cardsDir+"/")))
	c.name, c.Path, c.Version, c.words = name, dir.Path(name), digest(string(c.file)), wordsOf(c.Title+" "+c.Content)
	return c, err
}

// find accepts an id, a unique start of one, or "last" for the card changed last.
func (s cardSet) find(id string) (card, error) {
	if id == query.Last && len(s.all) > 0 {
		return slices.MaxFunc(s.all, func(a, b card) int { return cmp.Compare(a.Updated, b.Updated) }), nil
	}
	at, err := input.ByPrefix("Card", id, s.all, func(c card) string { return c.ID })
	if err != nil {
		return card{}, err
	}
	return s.all[at], nil
}

// exactly returns the card with an id.
func (s cardSet) exactly(id string) (card, bool) {
	if at := slices.IndexFunc(s.all, func(c card) bool { return c.ID == id }); at >= 0 {
		return s.all[at], true
	}
	return card{}, false
}

// inUse returns the cards that a project can see and that are not archived.
func (s cardSet) inUse(project result.Project) []card {
	return slices.DeleteFunc(slices.Clone(s.all), func(c card) bool { return c.Archived || !c.seenFrom(project) })
}

func (c card) seenFrom(project result.Project) bool {
	return c.everywhere() || belongs(project, c.Project)
}

func (c card) everywhere() bool { return c.Global || c.Project == "" }

func (c card) ref() result.CardRef { return result.CardRef{ID: c.ID, Title: c.Title} }

// keepVersion stores a card's text as an archived card that links to it.
// Keeping one text twice gives one card.
func (s *cardFiles) keepVersion(c result.Card, why string) error {
	kept := card{Card: c}
	kept.ID = digest(c.ID, c.Title, c.Content)
	kept.Title = c.Title + " (" + why + ")"
	kept.ConflictOf = c.ID
	kept.Archived = true
	kept.Pinned = false
	set, err := s.load()
	if _, known := set.exactly(kept.ID); known || err != nil {
		return err
	}
	return s.store(kept)
}

const earlierVersion = "earlier version"

func sameText(a, b result.Card) bool { return a.Title == b.Title && a.Content == b.Content }

// replace stores a card over what it was before. Its new text may come from a masked
// copy, so secrets are put back; if one cannot be, the earlier text is kept.
func (s *cardFiles) replace(c card, before result.Card, keepEarlier bool) error {
	var wholeTitle, wholeContent bool
	c.Title, wholeTitle = secrets.Restore(c.Title, before.Title)
	c.Content, wholeContent = secrets.Restore(c.Content, before.Content)
	if !wholeTitle || !wholeContent || (keepEarlier && !strings.Contains(c.Content, before.Content)) {
		if err := s.keepVersion(before, earlierVersion); err != nil {
			return err
		}
	}
	return s.store(c)
}

// store writes a card's file. The caller holds the lock.
func (s *cardFiles) store(c card) error {
	if c.name == "" {
		redactor, err := s.dir.Redactor()
		if err != nil {
			return err
		}
		c.Title = redactor.Text(c.Title)
		c.name = s.freeName(c)
	}
	file, err := encodeCardFile(c.file, ownFront(c.Card), c.Title, c.Content)
	if err != nil {
		return fmt.Errorf("encode the card %s: %w", c.ID, err)
	}
	return s.write(c.name, file)
}

// freeName returns a name for a card's file that no file has.
func (s *cardFiles) freeName(c card) string {
	name := path.Join(cardsDir, chat.Slug(c.Title, "card", notInSlug)+"-"+chat.FileName(c.ID))
	for s.dir.Has(name + ".md") {
		name += "-2"
	}
	return name + ".md"
}

func (s *cardFiles) write(name string, file []byte) error {
	// A file rewritten within one tick of the clock may keep its size and its time.
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.parsed, name)
	}()
	return s.dir.Write(name, file)
}
