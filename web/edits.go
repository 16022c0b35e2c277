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
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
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

// edits are the writes that could undo a change which their sender has not seen.
func (s *server) edits() map[string]stored {
	e, k := s.engine, s.knowledge
	action, window := fieldsOf(e.Marks.Action, form.OfAction), fieldsOf(e.Windows.Get, form.OfWindow)
	card := fieldsOf(k.Cards.Get, func(detail result.CardDetail) form.Fields { return form.OfCard(detail.Card) })
	learning := fieldsOf(k.Learnings.Get, func(l result.Learning) form.Fields { return form.One("text", l.Text) })
	return map[string]stored{
		"/actions/:id": action, "/actions/:id/delete": action,
		"/windows/:id": window, "/windows/:id/delete": window,
		editCard: card, "/cards/:id/delete": card,
		"/learnings/:id/confirm": learning, "/learnings/:id/discard": learning,
		"/windows": s.windowsAtStake,
		"/retag":   s.tagsAtStake,
		"/settings": func(context.Context, target) (form.Fields, error) {
			shown, err := s.settingsForm()
			return form.OfSettings(shown.Settings), err
		},
		"/bookmark": func(ctx context.Context, t target) (form.Fields, error) {
			marks, err := e.Sessions.MarksOn(ctx, query.Ref{Session: t.Session, Turn: t.Turn})
			return form.One("note", marks.Note), err
		},
		"/rename": func(ctx context.Context, t target) (form.Fields, error) {
			marks, err := e.Sessions.MarksOn(ctx, query.Ref{Session: t.Session})
			return form.One("title", marks.Title), err
		},
		"/bind": func(ctx context.Context, t target) (form.Fields, error) {
			key, err := e.Sessions.BoundTo(ctx, t.Session)
			return form.One("project", key), err
		},
		"/projects": func(ctx context.Context, t target) (form.Fields, error) {
			project, err := e.Projects.Find(ctx, t.Project)
			return form.One("name", project.Name), err
		},
		"/context": func(ctx context.Context, t target) (form.Fields, error) {
			shown, err := k.Contexts.Get(ctx, t.Project)
			return form.OfContext(shown), err
		},
	}
}

// windowsAtStake has no fields unless the new window would close one.
func (s *server) windowsAtStake(ctx context.Context, t target) (form.Fields, error) {
	totals, err := s.engine.Timeline.Totals(ctx)
	if !slices.ContainsFunc(totals.Open, func(w result.Window) bool { return w.Workspace.Key == t.Workspace }) {
		return nil, err
	}
	return form.OfOpenWindows(totals.Open), err
}

// tagsAtStake has no fields unless the renaming would be a merge.
func (s *server) tagsAtStake(ctx context.Context, t target) (form.Fields, error) {
	totals, err := s.engine.Timeline.Totals(ctx)
	if !slices.ContainsFunc(totals.Tags, func(tag result.Tally) bool { return tag.Value == chat.TagName(t.To) }) {
		return nil, err
	}
	return form.OfTags(totals.Tags), err
}

// unlessStale refuses a write whose target has changed since its sender read it.
// One that does not say what it read goes ahead.
func unlessStale(write operation, read stored) operation {
	if read == nil {
		return write
	}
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
			err = json.Unmarshal(body, &t, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		}
		err = errors.Join(readErr, err)
	} else {
		sent, readErr := c.FormParams()
		t = target{Session: sent.Get("session"), Turn: sent.Get("turn"), Project: sent.Get("project"), Workspace: sent.Get("workspace"), To: sent.Get("to"), Was: map[string]jsontext.Value{}}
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
