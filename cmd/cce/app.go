package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"cce/engine"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/knowledge"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views"
)

// app is one run of the program.
type app struct {
	options
	out, errs *printer
	exitCode  int
	// knowledge is that of the engine that was opened last.
	knowledge *knowledge.Base
}

func (a *app) engineConfig() (engine.Config, error) {
	env := discover.Env{OS: runtime.GOOS, Getenv: os.Getenv}
	if a.Home == "" && env.Home() == "" {
		return engine.Config{}, reply.Errorf(reply.BadRequest, "Your home folder is unknown. Name the journal's with --home or CCE_HOME.")
	}
	home, err := filepath.Abs(config.ExpandHome(cmp.Or(a.Home, "~/.ck3raven"), env.Home()))
	// Without these two, paths have to be given in full and the marks file is named "local".
	dir, _ := os.Getwd()
	machine, _ := os.Hostname()
	return engine.Config{Home: home, Roots: a.Root, Env: env, Dir: dir, Machine: machine, Version: version, RenderHTML: views.Export}, err
}

func (a *app) open(ctx context.Context) (*engine.Engine, error) {
	settings, err := a.engineConfig()
	if err != nil {
		return nil, err
	}
	eng, err := engine.Open(ctx, settings)
	if err == nil {
		a.knowledge = knowledge.Open(eng)
	}
	return eng, err
}

// close waits for any task that a hook's event has started, unless ctx has ended.
func (a *app) close(ctx context.Context, eng *engine.Engine) error {
	a.knowledge.Finish(ctx)
	return eng.Close()
}

// call runs one operation on a cache that is up to date, and prints its reply: as
// JSON, or with show. A nil show prints the reply's message.
func call[T reply.Outcome](ctx context.Context, a *app, operation func(*engine.Engine) (T, error), show func(*printer, T)) (err error) {
	eng, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.close(ctx, eng)) }()
	stopProgress := a.showProgress(ctx, eng)
	var outcome T
	failure := eng.Retry(ctx, func() (err error) {
		if err = eng.CatchUp(ctx); err == nil {
			outcome, err = operation(eng)
		}
		return err
	})
	stopProgress()
	return finish(a, eng.Reply(ctx, outcome, failure), outcome, failure, show)
}

// lookUp is call for an operation that reads chats. It tells a person of those that no sync has read yet.
func lookUp[T reply.Outcome](ctx context.Context, a *app, operation func(*engine.Engine) (T, error), show func(*printer, T)) error {
	note := ""
	err := call(ctx, a, func(e *engine.Engine) (T, error) {
		if !a.JSON {
			switch unread, err := e.Unwatched(ctx); {
			case err != nil:
				note = err.Error()
			case unread > 0:
				note = "there is more to read, in " + result.Count(unread, "chat file") + ". Run cce sync, or leave cce running."
			}
		}
		return operation(e)
	}, show)
	if note != "" {
		a.errs.line("note: %s", note)
	}
	return errors.Join(err, a.errs.flush())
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
