package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"cce/engine"
	"cce/engine/remote"
	"cce/engine/reply"
	"cce/engine/result"
)

type remoteCommand struct {
	Status     remoteStatusCommand     `cmd:"" default:"1" help:"Show the remote, and when each machine was last heard from."`
	Set        remoteSetCommand        `cmd:"" help:"Keep this journal in a folder or a bucket, encrypted, and fetch what is there."`
	Unset      remoteUnsetCommand      `cmd:"" help:"Stop sending and fetching. Nothing is deleted."`
	AcceptLoss remoteAcceptLossCommand `cmd:"" help:"Stop waiting for packs that no machine can send again."`
}

type remoteSetCommand struct {
	URL  string `arg:"" help:"A folder, or s3://bucket/prefix."`
	Name string `help:"What to call this machine (default its host name)."`
}

func (remoteSetCommand) Help() string {
	return `The passphrase is asked for, or taken from CCE_REMOTE_PASSPHRASE. A bucket's credentials come from AWS_ACCESS_KEY_ID and
AWS_SECRET_ACCESS_KEY, or ~/.aws/credentials.

Examples:

    cce remote set ~/Dropbox/cce
    cce remote set s3://backups/cce --name laptop
    cce remote set 's3://backups/cce?endpoint=https://s3.example.com'`
}

func (c remoteSetCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Remote, error) {
		ask := func(isNew bool) (string, error) { return a.passphrase(ctx, isNew) }
		return e.Remote.SetAndSync(ctx, remote.Target{URL: c.URL, Name: c.Name, Passphrase: ask})
	}, func(p *printer, status result.Remote) {
		p.summary(status)
		p.problems("warning", status.Problems)
	})
}

func (a *app) passphrase(ctx context.Context, isNew bool) (string, error) {
	if given := os.Getenv(remote.PassphraseVariable); given != "" {
		return given, nil
	}
	if !a.canAsk() {
		return "", reply.Errorf(reply.BadRequest,
			"The remote needs a passphrase: set %s, or run this on a terminal.", remote.PassphraseVariable)
	}
	if !isNew {
		return a.askUnseen(ctx, "The remote's passphrase: ")
	}
	first, err := a.askUnseen(ctx, "Choose a passphrase for the remote: ")
	if err != nil {
		return "", err
	}
	second, err := a.askUnseen(ctx, "Once more: ")
	if err == nil && first != second {
		err = reply.Errorf(reply.BadRequest, "The two passphrases differ. Nothing was changed.")
	}
	return first, err
}

// askUnseen reads a line without showing it.
func (a *app) askUnseen(ctx context.Context, question string) (string, error) {
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	a.errs.text(question)
	if err = errors.Join(err, a.errs.flush()); err != nil {
		return "", err
	}
	typed, err := await(ctx, func() (string, error) {
		typed, err := term.ReadPassword(terminal)
		return string(typed), err
	})
	a.errs.text("\n")
	// After an interrupt the read is still going on, with the echo off.
	return typed, errors.Join(err, term.Restore(terminal, state), a.errs.flush())
}

type remoteStatusCommand struct{}

func (remoteStatusCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Remote, error) { return e.Remote.Status(ctx) }, showRemote)
}

func showRemote(p *printer, status result.Remote) {
	p.summary(status)
	if status.URL == "" {
		p.line("cce remote set names a folder or a bucket that keeps your machines' journals equal.")
		return
	}
	table(p, "MACHINE\tSESSIONS\tLAST HEARD\t", status.Machines, func(machine result.Machine) []string {
		cells := []string{machine.Name, fmt.Sprint(machine.Sessions), when(machine.Heard), ""}
		if machine.Here {
			cells[3] = "this machine"
		}
		return cells
	})
	if status.Failure != "" {
		p.line("warning: the last sync with it failed: %s", status.Failure)
	}
	p.problems("warning", status.Problems)
}

type remoteUnsetCommand struct{}

func (remoteUnsetCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Done, error) { return e.Remote.Unset(ctx) }, nil)
}

type remoteAcceptLossCommand struct{}

func (remoteAcceptLossCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Done, error) { return e.Remote.AcceptLoss(ctx) }, nil)
}
