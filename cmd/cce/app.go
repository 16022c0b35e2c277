package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"cce/cmd/cce/internal/detach"
	"cce/cmd/cce/internal/early"
	"cce/engine"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/knowledge"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views/reader"
)

// app is one run of the program.
type app struct {
	options
	out, errs *printer
	exitCode  int
	// knowledge is that of the engine that was opened last.
	knowledge *knowledge.Base
}

func (a *app) engineConfig() (home.Config, error) {
	env := discover.Env{OS: runtime.GOOS, Getenv: os.Getenv}
	homeDir, err := early.Home(a.Home)
	// Without these two, paths have to be given in full and the marks file is named "local".
	dir, _ := os.Getwd()
	machine, _ := os.Hostname()
	return home.Config{Home: homeDir, Roots: a.Root, Env: env, Dir: dir, Machine: machine, Version: version, RenderHTML: reader.Export}, err
}

func (a *app) open(ctx context.Context) (*engine.Engine, error) {
	settings, err := a.engineConfig()
	if err != nil {
		return nil, err
	}
	eng, err := engine.Open(ctx, settings)
	if err == nil {
		a.knowledge = eng.Knowledge
		eng.Meaning.StartWorker = func() error {
			return detach.Start(settings.Home, "meaning", "embed", "--home", settings.Home)
		}
	}
	return eng, err
}

// close waits for any task that a hook's event has started, unless ctx has ended. It leaves new turns to a worker to embed.
func (a *app) close(ctx context.Context, eng *engine.Engine) error {
	a.knowledge.Tasks.Finish(ctx)
	eng.Meaning.HandOver(ctx)
	return eng.Close()
}

// call runs one operation on a cache that is up to date, and prints its reply: as
// JSON, or with show. A nil show prints the reply's message.
func call[T reply.Outcome](ctx context.Context, a *app, operation func(*engine.Engine) (T, error), show func(*printer, T)) error {
	return callAfter(ctx, a, func(e *engine.Engine) error { return e.Store.CatchUp(ctx) }, operation, show)
}

// lookUp is call for an operation that reads or names chats. It first reads those that have
// changed, unless a server does. If that fails, it says so and answers from what is stored.
func lookUp[T reply.Outcome](ctx context.Context, a *app, operation func(*engine.Engine) (T, error), show func(*printer, T)) error {
	note := ""
	err := callAfter(ctx, a, func(e *engine.Engine) error {
		if e.Server.URL() != "" {
			return e.Store.CatchUp(ctx)
		}
		report, err := e.Syncer.Sync(ctx)
		e.Home.LogFailure(ctx, err)
		note = syncNote(report, e.Store.Explain(err))
		e.Home.LogFault(ctx, e.Identities.AskRoots(ctx))
		return ctx.Err()
	}, operation, show)
	if note != "" && ctx.Err() == nil {
		a.errs.line("note: %s", chat.CollapseSpace(note))
	}
	return errors.Join(err, a.errs.flush())
}

// syncNote says what a sync left unread, if anything.
func syncNote(report result.Sync, err error) string {
	if err != nil {
		return "the latest chats may be missing, since the sync failed: " + err.Error()
	}
	if len(report.Errors) == 0 {
		return ""
	}
	first := report.Errors[0]
	if len(report.Errors) == 1 {
		return fmt.Sprintf("could not read %s: %s", first.Path, first.Message)
	}
	return fmt.Sprintf("could not read %s and %s; cce sync lists them.", first.Path, result.Count(len(report.Errors)-1, "other file"))
}

func callAfter[T reply.Outcome](ctx context.Context, a *app, prepare func(*engine.Engine) error,
	operation func(*engine.Engine) (T, error), show func(*printer, T)) (err error) {
	eng, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.close(ctx, eng)) }()
	stopProgress := a.showProgress(ctx, eng)
	var outcome T
	failure := eng.Store.Retry(ctx, func() (err error) {
		if err = prepare(eng); err == nil {
			// The line is cleared now, as the operation may print to the same terminal.
			stopProgress()
			stopProgress = a.showProgress(ctx, eng)
			outcome, err = operation(eng)
		}
		return err
	})
	stopProgress()
	return finish(a, eng.Home.Reply(ctx, outcome, failure), outcome, failure, show)
}

// finish prints an operation's reply.
func finish[T reply.Outcome](a *app, answer reply.Reply, outcome T, failure error, show func(*printer, T)) error {
	if !a.JSON && failure == nil && show != nil {
		show(a.out, outcome)
		if answer.Type == reply.Success {
			return a.out.flush()
		}
	}
	return a.print(answer)
}

func (a *app) print(answer reply.Reply) error {
	a.exitCode = answer.Type.ExitCode()
	switch {
	case a.JSON:
		return answer.Write(os.Stdout)
	case answer.Type == reply.Success:
		a.out.line("%s", answer.Message)
	default:
		a.errs.text(fmt.Sprintf("cce: %s\n", answer.Message))
	}
	return errors.Join(a.out.flush(), a.errs.flush())
}

// fail reports an error from outside any operation, and returns the exit code.
func (a *app) fail(ctx context.Context, err error) int {
	if a.print(reply.Of(ctx, nil, err)) != nil {
		return reply.Fault.ExitCode()
	}
	return a.exitCode
}
