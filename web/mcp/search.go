package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
	"cce/views/ui"
)

// searchTools are the actions that search.
type searchTools struct {
	turnTools
	finder    *search.Service
	timeline  *query.Timeline
	knowledge *knowledge.Base
}

type searchParams struct {
	Query string `json:"query" jsonschema:"Words in any order, a \"phrase\", -word, /regex/, and filters such as tag:decision type:bugfix file:retry.go after:30d."`
	scope
	paging
}

// turnItem names a turn. Its session_id and turn_id are what read takes.
type turnItem struct {
	SessionID string    `json:"session_id"`
	TurnID    string    `json:"turn_id"`
	Number    int       `json:"number"`
	Time      chat.Time `json:"time"`
	// Replaced means that the user edited or retried the turn away.
	Replaced bool   `json:"replaced,omitzero"`
	Link     string `json:"link"`
}

func (c *call) turnItem(ref result.TurnRef) turnItem {
	return turnItem{ref.SessionID, ref.TurnID, ref.Number, ref.Time, ref.Superseded, c.dashboard + ui.TurnLink(ref.SessionID, ref.TurnID)}
}

type hitItem struct {
	// Kind is moment or text.
	Kind string `json:"kind"`
	turnItem
	Title   string   `json:"title"`
	Project string   `json:"project"`
	Agent   string   `json:"agent"`
	Tags    []string `json:"tags,omitempty"`
	Prompt  string   `json:"prompt"`
	Snippet string   `json:"snippet"`
	// Outcome is the gist of the answer, and Lacks the words of the query that the turn is without.
	Outcome string `json:"outcome,omitempty"`
	Lacks   string `json:"lacks,omitempty"`
	// ByMeaning means that the turn was found by its meaning alone.
	ByMeaning bool `json:"by_meaning,omitzero"`
}

func (c *call) hitItem(kind string, ref result.TurnRef, tags []string, prompt, snippet string) hitItem {
	tags = tags[:min(len(tags), usualLimit)]
	return hitItem{
		Kind: kind, turnItem: c.turnItem(ref), Title: titleLabel(ref.Title), Project: ref.Workspace.Name, Agent: ref.Agent,
		Tags: tags, Prompt: prompt, Snippet: snippet,
	}
}

type cardHit struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Snippet string `json:"snippet"`
	Link    string `json:"link"`
}

type searched struct {
	// Project is the one that was searched; it is empty for all.
	Project string `json:"project"`
	// Total counts the turns that hold the words, or most of them.
	Total int       `json:"total"`
	Hits  []hitItem `json:"hits"`
	// Cards and Learnings are paged beside the hits.
	Cards     []cardHit      `json:"cards"`
	Learnings []learningItem `json:"learnings,omitempty"`
	more
}

const usualHits = 10

func (t searchTools) search(ctx context.Context, c *call, p searchParams) (searched, error) {
	return t.searchWith(ctx, c, p, nil)
}

// searchWith pages through the moments and then the turns, as one list.
func (t searchTools) searchWith(ctx context.Context, c *call, p searchParams, learnings []learningItem) (found searched, err error) {
	offset, err := p.offset()
	if err != nil {
		return found, err
	}
	if asked := t.finder.Query(p.Query); p.Project == "" && (asked.InProject() || asked.InSession()) {
		p.All = true
	}
	project, name, err := c.projectIn(ctx, p.scope)
	if err != nil {
		return found, err
	}
	moments, err := t.moments(ctx, p.Query, project)
	if err != nil {
		return found, err
	}
	typed, limit := p.Query, cmp.Or(p.Limit, usualHits)
	if project != "" && strings.TrimSpace(p.Query) != "" {
		typed = `project:"` + project + `" ` + typed
	}
	if c.asking && strings.TrimSpace(p.Query) != "" {
		typed = "-is:asked " + typed
	}
	if strings.TrimSpace(p.Query) != "" {
		typed = "-is:superseded " + typed
	}
	options := search.Options{Page: query.Page{Offset: max(offset-len(moments), 0), Limit: limit}, NoFacets: true}
	text, err := t.finder.Find(ctx, typed, options)
	if err != nil {
		return found, err
	}
	if offset > len(moments) {
		if text.Cards, err = t.knowledge.FindCards(ctx, t.finder.Query(typed)); err != nil {
			return found, err
		}
	}
	hits, err := t.hits(ctx, c, p.Query, moments[min(offset, len(moments)):min(offset+limit, len(moments))], text.Hits)
	if err != nil {
		return found, err
	}
	cards, err := t.cardHits(ctx, c, p.Query, text.Cards[min(offset, len(text.Cards)):min(offset+limit, len(text.Cards))])
	_, message := text.Summary()
	if len(moments) > 0 {
		message = result.Count(len(moments), "tagged moment") + ". " + message
	}
	if len(learnings) > 0 {
		message = result.Count(len(learnings), "learning") + ". " + message
	}
	if project != "" {
		message += fmt.Sprintf(" Only the project %s was searched; pass all: true for every one.", label(name))
	}
	return fitted(p.sizing, limit, func(count int) searched {
		page := slices.DeleteFunc(slices.Clone(hits[:min(count, len(hits))]), func(hit hitItem) bool {
			return hit.Kind == "text" && slices.ContainsFunc(moments, func(moment result.Moment) bool {
				return c.turnItem(moment.TurnRef) == hit.turnItem
			})
		})
		return searched{
			name, text.Total, page, cards[:min(count, len(cards))],
			learnings[min(offset, len(learnings)):min(offset+count, len(learnings))],
			moreAfter(offset+count, max(len(moments)+text.Total, len(text.Cards), len(learnings)), message),
		}
	}), err
}

// moments returns those of a project whose tag is the whole query.
func (t searchTools) moments(ctx context.Context, text, project string) ([]result.Moment, error) {
	tag := strings.Trim(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "tag:"), `" `)
	tagged, err := t.timeline.Moments(ctx, []string{tag}, query.Scope{Project: project}, query.Page{})
	return slices.DeleteFunc(tagged.Moments, func(moment result.Moment) bool { return moment.Superseded }), err
}

func (t searchTools) searchKnowledge(ctx context.Context, c *call, p searchParams) (searched, error) {
	project, _, err := c.projectIn(ctx, p.scope)
	if err != nil {
		return searched{}, err
	}
	learnings, err := t.knowledge.FindLearnings(ctx, project, p.Query)
	if err != nil {
		return searched{}, err
	}
	return t.searchWith(ctx, c, p, shown(learnings, 0, len(learnings), c.learningItem))
}
