package web

import (
	"context"

	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/result"
	"cce/views/ui"
)

type (
	projectParam struct {
		Project string `query:"project" form:"project" json:"project"`
	}
	cardsParams struct {
		Paging
		Project  string `query:"project"`
		Folder   string `query:"folder"`
		Category string `query:"category"`
		Tag      string `query:"tag"`
		Archived bool   `query:"archived"`
	}
	observationsParams struct {
		Paging
		Project string `query:"project"`
		Type    string `query:"type"`
	}
	cardParams struct {
		ID string `param:"id" json:"-"`
		knowledge.CardChange
		// Into is the card to merge into.
		Into string `form:"into" json:"into"`
	}
	clearParams struct {
		Project string   `form:"project" json:"project"`
		IDs     []string `form:"ids" json:"ids"`
	}
	folderParams struct {
		Project string `form:"project" json:"project"`
		Folder  string `form:"folder" json:"folder"`
	}
	learningParams struct {
		ID   string  `param:"id" json:"-"`
		Text *string `form:"text" json:"text"`
	}
	projectParams struct {
		Project string `form:"project" json:"project"`
		Name    string `form:"name" json:"name"`
		Merge   string `form:"merge" json:"merge"`
		Split   string `form:"split" json:"split"`
	}
	bindParams struct {
		Session string `form:"session" json:"session"`
		Project string `form:"project" json:"project"`
		Dismiss bool   `form:"dismiss" json:"dismiss"`
	}
	contextParams struct {
		Project string `form:"project" json:"project"`
		knowledge.ContextChange
	}
)

func (p cardsParams) filter() knowledge.CardFilter {
	return knowledge.CardFilter{Project: p.Project, Folder: p.Folder, Category: p.Category, Tag: p.Tag, Archived: p.Archived}
}

func (s *server) knowledgeReads() map[string]operation {
	k := s.knowledge
	return map[string]operation{
		"/cards": bound(func(ctx context.Context, p cardsParams) (result.Cards, error) {
			return k.Cards.List(ctx, p.filter(), p.page())
		}),
		"/cards/:id": ofID(k.Cards.Get),
		"/queue":     ofProject(k.Queue.List),
		"/learnings": ofProject(k.Learnings.List),
		"/context":   ofProject(k.Contexts.Get),
		"/projects":  plain(s.engine.Projects.SuggestMerges),
		"/tasks":     plain(k.Tasks.List),
		"/observations": bound(func(ctx context.Context, p observationsParams) (result.Observations, error) {
			return k.Learnings.Observations(ctx, p.Project, p.Type, p.page())
		}),
	}
}

func cardPage[P any](_ P, detail result.CardDetail) string { return ui.CardPath(detail.Card.ID) }

func (s *server) knowledgeWrites() map[string]operation {
	k := s.knowledge
	return map[string]operation{
		"/cards": opening(func(ctx context.Context, change knowledge.CardChange) (result.CardDetail, error) {
			change.NewID = writeIDIn(ctx)
			return k.Cards.Add(ctx, change)
		}, cardPage),
		"/cards/:id": bound(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
			return k.Cards.Edit(ctx, p.ID, p.CardChange)
		}),
		"/cards/:id/delete": ofID(k.Cards.Delete),
		"/cards/:id/merge": opening(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
			return k.Cards.Merge(ctx, p.ID, p.Into)
		}, cardPage),
		"/folders": bound(func(ctx context.Context, p folderParams) (result.Done, error) {
			return k.Cards.AddFolder(ctx, p.Project, p.Folder)
		}),
		"/folders/organize": ofProject(k.Cards.Organize),

		"/queue/:id/approve": bound(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
			return k.Queue.Approve(ctx, p.ID, p.CardChange, p.Into)
		}),
		"/queue/:id/reject": ofID(k.Queue.Reject),
		"/queue/clear": bound(func(ctx context.Context, p clearParams) (result.Done, error) {
			return k.Queue.Clear(ctx, p.Project, p.IDs...)
		}),

		"/learnings": bound(func(ctx context.Context, p knowledge.Lesson) (result.Learned, error) {
			return k.Learnings.Learn(ctx, p, result.Confirmed)
		}),
		"/learnings/:id/confirm": bound(func(ctx context.Context, p learningParams) (result.Learned, error) {
			return k.Learnings.Confirm(ctx, p.ID, p.Text)
		}),
		"/learnings/:id/discard": ofID(k.Learnings.Discard),
		"/learnings/unmute": bound(func(ctx context.Context, p knowledge.Lesson) (result.Done, error) {
			return k.Learnings.Unmute(ctx, p.Kind)
		}),

		"/projects": bound(func(ctx context.Context, p projectParams) (result.ProjectChange, error) {
			return s.engine.Marks.ChangeProject(ctx, p.Project, marks.ProjectChange{Name: p.Name, Merge: p.Merge, Split: p.Split})
		}),
		"/bind": bound(func(ctx context.Context, p bindParams) (result.Mark, error) {
			return s.engine.Marks.Bind(ctx, p.Session, p.Project, p.Dismiss)
		}),
		"/context": bound(func(ctx context.Context, p contextParams) (result.ProjectContext, error) {
			return k.Contexts.Set(ctx, p.Project, p.ContextChange)
		}),

		"/tasks":            bound(k.Tasks.Start),
		"/tasks/:id/cancel": ofID(func(_ context.Context, id string) (result.TaskChange, error) { return k.Tasks.Cancel(id) }),
	}
}
