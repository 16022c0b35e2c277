package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/assistant"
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
		// Question is searched for when there is no model.
		Question string `query:"question"`
	}
)

func (s *server) askWrites() map[string]operation {
	a := s.assistant
	return map[string]operation{
		"/ask": bound(func(ctx context.Context, p askParams) (result.Answer, error) {
			return a.Ask(ctx, p.Question, assistant.Listener{Allow: func(context.Context, result.Permit) bool { return p.Yes }})
		}),
		"/ask/begin": opening(a.Begin, func(question assistant.Question, asking result.Asking) string {
			if question.Session != "" {
				return ""
			}
			return ui.AskLink(asking.SessionID)
		}),
		"/ask/:id/decide": bound(func(_ context.Context, p verdictParams) (result.Done, error) {
			return a.Decide(p.Session, p.Call, p.Allow)
		}),
		"/ask/:id/cancel": bound(func(_ context.Context, p cancelParams) (result.Done, error) { return a.Cancel(p.Session, p.Turn) }),
	}
}

const earlierChats = 15

func (s *server) ask(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p askPageParams) (_ templ.Component, err error) {
		shown := views.AskPage{Frame: frame, Question: p.Question}
		if shown.Earlier, err = s.assistant.Chats(ctx, earlierChats); err == nil && p.Session != "" {
			shown.Conversation, err = s.assistant.Conversation(ctx, p.Session)
		}
		if err == nil {
			shown.Found, err = s.assistant.Hits(ctx, assistant.Question{Text: p.Question, Project: frame.Project})
		}
		return views.Ask(shown), err
	})
}
