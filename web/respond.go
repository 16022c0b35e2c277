package web

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/store"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

const (
	apiPrefix = "/api/v1"
	mcpPath   = "/mcp"
	// nextKey names the page to go to after a form, as a field or as set by its operation.
	nextKey = "next"
	// messageHeader carries a reply's message to the page's script, percent-encoded.
	// In a body, htmx would take it for markup.
	messageHeader = "X-Message"
	maxMessage    = 2000
)

func isAPI(c echo.Context) bool {
	return strings.HasPrefix(c.Request().URL.Path, "/api/") || c.Request().URL.Path == mcpPath
}

func isHTMX(c echo.Context) bool { return c.Request().Header.Get("HX-Request") == "true" }

// targets reports whether htmx wants only the element with this id.
func targets(c echo.Context, id string) bool {
	c.Response().Header().Add(echo.HeaderVary, "HX-Target")
	return c.Request().Header.Get("HX-Target") == id
}

// responder answers an operation or an error, in the form that the request asks for.
type responder struct {
	frames   *framer
	home     *home.Home
	store    *store.Store
	projects *query.Projects
}

func (r *responder) run(c echo.Context, call operation) reply.Reply {
	ctx := c.Request().Context()
	var outcome reply.Outcome
	err := r.store.Retry(ctx, func() (err error) {
		outcome, err = call(c)
		return err
	})
	return r.home.Reply(ctx, outcome, err)
}

func (r *responder) answerJSON(call operation) echo.HandlerFunc {
	return func(c echo.Context) error { return r.send(c, r.run(c, call)) }
}

// answerForm answers a page's form. With htmx the page stays unless the form has
// a field called next; without, the browser goes back to where it came from.
func (r *responder) answerForm(call operation) echo.HandlerFunc {
	return func(c echo.Context) error {
		answer := r.run(c, call)
		if answer.Type != reply.Success {
			return r.refuse(c, answer)
		}
		r.frames.notices.send(c)
		switch next := nextPage(c); {
		case !isHTMX(c):
			return c.Redirect(http.StatusSeeOther, localAddress(cmp.Or(next, cameFrom(c))))
		case next != "":
			c.Response().Header().Set("HX-Redirect", localAddress(next))
		}
		setMessage(c, answer.Message)
		return c.NoContent(http.StatusNoContent)
	}
}

// nextPage returns the page that a form leads to, if it does not stay on its own.
func nextPage(c echo.Context) string {
	opened, _ := c.Get(nextKey).(string)
	return cmp.Or(c.FormValue(nextKey), opened)
}

func cameFrom(c echo.Context) string {
	from, err := url.Parse(c.Request().Referer())
	if err != nil {
		return "/"
	}
	return from.RequestURI()
}

// refuse answers a form that was not saved. With htmx the form is still on its page, and gains
// what was changed meanwhile. Without, it is sent back as it was filled in.
func (r *responder) refuse(c echo.Context, answer reply.Reply) error {
	refusal := views.Refusal{Action: c.Request().URL.EscapedPath(), Message: answer.Message, Sent: c.Request().Form}
	refusal.Conflicts, _ = c.Get(conflictsKey).(form.Fields)
	if moved := refusal.Conflicts.Only("project"); len(moved) > 0 && moved[0].Value != "" {
		// A project that has gone is shown by its key.
		if project, err := r.projects.Find(c.Request().Context(), moved[0].Value); err == nil {
			refusal.ProjectName = project.Name
		}
	}
	if isHTMX(c) && refusal.Overwrites() {
		setMessage(c, answer.Message)
		return renderAs(c, statusOf(answer.Code), views.Conflicts(refusal))
	}
	if isHTMX(c) || !refusal.Typed() {
		return r.send(c, answer)
	}
	frame, err := r.frames.full(c)
	if err != nil {
		frame = r.frames.bare()
	}
	refusal.Sent.Set(nextKey, cmp.Or(refusal.Sent.Get(nextKey), cameFrom(c)))
	return renderAs(c, statusOf(answer.Code), views.Refused(frame, refusal))
}

func setMessage(c echo.Context, message string) {
	c.Response().Header().Set(messageHeader, url.PathEscape(chat.Excerpt(message, maxMessage)))
}

func statusOf(code reply.Code) int {
	switch code {
	case reply.NotFound:
		return http.StatusNotFound
	case reply.Unauthorized:
		return http.StatusUnauthorized
	case reply.StaleEdit:
		return http.StatusConflict
	case reply.ModelFailed, reply.RemoteFailed, reply.OverLimit, reply.MeaningFailed:
		return http.StatusBadGateway
	case reply.ParseFailed:
		return http.StatusUnprocessableEntity
	}
	return map[reply.Type]int{
		reply.Success: http.StatusOK, reply.Invalid: http.StatusBadRequest,
		reply.Denied: http.StatusForbidden, reply.Fault: http.StatusInternalServerError,
	}[code.Type()]
}

// send writes a reply as JSON for the API, and otherwise as a failure for people.
func (r *responder) send(c echo.Context, answer reply.Reply) error {
	status := statusOf(answer.Code)
	switch {
	case isAPI(c):
		var body bytes.Buffer
		if err := answer.Write(&body); err != nil {
			return err
		}
		return c.Blob(status, echo.MIMEApplicationJSON, body.Bytes())
	case isHTMX(c):
		setMessage(c, answer.Message)
		return c.NoContent(status)
	case answer.Code == reply.Unauthorized:
		return renderAs(c, status, ui.Locked())
	case answer.Code == reply.Refused || isAsset(c.Request()):
		return c.String(status, answer.Message)
	}
	frame, err := r.frames.full(c)
	if err != nil {
		return c.String(status, answer.Message)
	}
	return renderAs(c, status, ui.Problem(frame, http.StatusText(status), answer.Message))
}

// fail turns any error of a handler or a guard into a reply.
func (r *responder) fail(err error, c echo.Context) {
	ctx := c.Request().Context()
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		err = reply.Errorf(reply.NotFound, "There is nothing at %s.", c.Request().URL.Path)
		if routing.Code == http.StatusMethodNotAllowed {
			err = reply.Errorf(reply.BadRequest, "%s does not take %s.", c.Request().URL.Path, c.Request().Method)
		}
	}
	// A visitor who has left needs no answer, and is no fault.
	if ctx.Err() != nil {
		return
	}
	answer := r.home.Reply(ctx, nil, err)
	if !c.Response().Committed {
		if err := r.send(c, answer); err != nil {
			r.home.Reply(ctx, nil, err)
		}
	}
}

func render(c echo.Context, page templ.Component) error { return renderAs(c, http.StatusOK, page) }

// renderAs buffers the page, so that a failure sends no half of one.
func renderAs(c echo.Context, status int, page templ.Component) error {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	if err := page.Render(c.Request().Context(), buffer); err != nil {
		return err
	}
	return c.HTMLBlob(status, buffer.Bytes())
}
