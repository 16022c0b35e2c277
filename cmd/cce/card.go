package main

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"cce/engine"
	"cce/engine/knowledge"
	"cce/engine/reply"
	"cce/engine/result"
)

type cardCommand struct {
	Add    cardAddCommand    `cmd:"" help:"Make a card, of the text on stdin or of a turn."`
	List   cardListCommand   `cmd:"" default:"withargs" help:"List cards, the pinned first."`
	Show   cardShowCommand   `cmd:"" help:"Print a card."`
	Edit   cardEditCommand   `cmd:"" help:"Change a card."`
	Delete cardDeleteCommand `cmd:"" help:"Delete a card."`
}

func (cardCommand) Help() string {
	return `Examples:

    echo 'Retry only idempotent calls.' | cce card add 'Retry rules' --pin
    cce card add --from last
    cce card edit last --no-pin --folder Net/HTTP`
}

// cardFields are the flags that set a card's fields.
type cardFields struct {
	Project  *string  `help:"A project's name or folder. A new card's default is the current folder's project, if it has one."`
	Pin      *bool    `negatable:"" help:"Give the card to every new chat in its project."`
	Global   *bool    `negatable:"" help:"Show the card in every project."`
	Category *string  `help:"note, architecture, pattern, convention, explanation or other."`
	Tags     []string `help:"Tags, parted by commas."`
	Folder   *string  `help:"A path such as Net/HTTP."`
	From     []string `sep:"none" placeholder:"REF" help:"A turn that it comes from. Can be repeated."`
}

func (f cardFields) change(title, content string) knowledge.CardChange {
	change := knowledge.CardChange{
		Project: f.Project, Pinned: f.Pin, Global: f.Global, Category: f.Category, Tags: f.Tags, Folder: f.Folder, From: f.From,
	}
	if title != "" {
		change.Title = &title
	}
	if strings.TrimSpace(content) != "" {
		change.Content = &content
	}
	return change
}

type cardAddCommand struct {
	Title  string     `arg:"" optional:"" help:"With --from, the turn's prompt by default."`
	Fields cardFields `embed:""`
}

func (c cardAddCommand) Run(ctx context.Context, a *app) error {
	content, err := stdinText()
	if err == nil && c.Fields.From == nil && c.Title != "" && a.canAsk() {
		content, err = a.typedText(ctx, "Type the card's text. End it with Ctrl-D on a new line (on Windows, Ctrl-Z and Enter).")
	}
	if err != nil {
		return err
	}
	return lookUp(ctx, a, func(e *engine.Engine) (result.CardDetail, error) {
		here, err := e.Projects.At(ctx, e.Home.Config.Dir)
		if err != nil {
			return result.CardDetail{}, err
		}
		change := c.Fields.change(c.Title, content)
		if change.From == nil {
			change.Project = cmp.Or(change.Project, &here.Key)
		}
		return a.knowledge.Cards.Add(ctx, change)
	}, func(p *printer, detail result.CardDetail) {
		p.summary(detail)
		p.line("Id: %s", detail.Card.ID)
	})
}

type cardListCommand struct {
	Project  string `help:"Only this project's, and the global ones."`
	Folder   string `help:"Only those in this folder."`
	Archived bool   `help:"List the archived cards instead."`
	Paging   paging `embed:""`
}

func (c cardListCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(*engine.Engine) (result.Cards, error) {
		filter := knowledge.CardFilter{Project: c.Project, Folder: c.Folder, Archived: c.Archived}
		return a.knowledge.Cards.List(ctx, filter, c.Paging.page())
	}, func(p *printer, list result.Cards) {
		table(p, "CARD\tPROJECT\tCATEGORY\tTITLE", list.Cards, func(card result.Card) []string {
			return []string{
				card.ID, cmp.Or(card.ProjectName, card.Project, "-"), card.Category,
				card.Title + map[bool]string{true: " (pinned)"}[card.Pinned],
			}
		})
		p.problems("error", list.Errors)
		p.summary(list)
	})
}

type cardShowCommand struct {
	ID string `arg:"" help:"An id, a unique start of one, or \"last\"."`
}

func (c cardShowCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(*engine.Engine) (result.CardDetail, error) {
		return a.knowledge.Cards.Get(ctx, c.ID)
	}, func(p *printer, detail result.CardDetail) {
		p.line("# %s\n\n%s\n", detail.Card.Title, detail.Card.Content)
		for _, turn := range detail.Turns {
			p.line("From: %s (%s)", refOf(turn), turn.Title)
		}
		for _, anchor := range detail.Card.Anchors {
			p.line("Code: %s (%s)", anchor.Path, anchor.Status)
		}
		p.line("File: %s", detail.Card.Path)
	})
}

type cardEditCommand struct {
	ID        string     `arg:""`
	Title     string     `help:"A new title."`
	Stdin     bool       `help:"Take a new text from stdin."`
	Archive   *bool      `negatable:"" help:"Put the card out of use."`
	IfVersion string     `help:"Refuse the edit unless the card still has this version."`
	Fields    cardFields `embed:""`
}

func (c cardEditCommand) Run(ctx context.Context, a *app) (err error) {
	content := ""
	if c.Stdin {
		if content, err = stdinText(); err != nil {
			return err
		}
	}
	change := c.Fields.change(c.Title, content)
	change.Archived = c.Archive
	if reflect.ValueOf(change).IsZero() {
		return reply.Errorf(reply.BadRequest, "There is nothing to change. Give a flag, or a text on stdin with --stdin.")
	}
	change.Version = c.IfVersion
	return call(ctx, a, func(*engine.Engine) (result.CardDetail, error) { return a.knowledge.Cards.Edit(ctx, c.ID, change) }, nil)
}

type cardDeleteCommand struct {
	ID string `arg:""`
}

func (c cardDeleteCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(*engine.Engine) (result.CardDetail, error) { return a.knowledge.Cards.Delete(ctx, c.ID) }, nil)
}
