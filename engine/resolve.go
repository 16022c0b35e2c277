package engine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
)

// Last stands for the latest session, turn or window wherever an id is asked for.
const Last = "last"

// Ref names a session and, unless Turn is empty, a turn of it. Each may be an
// id, one that it used to have, a unique prefix, or Last. A turn may also be
// given by its number.
type Ref struct{ Session, Turn string }

// maxSuggestions is how many of the ids that fit a prefix are named.
const maxSuggestions = 4

// ParseRef reads SESSION or SESSION/TURN. An id may itself have slashes.
func (e *Engine) ParseRef(ctx context.Context, text string) (Ref, error) {
	whole, err := e.catalog.Summary(ctx, text)
	if cut := strings.LastIndexByte(text, '/'); err == nil && whole == nil && cut > 0 {
		return Ref{text[:cut], text[cut+1:]}, nil
	}
	return Ref{Session: text}, err
}

var pathLike = regexp.MustCompile(`[/\\\x00]|^\.\.?$|^[A-Za-z]:`)

// Unknown is the error for an id that names nothing. Ids are never used as
// paths, but one that tries to be is refused rather than merely not found.
func Unknown(kind, id string) error {
	if pathLike.MatchString(id) {
		return reply.Deny(reply.OutOfScope, id, "an id is not a path")
	}
	return reply.Errorf(reply.NotFound, "%s ID '%s' does not exist.", kind, id)
}

func ambiguous(kind, prefix string, ids []string) error {
	return reply.Errorf(reply.Ambiguous, "'%s' fits more than one %s: %s. Give more of the id.",
		prefix, strings.ToLower(kind), strings.Join(ids[:min(len(ids), maxSuggestions)], ", "))
}

func (e *Engine) session(ctx context.Context, id string) (*chat.SessionSummary, error) {
	if found, err := e.catalog.Summary(ctx, id); found != nil || err != nil {
		return found, err
	}
	var ids []string
	var err error
	if id == Last {
		ids, err = e.catalog.Latest(ctx)
	} else if id != "" {
		ids, err = e.catalog.WithPrefix(ctx, id, maxSuggestions)
	}
	if len(ids) > 1 {
		return nil, ambiguous("Session", id, ids)
	}
	if len(ids) == 1 {
		var found *chat.SessionSummary
		if found, err = e.catalog.Summary(ctx, ids[0]); found != nil {
			return found, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, e.whyAbsent(ctx, id)
}

// whyAbsent tells a session whose only file is damaged or cannot be parsed from one that does not exist.
func (e *Engine) whyAbsent(ctx context.Context, id string) error {
	folder := chat.FileName(id)
	if !e.journal.HasArchive(folder) {
		folders, _ := e.journal.ArchiveFolders() // if they cannot be listed, the session is unknown
		if folders = slices.DeleteFunc(folders, func(name string) bool { return !strings.HasPrefix(name, folder) }); len(folders) != 1 {
			return Unknown("Session", id)
		}
		folder = folders[0]
	}
	archive, _ := e.journal.Archive(folder) // verify names one that cannot be read
	if broken, _ := e.journal.Broken(folder); len(broken)+len(archive.Damage) > 0 {
		return reply.Errorf(reply.Damaged, "Session '%s' cannot be read, as %s is damaged. Run cce repair.", id, e.journal.Path(journal.ArchivePath(folder)))
	}
	files, err := e.catalog.Files(ctx)
	for _, file := range files {
		if file.Archive == folder && file.Problem != "" {
			return reply.Errorf(reply.ParseFailed, "Failed to parse session '%s' in %s: %s", id, file.Path, file.Problem)
		}
	}
	return cmp.Or(err, Unknown("Session", id))
}

// resolve returns a nil turn for a ref to a whole session.
func (e *Engine) resolve(ctx context.Context, ref Ref) (*chat.SessionSummary, *chat.TurnSummary, error) {
	session, err := e.session(ctx, ref.Session)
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
	at, err := ByPrefix("Turn", ref.Turn, session.Turns, func(turn chat.TurnSummary) string { return turn.ID })
	if err != nil {
		return session, nil, err
	}
	return session, &session.Turns[at], nil
}

// ByPrefix returns the place of the item whose id is, or alone starts with, prefix.
func ByPrefix[T any](kind, prefix string, items []T, idOf func(T) string) (int, error) {
	var ids []string
	found := -1
	for i, item := range items {
		switch id := idOf(item); {
		case id == prefix:
			return i, nil
		case prefix != "" && strings.HasPrefix(id, prefix):
			ids, found = append(ids, id), i
		}
	}
	switch len(ids) {
	case 0:
		return 0, Unknown(kind, prefix)
	case 1:
		return found, nil
	}
	return 0, ambiguous(kind, prefix, ids)
}

// latestTurn makes a bare Last mean the latest turn, not the latest session.
func (r Ref) latestTurn() Ref {
	if r == (Ref{Session: Last}) {
		r.Turn = Last
	}
	return r
}
