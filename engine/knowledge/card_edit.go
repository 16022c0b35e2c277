package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// Limits on what is typed, in characters.
const (
	maxTitle   = 500
	maxContent = 1_000_000
	maxText    = 20_000
)

const cardIDLength = 10

// CardChange holds the fields of a card to set. A nil one stays as it is.
type CardChange struct {
	Title    *string `json:"title" form:"title"`
	Content  *string `json:"content" form:"content"`
	Category *string `json:"category" form:"category"`
	// Tags may also hold several in one text, parted by commas.
	Tags     []string `json:"tags" form:"tags"`
	Folder   *string  `json:"folder" form:"folder"`
	Project  *string  `json:"project" form:"project"`
	Pinned   *bool    `json:"pinned" form:"pinned"`
	Archived *bool    `json:"archived" form:"archived"`
	Global   *bool    `json:"global" form:"global"`
	// From adds turns, each as SESSION/TURN, to the card's sources.
	From []string `json:"from" form:"from"`
	// Version, if given, is that of the card as it was read.
	Version string `json:"version" form:"version"`
	// KeepEarlier keeps a text that an edit replaces as an archived card, unless the new one only adds to it.
	KeepEarlier bool `json:"keep_earlier" form:"keep_earlier"`
	// NewID, if given, is a hash that names a new card, so that adding it twice gives one.
	NewID string `json:"-"`
}

func (b *Base) apply(ctx context.Context, change CardChange, c *card) error {
	var problems [5]error
	c.Title, problems[0] = engine.Typed("title", *cmp.Or(change.Title, &c.Title), maxTitle)
	if change.Content != nil && lineEnds.Replace(*change.Content) != c.Content {
		c.Content, problems[1] = engine.Typed("content", *change.Content, maxContent)
	}
	c.Folder, problems[2] = engine.Typed("folder", tidyFolder(*cmp.Or(change.Folder, &c.Folder)), maxTitle)
	// A category of the user's own, written in the file, may stay.
	if change.Category != nil && *change.Category != c.Category {
		c.Category, problems[3] = engine.OneOf("category", cmp.Or(*change.Category, c.Category), result.CardCategories())
	}
	if change.Tags != nil {
		var list string
		list, problems[4] = engine.Typed("list of tags", strings.Join(change.Tags, ","), maxTitle)
		c.Tags = tidyTags(strings.Split(list, ","))
	}
	if err := errors.Join(problems[:]...); err != nil {
		return err
	}
	c.Pinned, c.Archived, c.Global = *cmp.Or(change.Pinned, &c.Pinned), *cmp.Or(change.Archived, &c.Archived), *cmp.Or(change.Global, &c.Global)
	if c.Title == "" {
		return reply.Errorf(reply.BadRequest, "A card needs a title.")
	}
	c.Updated = max(b.engine.Now(), c.Updated+1)
	if err := b.cite(ctx, c, change.From); err != nil || change.Project == nil || *change.Project == c.Project {
		return err
	}
	project, err := b.home(ctx, *change.Project)
	c.Project = project.Key
	return err
}

// cite adds turns to a card's sources, with anchors from their edits and reads.
func (b *Base) cite(ctx context.Context, c *card, refs []string) error {
	turns, err := b.turnsNamed(ctx, refs)
	if err != nil {
		return err
	}
	return b.citeTurns(ctx, c, turns)
}

func (b *Base) citeTurns(ctx context.Context, c *card, turns []engine.Observed) error {
	for _, observed := range turns {
		turn, err := b.engine.Text(ctx, observed)
		if err != nil {
			return err
		}
		c.Sources, c.Anchors = union(c.Sources, []chat.Citation{citationOf(observed)}), union(c.Anchors, anchorsOf(turn, observed.Session.Workspace))
	}
	return nil
}

// turnsNamed finds the turn of each SESSION/TURN. A session alone stands for its last turn.
func (b *Base) turnsNamed(ctx context.Context, refs []string) (turns []engine.Observed, err error) {
	for _, text := range refs {
		ref, err := b.engine.ParseRef(ctx, text)
		if err != nil {
			return nil, err
		}
		turn, err := b.engine.Observe(ctx, ref)
		if err != nil {
			return nil, err
		}
		turns = append(turns, turn)
	}
	return turns, nil
}

func (b *Base) newCard() card {
	return card{Card: result.Card{ID: journal.NewID()[:cardIDLength], Category: result.CardCategories()[0], Created: b.engine.Now()}}
}

// AddCard makes a card. Given only turns, it drafts the card from the first; doing that twice gives one card.
func (b *Base) AddCard(ctx context.Context, change CardChange) (result.CardDetail, error) {
	c, did := b.newCard(), "Added"
	c.ID = cmp.Or(change.NewID, c.ID)[:cardIDLength]
	turns, err := b.turnsNamed(ctx, change.From)
	if err == nil && len(turns) > 0 {
		var draft result.Proposal
		draft, err = b.draft(ctx, turns[0])
		change = change.over(draft)
	}
	if err != nil {
		return result.CardDetail{}, err
	}
	err = b.write(ctx, func() error {
		d, err := b.deck()
		if err == nil {
			err = b.apply(ctx, change, &c)
		}
		if err != nil {
			return err
		}
		same := func(other card) bool {
			return other.ID == c.ID || (len(turns) > 0 && sameCard(other.Card, c.Card) && other.Project == c.Project)
		}
		if at := slices.IndexFunc(d.cards, same); at >= 0 {
			c, did = d.cards[at], "There already is"
			return nil
		}
		return b.store(c)
	})
	return b.changed(ctx, c.ID, did, err)
}

func sameCard(a, b result.Card) bool {
	return sameText(a, b) && a.Archived == b.Archived && slices.Equal(a.Sources, b.Sources)
}

// over fills in from a proposal what the change leaves open.
func (c CardChange) over(p result.Proposal) CardChange {
	c.Title, c.Content, c.Category, c.Project = cmp.Or(c.Title, &p.Title), cmp.Or(c.Content, &p.Content), cmp.Or(c.Category, &p.Category), cmp.Or(c.Project, &p.Project)
	if c.Tags == nil {
		c.Tags = p.Tags
	}
	return c
}

// EditCard changes a card. An edit of an older version is refused, and its text kept as an archived card.
func (b *Base) EditCard(ctx context.Context, id string, change CardChange) (result.CardDetail, error) {
	var refusal error
	err := b.withCard(ctx, id, func(_ deck, c card) error {
		before := c.Card
		if err := b.apply(ctx, change, &c); err != nil {
			return err
		}
		if id = c.ID; change.Version == "" || change.Version == before.Version {
			return b.replace(c, before, change.KeepEarlier)
		}
		const stale = "The card was changed after you opened it, so this edit was not applied."
		if refusal = reply.Errorf(reply.StaleEdit, "%s Read it again.", stale); sameText(c.Card, before) {
			return nil
		}
		kept, err := b.keepVersion(c.Card, "refused edit")
		refusal = reply.Errorf(reply.StaleEdit, "%s Its text is kept as the archived card %s, under Other versions on this card's page.", stale, kept)
		return err
	})
	return b.changed(ctx, id, "Saved", cmp.Or(err, refusal))
}

func (b *Base) withCard(ctx context.Context, id string, use func(deck, card) error) error {
	return b.write(ctx, func() error {
		d, err := b.deck()
		if err != nil {
			return err
		}
		c, err := d.find(id)
		if err != nil {
			return err
		}
		return use(d, c)
	})
}

// DeleteCard removes a card's file.
func (b *Base) DeleteCard(ctx context.Context, id string) (detail result.CardDetail, err error) {
	err = b.withCard(ctx, id, func(_ deck, c card) error {
		detail = result.CardDetail{Card: c.Card, Did: "Deleted"}
		return b.shelf.Remove(c.name)
	})
	return detail, err
}

// MergeCard appends a card to another, whole, and archives it.
func (b *Base) MergeCard(ctx context.Context, id, intoID string) (result.CardDetail, error) {
	did := "Merged it into"
	err := b.withCard(ctx, id, func(d deck, c card) error {
		into, err := d.find(intoID)
		if err == nil && into.ID == c.ID {
			err = reply.Errorf(reply.BadRequest, "A card cannot be merged into itself.")
		}
		if intoID = into.ID; err == nil {
			err = b.absorb(into, c.Card)
		}
		if err != nil {
			return err
		}
		if c.everywhere() && !into.everywhere() {
			did = "Other projects no longer get its text: merged it into"
		}
		return b.retire(c)
	})
	return b.changed(ctx, intoID, did, err)
}

// absorb stores into with all of other under a dated rule.
func (b *Base) absorb(into card, other result.Card) error {
	into.Content = strings.TrimSpace(fmt.Sprintf("%s\n%s\n\n---\n\n## %s\n\n_Merged on %s._\n\n%s", into.Content, chat.OpenFence(into.Content), other.Title, b.engine.Now().Day(), other.Content))
	into.Tags, into.Sources, into.Anchors = union(into.Tags, other.Tags), union(into.Sources, other.Sources), union(into.Anchors, other.Anchors)
	into.Pinned, into.Updated = into.Pinned || other.Pinned, b.engine.Now()
	if _, err := engine.Typed("merged content", into.Content, maxContent); err != nil {
		return err
	}
	return b.store(into)
}

func (b *Base) retire(c card) error {
	c.Archived, c.Pinned, c.ConflictOf = true, false, ""
	return b.store(c)
}
