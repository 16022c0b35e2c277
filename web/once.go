package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/labstack/echo/v4"

	"cce/engine/reply"
	"cce/views/form"
)

// keyHeader is a script's way to do what a form's field Once does.
const keyHeader = "Idempotency-Key"

// keptWrites is how many writes are remembered.
const keptWrites = 256

// recentWrites answers the repeat of a write as it answered the first, without doing it again.
type recentWrites struct {
	mu     sync.Mutex
	writes []*recentWrite
}

type recentWrite struct {
	id string
	// mu is held while it runs.
	mu      sync.Mutex
	done    bool
	outcome reply.Outcome
	err     error
	next    string
	notice  string
}

// once makes a write safe to repeat. One that failed before it stored anything is tried again.
func (r *recentWrites) once(write operation) operation {
	return func(c echo.Context) (reply.Outcome, error) {
		id, err := writeID(c)
		if err != nil {
			return nil, err
		}
		if id == "" {
			return write(c)
		}
		w := r.find(id)
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.done {
			c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), writeIDKey{}, id)))
			w.outcome, w.err = write(c)
			w.next, _ = c.Get(nextKey).(string)
			w.notice, _ = c.Get(noticeKey).(string)
			w.done = w.err == nil || (reply.Writes(c.Request().Context()) > 0 && reply.CodeOf(w.err).Type() == reply.Fault)
		}
		c.Set(nextKey, w.next)
		c.Set(noticeKey, w.notice)
		return w.outcome, w.err
	}
}

func (r *recentWrites) find(id string) *recentWrite {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := slices.IndexFunc(r.writes, func(w *recentWrite) bool { return w.id == id }); at >= 0 {
		return r.writes[at]
	}
	r.writes = append(r.writes[max(0, len(r.writes)+1-keptWrites):], &recentWrite{id: id})
	return r.writes[len(r.writes)-1]
}

type writeIDKey struct{}

// writeIDIn returns the writeID of the request in ctx. What is named after it is made once even across a restart.
func writeIDIn(ctx context.Context) string {
	id, _ := ctx.Value(writeIDKey{}).(string)
	return id
}

// writeID is the same for requests with one key, path and content. It is empty for one
// with no key, and for an upload, which stores nothing twice as it is.
func writeID(c echo.Context) (string, error) {
	request := c.Request()
	key := request.Header.Get(keyHeader)
	if (key == "" && isAPI(c)) || isUpload(c) {
		return "", nil
	}
	body, err := bodyOf(c)
	if err != nil {
		return "", unreadable(err)
	}
	if key = cmp.Or(key, c.FormValue(form.Once)); key == "" {
		return "", nil
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", key, request.URL.Path, body))), nil
}
