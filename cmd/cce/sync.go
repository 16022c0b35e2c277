package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type syncCommand struct {
	Worker bool `hidden:"" help:"Sync until the hook queue is empty, unless another worker is. A hook starts this."`
}

func (c syncCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (report result.Sync, err error) {
		if !c.Worker {
			return e.Remote.Sync(ctx)
		}
		changed := false
		err = e.Journal.HookQueue.Work(ctx, func() (err error) {
			report, err = e.Syncer.Sync(ctx)
			changed = changed || len(report.Sessions) > 0
			return err
		})
		// By now the next hook can start another worker, so none waits for the remote.
		if err == nil && changed && e.Server.URL() == "" {
			report.Remote, err = e.Remote.Exchange(ctx)
		}
		return report, err
	}, showSync)
}

func showSync(p *printer, report result.Sync) {
	p.summary(report)
	// When nothing could be read, the reply's own message names the first file.
	if report.Good == 0 && len(report.Errors) > 0 {
		report.Errors = report.Errors[1:]
	}
	p.problems("error", report.Errors)
	p.problems("warning", report.Warnings)
	if report.Remote != nil {
		p.problems("warning", report.Remote.Problems)
	}
	for _, id := range report.PendingForgets {
		p.line("note: that journal has forgotten session %s. To forget it here too, import again with --accept-forgets.", id)
	}
	if report.Files == 0 && !report.Import && report.Remote == nil {
		p.line("There is no chat file to read. cce status lists where CCE looked; " +
			"--root adds an editor's folder, and cce import reads any other.")
	}
}
