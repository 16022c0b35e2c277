package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/result"
	"cce/views"
	tabs "cce/views/knowledge"
	"cce/views/markdown"
	"cce/views/ui"
)

// knowledgePage is page for one of the knowledge tabs.
func knowledgePage[P any](s *server, build func(context.Context, tabs.TabFrame, P) (templ.Component, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		return page(s, c, func(ctx context.Context, frame ui.Frame, params P) (templ.Component, error) {
			projects, err := s.engine.Projects.List(ctx)
			if err != nil {
				return nil, err
			}
			return build(ctx, tabs.TabFrame{Frame: frame, Projects: projects}, params)
		})
	}
}

func (s *server) knowledgePages() map[string]echo.HandlerFunc {
	k := s.knowledge
	cards := knowledgePage(s, func(ctx context.Context, f tabs.TabFrame, p cardsParams) (templ.Component, error) {
		list, err := k.Cards.List(ctx, p.filter(), p.page())
		return tabs.Cards(tabs.CardsPage{TabFrame: f, Cards: list, Folder: p.Folder, Category: p.Category, Tag: p.Tag, Archived: p.Archived, Offset: int(p.Offset)}), err
	})
	return map[string]echo.HandlerFunc{
		"/knowledge":       cards,
		"/knowledge/cards": cards,
		"/knowledge/new": knowledgePage(s, func(_ context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
			return tabs.NewCard(f), nil
		}),
		"/knowledge/cards/:id": knowledgePage(s, func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
			detail, err := k.Cards.Get(ctx, p.ID)
			return tabs.Card(f, detail), err
		}),
		"/knowledge/cards/:id/edit": knowledgePage(s, func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
			detail, err := k.Cards.Get(ctx, p.ID)
			return tabs.EditCard(f, detail.Card), err
		}),
		"/knowledge/queue": knowledgePage(s, func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
			queue, err := k.Queue.List(ctx, f.Project)
			return tabs.Queue(f, queue), err
		}),
		"/knowledge/queue/:id": knowledgePage(s, func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
			proposal, err := k.Queue.Proposal(ctx, p.ID)
			return tabs.EditProposal(f, proposal), err
		}),
		"/knowledge/workbench": knowledgePage(s, func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
			list, err := k.Learnings.List(ctx, f.Project)
			return tabs.Workbench(f, list), err
		}),
		"/knowledge/intelligence": knowledgePage(s, s.intelligence),
		"/knowledge/sessions":     knowledgePage(s, s.placement),
		"/knowledge/context":      knowledgePage(s, s.projectContext),
		"/knowledge/settings": knowledgePage(s, func(_ context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
			form, err := s.settingsForm()
			return views.KnowledgeSettings(f, form), err
		}),
	}
}

func (s *server) intelligence(ctx context.Context, f tabs.TabFrame, p observationsParams) (templ.Component, error) {
	observations, err := s.knowledge.Learnings.Observations(ctx, p.Project, p.Type, p.page())
	if err != nil {
		return nil, err
	}
	tasks, err := s.knowledge.Tasks.List(ctx)
	return tabs.Intelligence(f, observations, tasks, p.Type, int(p.Offset)), err
}

const placedShown = 30

func (s *server) placement(ctx context.Context, f tabs.TabFrame, _ struct{}) (_ templ.Component, err error) {
	if f.Projects, err = s.engine.Projects.SuggestMerges(ctx); err != nil {
		return nil, err
	}
	latest, err := s.engine.Projects.Placed(ctx, f.Project, query.Page{Limit: placedShown})
	return tabs.Placement(f, latest), err
}

// projectContext shows the project that was active last, unless one is chosen.
func (s *server) projectContext(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
	if len(f.Projects.Projects) == 0 {
		return tabs.Context(f, result.ProjectContext{}), nil
	}
	latest := slices.MaxFunc(f.Projects.Projects, func(a, b result.Project) int { return cmp.Compare(a.Active, b.Active) })
	shown, err := s.knowledge.Contexts.Get(ctx, cmp.Or(f.Project, latest.Key))
	f.Project = shown.Project.Key
	return tabs.Context(f, shown), err
}

func previewCard(c echo.Context) error { return render(c, markdown.Block(c.FormValue("content"))) }
