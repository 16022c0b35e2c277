package marks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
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
func (s *Service) AddAction(ctx context.Context, ref query.Ref, change ActionChange) (result.Action, error) {
	action := chat.Action{
		ID: cmp.Or(change.NewID, journal.NewID())[:actionIDLength], Priority: "medium", Status: chat.ActionOpen, Created: s.Home.Now(),
	}
	if change.NewID != "" {
		if added, err := s.Action(ctx, action.ID); reply.CodeOf(err) != reply.NotFound {
			return result.Action{Action: added, Message: fmt.Sprintf("There already is action %s: %s", added.ID, added.Title)}, err
		}
	}
	if ref != (query.Ref{}) {
		session, turn, err := s.Sessions.Resolve(ctx, ref.LatestTurn())
		if err != nil {
			return result.Action{}, err
		}
		action.SessionID, action.TurnID = session.ID, result.RefOf(session, turn).TurnID
	}
	return s.saveAction(ctx, action, change, "Added", false)
}

// ChangeAction changes the action with an id, or a unique prefix of one.
func (s *Service) ChangeAction(ctx context.Context, id string, change ActionChange) (result.Action, error) {
	action, err := s.Action(ctx, id)
	if err != nil {
		return result.Action{}, err
	}
	return s.saveAction(ctx, action, change, "Saved", false)
}

// DeleteAction removes an action from the list.
func (s *Service) DeleteAction(ctx context.Context, id string) (result.Action, error) {
	action, err := s.Action(ctx, id)
	if err != nil {
		return result.Action{}, err
	}
	return s.saveAction(ctx, action, ActionChange{}, "Deleted", true)
}

// RestoreAction stores an action as it was before a change or its deletion. One whose session has been forgotten stays away.
func (s *Service) RestoreAction(ctx context.Context, action chat.Action) error {
	if action.SessionID != "" {
		if _, err := s.Sessions.Find(ctx, action.SessionID); err != nil {
			return err
		}
	}
	_, err := s.saveAction(ctx, action, ActionChange{}, "Restored", false)
	return err
}

// Action returns the action with an id, or a unique prefix of one.
func (s *Service) Action(ctx context.Context, id string) (chat.Action, error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return chat.Action{}, err
	}
	actions := slices.SortedStableFunc(slices.Values(snapshot.Actions), func(a, b chat.Action) int {
		return cmp.Compare(a.Created, b.Created)
	})
	if id == query.Last && len(actions) > 0 {
		return actions[len(actions)-1], nil
	}
	at, err := input.ByPrefix("Action", id, actions, func(action chat.Action) string { return action.ID })
	if err != nil {
		return chat.Action{}, err
	}
	return actions[at], nil
}

func (s *Service) saveAction(ctx context.Context, action chat.Action, change ActionChange, verb string, off bool) (result.Action, error) {
	if err := change.applyTo(&action); err != nil {
		return result.Action{}, err
	}
	err := s.addMarks(ctx, chat.Mark{Kind: chat.ActionMark, Session: action.SessionID, Action: &action, Off: off})
	return result.Action{Action: action, Message: fmt.Sprintf("%s action %s: %s", verb, action.ID, action.Title)}, err
}

func (c ActionChange) applyTo(action *chat.Action) error {
	var problems [5]error
	action.Title, problems[0] = input.Text("title", *cmp.Or(c.Title, &action.Title), input.MaxTitle)
	action.Details, problems[1] = input.Text("description", *cmp.Or(c.Details, &action.Details), input.MaxNote)
	action.Priority, problems[2] = input.OneOf("priority", *cmp.Or(c.Priority, &action.Priority), chat.ActionPriorities())
	action.Status, problems[3] = input.OneOf("status", *cmp.Or(c.Status, &action.Status), chat.ActionStatuses())
	if c.Tags != nil {
		var list string
		list, problems[4] = input.Text("list of tags", *c.Tags, input.MaxTitle)
		action.Tags = splitTags(list)
	}
	if err := errors.Join(problems[:]...); err != nil || action.Title != "" {
		return err
	}
	return reply.Errorf(reply.BadRequest, "An action needs a title.")
}

// Actions lists the actions that are still to do or, with all, every one.
func (s *Service) Actions(ctx context.Context, all bool) (result.Actions, error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return result.Actions{}, err
	}
	list := result.Actions{Titles: map[string]string{}}
	for _, action := range snapshot.Actions {
		if all || action.Pending() {
			list.Actions = append(list.Actions, action)
		}
		if session := snapshot.Session(action.SessionID); session != nil {
			list.Titles[session.ID] = session.Title
		}
	}
	return list, nil
}
