package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/knowledge/history"
	"cce/engine/result"
)

// What the user keeps or decides is, to the history, a set of entries. Each is named KIND/ID.
const (
	cardEntry     = "card"
	learningEntry = "learning"
	discardEntry  = "discard"
	decisionEntry = "decision"
	contextEntry  = "context"
	folderEntry   = "folder"

	// flagged is the text of an entry that is only there or not.
	flagged = "yes"
	// conflictingCopy marks the title of a card's text that lost to one written at the same time.
	conflictingCopy = "conflicting copy"
)

// holdings are the files of one journal's knowledge, as they were read.
type holdings struct {
	cards     cardSet
	learnings learningState
	queue     queueState
	contexts  map[string]result.Context
	folders   map[string][]string
}

func readHoldings(dir journal.Dir, cards cardSet) (h holdings, err error) {
	var problems [4]error
	h.cards = cards
	h.learnings, problems[0] = learningsFile.load(dir)
	h.queue, problems[1] = queueFile.load(dir)
	h.contexts, problems[2] = contextsFile.load(dir)
	h.folders, problems[3] = emptyFolders.load(dir)
	return h, errors.Join(problems[:]...)
}

// textsIn points at the fields of a context that are shared. Leave to write to a repository is not.
func textsIn(c *result.Context) map[string]*string {
	return map[string]*string{"goals": &c.Goals, "stack": &c.Stack, "conventions": &c.Conventions}
}

// entries lists what the holdings share. What is inferred or only proposed is each machine's own.
func (h holdings) entries(log history.Log, placeOf func(project string) chat.Workspace) (history.State, error) {
	state := history.State{}
	add := func(kind, id, text, project string) {
		state[kind+"/"+id] = history.Entry{Text: strings.ToValidUTF8(text, "\ufffd"), Place: placeOf(project)}
	}
	for _, c := range h.cards.all {
		name, text := cardEntry+"/"+c.ID, string(c.file)
		if !log.Knows(name, text) {
			var err error
			if text, err = portable(c); err != nil {
				return nil, err
			}
		}
		state[name] = history.Entry{Text: text, Place: placeOf(c.Project), File: c.name}
	}
	for _, l := range h.learnings.Learnings {
		if l.Confidence == result.Confirmed {
			add(learningEntry, l.ID, encodeLearning(l), l.Project)
		}
	}
	for _, hash := range h.learnings.Discarded {
		add(discardEntry, hash, flagged, "")
	}
	for _, id := range h.queue.Decided {
		add(decisionEntry, id, flagged, "")
	}
	for key, own := range h.contexts {
		for field, text := range textsIn(&own) {
			if *text != "" {
				add(contextEntry, field+"/"+key, *text, key)
			}
		}
	}
	for key, folders := range h.folders {
		for _, folder := range folders {
			add(folderEntry, key+"\n"+folder, flagged, key)
		}
	}
	return state, nil
}

// portable returns a card's file as another machine can use it: without private
// text, and saying all that its name and its time said here.
func portable(c card) (string, error) {
	file, err := parseCardFile(c.file)
	if err != nil {
		return "", err
	}
	c.Project = strings.TrimSpace(file.front.Project)
	text, err := encodeCardFile(c.file, ownFront(c.Card), c.Title, c.Content)
	return string(text), err
}

func cardIn(text string) (card, error) {
	file, err := parseCardFile([]byte(text))
	return card{Card: file.own(file.over(result.Card{}, "card.md")), file: []byte(text)}, err
}

func encodeLearning(l result.Learning) string {
	text, _ := json.Marshal(l, jsontext.AllowInvalidUTF8(true)) // it has only texts and a time
	return string(text)
}

func learningIn(text string) (l result.Learning, err error) {
	err = json.Unmarshal([]byte(text), &l)
	return l, err
}

// checkEntry refuses a text that could not be stored under its name.
func checkEntry(name, text string) error {
	kind, id, _ := strings.Cut(name, "/")
	field, _, _ := strings.Cut(id, "/")
	var fits bool
	var err error
	switch kind {
	case cardEntry:
		var c card
		c, err = cardIn(text)
		fits = c.ID == id && len(text) <= maxCardFile
	case learningEntry:
		var l result.Learning
		l, err = learningIn(text)
		fits = l.ID == id && l.Confidence == result.Confirmed && encodeLearning(l) == text
	case contextEntry:
		fits = textsIn(&result.Context{})[field] != nil
	case discardEntry, decisionEntry:
		fits = text == flagged
	case folderEntry:
		fits = text == flagged && strings.Contains(id, "\n")
	default:
		return fmt.Errorf("it is a %q, which this release does not know", kind)
	}
	if err == nil && (!fits || id == "") {
		err = errors.New("its text does not fit its name")
	}
	return err
}

// rival is one of the heads of a card or a learning.
type rival struct {
	head history.Version
	time chat.Time
	// meaning is the same for two heads of which one is enough.
	meaning string
	// copyAs gives its text as a copy with an id.
	copyAs func(id string) string
}

// resolve implements history.Resolve. Its heads have passed checkEntry.
func resolve(name string, heads []history.Version) []history.View {
	kind, _, _ := strings.Cut(name, "/")
	if len(heads) == 1 || (kind != cardEntry && kind != learningEntry) {
		return []history.View{joined(name, heads)}
	}
	rivals := make([]rival, len(heads))
	for i, head := range heads {
		if kind == cardEntry {
			rivals[i] = rivalCard(head)
		} else {
			rivals[i] = rivalLearning(head)
		}
	}
	// The clocks only choose which text keeps the id. The others are kept too.
	slices.SortStableFunc(rivals, func(a, b rival) int { return cmp.Compare(b.time, a.time) })
	var views []history.View
	viewOf := map[string]int{}
	for _, r := range rivals {
		at, shown := viewOf[r.meaning]
		if !shown {
			view := history.View{Name: name, Text: r.head.Text}
			if len(views) > 0 {
				id := digest(r.head.ID())
				view = history.View{Name: kind + "/" + id, Text: r.copyAs(id)}
			}
			at, viewOf[r.meaning], views = len(views), len(views), append(views, view)
		}
		views[at].Versions = append(views[at].Versions, r.head.ID())
	}
	return views
}

// joined shows the heads as one text, the longest first, that leaves out any which it already holds.
func joined(name string, heads []history.Version) history.View {
	view := history.View{Name: name}
	slices.SortStableFunc(heads, func(a, b history.Version) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	for _, head := range heads {
		view.Text, view.Versions = joinTexts(view.Text, head.Text), append(view.Versions, head.ID())
	}
	return view
}

func rivalCard(head history.Version) rival {
	c, _ := cardIn(head.Text)
	encode := func(as result.Card) string {
		text, _ := encodeCardFile(c.file, ownFront(as), as.Title, as.Content) // the file has been parsed
		return string(text)
	}
	timeless := c.Card
	timeless.Created, timeless.Updated = 0, 0
	return rival{head, c.Updated, encode(timeless), func(id string) string {
		other := c.Card
		other.ID, other.ConflictOf, other.Title, other.Pinned = id, c.ID, c.Title+" ("+conflictingCopy+")", false
		return encode(other)
	}}
}

func rivalLearning(head history.Version) rival {
	l, _ := learningIn(head.Text)
	return rival{head, l.Time, l.Text, func(id string) string {
		l.ID = id
		return encodeLearning(l)
	}}
}

// writeDocuments stores the entries that are not cards, by kind and id. An empty text removes one.
func writeDocuments(dir journal.Dir, due map[string]map[string]string) error {
	return errors.Join(
		learningsFile.change(dir, func(state *learningState) error {
			state.Discarded = withFlags(state.Discarded, due[discardEntry])
			return state.replace(due[learningEntry])
		}),
		queueFile.change(dir, func(state *queueState) error {
			state.Decided = withFlags(state.Decided, due[decisionEntry])
			return nil
		}),
		contextsFile.change(dir, func(contexts *map[string]result.Context) error {
			for id, text := range due[contextEntry] {
				field, key, _ := strings.Cut(id, "/")
				own := (*contexts)[key]
				*textsIn(&own)[field] = text
				put(contexts, key, own)
			}
			return nil
		}),
		emptyFolders.change(dir, func(made *map[string][]string) error {
			for _, id := range slices.Sorted(maps.Keys(due[folderEntry])) {
				key, folder, _ := strings.Cut(id, "\n")
				put(made, key, withFlags((*made)[key], map[string]string{folder: due[folderEntry][id]}))
			}
			return nil
		}))
}

func withFlags(list []string, due map[string]string) []string {
	if len(due) == 0 {
		return list
	}
	return slices.DeleteFunc(union(list, slices.Sorted(maps.Keys(due))), func(id string) bool {
		text, changed := due[id]
		return changed && text == ""
	})
}

// replace puts encoded learnings in the place of those with their ids.
func (s *learningState) replace(due map[string]string) error {
	for _, id := range slices.Sorted(maps.Keys(due)) {
		s.Learnings = slices.DeleteFunc(s.Learnings, func(l result.Learning) bool { return l.ID == id })
		if due[id] != "" {
			l, err := learningIn(due[id])
			if err != nil {
				return err
			}
			s.Learnings = append(s.Learnings, l)
		}
	}
	if len(due) > 0 {
		slices.SortStableFunc(s.Learnings, latestFirst)
	}
	return nil
}
