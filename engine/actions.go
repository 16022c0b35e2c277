package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// ActionChange holds the fields of an action to set. A nil one stays as it is.
type ActionChange struct {
	Title, Details, Priority, Status *string
	// Tags is a list parted by commas.
	Tags *string
	// NewID, if given, is a hash that names a new action, so that adding it twice gives one.
	NewID string
}

const actionIDLength = 8

// AddAction notes a follow-up on what ref names, or on nothing if it is zero.
func (e *Engine) AddAction(ctx context.Context, ref Ref, change ActionChange) (result.Action, error) {
	action := chat.Action{ID: cmp.Or(change.NewID, journal.NewID())[:actionIDLength], Priority: "medium", Status: chat.ActionOpen, Created: e.Now()}
	if change.NewID != "" {
		if added, err := e.Action(ctx, action.ID); reply.CodeOf(err) != reply.NotFound {
			return result.Action{Action: added, Message: fmt.Sprintf("There already is action %s: %s", added.ID, added.Title)}, err
		}
	}
	if ref != (Ref{}) {
		session, turn, err := e.resolve(ctx, ref.latestTurn())
		if err != nil {
			return result.Action{}, err
		}
		action.SessionID, action.TurnID = session.ID, result.RefOf(session, turn).TurnID
	}
	return e.saveAction(ctx, action, change, "Added", false)
}

// ChangeAction changes the action with an id, or a unique prefix of one.
func (e *Engine) ChangeAction(ctx context.Context, id string, change ActionChange) (result.Action, error) {
	action, err := e.Action(ctx, id)
	if err != nil {
		return result.Action{}, err
	}
	return e.saveAction(ctx, action, change, "Saved", false)
}

// DeleteAction takes an action off the list.
func (e *Engine) DeleteAction(ctx context.Context, id string) (result.Action, error) {
	action, err := e.Action(ctx, id)
	if err != nil {
		return result.Action{}, err
	}
	return e.saveAction(ctx, action, ActionChange{}, "Deleted", true)
}

// Action returns the action with an id, or a unique prefix of one.
func (e *Engine) Action(ctx context.Context, id string) (chat.Action, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return chat.Action{}, err
	}
	actions := slices.SortedStableFunc(slices.Values(book.actions), func(a, b chat.Action) int { return cmp.Compare(a.Created, b.Created) })
	if id == Last && len(actions) > 0 {
		return actions[len(actions)-1], nil
	}
	at, err := ByPrefix("Action", id, actions, func(action chat.Action) string { return action.ID })
	if err != nil {
		return chat.Action{}, err
	}
	return actions[at], nil
}

func (e *Engine) saveAction(ctx context.Context, action chat.Action, change ActionChange, verb string, off bool) (result.Action, error) {
	if err := change.applyTo(&action); err != nil {
		return result.Action{}, err
	}
	err := e.addMarks(ctx, chat.Mark{Kind: chat.ActionMark, Session: action.SessionID, Action: &action, Off: off})
	return result.Action{Action: action, Message: fmt.Sprintf("%s action %s: %s", verb, action.ID, action.Title)}, err
}

func (c ActionChange) applyTo(action *chat.Action) error {
	var problems [5]error
	action.Title, problems[0] = Typed("title", *cmp.Or(c.Title, &action.Title), maxTitle)
	action.Details, problems[1] = Typed("description", *cmp.Or(c.Details, &action.Details), maxNote)
	action.Priority, problems[2] = OneOf("priority", *cmp.Or(c.Priority, &action.Priority), chat.ActionPriorities())
	action.Status, problems[3] = OneOf("status", *cmp.Or(c.Status, &action.Status), chat.ActionStatuses())
	if c.Tags != nil {
		var list string
		list, problems[4] = Typed("list of tags", *c.Tags, maxTitle)
		action.Tags = nil
		for name := range strings.SplitSeq(list, ",") {
			if name = chat.TagName(name); name != "" && !slices.Contains(action.Tags, name) {
				action.Tags = append(action.Tags, name)
			}
		}
	}
	if err := errors.Join(problems[:]...); err != nil || action.Title != "" {
		return err
	}
	return reply.Errorf(reply.BadRequest, "An action needs a title.")
}

// Actions lists the actions that are still to do or, with all, every one.
func (e *Engine) Actions(ctx context.Context, all bool) (result.Actions, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Actions{}, err
	}
	list := result.Actions{Titles: map[string]string{}}
	for _, action := range book.actions {
		if all || action.Pending() {
			list.Actions = append(list.Actions, action)
		}
		if session := book.Session(action.SessionID); session != nil {
			list.Titles[session.ID] = session.Title
		}
	}
	return list, nil
}

func compareActions(a, b chat.Action) int {
	rank := func(values []string, x, y string) int { return slices.Index(values, x) - slices.Index(values, y) }
	return cmp.Or(rank(chat.ActionStatuses(), a.Status, b.Status), rank(chat.ActionPriorities(), a.Priority, b.Priority), cmp.Compare(b.Created, a.Created))
}
