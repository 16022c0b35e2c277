package exporter

import (
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
)

func (s *Service) chosenSessions(ctx context.Context, request Request) (title string, sessions []chat.Session, err error) {
	var parts []query.SessionTurns
	given := []string{request.Session, strings.Join(request.Sessions, ""), request.Window, request.Search}
	switch {
	case len(slices.DeleteFunc(given, func(text string) bool { return text == "" })) != 1:
		return "", nil, reply.Errorf(reply.BadRequest, "Name one thing to export: a session, a window or a search.")
	case request.Session != "":
		shown, err := s.Sessions.ShowRef(ctx, request.Session)
		return shown.Session.Title, []chat.Session{shown.Session}, err
	case len(request.Sessions) > 0:
		return s.wholeSessions(ctx, request.Sessions)
	case request.Window != "":
		title, parts, err = s.windowSessions(ctx, request.Window)
	default:
		title = "Search: " + request.Search
		parts, err = s.searchSessions(ctx, request.Search)
	}
	if err == nil && len(parts) == 0 {
		err = reply.Errorf(reply.NotFound, "There is nothing to export: that holds no turn.")
	}
	for _, part := range parts {
		if err == nil {
			var session chat.Session
			session, err = s.Store.WithTurns(ctx, part.Session, part.Summaries())
			sessions = append(sessions, session)
		}
	}
	return title, sessions, err
}

func (s *Service) wholeSessions(ctx context.Context, ids []string) (title string, sessions []chat.Session, err error) {
	summaries, err := s.Sessions.FindAll(ctx, ids)
	if err != nil {
		return "", nil, err
	}
	for _, summary := range summaries {
		session, err := s.Store.WithTurns(ctx, summary, summary.Turns)
		if err != nil {
			return "", nil, err
		}
		sessions = append(sessions, session)
	}
	return result.Count(len(sessions), "session"), sessions, nil
}

func (s *Service) windowSessions(ctx context.Context, id string) (string, []query.SessionTurns, error) {
	window, err := s.Windows.Find(ctx, id)
	if err != nil {
		return "", nil, err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return "", nil, err
	}
	return window.Title(), query.InOrderBegun(snapshot.InWindow[window.ID]), nil
}

func (s *Service) searchSessions(ctx context.Context, text string) (parts []query.SessionTurns, err error) {
	found, err := s.Search.Find(ctx, text, search.Options{Closest: true, NoFacets: true})
	hits := map[string]map[string]bool{}
	for _, hit := range found.Hits {
		if hits[hit.SessionID] == nil {
			hits[hit.SessionID] = map[string]bool{}
			session, err := s.Sessions.Find(ctx, hit.SessionID)
			if err != nil {
				return nil, err
			}
			parts = append(parts, query.SessionTurns{Session: session})
		}
		hits[hit.SessionID][hit.TurnID] = true
	}
	for i, part := range parts {
		for j, turn := range part.Session.Turns {
			if hits[part.Session.ID][turn.ID] {
				parts[i].Turns = append(parts[i].Turns, &part.Session.Turns[j])
			}
		}
	}
	return parts, err
}
