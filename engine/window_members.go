package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/source"
)

// baseline is what there was when a window started.
type baseline struct {
	started chat.Time
	roots   []string
	files   map[string]journal.BaselineFile
}

// baseline returns, with an error, one by which every file has changed and no
// turn has appeared.
func (e *Engine) baseline(window chat.Window) (*baseline, error) {
	e.mu.Lock()
	remembered := e.baselines[window.ID]
	e.mu.Unlock()
	if remembered != nil {
		return remembered, nil
	}
	open, openErr := e.journal.OpenWindow(journal.RefOf(window))
	files, err := e.journal.Baseline(journal.RefOf(window))
	if err = errors.Join(openErr, err); err != nil {
		return &baseline{started: window.Started}, err
	}
	return e.rememberBaseline(open, files), nil
}

// maxBaselines is more windows than anyone has open at once.
const maxBaselines = 8

func (e *Engine) rememberBaseline(window journal.OpenWindow, files journal.Baseline) *baseline {
	b := &baseline{started: window.Started, roots: window.Roots, files: make(map[string]journal.BaselineFile, len(files))}
	for _, file := range files {
		b.files[file.Path] = file
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.baselines == nil || len(e.baselines) >= maxBaselines {
		e.baselines = map[string]*baseline{}
	}
	e.baselines[window.ID] = b
	return b
}

// changed reports whether a file is new, newer than the start or of another size.
func (b *baseline) changed(path string, now discover.Stamp) bool {
	then, listed := b.files[path]
	if source.IsBundle(path) {
		return now.Modified() > b.started
	}
	return !listed || now.Size != then.Size || (now.Modified() > b.started && int64(now.Modified()) != then.ModTime)
}

// witnessed returns the time of the latest change to a session's files since the
// baseline. It is false if there is none, or if the baseline cannot vouch for
// what the files held before.
func (b *baseline) witnessed(session *chat.SessionSummary, files map[string]catalog.File) (latest chat.Time, changed bool) {
	for _, from := range session.Stored.Sources {
		if b.files[from.Path].Unread {
			return 0, false
		}
		watched := slices.ContainsFunc(b.roots, func(root string) bool { return strings.HasPrefix(from.Path, root+string(filepath.Separator)) })
		// A file that has since been deleted has no stamp, which differs too.
		if stamp := stampOf(files[from.Path]); watched && !source.IsBundle(from.Path) && b.changed(from.Path, stamp) {
			latest, changed = max(latest, stamp.Modified()), true
		}
	}
	return latest, changed
}

// membership is the turns of one window.
type membership struct {
	engine   *Engine
	sessions map[string]*chat.SessionSummary
	rows     map[int64]bool
	// kept holds the entries of a manifest that may hold what the catalog lacks,
	// as after damage to an archive. They stay as they are.
	kept map[string]journal.Export
}

// membersOf gathers the turns that a window's manifest lists, those whose time
// lies in its span and, given a baseline, those that appeared since.
func (e *Engine) membersOf(ctx context.Context, window chat.Window, listed []journal.Export, since *baseline) (*membership, error) {
	m := &membership{engine: e, sessions: map[string]*chat.SessionSummary{}, rows: map[int64]bool{}, kept: map[string]journal.Export{}}
	if err := m.addListed(ctx, listed); err != nil {
		return nil, err
	}
	inSpan, err := e.catalog.TurnsBetween(ctx, window.Workspace.Key, window.Started, cmp.Or(window.Closed, math.MaxInt64))
	for _, member := range inSpan {
		if err == nil {
			m.rows[member.Row] = true
			_, err = m.session(ctx, member.Session)
		}
	}
	if err == nil && since != nil {
		err = m.addAppeared(ctx, window, since)
	}
	return m, err
}

// session returns nil for an id that names no session.
func (m *membership) session(ctx context.Context, id string) (*chat.SessionSummary, error) {
	if session := m.sessions[id]; session != nil {
		return session, nil
	}
	session, err := m.engine.catalog.Summary(ctx, id)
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
		if session.Stored.Damaged() {
			m.kept[session.ID] = export
		}
		find := session.TurnFinder()
		for _, id := range export.TurnIDs {
			if turn := find(id, ""); turn != nil {
				m.rows[turn.Row] = true
			} else if len(session.Stored.Warnings) > 0 {
				m.kept[session.ID] = export
			}
		}
	}
	return nil
}

func (m *membership) addAppeared(ctx context.Context, window chat.Window, since *baseline) error {
	seen, err := m.engine.catalog.TurnsSeenAfter(ctx, window.Workspace.Key, window.Started)
	if seen = slices.DeleteFunc(seen, func(member catalog.Member) bool { return m.rows[member.Row] }); err != nil || len(seen) == 0 {
		return err
	}
	files, err := m.engine.catalog.Files(ctx)
	if err != nil {
		return err
	}
	bySession := map[string]map[int64]bool{}
	for _, member := range seen {
		if bySession[member.Session] == nil {
			bySession[member.Session] = map[int64]bool{}
		}
		bySession[member.Session][member.Row] = true
	}
	for id, rows := range bySession {
		session, err := m.session(ctx, id)
		if err != nil || session == nil {
			return err
		}
		written, changed := since.witnessed(session, files)
		// When a crashed close is finished much later, what was said since is not the window's.
		late := !window.Open() && written > window.Closed.Add(lateSave)
		for _, turn := range session.Turns {
			if changed && rows[turn.Row] && (!late || turn.Time <= window.Closed) {
				m.rows[turn.Row] = true
			}
		}
	}
	return nil
}

// shares returns each session that has turns in the window, with those turns, by id.
func (m *membership) shares() (shares []share) {
	for _, id := range slices.Sorted(maps.Keys(m.sessions)) {
		part := share{session: m.sessions[id]}
		for i := range part.session.Turns {
			if turn := &part.session.Turns[i]; m.rows[turn.Row] {
				part.turns = append(part.turns, turn)
			}
		}
		if part.turns != nil {
			shares = append(shares, part)
		}
	}
	return shares
}

func (m *membership) members() (members []catalog.Member) {
	for _, part := range m.shares() {
		for _, turn := range part.turns {
			members = append(members, catalog.Member{Session: part.session.ID, Row: turn.Row})
		}
	}
	return members
}

func (s share) summaries() []chat.TurnSummary {
	turns := make([]chat.TurnSummary, len(s.turns))
	for i, turn := range s.turns {
		turns[i] = *turn
	}
	return turns
}
