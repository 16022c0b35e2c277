package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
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

func (s *Cards) apply(ctx context.Context, change CardChange, c *card) error {
	var problems [5]error
	c.Title, problems[0] = input.Text("title", *cmp.Or(change.Title, &c.Title), maxTitle)
	if change.Content != nil && lineEnds.Replace(*change.Content) != c.Content {
		c.Content, problems[1] = input.Text("content", *change.Content, maxContent)
	}
	c.Folder, problems[2] = input.Text("folder", tidyFolder(*cmp.Or(change.Folder, &c.Folder)), maxTitle)
	// A category of the user's own, written in the file, may stay.
	if change.Category != nil && *change.Category != c.Category {
		c.Category, problems[3] = input.OneOf("category", cmp.Or(*change.Category, c.Category), result.CardCategories())
	}
	if change.Tags != nil {
		var list string
		list, problems[4] = input.Text("list of tags", strings.Join(change.Tags, ","), maxTitle)
		c.Tags = tidyTags(strings.Split(list, ","))
	}
	if err := errors.Join(problems[:]...); err != nil {
		return err
	}
	c.Pinned = *cmp.Or(change.Pinned, &c.Pinned)
	c.Archived = *cmp.Or(change.Archived, &c.Archived)
	c.Global = *cmp.Or(change.Global, &c.Global)
	if c.Title == "" {
		return reply.Errorf(reply.BadRequest, "A card needs a title.")
	}
	c.Updated = max(s.home.Now(), c.Updated+1)
	if err := s.cite(ctx, c, change.From); err != nil || change.Project == nil || *change.Project == c.Project {
		return err
	}
	project, err := s.projects.saved(ctx, *change.Project)
	c.Project = project.Key
	return err
}

// cite adds turns to a card's sources, with anchors from their edits and reads.
func (s *Cards) cite(ctx context.Context, c *card, refs []string) error {
	turns, err := s.turnsNamed(ctx, refs)
	if err != nil {
		return err
	}
	return s.citeTurns(ctx, c, turns)
}

func (s *Cards) citeTurns(ctx context.Context, c *card, turns []query.Observed) error {
	for _, observed := range turns {
		turn, err := s.sessions.Text(ctx, observed)
		if err != nil {
			return err
		}
		c.Sources = union(c.Sources, []chat.Citation{citationOf(observed)})
		c.Anchors = union(c.Anchors, anchorsOf(turn, observed.Session.Workspace))
	}
	return nil
}

// turnsNamed finds the turn of each SESSION/TURN. A session alone stands for its last turn.
func (s *Cards) turnsNamed(ctx context.Context, refs []string) (turns []query.Observed, err error) {
	for _, text := range refs {
		ref, err := s.sessions.ParseRef(ctx, text)
		if err != nil {
			return nil, err
		}
		turn, err := s.sessions.Observe(ctx, ref)
		if err != nil {
			return nil, err
		}
		turns = append(turns, turn)
	}
	return turns, nil
}

func (s *Cards) newCard() card {
	return card{Card: result.Card{ID: journal.NewID()[:cardIDLength], Category: result.CardCategories()[0], Created: s.home.Now()}}
}

// Add makes a card. Given only turns, it drafts the card from the first; doing that twice gives one card.
func (s *Cards) Add(ctx context.Context, change CardChange) (result.CardDetail, error) {
	c, did := s.newCard(), "Added"
	c.ID = cmp.Or(change.NewID, c.ID)[:cardIDLength]
	turns, err := s.turnsNamed(ctx, change.From)
	if err == nil && len(turns) > 0 {
		var draft result.Proposal
		draft, err = s.queue.draft(ctx, turns[0])
		change = change.over(draft)
	}
	if err != nil {
		return result.CardDetail{}, err
	}
	err = s.publisher.write(ctx, func() error {
		set, err := s.files.load()
		if err == nil {
			err = s.apply(ctx, change, &c)
		}
		if err != nil {
			return err
		}
		same := func(other card) bool {
			return other.ID == c.ID || (len(turns) > 0 && sameCard(other.Card, c.Card) && other.Project == c.Project)
		}
		if at := slices.IndexFunc(set.all, same); at >= 0 {
			c, did = set.all[at], "There already is"
			return nil
		}
		return s.files.store(c)
	})
	return s.changed(ctx, c.ID, did, err)
}

func sameCard(a, b result.Card) bool {
	return sameText(a, b) && a.Archived == b.Archived && slices.Equal(a.Sources, b.Sources)
}

// over fills in from a proposal what the change leaves open.
func (c CardChange) over(p result.Proposal) CardChange {
	c.Title = cmp.Or(c.Title, &p.Title)
	c.Content = cmp.Or(c.Content, &p.Content)
	c.Category = cmp.Or(c.Category, &p.Category)
	c.Project = cmp.Or(c.Project, &p.Project)
	if c.Tags == nil {
		c.Tags = p.Tags
	}
	return c
}

// Edit changes a card. An edit of an older version is refused, and its text kept as an archived card.
func (s *Cards) Edit(ctx context.Context, id string, change CardChange) (result.CardDetail, error) {
	var refusal error
	err := s.withCard(ctx, id, func(_ cardSet, c card) error {
		before := c.Card
		if err := s.apply(ctx, change, &c); err != nil {
			return err
		}
		id = c.ID
		if change.Version == "" || change.Version == before.Version {
			return s.files.replace(c, before, change.KeepEarlier)
		}
		const stale = "The card was changed after you opened it, so this edit was not applied."
		refusal = reply.Errorf(reply.StaleEdit, "%s Read it again.", stale)
		if sameText(c.Card, before) {
			return nil
		}
		refusal = reply.Errorf(reply.StaleEdit, "%s Its text is kept as an archived card, under Other versions on this card's page.", stale)
		return s.files.keepVersion(c.Card, "refused edit")
	})
	return s.changed(ctx, id, "Saved", cmp.Or(err, refusal))
}

func (s *Cards) withCard(ctx context.Context, id string, use func(cardSet, card) error) error {
	return s.publisher.write(ctx, func() error {
		set, err := s.files.load()
		if err != nil {
			return err
		}
		c, err := set.find(id)
		if err != nil {
			return err
		}
		return use(set, c)
	})
}

// Delete removes a card's file.
func (s *Cards) Delete(ctx context.Context, id string) (detail result.CardDetail, err error) {
	err = s.withCard(ctx, id, func(_ cardSet, c card) error {
		detail = result.CardDetail{Card: c.Card, Did: "Deleted"}
		return s.dir.Remove(c.name)
	})
	return detail, err
}

// Merge appends a card to another, whole, and archives it. The other stays for the projects that it was for.
func (s *Cards) Merge(ctx context.Context, id, intoID string) (result.CardDetail, error) {
	var note string
	err := s.withCard(ctx, id, func(set cardSet, c card) error {
		into, err := set.find(intoID)
		if err == nil && into.ID == c.ID {
			err = reply.Errorf(reply.BadRequest, "A card cannot be merged into itself.")
		}
		if err != nil {
			return err
		}
		ownerOf, err := s.owners(ctx)
		if err == nil {
			err = s.absorb(into, c.Card, ownerOf)
		}
		if err != nil {
			return err
		}
		intoID, note = into.ID, scopeChange(c.Card, into.Card, ownerOf)
		return s.retire(c)
	})
	detail, err := s.changed(ctx, intoID, "Merged it into", err)
	detail.ScopeChange = note
	return detail, err
}

// absorb stores into with all of other under a dated rule.
func (s *Cards) absorb(into card, other result.Card, ownerOf ownerFunc) error {
	into.Content = strings.TrimSpace(fmt.Sprintf("%s\n%s\n\n---\n\n## %s\n\n_Merged on %s._\n\n%s",
		into.Content, chat.OpenFence(into.Content), other.Title, s.home.Now().Day(), other.Content))
	into.Tags = union(into.Tags, other.Tags)
	into.Sources = union(into.Sources, other.Sources)
	into.Anchors = union(into.Anchors, other.Anchors)
	into.Pinned, into.Updated = into.Pinned || passesPin(other, into.Card, ownerOf), s.home.Now()
	if _, err := input.Text("merged content", into.Content, maxContent); err != nil {
		return err
	}
	return s.files.store(into)
}

func (s *Cards) retire(c card) error {
	c.Archived, c.Pinned, c.ConflictOf = true, false, ""
	return s.files.store(c)
}
