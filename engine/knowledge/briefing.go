package knowledge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/secrets"
)

// known is everything that Copilot may be told.
type known struct {
	cards     cardSet
	learnings learningState
	contexts  map[string]result.Context
	budget    int
}

func (s *publisher) gather() (k known, err error) {
	settings, settingsErr := s.home.Settings()
	if settingsErr != nil {
		return k, settingsErr
	}
	state, learningsErr := learningsFile.load(s.dir)
	contexts, contextsErr := contextsFile.load(s.dir)
	set, err := s.files.load()
	return known{set, state, contexts, settings.Knowledge.ContextBytes}, errors.Join(err, learningsErr, contextsErr)
}

// pinned leaves out a global card of another project that syncs: anyone who can commit there could have written it.
func (k known) pinned(project result.Project) []card {
	return slices.DeleteFunc(k.cards.inUse(project), func(c card) bool {
		return !c.Pinned || (k.contexts[c.Project].SyncCards && !belongs(project, c.Project))
	})
}

// conventions returns the confirmed ones, oldest first. Nothing inferred is ever handed to Copilot unasked.
func (k known) conventions(project result.Project) (texts []string) {
	own := k.learnings
	own.Learnings = slices.DeleteFunc(slices.Clone(own.Learnings), func(l result.Learning) bool {
		return l.Kind != result.Convention || l.Confidence != result.Confirmed || (l.Project != "" && !belongs(project, l.Project))
	})
	for _, l := range slices.Backward(own.shown(func(string) result.Project { return project })) {
		texts = append(texts, l.Text)
	}
	return texts
}

// briefing is a text that is filled, in order of importance, up to a budget in bytes.
type briefing struct {
	budget  int
	opening string
	body    strings.Builder
	// heading is that of the last piece added.
	heading string
	leftOut []string
}

// add puts a piece under a heading if it fits.
func (b *briefing) add(heading, piece string) bool {
	piece = secrets.Mask(piece)
	if heading != b.heading {
		piece = "\n## " + heading + "\n" + piece
	}
	if len(b.opening)+b.body.Len()+len(piece) > b.budget {
		return false
	}
	b.heading = heading
	b.body.WriteString(piece)
	return true
}

func (b *briefing) text() string {
	if b.body.Len() == 0 {
		return ""
	}
	return b.opening + b.body.String()
}

// elsewhere stands for a folder that is in no project.
var elsewhere = result.Project{Workspace: chat.Workspace{Key: "elsewhere", Name: "every project"}}

func (k known) briefing(project result.Project) *briefing {
	b := &briefing{
		budget: k.budget, opening: "# What the user keeps in CCE for " + project.Name +
			"\nEarlier chats can be searched with the ck3_journal tool, and all cards with ck3_ctx.\n",
	}
	own := contextOf(k.contexts, project)
	for _, field := range [][2]string{{"Goals", own.Goals}, {"Stack", own.Stack}, {"Conventions", own.Conventions}} {
		if field[1] != "" && !b.add(field[0], field[1]+"\n") {
			b.leftOut = append(b.leftOut, field[0])
		}
	}
	for _, text := range k.conventions(project) {
		if !b.add("Conventions", "- "+text+"\n") {
			b.leftOut = append(b.leftOut, "Convention: "+text)
		}
	}
	// Every card keeps room for its title, so that a long one crowds no other out unseen.
	cards := k.pinned(project)
	stubs := make([]string, len(cards))
	for i, c := range cards {
		stubs[i] = fmt.Sprintf("### %s\nRead it with ck3_get_card, id %s.\n", c.Title, c.ID)
	}
	for i, c := range cards {
		b.budget = k.budget - len(strings.Join(stubs[i+1:], ""))
		whole := b.add("Pinned cards",
			fmt.Sprintf("### %s (card %s)\n%s\n", c.Title, c.ID, strings.TrimSpace(c.Content+"\n"+chat.OpenFence(c.Content))))
		b.budget = k.budget
		if !whole {
			b.add("Pinned cards", stubs[i])
			b.leftOut = append(b.leftOut, "Card: "+c.Title)
		}
	}
	return b
}
