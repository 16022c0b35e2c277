package main

import (
	"context"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/marks"
	"cce/engine/result"
)

type actionCommand struct {
	Add    actionAddCommand    `cmd:"" help:"Note a follow-up on a session or a turn."`
	List   actionListCommand   `cmd:"" default:"withargs" help:"List what is still to do."`
	Done   actionDoneCommand   `cmd:"" help:"Mark an action done."`
	Set    actionSetCommand    `cmd:"" help:"Change an action."`
	Delete actionDeleteCommand `cmd:"" help:"Delete an action."`
}

func (actionCommand) Help() string {
	return `Examples:

    cce action add last 'Backfill the keys' --priority high
    cce action done last`
}

// actionFields are the flags that set an action's fields.
type actionFields struct {
	Details  *string `help:"A longer description."`
	Priority *string `help:"high, medium or low."`
	Status   *string `help:"open, in_progress, done or cancelled."`
	Tags     *string `help:"Tags, parted by commas."`
}

func (f actionFields) change(title *string) marks.ActionChange {
	return marks.ActionChange{Title: title, Details: f.Details, Priority: f.Priority, Status: f.Status, Tags: f.Tags}
}

type actionAddCommand struct {
	Ref    string       `arg:"" help:"SESSION or SESSION/TURN; \"last\" is the latest turn."`
	Title  string       `arg:""`
	Fields actionFields `embed:""`
}

func (c actionAddCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Action, error) {
		ref, err := e.Sessions.ParseRef(ctx, c.Ref)
		if err != nil {
			return result.Action{}, err
		}
		return e.Marks.AddAction(ctx, ref, c.Fields.change(&c.Title))
	}, nil)
}

type actionListCommand struct {
	All bool `help:"Also list those done or cancelled."`
}

func (c actionListCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Actions, error) {
		return e.Marks.Actions(ctx, c.All)
	}, func(p *printer, list result.Actions) {
		table(p, "ACTION\tSTATUS\tPRIORITY\tTITLE\tFROM", list.Actions, func(action chat.Action) []string {
			return []string{action.ID, action.Status, action.Priority, action.Title, list.Titles[action.SessionID]}
		})
		p.summary(list)
	})
}

type actionDoneCommand struct {
	ID string `arg:""`
}

func (c actionDoneCommand) Run(ctx context.Context, a *app) error {
	return actionSetCommand{ID: c.ID, Fields: actionFields{Status: new(chat.ActionDone)}}.Run(ctx, a)
}

type actionSetCommand struct {
	ID     string       `arg:""`
	Title  *string      `help:"A new title."`
	Fields actionFields `embed:""`
}

func (c actionSetCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Action, error) {
		return e.Marks.ChangeAction(ctx, c.ID, c.Fields.change(c.Title))
	}, nil)
}

type actionDeleteCommand struct {
	ID string `arg:""`
}

func (c actionDeleteCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Action, error) { return e.Marks.DeleteAction(ctx, c.ID) }, nil)
}
