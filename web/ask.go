package web

import (
	"cmp"
	"context"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/assistant"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views"
	"cce/views/ui"
)

type (
	askParams struct {
		assistant.Question
		// Yes lets the model write, since a script cannot be asked.
		Yes bool `form:"yes" json:"yes"`
	}
	verdictParams struct {
		Session string `param:"id" json:"-"`
		Call    string `form:"call" json:"call"`
		Allow   bool   `form:"allow" json:"allow"`
	}
	cancelParams struct {
		Session string `param:"id" json:"-"`
		Turn    string `form:"turn" json:"turn"`
	}
	askPageParams struct {
		Session string `query:"session"`
		// Question is put in the field and searched for, and sent to no model. The search box calls it q.
		Question string `query:"question"`
		Typed    string `query:"q"`
	}
)

const earlierChats = 15

func askRoutes(r *router, asker *assistant.Assistant) {
	page(r, "/ask", func(ctx context.Context, frame ui.Frame, p askPageParams) (_ templ.Component, err error) {
		shown := views.AskPage{Frame: frame, Question: cmp.Or(p.Question, p.Typed)}
		shown.Earlier, err = asker.Chats(ctx, earlierChats)
		if err == nil && p.Session != "" {
			shown.Conversation, err = asker.Conversation(ctx, p.Session)
		}
		if err == nil {
			shown.Found, err = asker.Hits(ctx, assistant.Question{Text: shown.Question, Project: frame.Project})
		}
		return views.Ask(shown), err
	})
	r.write("/ask", bound(func(ctx context.Context, p askParams) (result.Answer, error) {
		return asker.Ask(ctx, p.Question, assistant.Listener{Allow: func(context.Context, result.Permit) bool { return p.Yes }})
	}))
	r.write("/ask/begin", opening(asker.Begin, func(question assistant.Question, asking result.Asking) string {
		return ui.When(question.Session == "", ui.AskLink(asking.SessionID))
	}))
	r.form("/ask/typed", func(c echo.Context) (reply.Outcome, error) {
		c.Set(nextKey, "/ask")
		typed := strings.TrimSpace(c.FormValue("q"))
		if typed == "" {
			return result.Done{Code: reply.TaskStarted, Message: "Type your question."}, nil
		}
		asking, err := asker.Begin(c.Request().Context(), assistant.Question{Text: typed})
		if err == nil {
			c.Set(nextKey, ui.AskLink(asking.SessionID))
		}
		return asking, err
	})
	r.write("/ask/:id/decide", bound(func(_ context.Context, p verdictParams) (result.Done, error) {
		return asker.Decide(p.Session, p.Call, p.Allow)
	}))
	r.write("/ask/:id/cancel", bound(func(_ context.Context, p cancelParams) (result.Done, error) {
		return asker.Cancel(p.Session, p.Turn)
	}))
}
