package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/knowledge"
	"cce/engine/model"
	"cce/engine/query"
	"cce/engine/result"
)

// Preview says in words what a call that writes would do, with what its ids stand for. It changes nothing.
// An error is one that the call would meet too.
func (t *Toolbox) Preview(ctx context.Context, asked model.Call, project string) (permit result.Permit, err error) {
	r, err := t.parse(asked.Name, []byte(asked.Arguments))
	if err != nil {
		return permit, err
	}
	p := preview{call: &call{caller: caller{project: project}, projects: t.projects}, base: t.knowledge}
	if err := json.Unmarshal(r.params, &p.params); err != nil {
		return permit, err
	}
	err = t.store.Retry(ctx, func() (err error) {
		permit, err = p.of(ctx, cmp.Or(r.action.name, asked.Name))
		return err
	})
	permit.Summary = cmp.Or(permit.Summary, "Run "+asked.Name+".")
	return permit, err
}

// preview is one call that is being described.
type preview struct {
	*call
	base *knowledge.Base
	// params has the parameters of all the actions that write.
	params struct {
		editCardParams
		scope
		Into        string     `json:"into"`
		IDs         []string   `json:"ids"`
		Kind        string     `json:"kind"`
		Text        string     `json:"text"`
		Summary     string     `json:"summary"`
		Conventions []string   `json:"conventions"`
		Hints       []string   `json:"hints"`
		Cards       []cardText `json:"cards"`
	}
}

func (p preview) of(ctx context.Context, action string) (result.Permit, error) {
	switch action {
	case "ck3_edit_card", "move_card":
		return p.editCard(ctx)
	case "approve_queue_item", "reject_queue_item":
		return p.decide(ctx, action == "approve_queue_item")
	}
	project, name, err := p.projectIn(ctx, p.params.scope)
	if err != nil {
		return result.Permit{}, err
	}
	given, where := p.params, " for "+cmp.Or(name, "every project")
	switch action {
	case "ck3_save_card":
		summary := fmt.Sprintf("Save the new card “%s”%s%s.", *given.Title, where, p.filing())
		return result.Permit{Summary: summary, Text: *given.Content}, nil
	case "learn":
		return result.Permit{Summary: "Suggest a " + given.Kind + where + ".", Text: given.Text}, nil
	case "retrospect":
		text := "Note: " + given.Summary + labelled("Convention: ", given.Conventions) + labelled("Hint: ", given.Hints)
		for _, card := range given.Cards {
			text += "\n\nCard: " + card.Title + "\n" + card.Content
		}
		return result.Permit{Summary: "Record what a task taught" + where + ".", Text: text}, nil
	case "create_folder":
		return result.Permit{Summary: fmt.Sprintf("Make the folder “%s”%s.", *given.Folder, where)}, nil
	case "auto_organize":
		list, err := p.base.Cards.List(ctx, knowledge.CardFilter{Project: project}, query.Page{})
		var loose []string
		for _, card := range list.Cards {
			if card.Folder == "" {
				loose = append(loose, card.Title)
			}
		}
		return withTitles("File each of these cards in the folder whose name fits it, if one does.", loose), err
	case "clear_queue", "distil_queue":
		queue, err := p.base.Queue.Show(ctx, project)
		var titles []string
		for _, proposal := range knowledge.Among(queue.Proposals, given.IDs) {
			titles = append(titles, proposal.Title)
		}
		if action == "distil_queue" {
			return withTitles("Send the turns of these suggestions to your model, to have them rewritten.", titles), err
		}
		return withTitles("Reject "+result.Count(len(titles), "suggested card")+where+".", titles), err
	}
	return result.Permit{}, nil
}

func labelled(label string, texts []string) (all string) {
	for _, text := range texts {
		all += "\n" + label + text
	}
	return all
}

func withTitles(summary string, titles []string) result.Permit {
	return result.Permit{Summary: summary, Text: strings.TrimSpace(labelled("- ", titles))}
}

func (p preview) editCard(ctx context.Context) (result.Permit, error) {
	detail, err := p.base.Cards.Get(ctx, p.params.ID)
	card, changes := detail.Card, p.filing()
	permit := result.Permit{}
	if title := p.params.Title; title != nil && *title != card.Title {
		changes = ", renamed “" + *title + "”" + changes
	}
	if content := p.params.Content; content != nil {
		changes, permit.Text, permit.Replaces = changes+", with this text in place of its own", *content, card.Content
	}
	permit.Summary = "Save the card “" + card.Title + "”" + changes + "."
	return permit, err
}

func (p preview) decide(ctx context.Context, approve bool) (result.Permit, error) {
	proposal, err := p.base.Queue.Proposal(ctx, p.params.ID)
	if err != nil || !approve {
		return result.Permit{Summary: "Reject the suggested card “" + proposal.Title + "”.", Text: proposal.Content}, err
	}
	title, text := *cmp.Or(p.params.Title, &proposal.Title), *cmp.Or(p.params.Content, &proposal.Content)
	if p.params.Into != "" {
		into, err := p.base.Cards.Get(ctx, p.params.Into)
		summary := fmt.Sprintf("Append “%s” to the card “%s”%s.", title, into.Card.Title, p.filing())
		return result.Permit{Summary: summary, Text: text}, err
	}
	summary := fmt.Sprintf("Save the new card “%s”%s.", title, p.filing())
	if proposal.Replaces != nil {
		summary += " " + proposal.Reason
	}
	return result.Permit{Summary: summary, Text: text}, nil
}

// filing words the fields of a card that the call gives besides its text, each after a comma.
func (p preview) filing() (said string) {
	flag := func(value *bool, on, off string) {
		if value != nil {
			said += map[bool]string{true: on, false: off}[*value]
		}
	}
	given := p.params
	flag(given.Pinned, ", pinned so that every new chat is told it", ", not pinned")
	flag(given.Global, ", shown in every project", ", shown in its own project only")
	flag(given.Archived, ", archived", ", not archived")
	if given.Folder != nil {
		flag(new(*given.Folder != ""), ", in the folder “"+*given.Folder+"”", ", in no folder")
	}
	if given.Category != nil {
		said += ", in the category " + *given.Category
	}
	if given.Tags != nil {
		flag(new(len(given.Tags) > 0), ", tagged "+strings.Join(given.Tags, " and "), ", with no tags")
	}
	return said
}
