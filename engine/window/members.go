package window

import (
	"context"
	"maps"
	"slices"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/query"
)

// clockSlack is how far apart two readings of one clock may be, such as a turn's
// time and that of the file that it was written to.
const clockSlack = time.Second

// membership is the turns of one window.
type membership struct {
	catalog  *catalog.Catalog
	sessions map[string]*chat.SessionSummary
	rows     map[int64]bool
	// kept holds the entries of a manifest that may hold what the catalog lacks,
	// as after damage to an archive. They stay as they are.
	kept map[string]journal.Export
	// window says which sessions are left out. Their turns are gathered too, for when they are put back.
	window chat.Window
	// unknown holds the manifest's unexported turns of sessions that the catalog lacks.
	unknown []journal.TurnList
}

// listedMembers gathers the turns that a window's manifest lists.
func (u *Updater) listedMembers(ctx context.Context, window chat.Window, manifest journal.Manifest) (*membership, error) {
	m := &membership{
		catalog: u.Catalog, window: window,
		sessions: map[string]*chat.SessionSummary{}, rows: map[int64]bool{}, kept: map[string]journal.Export{},
	}
	if err := m.addListed(ctx, manifest.Exports); err != nil {
		return nil, err
	}
	for _, list := range manifest.Unexported {
		session, err := m.session(ctx, list.SessionID)
		if err != nil {
			return nil, err
		}
		if session == nil {
			m.unknown = append(m.unknown, list)
			continue
		}
		m.addTurns(session, list.TurnIDs)
	}
	return m, nil
}

// membersOf gathers the turns that a window's manifest lists, those whose time
// lies in its span and, given a baseline, those that appeared since. It leaves out the
// turns of a window that closed before this one or started after it.
func (u *Updater) membersOf(ctx context.Context, window chat.Window, manifest journal.Manifest, since *baseline) (*membership, error) {
	m, err := u.listedMembers(ctx, window, manifest)
	if err != nil {
		return nil, err
	}
	if window.Fixed {
		m.addReplaced()
		return m, nil
	}
	err = m.addInSpan(ctx, window)
	if err == nil && since != nil {
		err = m.addAppeared(ctx, window, since)
	}
	return m, err
}

func (m *membership) addInSpan(ctx context.Context, window chat.Window) error {
	inSpan, err := m.catalog.Windows.TurnsInSpan(ctx, window)
	for _, member := range inSpan {
		session, err := m.session(ctx, member.Session)
		if err != nil {
			return err
		}
		if session != nil && window.CoversSession(session) {
			m.rows[member.Row] = true
		}
	}
	return err
}

// addReplaced adds what its sessions said in the span and later edited away. A retry takes over the id that is listed.
func (m *membership) addReplaced() {
	for _, session := range m.sessions {
		for _, turn := range session.Turns[session.TurnCount:] {
			if m.window.Spans(turn.Time) {
				m.rows[turn.Row] = true
			}
		}
	}
}

// addTurns reports whether the session has all of the turns.
func (m *membership) addTurns(session *chat.SessionSummary, ids []string) (found bool) {
	find, found := session.TurnFinder(), true
	for _, id := range ids {
		if turn := find(id, ""); turn != nil {
			m.rows[turn.Row] = true
		} else {
			found = false
		}
	}
	return found
}

// session returns nil for an id that names no session.
func (m *membership) session(ctx context.Context, id string) (*chat.SessionSummary, error) {
	if session := m.sessions[id]; session != nil {
		return session, nil
	}
	session, err := m.catalog.Sessions.Summary(ctx, id)
	if session != nil {
		m.sessions[session.ID] = session
	}
	return session, err
}

func (m *membership) addListed(ctx context.Context, listed []journal.Export) error {
	for _, export := range listed {
		session, err := m.session(ctx, export.SessionID)
		if err != nil {
			return err
		}
		if session == nil {
			m.kept[export.SessionID] = export
			continue
		}
		found := m.addTurns(session, export.TurnIDs)
		doubtful := session.Stored.Damaged() || (!found && len(session.Stored.Warnings) > 0)
		if doubtful && !m.window.LeavesOut(session) {
			m.kept[session.ID] = export
		}
	}
	return nil
}

func (m *membership) addAppeared(ctx context.Context, window chat.Window, since *baseline) error {
	sightings, err := m.catalog.Windows.TurnsSeenSince(ctx, window, max(window.Started, since.started))
	sightings = slices.DeleteFunc(sightings, func(sighting catalog.Sighting) bool { return m.rows[sighting.Row] })
	if err != nil || len(sightings) == 0 {
		return err
	}
	files, err := m.catalog.Files.All(ctx)
	if err != nil {
		return err
	}
	bySession := map[string]map[int64]chat.Time{}
	for _, sighting := range sightings {
		if bySession[sighting.Session] == nil {
			bySession[sighting.Session] = map[int64]chat.Time{}
		}
		bySession[sighting.Session][sighting.Row] = sighting.Seen
	}
	for id, seenAt := range bySession {
		session, err := m.session(ctx, id)
		if err != nil || session == nil {
			return err
		}
		written, changed := since.witnessed(session, files)
		if !changed || !window.CoversSession(session) {
			continue
		}
		var latest chat.Time
		for _, turn := range session.Turns {
			// A turn with no time is no older than those before it.
			at := turn.Time
			latest = max(latest, at)
			if !at.Known() && !turn.Superseded {
				at = latest
			}
			// A start that the user moved says what came too early.
			early := window.Started != since.started && at.Known() && at < window.Started
			if seen, appeared := seenAt[turn.Row]; appeared && !early && cameBeforeClose(window, at, seen, written) {
				m.rows[turn.Row] = true
			}
		}
	}
	return nil
}

// cameBeforeClose judges a turn by its time, when it was first seen and when its
// file was last written. A close reads the files after its closing time, and after
// a crash long after, so it finds later turns too.
func cameBeforeClose(window chat.Window, at, seen, written chat.Time) bool {
	switch {
	case window.Open() || seen <= window.Closed:
		return true
	case at <= window.Closed:
		return written <= window.Closed.Add(ingest.LateSave)
	}
	// A turn that was written before its own time comes from a clock that is ahead.
	return written <= window.Closed && at > written.Add(clockSlack)
}

// bySession returns each session that has turns in the window, with those turns, by id.
func (m *membership) bySession() []query.SessionTurns {
	return slices.DeleteFunc(m.gathered(), func(part query.SessionTurns) bool { return m.window.LeavesOut(part.Session) })
}

// leftOut returns the turns that the window would have but for the sessions that are left out.
func (m *membership) leftOut() []journal.TurnList {
	parts := slices.DeleteFunc(m.gathered(), func(part query.SessionTurns) bool { return !m.window.LeavesOut(part.Session) })
	return append(turnLists(parts), m.unknown...)
}

func turnLists(parts []query.SessionTurns) (lists []journal.TurnList) {
	for _, part := range parts {
		list := journal.TurnList{SessionID: part.Session.ID}
		for _, turn := range part.Turns {
			list.TurnIDs = append(list.TurnIDs, turn.ID)
		}
		lists = append(lists, list)
	}
	return lists
}

func (m *membership) gathered() (parts []query.SessionTurns) {
	for _, id := range slices.Sorted(maps.Keys(m.sessions)) {
		part := query.SessionTurns{Session: m.sessions[id]}
		for i := range part.Session.Turns {
			if turn := &part.Session.Turns[i]; m.rows[turn.Row] {
				part.Turns = append(part.Turns, turn)
			}
		}
		if part.Turns != nil {
			parts = append(parts, part)
		}
	}
	return parts
}

// members returns the turns that count in the window. One that its manifest
// lists stays in its files, even if it has since turned out to be a copy.
func (m *membership) members() (members []catalog.Member) {
	for _, part := range m.bySession() {
		for _, turn := range part.Turns {
			if !turn.IsCopy() {
				members = append(members, catalog.Member{Session: part.Session.ID, Row: turn.Row})
			}
		}
	}
	return members
}
