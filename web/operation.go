package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/reply"
)

// operation is one call of the engine, which the API and the pages' forms share.
type operation func(echo.Context) (reply.Outcome, error)

// bound makes an operation of a function of the request's parameters.
func bound[P any, T reply.Outcome](call func(context.Context, P) (T, error)) operation {
	return func(c echo.Context) (reply.Outcome, error) {
		params, err := bind[P](c)
		if err != nil {
			return nil, err
		}
		return call(c.Request().Context(), params)
	}
}

// plain makes an operation of a function that takes no parameters.
func plain[T reply.Outcome](call func(context.Context) (T, error)) operation {
	return func(c echo.Context) (reply.Outcome, error) { return call(c.Request().Context()) }
}

// ofProject and ofID make operations of functions of one text.
func ofProject[T reply.Outcome](call func(context.Context, string) (T, error)) operation {
	return bound(func(ctx context.Context, p projectParam) (T, error) { return call(ctx, p.Project) })
}

func ofID[T reply.Outcome](call func(context.Context, string) (T, error)) operation {
	return bound(func(ctx context.Context, p idParam) (T, error) { return call(ctx, p.ID) })
}

// opening is bound for an operation whose form goes on to a page of what it made, if pageOf names one.
func opening[P any, T reply.Outcome](call func(context.Context, P) (T, error), pageOf func(P, T) string) operation {
	return func(c echo.Context) (reply.Outcome, error) {
		return bound(func(ctx context.Context, params P) (T, error) {
			outcome, err := call(ctx, params)
			c.Set(nextKey, pageOf(params, outcome))
			return outcome, err
		})(c)
	}
}

// boundKey holds a request's parameters, since its body cannot be read again for a second try.
const boundKey = "bound"

// bind reads parameters from the path, and from the query or the body.
func bind[P any](c echo.Context) (params P, err error) {
	if earlier, ok := c.Get(boundKey).(P); ok {
		return earlier, nil
	}
	if err = c.Bind(&params); err == nil {
		c.Set(boundKey, params)
	}
	return params, unreadable(err)
}

// unreadable words an error, if there is one, in reading a request's parameters.
func unreadable(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*echo.HTTPError](err); ok && failure.Internal != nil {
		err = failure.Internal
	}
	return reply.Errorf(reply.BadRequest, "The request's parameters cannot be read: %w.", err)
}

func isJSON(c echo.Context) bool {
	return strings.HasPrefix(c.Request().Header.Get(echo.HeaderContentType), echo.MIMEApplicationJSON)
}

const bodyKey = "body"

// bodyOf returns the request's body, and leaves it to be read again.
func bodyOf(c echo.Context) (body []byte, err error) {
	body, read := c.Get(bodyKey).([]byte)
	if !read {
		if body, err = io.ReadAll(c.Request().Body); err != nil {
			return nil, err
		}
		c.Set(bodyKey, body)
	}
	c.Request().Body = io.NopCloser(bytes.NewReader(body))
	return body, nil
}

// The parameters that several resources have.
type (
	idParam struct {
		ID string `param:"id" json:"-"`
	}
	projectParam struct {
		Project string `query:"project" form:"project" json:"project"`
	}
	// Paging is exported because Echo binds only exported embedded structs.
	Paging struct {
		Offset uint32  `query:"offset"`
		Limit  *uint32 `query:"limit"`
	}
)

const defaultLimit uint32 = 50

func (p Paging) page() query.Page {
	return query.Page{Offset: int(p.Offset), Limit: int(*cmp.Or(p.Limit, new(defaultLimit)))}
}
