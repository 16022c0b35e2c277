package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/views/form"
)

// conflictsKey holds the fields that an edit was refused over.
const conflictsKey = "conflicts"

// target is the parameters that say what a write is to.
type target struct {
	ID        string `json:"-"`
	Session   string `json:"session"`
	Turn      string `json:"turn"`
	Project   string `json:"project"`
	Workspace string `json:"workspace"`
	To        string `json:"to"`
	// Was holds the values that a script read, by field.
	Was map[string]jsontext.Value `json:"was"`
}

// stored returns the fields of a write's target as they now are.
type stored func(context.Context, target) (form.Fields, error)

// fieldsOf makes a stored of a function that finds something by its id.
func fieldsOf[T any](find func(context.Context, string) (T, error), fields func(T) form.Fields) stored {
	return func(ctx context.Context, t target) (form.Fields, error) {
		found, err := find(ctx, t.ID)
		return fields(found), err
	}
}

const editCard = "/cards/:id"

// unlessStale refuses a write whose target has changed since its sender read it.
// One that does not say what it read goes ahead.
func unlessStale(write operation, read stored) operation {
	var oneAtATime sync.Mutex
	return func(c echo.Context) (reply.Outcome, error) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		conflicts, err := conflictsOf(c, read)
		if err != nil {
			return nil, err
		}
		if len(conflicts) == 0 {
			return write(c)
		}
		c.Set(conflictsKey, conflicts)
		// A card refuses an edit of another version itself, and keeps its text.
		if sent := c.Request().Form; c.Path() == editCard && sent.Has("version") {
			defer sent.Set("version", sent.Get("version"))
			sent.Set("version", "stale")
			return write(c)
		}
		return nil, staleEdit(c, conflicts)
	}
}

// staleEdit quotes the conflicts, except those that a page shows beside their fields.
func staleEdit(c echo.Context, conflicts form.Fields) error {
	const shown = 80
	message := "This was changed after you opened it, so nothing was done."
	for _, field := range conflicts {
		if isAPI(c) || !c.Request().Form.Has(field.Name) {
			message += fmt.Sprintf(" %s: “%s”.", cmp.Or(form.Label(field.Name), field.Name), chat.Excerpt(field.Value, shown))
		}
	}
	return reply.Errorf(reply.StaleEdit, "%s", message)
}

// conflictsOf also merges a page's form with what is stored. A page sends digests of what it read, and a script the values.
func conflictsOf(c echo.Context, read stored) (form.Fields, error) {
	t, err := targetOf(c)
	if err != nil || len(t.Was) == 0 {
		return nil, err
	}
	fields, err := read(c.Request().Context(), t)
	if err != nil {
		return nil, err
	}
	if !isAPI(c) {
		return form.Merge(c.Request().Form, fields), nil
	}
	for name := range t.Was {
		if len(fields.Only(name)) == 0 {
			return nil, reply.Errorf(reply.BadRequest, "'was' has '%s', which is no field of what this request changes.", name)
		}
	}
	return slices.DeleteFunc(fields, func(field form.Field) bool {
		was, given := t.Was[field.Name]
		return !given || spells(was, field.Value)
	}), nil
}

// spells reports whether a JSON value is a field's text, or the list in it.
func spells(value jsontext.Value, text string) bool {
	var list []string
	if json.Unmarshal(value, &list) == nil {
		return text == strings.Join(list, "\n") || text == strings.Join(list, ", ")
	}
	var given string
	if json.Unmarshal(value, &given) != nil {
		given = string(value)
	}
	return form.Digest(given) == form.Digest(text)
}

func targetOf(c echo.Context) (t target, err error) {
	if isJSON(c) {
		body, readErr := bodyOf(c)
		if bytes.Contains(body, []byte(`"was"`)) {
			err = json.Unmarshal(body, &t, json.MatchCaseInsensitiveNames(true),
				jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		}
		err = errors.Join(readErr, err)
	} else {
		sent, readErr := c.FormParams()
		t = target{
			Session: sent.Get("session"), Turn: sent.Get("turn"), Project: sent.Get("project"),
			Workspace: sent.Get("workspace"), To: sent.Get("to"), Was: map[string]jsontext.Value{},
		}
		for name := range sent {
			if field, ok := strings.CutPrefix(name, form.Was); ok {
				t.Was[field], err = jsontext.AppendQuote(nil, strings.ToValidUTF8(sent.Get(name), "\uFFFD"))
			}
		}
		err = errors.Join(readErr, err)
	}
	t.ID = c.Param("id")
	return t, unreadable(err)
}
