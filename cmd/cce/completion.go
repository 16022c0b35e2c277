package main

import (
	"context"

	"cce/engine/reply"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `Add it to your shell's start-up file:

    cce completion bash >> ~/.bashrc`
}

// Each shell runs cce with the line so far in COMP_LINE, and cce prints what may follow.
var completionLines = map[string]string{
	"bash": "complete -o default -C cce cce",
	"zsh": "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }; " +
		"autoload -U +X bashcompinit && bashcompinit && complete -o default -C cce cce",
	"fish": `complete -c cce -a '(env COMP_LINE=(commandline -cp) cce)'`,
}

// completion is the data of the command's reply.
type completion struct {
	Line string `json:"line"`
}

func (c completion) Summary() (reply.Code, string) { return reply.Retrieved, c.Line }

func (c completionCommand) Run(ctx context.Context, a *app) error {
	return a.print(reply.Of(ctx, completion{completionLines[c.Shell]}, nil))
}
