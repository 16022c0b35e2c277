package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cce/engine/recap"
	"cce/engine/reply"
	"cce/engine/result"
)

var recapPrompt = &sdk.Prompt{
	Name: "recap", Title: "Write a recap",
	Description: "A stand-up note or a pull request's description from your chats: done, decided, changed, still open and cost.",
	Arguments: []*sdk.PromptArgument{
		{Name: "since", Description: "For a stand-up: yesterday, 7d or 2026-01-31. With no argument, the last day of work."},
		{Name: "window", Description: "For a pull request: a window's id, or last."},
		{Name: "branch", Description: "For a pull request: a git branch."},
		{Name: "project", Description: "Keep to a project, by its name or folder."},
	},
}

// recap gives the client's model a recap to polish.
func (t *Toolbox) recap(ctx context.Context, asked *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	ctx = reply.Begin(ctx, recapPrompt.Name, "")
	note := ""
	if t.freshen != nil {
		note = t.freshen(ctx)
	}
	given := asked.Params.Arguments
	request := recap.Request{Since: given["since"], Window: given["window"], Branch: given["branch"], Project: given["project"]}
	var written result.Recap
	err := t.store.Retry(ctx, func() (err error) {
		written, err = t.recaps.Write(ctx, request)
		return err
	})
	if err != nil {
		t.home.LogFailure(ctx, err)
		return nil, err
	}
	text := recap.Polishing + "\n\n" + written.Markdown
	return &sdk.GetPromptResult{Description: note, Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
}
