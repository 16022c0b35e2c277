package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/knowledge"
	"cce/engine/result"
	"cce/views/form"
	tabs "cce/views/knowledge"
	"cce/views/markdown"
	"cce/views/ui"
)

type (
	cardsParams struct {
		Paging
		Project  string `query:"project"`
		Folder   string `query:"folder"`
		Category string `query:"category"`
		Tag      string `query:"tag"`
		Archived bool   `query:"archived"`
	}
	cardParams struct {
		ID string `param:"id" json:"-"`
		knowledge.CardChange
		// Into is the card to merge into.
		Into string `form:"into" json:"into"`
	}
	folderParams struct {
		Project string `form:"project" json:"project"`
		Folder  string `form:"folder" json:"folder"`
	}
)

func cardPage[P any](_ P, detail result.CardDetail) string { return ui.CardPath(detail.Card.ID) }

func cardRoutes(r *router, base *knowledge.Base) {
	cards := base.Cards
	list := func(ctx context.Context, p cardsParams) (result.Cards, error) {
		filter := knowledge.CardFilter{Project: p.Project, Folder: p.Folder, Category: p.Category, Tag: p.Tag, Archived: p.Archived}
		return cards.List(ctx, filter, p.page())
	}
	for _, path := range []string{"", "/cards"} {
		tab(r, path, func(ctx context.Context, f tabs.TabFrame, p cardsParams) (templ.Component, error) {
			listed, err := list(ctx, p)
			return tabs.Cards(tabs.CardsPage{
				TabFrame: f, Cards: listed, Folder: p.Folder, Category: p.Category, Tag: p.Tag, Archived: p.Archived, Offset: int(p.Offset),
			}), err
		})
	}
	tab(r, "/new", func(_ context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
		return tabs.NewCard(f), nil
	})
	tab(r, "/cards/:id", func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
		detail, err := cards.Get(ctx, p.ID)
		return tabs.Card(f, detail), err
	})
	tab(r, "/cards/:id/edit", func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
		detail, err := cards.Get(ctx, p.ID)
		return tabs.EditCard(f, detail.Card), err
	})
	r.POST("/knowledge/preview", func(c echo.Context) error { return render(c, markdown.Block(c.FormValue("content"))) })
	r.read("/cards", bound(list))
	r.read("/cards/:id", ofID(cards.Get))

	r.write("/cards", undoing(base, opening(func(ctx context.Context, change knowledge.CardChange) (result.CardDetail, error) {
		change.NewID = writeIDIn(ctx)
		return cards.Add(ctx, change)
	}, cardPage)))
	current := fieldsOf(cards.Get, func(detail result.CardDetail) form.Fields { return form.OfCard(detail.Card) })
	r.edit(editCard, current, undoing(base, bound(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
		return cards.Edit(ctx, p.ID, p.CardChange)
	})))
	r.edit("/cards/:id/delete", current, undoing(base, ofID(cards.Delete)))
	r.write("/cards/:id/merge", undoing(base, opening(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
		return cards.Merge(ctx, p.ID, p.Into)
	}, cardPage)))
	r.write("/folders", bound(func(ctx context.Context, p folderParams) (result.Done, error) {
		return cards.AddFolder(ctx, p.Project, p.Folder)
	}))
	r.write("/folders/organize", undoing(base, ofProject(cards.Organize)))
}
