package main

import (
	"cmp"
	"context"
	"os/signal"
	"strings"
	"syscall"

	"cce/engine"
	"cce/engine/assistant"
	"cce/engine/chat"
	"cce/engine/result"
	"cce/web/mcp"
)

type askCommand struct {
	Question []string `arg:"" optional:"" help:"The question; by default it is read from stdin."`
	Session  string   `help:"Follow up an earlier chat; \"last\" is the latest."`
	Project  string   `xor:"scope" help:"Search this project (default: the current folder's, if it has one)."`
	All      bool     `xor:"scope" help:"Search every project."`
	Yes      bool     `help:"Let the model change cards without asking."`
}

func (askCommand) Help() string {
	return `The model is CCE_MODEL_URL, CCE_MODEL and CCE_MODEL_KEY, or else that of the settings.

Examples:

    cce ask 'What did we decide about refunds?'
    cce ask --session last 'And why not a queue?'`
}

func (c askCommand) Run(ctx context.Context, a *app) (err error) {
	question := assistant.Question{Text: strings.Join(c.Question, " "), Session: c.Session}
	if len(c.Question) == 0 {
		if question.Text, err = stdinText(); err != nil {
			return err
		}
	}
	// A closed terminal or pipe cancels the question, so that it is still recorded.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	signal.Ignore(syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	return lookUp(ctx, a, func(e *engine.Engine) (result.Answer, error) {
		if _, err := e.Syncer.Sync(ctx); err != nil {
			return result.Answer{}, err
		}
		here, err := e.Projects.At(ctx, e.Home.Config.Dir)
		if err != nil {
			return result.Answer{}, err
		}
		if !c.All {
			question.Project = cmp.Or(c.Project, here.Key)
		}
		return e.NewAssistant(mcp.New(e, a.knowledge)).Ask(ctx, question, c.listener(a, stop))
	}, func(p *printer, answer result.Answer) {
		if answer.Answer != "" {
			p.line("\n")
		}
		if answer.Unsourced {
			a.errs.line("note: %s", result.UnsourcedNote)
		}
		for _, turn := range answer.Turns {
			p.line("From %s · %s · %s", refOf(turn), chat.CollapseSpace(turn.Title), when(turn.Time))
		}
		if answer.Refused != nil && !a.canAsk() {
			p.line("Nothing was changed: %s needs --yes when there is no terminal to ask on.", answer.Refused[0])
		}
		showHits(p, answer.Hits)
	})
}

// listener's writes keep any error for the command's last flush.
func (c askCommand) listener(a *app, stop func()) assistant.Listener {
	const shownInput = 100
	listener := assistant.Listener{Allow: func(ctx context.Context, call result.Permit) bool {
		asked := strings.TrimRight("\nThe model asks: "+call.Summary+"\n"+call.Text, "\n")
		return c.Yes || (a.canAsk() && a.confirm(ctx, asked+"\nAllow it?"))
	}}
	if !a.JSON {
		listener.Text = func(piece string) {
			a.out.text(piece)
			if a.out.flush() != nil {
				stop()
			}
		}
	}
	if !a.JSON && a.errs.terminal {
		listener.Called = func(call chat.Part) {
			a.errs.line("· %s %s", call.Name, chat.Excerpt(result.Arguments(call.Input, ", "), shownInput))
			_ = a.errs.flush()
		}
	}
	return listener
}
