package main

import (
	"context"
	"errors"

	"cce/engine"
	"cce/engine/result"
)

type meaningCommand struct {
	On     meaningOnCommand     `cmd:"" help:"Fetch the model (91 MB, from Hugging Face), and embed your chats on this machine."`
	Off    meaningOffCommand    `cmd:"" help:"Search by words alone, and delete the vectors."`
	Status meaningStatusCommand `cmd:"" default:"withargs" help:"Show the model, and how many turns are embedded."`
	Embed  meaningEmbedCommand  `cmd:"" hidden:"" help:"Embed the new turns. Other commands start this if no server runs."`
}

func (meaningCommand) Help() string {
	return `With it on, cce search also finds a turn by what it was about. No chat leaves this machine.

Examples:

    cce meaning on
    cce meaning on --folder ~/models/all-MiniLM-L12-v2
    cce search hide the spinner once loading ends`
}

type meaningOnCommand struct {
	Folder string `help:"Use the sentence model in this folder, and fetch nothing." placeholder:"DIR"`
}

func (c meaningOnCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Meaning, error) {
		status, err := e.Meaning.Status(ctx)
		if err == nil && !a.JSON && c.Folder == "" && status.Fetched < status.Bytes {
			a.errs.line("Fetching %s (%d MB) from Hugging Face into %s.", status.Model, result.Megabytes(status.Bytes), status.Folder)
			err = a.errs.flush()
		}
		if err != nil {
			return status, err
		}
		return e.Meaning.On(ctx, c.Folder)
	}, nil)
}

type meaningOffCommand struct{}

func (meaningOffCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Meaning, error) { return e.Meaning.Off(ctx) }, nil)
}

type meaningStatusCommand struct{}

func (meaningStatusCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Meaning, error) { return e.Meaning.Status(ctx) }, nil)
}

type meaningEmbedCommand struct{}

// Run reports to the log, as no one reads its output.
func (meaningEmbedCommand) Run(ctx context.Context, a *app) error {
	e, err := a.open(ctx)
	if err != nil {
		return err
	}
	err = e.Meaning.Work(ctx)
	e.Home.LogFault(ctx, err)
	return errors.Join(err, e.Close())
}
