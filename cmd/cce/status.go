package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"cce/engine"
	"cce/engine/result"
)

type statusCommand struct{}

func (statusCommand) Run(ctx context.Context, a *app) error {
	var remote result.Remote
	return call(ctx, a, func(e *engine.Engine) (_ result.Status, err error) {
		if remote, err = e.Remote.Status(ctx); err != nil {
			remote.Failure = err.Error()
		}
		return e.Status.Get(ctx)
	}, func(p *printer, status result.Status) {
		p.summary(status)
		p.line("Journal:   %s", status.Journal)
		p.line("Dashboard: %s", cmp.Or(status.Server, "not running"))
		if status.Login != "" {
			p.line("At login:  started by %s", status.Login)
		}
		if remote.Failure != "" {
			p.line("Remote:    not synced: %s", remote.Failure)
		} else if remote.URL != "" {
			p.line("Remote:    %s, last synced %s", remote.URL, when(remote.Synced))
		}
		for _, window := range status.Open {
			p.line("Open:      %s in %s, since %s", window.Title(), window.Workspace.Name, when(window.Started))
		}
		p.line("")
		inUse := slices.DeleteFunc(status.Agents, func(a result.Agent) bool { return !a.InUse() })
		table(p, "AGENT\tSESSIONS\tONLY IN CCE\tITS OWN COPY", inUse, func(a result.Agent) []string {
			if !a.On {
				a.Name += " (off)"
			}
			return []string{a.Name, strconv.Itoa(a.Sessions), strconv.Itoa(a.ArchiveOnly), a.Retention()}
		})
		if len(inUse) > 0 {
			p.line("")
		}
		table(p, "LOOKED IN\tFOR\tFOUND", status.Roots, func(root result.Root) []string {
			if !root.Found {
				return []string{root.Path, root.Label, "-"}
			}
			return []string{root.Path, root.Label, result.Count(root.Files, "chat file")}
		})
		p.problems("damaged", status.Damage)
		p.problems("error", status.Errors)
		p.problems("warning", status.Warnings)
		p.problems("note", status.Unreadable)
		if status.ScrubReminder != "" {
			p.line("%s", status.ScrubReminder)
		}
	})
}
