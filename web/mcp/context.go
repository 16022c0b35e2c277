package mcp

import (
	"cmp"
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/secrets"
	"cce/views/ui"
)

// contextTools are the actions on a project's learnings and its queue of proposals.
type contextTools struct {
	turnTools
	knowledge *knowledge.Base
	projects  *query.Projects
}

func (t contextTools) tool(searches searchTools) tool {
	return tool{
		name: "ck3_ctx", title: "Project knowledge",
		description: "What the user keeps about a project: knowledge cards, conventions, working notes, tool hints, " +
			"and a queue of proposed cards. " +
			"Search it before you start on a task. An inferred learning has not been confirmed by the user.",
		actions: []action{
			reads("search", "cards, learnings and turns that hold the words", searches.searchKnowledge),
			reads("list", "one type of item", t.listKnowledge),
			reads("fetch", "the text of some turns", t.fetch),
			writes("learn", "record a learning, which waits for the user to confirm it", t.learn),
			reads("get_queue_item", "a proposed card, whole", t.queueItem),
			writes("approve_queue_item", "make a card of a proposal, with your own title and content if you give them", t.approve),
			writes("reject_queue_item", "drop a proposal", func(ctx context.Context, _ *call, p idParams) (result.Done, error) {
				return t.knowledge.Queue.Reject(ctx, p.ID)
			}),
			writes("clear_queue", "drop the proposals with some ids, or all that were listed", t.clearQueue),
			writes("distil_queue", "have the user's own model, if one is set, rewrite the proposals in the background", t.distilQueue),
			writes("retrospect", "at the end of a task, record what it taught", t.retrospect),
		},
	}
}

type idParams struct {
	ID string `json:"id"`
}

type learningItem struct {
	ID         string     `json:"id"`
	Kind       string     `json:"kind"`
	Text       string     `json:"text"`
	Confidence string     `json:"confidence"`
	Stale      bool       `json:"possibly_stale,omitzero"`
	Sources    []turnLink `json:"sources"`
}

func (c *call) learningItem(l result.Learning) learningItem {
	return learningItem{l.ID, l.Kind, l.Text, l.Confidence, l.Stale, c.turnLinks(l.Sources)}
}

type listKnowledgeParams struct {
	Type string `json:"type" enum:"cards conventions notes hints queue observations projects context"`
	scope
	paging
}

type (
	observationItem struct {
		turnItem
		Type   string `json:"type"`
		Prompt string `json:"prompt"`
	}
	projectItem struct {
		Name     string `json:"name"`
		Folder   string `json:"folder"`
		Sessions int    `json:"sessions"`
	}
)

func (t contextTools) listKnowledge(ctx context.Context, c *call, p listKnowledgeParams) (reply.Outcome, error) {
	project, _, err := c.projectIn(ctx, p.scope)
	if err != nil {
		return nil, err
	}
	switch p.Type {
	case "cards":
		list, err := t.knowledge.Cards.List(ctx, knowledge.CardFilter{Project: project}, query.Page{})
		return page(p.paging, list, list.Cards, c.cardItem, err)
	case "queue":
		return t.listQueue(ctx, c, p.paging, project)
	case "observations":
		list, err := t.knowledge.Learnings.Observations(ctx, project, "", query.Page{})
		if err != nil {
			return nil, err
		}
		return t.observations(ctx, c, p.paging, list)
	case "projects":
		list, err := t.projects.List(ctx)
		return page(p.paging, list, list.Projects, func(p result.Project) projectItem {
			return projectItem{p.Name, p.Path, p.Sessions}
		}, err)
	case "context":
		told, err := t.knowledge.Contexts.Get(ctx, project)
		if err != nil {
			return nil, err
		}
		return textOf(p.sizing, projectItem{told.Project.Name, told.Project.Path, told.Project.Sessions},
			told.Briefing, "What a new chat in this project is told.")
	}
	list, err := t.knowledge.Learnings.List(ctx, project)
	list.Learnings = slices.DeleteFunc(list.Learnings, func(l result.Learning) bool { return l.Kind+"s" != p.Type })
	return page(p.paging, list, list.Learnings, c.learningItem, err)
}

func (t contextTools) observations(ctx context.Context, c *call, p paging, list result.Observations) (reply.Outcome, error) {
	offset, err := p.offset()
	if err != nil {
		return nil, err
	}
	excerpts, err := t.excerpts(ctx, shown(list.Turns, offset, cmp.Or(p.Limit, usualLimit), func(o result.Observation) result.TurnRef {
		return o.TurnRef
	}))
	return page(p, list, list.Turns, func(o result.Observation) observationItem {
		return observationItem{c.turnItem(o.TurnRef), o.Type, excerpts.Headline(o.TurnRef)}
	}, err)
}

// page is pageOf for the items of an operation's outcome, unless that failed.
func page[S, T any](p paging, outcome reply.Outcome, items []S, show func(S) T, failure error) (reply.Outcome, error) {
	_, message := outcome.Summary()
	listed, err := pageOf(p, items, message, show)
	return listed, cmp.Or(failure, err)
}

type proposalItem struct {
	ID       string           `json:"id"`
	Title    string           `json:"title"`
	Category string           `json:"category"`
	Reason   string           `json:"reason"`
	Sources  []turnLink       `json:"sources"`
	Similar  []result.CardRef `json:"similar_cards,omitempty"`
}

func (c *call) proposalItem(p result.Proposal) proposalItem {
	return proposalItem{p.ID, p.Title, p.Category, label(p.Reason), c.turnLinks(p.Sources), p.Similar}
}

func (t contextTools) listQueue(ctx context.Context, c *call, p paging, project string) (reply.Outcome, error) {
	queue, err := t.knowledge.Queue.List(ctx, project)
	if err != nil {
		return nil, err
	}
	_, message := queue.Summary()
	proposals, err := pageOf(p, queue.Proposals, message, c.proposalItem)
	if err != nil {
		return nil, err
	}
	for _, item := range proposals.Items {
		t.knowledge.Queue.MarkShown(item.ID)
	}
	return proposals, nil
}

// text is an item with a long text, or with a piece of that.
type text[T any] struct {
	Item    T      `json:"item"`
	Content string `json:"content"`
	more
}

func textOf[T any](s sizing, item T, content, message string) (text[T], error) {
	offset, err := s.offset()
	content = secrets.Mask(content)
	return fittedFrom(s, leastText, min(len(content), s.bytes()), func(count int) text[T] {
		piece, end := slice(content, offset, count)
		return text[T]{item, piece, moreAfter(end, len(content), message)}
	}), err
}

type readItemParams struct {
	idParams
	sizing
}

func (t contextTools) queueItem(ctx context.Context, c *call, p readItemParams) (text[proposalItem], error) {
	proposal, err := t.knowledge.Queue.Proposal(ctx, p.ID)
	if err != nil {
		return text[proposalItem]{}, err
	}
	t.knowledge.Queue.MarkShown(proposal.ID)
	return textOf(p.sizing, c.proposalItem(proposal), proposal.Content, "Retrieved proposal '"+p.ID+"'.")
}

type approveParams struct {
	idParams
	cardFields
	Into string `json:"into,omitempty" jsonschema:"The id of a card to append it to, instead of making one."`
}

func (t contextTools) approve(ctx context.Context, c *call, p approveParams) (saved, error) {
	return c.saved(t.knowledge.Queue.Approve(ctx, p.ID, p.change(), p.Into))
}

type clearParams struct {
	scope
	IDs []string `json:"ids,omitempty"`
}

func (t contextTools) clearQueue(ctx context.Context, c *call, p clearParams) (result.Done, error) {
	project, err := c.projectToChange(ctx, p.scope)
	if err != nil {
		return result.Done{}, err
	}
	return t.knowledge.Queue.Clear(ctx, project, p.IDs...)
}

func (t contextTools) distilQueue(ctx context.Context, c *call, p scope) (result.Done, error) {
	project, err := c.projectToChange(ctx, p)
	if err != nil {
		return result.Done{}, err
	}
	started, err := t.knowledge.Tasks.Start(ctx, knowledge.Job{Kind: knowledge.JobDistil, Project: project})
	if reply.CodeOf(err) == reply.NoModel {
		err = reply.Errorf(reply.NoModel, "No model is set, so do it yourself. %s", distilPrompt)
	}
	return result.Done{Code: reply.TaskStarted, Message: started.Message + " List the queue later to see its proposals."}, err
}

// origin is the parameters that say where something new belongs, and where it came from.
type origin struct {
	Project string   `json:"project,omitempty" jsonschema:"A project's name or folder. By default it is that of the open workspace."`
	From    []string `json:"from,omitempty" max:"20" jsonschema:"The turns that it came from, each as SESSION_ID/TURN_ID."`
}

type learnParams struct {
	Kind  string   `json:"kind" enum:"convention note hint"`
	Text  string   `json:"text" jsonschema:"One sentence that makes sense alone."`
	Files []string `json:"files,omitempty" max:"20" jsonschema:"The files that a note is about."`
	origin
}

func (t contextTools) learn(ctx context.Context, c *call, p learnParams) (result.Learned, error) {
	project, err := c.projectToChange(ctx, scope{Project: p.Project})
	if err != nil {
		return result.Learned{}, err
	}
	return t.knowledge.Learnings.Learn(ctx,
		knowledge.Lesson{Kind: p.Kind, Text: p.Text, Files: p.Files, From: p.From, Project: project}, result.Inferred)
}

type retrospectParams struct {
	Summary     string     `json:"summary" jsonschema:"What was done and why, in a sentence or two. It becomes a working note."`
	Conventions []string   `json:"conventions,omitempty" max:"10"`
	Hints       []string   `json:"hints,omitempty" max:"10" jsonschema:"Commands or tools that worked where others did not."`
	Cards       []cardText `json:"cards,omitempty" max:"10"`
	origin
}

func (t contextTools) retrospect(ctx context.Context, c *call, p retrospectParams) (result.Done, error) {
	project, err := c.projectToChange(ctx, scope{Project: p.Project})
	if err != nil {
		return result.Done{}, err
	}
	taught := knowledge.Retrospective{Summary: p.Summary, Conventions: p.Conventions, Hints: p.Hints, From: p.From, Project: project}
	for _, card := range p.Cards {
		taught.Cards = append(taught.Cards, card.newCard(filing{}, p.From, project))
	}
	return t.knowledge.Retrospect(ctx, taught)
}

// turnLink is a source of an item.
type turnLink struct {
	chat.Citation
	Link string `json:"link"`
}

func (c *call) turnLinks(sources []chat.Citation) []turnLink {
	return shown(sources, 0, usualHits, func(source chat.Citation) turnLink {
		return turnLink{source, c.dashboard + ui.TurnLink(source.SessionID, source.TurnID)}
	})
}
