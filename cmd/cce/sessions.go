package main

import (
	"context"
	"strconv"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
)

// paging are the flags of a list.
type paging struct {
	Limit  uint32 `default:"50" help:"How many to list; 0 is all." placeholder:"N"`
	Offset uint32 `help:"How many to skip." placeholder:"N"`
}

func (p paging) page() query.Page { return query.Page{Offset: int(p.Offset), Limit: int(p.Limit)} }

type sessionsCommand struct {
	Paging   paging      `embed:""`
	Scope    query.Scope `embed:""`
	Archived bool        `help:"Only sessions that their agent no longer has."`
	Hidden   bool        `help:"Only hidden sessions, which are otherwise left out."`
	Sort     string      `help:"By title, project, agent, turns, created, updated (the default) or bookmarked." placeholder:"COLUMN"`
	Order    string      `help:"asc or desc. Words go from A to Z by default, and the rest from the most or the latest." placeholder:"WAY"`
}

func (c sessionsCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Sessions, error) {
		order := result.Order{By: c.Sort, Direction: c.Order}
		filter := query.SessionFilter{Scope: c.Scope, ArchiveOnly: c.Archived, Hidden: &c.Hidden, Order: order}
		return e.Sessions.List(ctx, filter, c.Paging.page())
	}, func(p *printer, list result.Sessions) {
		header := "SESSION\tUPDATED\tTURNS\tAGENT\tPROJECT\tTITLE"
		// Only a journal with a remote has machines.
		if len(list.Sessions) > 0 && list.Sessions[0].Machines != nil {
			header = strings.Replace(header, "TITLE", "MACHINE\tTITLE", 1)
		}
		table(p, header, list.Sessions, func(s *chat.SessionSummary) []string {
			title := s.Title
			if s.Bookmarked {
				title = "★ " + title
			}
			cells := []string{s.ID, when(s.Updated), strconv.Itoa(s.TurnCount), s.Agent, list.Projects[s.ID]}
			if s.Machines != nil {
				cells = append(cells, strings.Join(s.Machines, ", "))
			}
			return append(cells, title)
		})
		switch {
		case list.Hidden > 0 && !c.Hidden:
			p.summary(list)
			p.line("--hidden lists %s.", result.Count(list.Hidden, "hidden session"))
		case list.Total == 0 && (c.Scope != query.Scope{} || c.Archived || c.Hidden):
			p.line("No session fits that.")
		case list.Total == 0:
			p.line("No sessions. cce sync reads your chats.")
		case len(list.Sessions) < list.Total:
			p.summary(list)
		}
	})
}
