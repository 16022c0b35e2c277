package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"cce/engine/chat"
)

// loadSummaries reads the sessions that meet a condition on the sessions table.
func (c *Catalog) loadSummaries(ctx context.Context, q querier, condition string, args ...any) (map[string]*chat.SessionSummary, error) {
	sessions := map[string]*chat.SessionSummary{}
	err := Each(ctx, q, func(rows *sql.Rows) error {
		var s chat.Session
		var named, noFile bool
		err := rows.Scan(&named, &noFile, asJSON{&s})
		s.Named = named
		sessions[s.ID] = &chat.SessionSummary{
			ID: s.ID, Title: s.Title, Named: named, Workspace: s.Workspace, Created: s.Created, Updated: s.Updated,
			Agent: s.Agent, Branch: s.Branch, Format: s.Format, Recovered: s.Recovered, ArchiveOnly: noFile, Stored: s,
		}
		return err
	}, `SELECT named, `+archiveOnly+`, stored FROM sessions WHERE `+condition, args...)
	if err != nil || len(sessions) == 0 {
		return nil, err
	}
	chosen := `(SELECT id FROM sessions WHERE ` + condition + `)`
	if err := c.loadTurns(ctx, q, sessions, chosen, args); err != nil {
		return nil, err
	}
	if err := applyMarks(ctx, q, sessions, chosen, args); err != nil {
		return nil, err
	}
	return sessions, nameProjects(ctx, q, sessions)
}

// nameProjects has each session's workspace go by the name of its project.
func nameProjects(ctx context.Context, q querier, sessions map[string]*chat.SessionSummary) error {
	marks, err := marksOfKind(ctx, q, chat.ProjectMark)
	names := map[string]string{}
	for _, project := range chat.SavedProjects(marks) {
		for _, w := range project.Workspaces {
			names[w.Key] = project.Name
		}
	}
	for _, session := range sessions {
		if session.Workspace.Key == chat.NoFolderKey && session.Asked() {
			ask := chat.AskWorkspace()
			session.Workspace, session.Stored.Workspace, session.Stored.Workspaces = ask, ask, []chat.Workspace{ask}
		}
		session.Workspace.Name = cmp.Or(names[session.Workspace.Key], session.Workspace.Name)
	}
	return err
}

func (c *Catalog) loadTurns(ctx context.Context, q querier, sessions map[string]*chat.SessionSummary, chosen string, args []any) error {
	windows, originals := map[int64][]string{}, map[int64]int64{}
	err := errors.Join(Each(ctx, q, func(rows *sql.Rows) error {
		var row int64
		var window string
		err := rows.Scan(&row, &window)
		windows[row] = append(windows[row], window)
		return err
	}, `SELECT row, window FROM members WHERE session IN `+chosen, args...), Each(ctx, q, func(rows *sql.Rows) error {
		var row, original int64
		err := rows.Scan(&row, &original)
		originals[row] = original
		return err
	}, `SELECT row, original FROM copies WHERE session IN `+chosen, args...))
	if err != nil {
		return err
	}
	var others []string
	for id, session := range sessions {
		rows, active, err := c.activeRows(ctx, q, id)
		if err != nil {
			return err
		}
		if !active {
			others = append(others, id)
		}
		session.Turns = slices.Grow(session.Turns, len(rows))[:len(rows)]
		for i, row := range rows {
			session.Turns[i] = row.TurnSummary
			session.Turns[i].Tags = slices.Clone(row.Tags) // marks change them
		}
	}
	if err := readTurns(ctx, q, sessions, others); err != nil {
		return err
	}
	for _, session := range sessions {
		for i := range session.Turns {
			turn := &session.Turns[i]
			turn.Windows, turn.Original = windows[turn.Row], originals[turn.Row]
			if turn.Superseded {
				session.SupersededCount++
			} else {
				session.TurnCount++
			}
		}
	}
	return nil
}

// readTurns gives the sessions with some ids their turns, in order.
func readTurns(ctx context.Context, q querier, sessions map[string]*chat.SessionSummary, ids []string) error {
	if ids == nil {
		return nil
	}
	err := Each(ctx, q, func(rows *sql.Rows) error {
		var id string
		var turn chat.TurnSummary
		err := scanTurn(rows, &turn, &id)
		if err != nil || sessions[id] == nil {
			return cmp.Or(err, errBadValue)
		}
		sessions[id].Turns = append(sessions[id].Turns, turn)
		return nil
	}, `SELECT `+turnColumns+`, session FROM turns WHERE session IN (SELECT value FROM json_each(?))`, asJSON{ids})
	for _, id := range ids {
		slices.SortFunc(sessions[id].Turns, func(a, b chat.TurnSummary) int { return compareTurns(&a, &b) })
	}
	return err
}

func applyMarks(ctx context.Context, q querier, sessions map[string]*chat.SessionSummary, chosen string, args []any) error {
	renames, err := marksOfKind(ctx, q, chat.TagRenameMark)
	own := map[string][]chat.Mark{}
	err = errors.Join(err, Each(ctx, q, func(rows *sql.Rows) error {
		var id string
		var mark chat.Mark
		err := rows.Scan(&id, asJSON{&mark})
		own[id] = append(own[id], mark)
		return err
	}, `SELECT names.session, mark FROM names JOIN marks ON marks.session = name WHERE names.session IN `+chosen, args...))
	for id, session := range sessions {
		session.Apply(slices.SortedFunc(slices.Values(append(own[id], renames...)), chat.CompareMarks))
	}
	return err
}

// snapshot runs read on one state of the catalog.
func (c *Catalog) snapshot(ctx context.Context, read func(querier) error) error {
	tx, err := c.db().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err == nil {
		err = errors.Join(read(tx), tx.Commit())
	}
	return c.checked("read", err)
}

// Summary returns the session that has or had an id, or nil.
func (r Sessions) Summary(ctx context.Context, id string) (summary *chat.SessionSummary, err error) {
	err = r.c.snapshot(ctx, func(q querier) error {
		sessions, err := r.c.loadSummaries(ctx, q, `id = (SELECT session FROM names WHERE name = ?)`, id)
		for _, summary = range sessions {
			break
		}
		return errors.Join(err, r.c.nameMachines(ctx, q, sessions))
	})
	return summary, err
}

// WithPrefix returns up to limit sessions that have or had an id starting with prefix.
func (r Sessions) WithPrefix(ctx context.Context, prefix string, limit int) ([]string, error) {
	pattern := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(prefix) + "%"
	return list(ctx, r.c, itself[string],
		`SELECT DISTINCT session FROM names WHERE name LIKE ? ESCAPE '\' ORDER BY session LIMIT ?`, pattern, limit)
}

// Latest returns the id of the session with the latest turn, if there is any.
func (r Sessions) Latest(ctx context.Context) ([]string, error) {
	return list(ctx, r.c, itself[string], `SELECT id FROM sessions ORDER BY updated DESC, id LIMIT 1`)
}

// Counts returns how many sessions there are, and how many turns in their conversations.
func (r Sessions) Counts(ctx context.Context) (sessions, turns int, err error) {
	err = r.c.db().QueryRowContext(ctx,
		`SELECT (SELECT count(*) FROM sessions), (SELECT count(*) FROM turns WHERE NOT superseded)`).Scan(&sessions, &turns)
	return sessions, turns, r.c.checked("read", err)
}

// AgentCount counts an agent's sessions, and those of them that no source still holds.
type AgentCount struct{ Sessions, ArchiveOnly int }

// ByAgent counts the sessions of each agent that has any.
func (r Sessions) ByAgent(ctx context.Context) (map[string]AgentCount, error) {
	counts := map[string]AgentCount{}
	return counts, r.c.checked("read", Each(ctx, r.c.db(), func(rows *sql.Rows) error {
		var id string
		var count AgentCount
		err := rows.Scan(&id, &count.Sessions, &count.ArchiveOnly)
		counts[id] = count
		return err
	}, `SELECT json_extract(stored, '$.agent'), count(*), sum(`+archiveOnly+`) FROM sessions GROUP BY 1`))
}
