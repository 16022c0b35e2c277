// Package recap writes a short account of some work in Markdown, for a stand-up or a pull
// request: what was done, decided and changed, what is still open, and what it cost.
package recap

import (
	"context"
	"strings"

	"cce/engine/catalog"
	"cce/engine/home"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/usage"
	"cce/engine/window"
)

// Service writes recaps.
type Service struct {
	Home      *home.Home
	Catalog   *catalog.Catalog
	Snapshots *query.Snapshots
	Projects  *query.Projects
	Sessions  *query.Sessions
	Windows   *window.Service
	Usage     *usage.Service
}

// Request chooses the turns of a recap, which pass every field that is set. With no
// time, window, session or branch, they are those since the last day of work before today.
type Request struct {
	Since   string `query:"since" form:"since" json:"since" help:"From this time on: yesterday, 7d or 2026-01-31." placeholder:"TIME"`
	Until   string `query:"until" form:"until" json:"until" help:"Only up to the end of this day or minute." placeholder:"TIME"`
	Window  string `query:"window" form:"window" json:"window" help:"Only this window, or last." placeholder:"ID"`
	Session string `query:"session" form:"session" json:"session" help:"Only this session, or last." placeholder:"SESSION"`
	Branch  string `query:"branch" form:"branch" json:"branch" help:"Only this git branch; * is any text." placeholder:"NAME"`
	Project string `query:"project" form:"project" json:"project" help:"Only this project, by name, folder or key."`
	Agent   string `query:"agent" form:"agent" json:"agent" help:"Only this agent, such as claude-code."`
	Machine string `query:"machine" form:"machine" json:"machine" help:"Only this machine; * is any text."`
}

// Write returns a recap, with its secrets masked. It asks no model.
func (s *Service) Write(ctx context.Context, request Request) (result.Recap, error) {
	work, err := s.choose(ctx, request)
	if err != nil {
		return result.Recap{}, err
	}
	recap := result.Recap{Sessions: len(work.sessions), Turns: len(work.turns)}
	if len(work.turns) == 0 {
		recap.Markdown = "## " + work.title + "\n\nNo chats.\n"
		return recap, nil
	}
	done, decided, changed, open := pickDone(work), pickDecided(work), changesOf(work), pickOpen(work)
	quoted := append(append(done.turns(), decided...), open.lastTurns...)
	if err := s.readMasked(ctx, work, quoted, append(changed.texts(), open.texts()...)); err != nil {
		return recap, err
	}
	var page strings.Builder
	page.WriteString("## " + work.title + "\n")
	decisions := decidedLines(work, decided)
	section(&page, "Done", done.lines(work, decisions))
	section(&page, "Decided", decisions)
	section(&page, "Changed", changed.lines(work))
	section(&page, "Still open", open.lines(work))
	if !strings.Contains(page.String(), "\n### ") {
		page.WriteString("\nNothing to report.\n")
	}
	cost, err := s.cost(work)
	page.WriteString("\n### Cost\n\n" + cost + "\n")
	recap.Markdown = page.String()
	return recap, err
}

func section(page *strings.Builder, heading string, lines []string) {
	if len(lines) > 0 {
		page.WriteString("\n### " + heading + "\n\n" + strings.Join(lines, "\n") + "\n")
	}
}
