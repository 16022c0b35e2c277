package query

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/reply"
)

// Last stands for the latest session, turn or window wherever an id is asked for.
const Last = "last"

// Ref names a session and, unless Turn is empty, a turn of it. Each may be an
// id, one that it used to have, a unique prefix, or Last. A turn may also be
// given by its number.
type Ref struct{ Session, Turn string }

// ParseRef reads SESSION or SESSION/TURN. An id may itself have slashes.
func (s *Sessions) ParseRef(ctx context.Context, text string) (Ref, error) {
	whole, err := s.Catalog.Sessions.Summary(ctx, text)
	if cut := strings.LastIndexByte(text, '/'); err == nil && whole == nil && cut > 0 {
		return Ref{text[:cut], text[cut+1:]}, nil
	}
	return Ref{Session: text}, err
}

// Find finds a session by its id, one that it used to have, a unique prefix, or Last.
// During a rebuild it may return catalog.ErrRebuilding, for which Store.Retry waits and tries again.
func (s *Sessions) Find(ctx context.Context, id string) (*chat.SessionSummary, error) {
	if found, err := s.Catalog.Sessions.Summary(ctx, id); found != nil || err != nil {
		return found, err
	}
	// Among only some of the sessions, a prefix or Last could name the wrong one.
	before, err := s.Catalog.State(ctx)
	if err != nil || !before.Complete {
		return nil, cmp.Or(err, catalog.ErrRebuilding)
	}
	found, err := s.findLoosely(ctx, id)
	if after, stateErr := s.Catalog.State(ctx); stateErr != nil || !after.Complete || after.Epoch != before.Epoch {
		return nil, cmp.Or(stateErr, catalog.ErrRebuilding)
	}
	return found, err
}

// findLoosely finds a session by a unique prefix, or Last.
func (s *Sessions) findLoosely(ctx context.Context, id string) (*chat.SessionSummary, error) {
	var ids []string
	var err error
	if id == Last {
		ids, err = s.Catalog.Sessions.Latest(ctx)
	} else if id != "" {
		ids, err = s.Catalog.Sessions.WithPrefix(ctx, id, input.MaxSuggestions)
	}
	if len(ids) > 1 {
		return nil, input.Ambiguous("Session", id, ids)
	}
	if len(ids) == 1 {
		var found *chat.SessionSummary
		if found, err = s.Catalog.Sessions.Summary(ctx, ids[0]); found != nil {
			return found, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, s.whyAbsent(ctx, id)
}

// whyAbsent tells a session whose only file is damaged or cannot be parsed from one that does not exist.
func (s *Sessions) whyAbsent(ctx context.Context, id string) error {
	folder := chat.FileName(id)
	if !s.Journal.Archives.Has(folder) {
		folders, _ := s.Journal.Archives.Folders() // if they cannot be listed, the session is unknown
		if folders = slices.DeleteFunc(folders, func(name string) bool { return !strings.HasPrefix(name, folder) }); len(folders) != 1 {
			return input.Unknown("Session", id)
		}
		folder = folders[0]
	}
	archive, _ := s.Journal.Archives.Get(folder) // verify names one that cannot be read
	if broken, _ := s.Journal.Frames.Broken(folder); len(broken)+len(archive.Damage) > 0 {
		return reply.Errorf(reply.Damaged, "Session '%s' cannot be read, as %s is damaged. Run cce repair.",
			id, s.Journal.Path(journal.ArchivePath(folder)))
	}
	files, err := s.Catalog.Files.All(ctx)
	for _, file := range files {
		if file.Archive == folder && file.Problem != "" {
			return reply.Errorf(reply.ParseFailed, "Failed to parse session '%s' in %s: %s", id, file.Path, file.Problem)
		}
	}
	return cmp.Or(err, input.Unknown("Session", id))
}

// Resolve returns a nil turn for a ref to a whole session.
func (s *Sessions) Resolve(ctx context.Context, ref Ref) (*chat.SessionSummary, *chat.TurnSummary, error) {
	session, err := s.Find(ctx, ref.Session)
	if err != nil || ref.Turn == "" {
		return session, nil, err
	}
	if turn := session.TurnFinder()(ref.Turn, ""); turn != nil {
		return session, turn, nil
	}
	if ref.Turn == Last {
		return session, &session.Turns[session.TurnCount-1], nil
	}
	if number, err := strconv.Atoi(ref.Turn); err == nil && number >= 1 && number <= session.TurnCount {
		return session, &session.Turns[number-1], nil
	}
	at, err := input.ByPrefix("Turn", ref.Turn, session.Turns, func(turn chat.TurnSummary) string { return turn.ID })
	if err != nil {
		return session, nil, err
	}
	return session, &session.Turns[at], nil
}

// LatestTurn makes a bare Last mean the latest turn, not the latest session.
func (r Ref) LatestTurn() Ref {
	if r == (Ref{Session: Last}) {
		r.Turn = Last
	}
	return r
}
