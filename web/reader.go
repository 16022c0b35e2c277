package web

import (
	"context"
	"net/http"
	"sync"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/views/markdown"
	"cce/views/reader"
	"cce/views/ui"
)

type readerParams struct {
	ID        string   `param:"id"`
	Turn      string   `param:"turn" query:"turn"`
	Part      string   `param:"part"`
	Focus     bool     `query:"focus"`
	Highlight []string `query:"hl"`
	Find      string   `query:"find"`
	// Direction is later, earlier, one or head.
	Direction string `query:"direction"`
}

type readerHandlers struct {
	frames   *framer
	sessions *query.Sessions
	finder   *search.Service
}

func readerRoutes(r *router, sessions *query.Sessions, finder *search.Service) {
	h := readerHandlers{r.frames, sessions, finder}
	r.get("/sessions/:id", h.session)
	r.get("/sessions/:id/stamps", h.stamps)
	r.get("/sessions/:id/turns/:turn", h.turns)
	r.get("/sessions/:id/turns/:turn/markdown", h.turnMarkdown)
	r.get("/sessions/:id/turns/:turn/parts/:part", h.part)
	r.get("/sessions/:id/images/:image", h.image)
}

// A passage has as many turns as fill a few screens, whatever the session's length.
const (
	passageTurns  = 20
	passageLeast  = 3
	passageWeight = 20 << 10
	earlierTurns  = 5
	// likelyTurns are loaded first, since few passages have room for more.
	likelyTurns = 8
)

// passage returns count turns from the one that p names, fewer if they are long.
func (h readerHandlers) passage(ctx context.Context, frame ui.Frame, p readerParams, count int) (reader.Page, error) {
	ref := query.Ref{Session: p.ID, Turn: p.Turn}
	passage, err := h.sessions.Passage(ctx, ref, min(count, likelyTurns))
	if err == nil && count > likelyTurns && len(passage.Turns) == likelyTurns && fitting(passage.Turns) == likelyTurns {
		passage, err = h.sessions.Passage(ctx, ref, count)
	}
	if err == nil && len(passage.Turns) == 0 {
		err = reply.Errorf(reply.NotFound, "That turn has just changed. Load the session again.")
	}
	if fit := fitting(passage.Turns); count > 0 && fit < len(passage.Turns) {
		passage.Turns, passage.To = passage.Turns[:fit], passage.From+fit
	}
	return reader.Page{Frame: frame, Passage: passage, Focus: p.Focus, Highlight: p.Highlight, Find: p.Find}, err
}

// fitting returns how many of turns a passage has room for.
func fitting(turns []chat.Turn) int {
	weight := 0
	for i, turn := range turns {
		weight += reader.Weight(turn)
		if i >= passageLeast && weight > passageWeight {
			return i
		}
	}
	return len(turns)
}

// proseOf returns the pieces of the turns' answers, as they are rendered.
func proseOf(turns []chat.Turn) (texts []string) {
	for _, turn := range turns {
		for _, part := range turn.Parts {
			if part.Type == chat.TextPart {
				texts = append(texts, part.Text)
			}
		}
	}
	return texts
}

func (h readerHandlers) session(c echo.Context) error {
	return renderFramed(c, h.frames, func(ctx context.Context, frame ui.Frame, p readerParams) (_ templ.Component, err error) {
		var found result.Search
		if p.Find != "" {
			found, err = h.finder.FindIn(ctx, p.ID, p.Find)
		}
		if err != nil || targets(c, "found") {
			return reader.Found(p.Find, found, ""), err
		}
		shown, err := h.passage(ctx, frame, p, passageTurns)
		shown.Found = found
		if err == nil {
			var colouring sync.WaitGroup
			texts := proseOf(shown.Turns)
			colouring.Go(func() { markdown.Precolour(ctx, texts) })
			shown.Passage, err = h.sessions.Surround(ctx, shown.Passage)
			colouring.Wait()
		}
		return reader.Reader(shown), err
	})
}

func (h readerHandlers) stamps(c echo.Context) error {
	session, err := h.sessions.Find(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, reader.Stamps(session))
}

// fragment renders a piece of the reader, which needs no frame but the time.
func (h readerHandlers) fragment(c echo.Context, build func(context.Context, ui.Frame, readerParams) (templ.Component, error)) error {
	p, err := bind[readerParams](c)
	if err != nil {
		return err
	}
	component, err := build(c.Request().Context(), h.frames.bare(), p)
	if err != nil {
		return err
	}
	return render(c, component)
}

func (h readerHandlers) turns(c echo.Context) error {
	return h.fragment(c, func(ctx context.Context, frame ui.Frame, p readerParams) (templ.Component, error) {
		switch p.Direction {
		case "head":
			shown, err := h.passage(ctx, frame, p, 1)
			return reader.TurnHead(shown), err
		case "one":
			shown, err := h.passage(ctx, frame, p, 1)
			return reader.LaterTurns(shown), err
		case "earlier":
			shown, err := h.passage(ctx, frame, p, -earlierTurns)
			return reader.EarlierTurns(shown, true), err
		}
		shown, err := h.passage(ctx, frame, p, passageTurns)
		return reader.LaterTurns(shown), err
	})
}

func (h readerHandlers) part(c echo.Context) error {
	return h.fragment(c, func(ctx context.Context, frame ui.Frame, p readerParams) (templ.Component, error) {
		shown, err := h.passage(ctx, frame, p, 1)
		if err != nil {
			return nil, err
		}
		part, ok := reader.PartAt(shown.Turns[0], p.Part)
		if !ok {
			return nil, reply.Errorf(reply.NotFound, "The turn has no part %s. Load the session again.", p.Part)
		}
		return reader.PartBody(shown, part, p.Part), nil
	})
}

func (h readerHandlers) turnMarkdown(c echo.Context) error {
	shown, err := h.passage(c.Request().Context(), ui.Frame{}, readerParams{ID: c.Param("id"), Turn: c.Param("turn")}, 1)
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, export.TurnMarkdown(shown.Turns[0], shown.Session.Stored.AgentName))
}

// notShown stands in for an attachment that is no plain picture.
const notShown = `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="34">` +
	`<text x="10" y="22" font-family="sans-serif" font-size="13" fill="#888">Not a picture; the raw export has its bytes.</text></svg>`

func (h readerHandlers) image(c echo.Context) error {
	data, err := h.sessions.Image(c.Request().Context(), c.Param("id"), c.Param("image"))
	if err != nil {
		return err
	}
	if mediaType := reader.ImageType(data); mediaType != "" {
		return c.Blob(http.StatusOK, mediaType, data)
	}
	return c.Blob(http.StatusOK, "image/svg+xml", []byte(notShown))
}
