package main

import (
	"context"
	"strings"

	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/setup"
)

type setupCommand struct {
	Workspace string   `help:"Install in this folder, with the ck3raven agent, instead of for every workspace." placeholder:"PATH"`
	Agent     []string `help:"Set up only these agents, found or not (default: each that is found)." placeholder:"AGENT"`
	Events    []string `help:"The hooks to install, of SessionStart, UserPromptSubmit, PostToolUse, PreCompact and Stop (default SessionStart,Stop)."`
	NoAgent   bool     `help:"Leave the agent's file alone."`
	Login     bool     `help:"Start CCE whenever you log in. Agents are then set up only if a flag above is given."`
	DryRun    bool     `help:"Only show the changes."`
	Yes       bool     `help:"Make every change without asking."`
	Remove    bool     `help:"Take out what setup installed."`
}

func (setupCommand) Help() string {
	return `Each agent that is found is offered CCE's tools and hooks, and can then read your chats with all the others.
Each change is shown first. The rest of each file stays as it is.

Examples:

    cce setup
    cce setup --login
    cce setup --agent claude-code,codex
    cce setup --workspace . --events SessionStart,PreCompact,Stop
    cce setup --remove --yes`
}

func (c setupCommand) Run(ctx context.Context, a *app) error {
	world, err := a.engineConfig()
	if err != nil {
		return err
	}
	narrowed := c.Workspace != "" || c.Agent != nil || c.Events != nil || c.NoAgent
	plan, err := setup.Plan(ctx, world, setup.Request{
		Workspace: c.Workspace, Agents: c.Agent, Events: c.Events, NoAgent: c.NoAgent, Remove: c.Remove,
		Login: c.Login || (c.Remove && !narrowed), OnlyLogin: c.Login && !narrowed,
	})
	if err != nil {
		return err
	}
	plan.Unconfirmed = !c.Yes && !c.DryRun && !a.canAsk()
	if plan.Notice != "" && !a.JSON {
		a.out.line("%s\n", plan.Notice)
	}
	plan = setup.Apply(plan, func(change result.FileChange) bool {
		if !a.JSON {
			showChange(a.out, change)
		}
		return !c.DryRun && ctx.Err() == nil && (c.Yes || (a.canAsk() && a.confirm(ctx, "Make this change?")))
	})
	if ctx.Err() != nil {
		err = reply.Errorf(reply.Cancelled, "Setup was interrupted.")
	}
	return a.print(reply.Of(ctx, plan, err))
}

func showChange(p *printer, change result.FileChange) {
	action := strings.ToUpper(change.Action[:1]) + change.Action[1:]
	p.line("%s %s, for %s in %s:", action, change.Path, change.What, result.And(change.Programs))
	if _, hunks, differs := strings.Cut(change.Diff, "\n@@"); differs {
		for line := range strings.Lines("@@" + hunks) {
			p.paint(map[byte]string{'+': green, '-': red}[line[0]], "  "+line)
		}
	}
	if change.Note != "" {
		p.line("%s", change.Note)
	}
	p.line("")
}
