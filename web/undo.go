package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"reflect"
	"slices"
	"sync"

	"github.com/labstack/echo/v4"

	"cce/engine/reply"
	"cce/engine/result"
	"cce/views/ui"
)

const (
	// noticeKey holds the id of the notice of a request's write.
	noticeKey = "notice"
	// noticeCookie carries that id to the page that follows a form which was sent without scripts.
	noticeCookie = "cce-notice"
	// undoHeader carries it to the page's script, if the write can be undone.
	undoHeader = "X-Undo"
	// keptNotices is how many of the latest writes can be undone.
	keptNotices = 256
)

// undoFunc takes back a write.
type undoFunc func(context.Context) error

type undoKey struct{}

// offerUndo puts an Undo button beside the message of the form's write that ctx belongs to.
// For the API, and for a write that goes on to fail, it does nothing.
func offerUndo(ctx context.Context, undo undoFunc) {
	if offered, ok := ctx.Value(undoKey{}).(*undoFunc); ok {
		*offered = undo
	}
}

// undoable runs write and, if that changes what read returns, offers to restore what it returned before.
// The undo is refused if the value has been changed again since.
func undoable[S, T any](
	ctx context.Context, read func(context.Context) (S, error), write func() (T, error), restore func(context.Context, S) error,
) (outcome T, err error) {
	if ctx.Value(undoKey{}) == nil {
		return write()
	}
	before, err := read(ctx)
	if err != nil {
		return outcome, err
	}
	if outcome, err = write(); err != nil {
		return outcome, err
	}
	after, err := read(ctx)
	if err != nil || reflect.DeepEqual(before, after) {
		return outcome, err
	}
	offerUndo(ctx, func(ctx context.Context) error {
		now, err := read(ctx)
		if err != nil || reflect.DeepEqual(now, before) {
			return err
		}
		if !reflect.DeepEqual(now, after) {
			return reply.Errorf(reply.StaleEdit, "This has been changed again since, so it was not undone.")
		}
		return restore(ctx, before)
	})
	return outcome, nil
}

// errorOf keeps the error of a call whose outcome an undo has no use for.
func errorOf[T any](_ T, err error) error { return err }

// notice is what a form's write said, with the way to take it back if there is one.
type notice struct {
	id, message string
	undo        undoFunc
	// from is the page that the form led away from, if it did. An undo goes back there.
	from string
}

// notices remembers the latest writes of forms, for as long as the server runs.
type notices struct {
	mu   sync.Mutex
	kept []notice
}

// noting keeps a notice of each write that a form makes.
func (n *notices) noting(write operation) operation {
	return func(c echo.Context) (reply.Outcome, error) {
		if isAPI(c) {
			return write(c)
		}
		made := notice{id: rand.Text()}
		c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), undoKey{}, &made.undo)))
		outcome, err := write(c)
		if err != nil {
			return outcome, err
		}
		_, made.message = outcome.Summary()
		if nextPage(c) != "" {
			made.from = cameFrom(c)
		}
		c.Set(noticeKey, made.id)
		n.mu.Lock()
		defer n.mu.Unlock()
		n.kept = append(n.kept[max(0, len(n.kept)+1-keptNotices):], made)
		return outcome, nil
	}
}

// find returns the notice with an id. It is zero if there is none.
func (n *notices) find(id string) notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	if at := slices.IndexFunc(n.kept, func(kept notice) bool { return kept.id == id }); at >= 0 {
		return n.kept[at]
	}
	return notice{}
}

// send passes the notice of the request's write on: to the page's script, or else to the next page.
func (n *notices) send(c echo.Context) {
	id, _ := c.Get(noticeKey).(string)
	if !isHTMX(c) {
		c.SetCookie(&http.Cookie{Name: noticeCookie, Value: id, Path: "/", MaxAge: 60, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	} else if n.find(id).undo != nil {
		c.Response().Header().Set(undoHeader, id)
	}
}

// receive returns the notice that was sent to this page, which no later one shows.
func (n *notices) receive(c echo.Context) ui.Notice {
	cookie, err := c.Cookie(noticeCookie)
	if err != nil || isHTMX(c) {
		return ui.Notice{}
	}
	c.SetCookie(&http.Cookie{Name: noticeCookie, Path: "/", MaxAge: -1, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	sent := n.find(cookie.Value)
	return ui.Notice{Message: sent.message, Undo: ui.When(sent.undo != nil, sent.id)}
}

// undo takes back the write whose notice a form names, once.
func (n *notices) undo(c echo.Context) (reply.Outcome, error) {
	made := n.find(c.FormValue("notice"))
	if made.undo == nil {
		return nil, reply.Errorf(reply.NotFound, "This can no longer be undone.")
	}
	if err := made.undo(c.Request().Context()); err != nil {
		return nil, err
	}
	c.Set(nextKey, made.from)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.kept = slices.DeleteFunc(n.kept, func(kept notice) bool { return kept.id == made.id })
	return result.Done{Code: reply.Marked, Message: "Undone."}, nil
}
