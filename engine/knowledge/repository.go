package knowledge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/lazyregexp"
	"cce/engine/result"
	"cce/engine/secrets"
	"cce/engine/textfile"
)

// repositoryCards is where ContextManager keeps cards in a repository.
const repositoryCards = ".contextmanager/cards"

// agreement is how a card and its file stood when they were last in step.
type agreement struct {
	Name string `json:"name"`
	// Ours and Theirs are fingerprints. Theirs is empty once the file has been deleted.
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
	// Given means that the file's text came from us, so Git may never have kept it.
	Given bool `json:"given,omitzero"`
}

// agreementsFile holds them by repository, then by card.
const agreementsFile document[map[string]map[string]agreement] = "repositories.json"

// fingerprint covers what both sides can change, and not how a file spells it.
func fingerprint(c result.Card) string {
	return digest(c.Title, c.Content, c.Category, strings.Join(c.Tags, ","), c.Folder, fmt.Sprint(c.Pinned, c.Archived, c.Global))
}

// theirCard is a card's file in the repository. Name is its path below repositoryCards.
type theirCard struct {
	name    string
	content []byte
	file    cardFile
}

func (t theirCard) fingerprint() string { return fingerprint(t.file.over(result.Card{}, t.name)) }

// exchange is one two-way sync of a project's cards with a repository.
type exchange struct {
	home    *home.Home
	files   *cardFiles
	project result.Project
	folder  string
	ours    cardSet
	agreed  map[string]agreement
	theirs  map[string]theirCard
	// names holds the name of every file there, in lower case, readable or not.
	names    map[string]bool
	problems []result.Problem
}

// syncCards brings a project's cards and a repository's into step. Its error is the journal's.
func (s *publisher) syncCards(project result.Project, folder string, set cardSet) ([]result.Problem, error) {
	x := &exchange{
		home: s.home, files: s.files, project: project, folder: folder, ours: set,
		agreed: map[string]agreement{}, theirs: map[string]theirCard{}, names: map[string]bool{},
	}
	err := agreementsFile.change(s.dir, func(all *map[string]map[string]agreement) error {
		maps.Copy(x.agreed, (*all)[folder])
		if !x.readTheirs() {
			return nil
		}
		ids := slices.Concat(slices.Collect(maps.Keys(x.theirs)), slices.Collect(maps.Keys(x.agreed)))
		for _, c := range set.all {
			if x.syncs(c) {
				ids = append(ids, c.ID)
			}
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			if err := x.reconcile(id); err != nil {
				return err
			}
		}
		put(all, folder, x.agreed)
		return nil
	})
	return x.problems, err
}

// syncs is false of a refused edit, which is the user's own affair.
func (x *exchange) syncs(c card) bool {
	return belongs(x.project, c.Project) && (c.ConflictOf == "" || !c.Archived)
}

func (x *exchange) problem(name string, err error) {
	x.problems = append(x.problems, result.ProblemOf(filepath.Join(x.folder, repositoryCards, name), err))
}

var conflictMarkers = lazyregexp.New(`(?ms)^<{7} .*?^>{7} `)

// readTheirs reports whether the whole folder could be listed.
func (x *exchange) readTheirs() bool {
	idOfName := map[string]string{}
	for id, agreed := range x.agreed {
		idOfName[agreed.Name] = id
	}
	var names []string
	err := fs.WalkDir(os.DirFS(filepath.Join(x.folder, repositoryCards)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isCardName(name) {
			names, x.names[strings.ToLower(name)] = append(names, name), true
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		// Another branch may lack the folder. Files written there would keep Git from switching back.
		err = nil
		if len(x.agreed) > 0 {
			err = errors.New("the folder is gone, as on another branch, so the cards wait; to write them again, turn the option off and on")
		}
	}
	if err != nil {
		x.problem("", err)
		return false
	}
	// Of two files with one id, the one that had it keeps it.
	slices.SortStableFunc(names, func(a, b string) int { return compareBools(idOfName[b] != "", idOfName[a] != "") })
	for _, name := range names {
		their := theirCard{name: name}
		content, err := readInside(x.folder, path.Join(repositoryCards, name))
		if err == nil {
			their.content, err = io.ReadAll(textfile.Decode(bytes.NewReader(content)))
		}
		// A card may itself be about conflicts, and quote some.
		ours, _ := x.ours.exactly(idOfName[name])
		if err == nil && len(conflictMarkers.FindAll(their.content, -1)) > len(conflictMarkers.FindAllString(ours.Content, -1)) {
			err = errors.New("it has Git's conflict markers; resolve them")
		}
		if err == nil {
			their.file, err = parseCardFile(their.content)
		}
		if err != nil {
			x.problem(name, err)
			continue
		}
		id := cmp.Or(strings.TrimSpace(their.file.front.ID), idOfName[name])
		if _, taken := x.theirs[id]; taken || id == "" {
			id = digest(x.project.Key, name)
		}
		x.theirs[id] = their
	}
	return true
}

// reconcile brings one card into step, going by which side has changed since they last agreed.
func (x *exchange) reconcile(id string) error {
	ours, haveOurs := x.ours.exactly(id)
	their, haveTheirs := x.theirs[id]
	agreed, wasAgreed := x.agreed[id]
	oursChanged, theirsChanged := fingerprint(ours.Card) != agreed.Ours, their.fingerprint() != agreed.Theirs
	switch {
	case !haveOurs && wasAgreed && len(x.ours.problems) > 0, !haveTheirs && len(x.problems) > 0 && x.names[strings.ToLower(agreed.Name)]:
		// One side may be a file that cannot be read, which is not a deleted one.
	case haveOurs && !x.syncs(ours) && !wasAgreed:
		x.problem(their.name, fmt.Errorf("it has the id of the card “%s”, which belongs to another project", ours.Title))
	case (!haveOurs || !x.syncs(ours)) && (!haveTheirs || !theirsChanged || haveOurs):
		x.withdraw(id, their, haveTheirs && !theirsChanged)
	case !haveOurs:
		return x.pull(card{Card: result.Card{ID: id, Project: x.project.Key, Created: x.home.Now()}}, their)
	case !haveTheirs && !oursChanged && agreed.Theirs != "":
		ours.Archived = true
		x.agreed[id] = agreement{Name: agreed.Name, Ours: fingerprint(ours.Card), Given: agreed.Given}
		return x.files.store(ours)
	case !haveTheirs && (!oursChanged || ours.Archived):
	case !haveTheirs:
		x.push(ours, theirCard{name: x.freeName(ours)})
	case theirsChanged && oursChanged && fingerprint(their.file.over(ours.Card, their.name)) != fingerprint(masked(ours.Card)):
		return x.keepBoth(ours, their)
	case theirsChanged:
		ours.Archived = ours.Archived && (agreed.Theirs != "" || !wasAgreed) // a file that comes back revives its card
		return x.pull(ours, their)
	case oursChanged:
		x.push(ours, their)
	default:
		agreed.Name = their.name
		x.agreed[id] = agreed
	}
	return nil
}

// withdraw ends the agreement on a card that was deleted, or moved to another project.
func (x *exchange) withdraw(id string, their theirCard, removeFile bool) {
	if removeFile {
		if err := os.Remove(filepath.Join(x.folder, repositoryCards, their.name)); err != nil {
			x.problem(their.name, err)
			return
		}
	}
	delete(x.agreed, id)
}

// pull makes a card what its file says. A text of ours that this replaces is kept.
func (x *exchange) pull(ours card, their theirCard) error {
	before := ours.Card
	ours.Updated = x.home.Now()
	ours.Card = their.file.over(ours.Card, their.name)
	given := x.agreed[ours.ID].Given
	if given && !sameText(masked(before), ours.Card) {
		if err := x.files.keepVersion(before, earlierVersion); err != nil {
			return err
		}
		given = false
	}
	if err := x.files.replace(ours, before, false); err != nil {
		return err
	}
	set, err := x.files.load()
	ours, _ = set.exactly(ours.ID)
	x.agreed[ours.ID] = agreement{their.name, fingerprint(ours.Card), their.fingerprint(), given}
	return err
}

// push writes a card to the repository, with secrets masked, since that is usually shared.
func (x *exchange) push(ours card, their theirCard) {
	shared := masked(ours.Card)
	content, err := encodeCardFile(their.content, sharedFront(shared), shared.Title, shared.Content)
	if err == nil {
		their.file, err = parseCardFile(content)
	}
	if err == nil {
		err = writeInside(x.folder, path.Join(repositoryCards, their.name), content)
	}
	if err != nil {
		x.problem(their.name, err)
		return
	}
	x.agreed[ours.ID] = agreement{their.name, fingerprint(ours.Card), their.fingerprint(), true}
}

func masked(c result.Card) result.Card {
	c.Title, c.Content, c.Folder, c.Tags = secrets.Mask(c.Title), secrets.Mask(c.Content), secrets.Mask(c.Folder), slices.Clone(c.Tags)
	for i, tag := range c.Tags {
		c.Tags[i] = secrets.Mask(tag)
	}
	return c
}

// keepBoth makes the repository's version a card of its own, before ours takes its file.
func (x *exchange) keepBoth(ours card, their theirCard) error {
	other := card{Card: their.file.over(result.Card{Project: ours.Project, Created: x.home.Now()}, their.name)}
	other.ID, other.ConflictOf, other.Updated = digest(ours.ID, their.fingerprint()), ours.ID, x.home.Now()
	other.Title, other.Pinned, other.Archived = other.Title+" (from the repository)", false, false
	if err := x.files.store(other); err != nil {
		return err
	}
	x.push(other, theirCard{name: x.freeName(other)})
	x.push(ours, their)
	return nil
}

func (x *exchange) freeName(c card) string {
	c.Card = masked(c.Card)
	name := chat.Slug(c.Title, "card", notInSlug)
	for _, folder := range slices.Backward(strings.FieldsFunc(c.Folder, func(r rune) bool { return r == '/' })) {
		name = path.Join(chat.Slug(folder, "card", notInSlug), name)
	}
	for x.names[name+".md"] {
		name += "-" + digest(c.ID)[:4]
	}
	x.names[name+".md"] = true
	return name + ".md"
}
