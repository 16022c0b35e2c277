package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/reply"
	"cce/engine/result"
)

// SessionFilter narrows and orders the session list.
type SessionFilter struct {
	Scope
	// ArchiveOnly keeps the sessions that no source file still holds.
	ArchiveOnly bool
	// Hidden, if set, keeps the sessions that are hidden, or else those that are not.
	Hidden *bool
	Order  result.Order
}

type sessionOrder func(a, b *chat.SessionSummary) int

// sessionOrders returns the ascending order of each column.
func sessionOrders(snapshot *Snapshot) map[string]sessionOrder {
	byText := func(text func(*chat.SessionSummary) string) sessionOrder {
		return func(a, b *chat.SessionSummary) int {
			return cmp.Compare(strings.ToLower(text(a)), strings.ToLower(text(b)))
		}
	}
	return map[string]sessionOrder{
		"title":      byText(func(s *chat.SessionSummary) string { return s.Title }),
		"project":    byText(func(s *chat.SessionSummary) string { return snapshot.ProjectOf(s).Name }),
		"agent":      byText(func(s *chat.SessionSummary) string { return s.Stored.AgentName }),
		"turns":      func(a, b *chat.SessionSummary) int { return cmp.Compare(a.TurnCount, b.TurnCount) },
		"created":    func(a, b *chat.SessionSummary) int { return cmp.Compare(a.Created, b.Created) },
		"updated":    func(a, b *chat.SessionSummary) int { return cmp.Compare(a.Updated, b.Updated) },
		"bookmarked": func(a, b *chat.SessionSummary) int { return cmp.Compare(a.BookmarkedAt, b.BookmarkedAt) },
	}
}

// List lists the sessions that have turns. Of those that its order finds equal, the latest comes first.
func (s *Sessions) List(ctx context.Context, filter SessionFilter, page Page) (list result.Sessions, err error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return list, err
	}
	wanted, err := snapshot.test(filter.Scope)
	if err != nil {
		return list, err
	}
	var sessions []*chat.SessionSummary
	for _, session := range snapshot.Sessions {
		if !wanted.session(session) || (filter.ArchiveOnly && !session.ArchiveOnly) {
			continue
		}
		if session.Hidden {
			list.Hidden++
		}
		if filter.Hidden == nil || *filter.Hidden == session.Hidden {
			sessions = append(sessions, session)
		}
	}
	if list.Order, err = sortSessions(snapshot, sessions, filter.Order); err != nil {
		return list, err
	}
	list.Total, list.Offset, list.Sessions, list.Projects = len(sessions), page.Offset, PageOf(sessions, page), map[string]string{}
	for _, session := range list.Sessions {
		list.Projects[session.ID] = snapshot.ProjectOf(session).Name
	}
	return list, nil
}

// sortSessions returns the order with its defaults filled in.
func sortSessions(snapshot *Snapshot, sessions []*chat.SessionSummary, order result.Order) (_ result.Order, err error) {
	orders := sessionOrders(snapshot)
	if order.By, err = input.OneOf("sort", cmp.Or(order.By, "updated"), slices.Sorted(maps.Keys(orders))); err != nil {
		return order, err
	}
	order.Direction, err = input.OneOf("order", cmp.Or(order.Direction, result.OrderBy(order.By).Direction),
		[]string{result.Ascending, result.Descending})
	compare, sign := orders[order.By], 1
	if order.Direction == result.Descending {
		sign = -1
	}
	slices.SortStableFunc(sessions, func(a, b *chat.SessionSummary) int { return sign * compare(a, b) })
	return order, err
}

// FindAll is Find for several sessions. It fails unless it finds them all, and returns each once.
func (s *Sessions) FindAll(ctx context.Context, ids []string) (sessions []*chat.SessionSummary, err error) {
	if len(ids) == 0 {
		return nil, reply.Errorf(reply.BadRequest, "Choose at least one session.")
	}
	found := map[string]bool{}
	for _, id := range ids {
		session, err := s.Find(ctx, id)
		if err != nil {
			return nil, err
		}
		if !found[session.ID] {
			found[session.ID], sessions = true, append(sessions, session)
		}
	}
	return sessions, nil
}
