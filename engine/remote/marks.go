package remote

import (
	"context"
	"errors"
	"maps"
	"slices"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/remote/pack"
)

// marks is the part of a round that carries the marks. Every machine ends with their union.
type marks struct{ *round }

type markBody struct {
	// File names the marks file that it is kept in.
	File string    `json:"file"`
	Mark chat.Mark `json:"mark"`
}

// machinesGroup is that of the marks which name machines. Every pack has one.
const machinesGroup = "machines"

func itemOfMark(mark chat.Mark) pack.Item {
	it := pack.Item{Kind: pack.Mark, Key: pack.Hash("mark", mark.ID)}
	if mark.Session != "" && mark.Kind != chat.ForgetMark {
		it.Session = hashOfSession(mark.Session)
	}
	if mark.Kind == chat.MachineMark {
		it.Group = machinesGroup
	}
	if it.Session != "" && mark.Turn != "" {
		it.Group = hashOfTurn(mark.Session, mark.Turn)
	}
	return it
}

// passes reports whether what an item shows of a mark lets it pass. One on a session waits for the session, which may be excluded.
func (m marks) passes(ctx context.Context, it pack.Item) (bool, error) {
	if it.Session == "" || m.admission.withheld[it.Group] {
		return it.Session == "", nil
	}
	return m.admission.shares(ctx, it.Session)
}

func (m marks) namesExcluded(ctx context.Context, mark chat.Mark) (bool, error) {
	named := mark.Workspaces
	if (mark.Kind == chat.BindMark || mark.Kind == chat.RepositoryMark) && mark.To != "" {
		named = append(slices.Clip(named), chat.Workspace{Key: mark.To, Name: mark.Name})
	}
	return m.admission.excludesWorkspace(ctx, named...)
}

func (m marks) send(ctx context.Context) error {
	byFile, _, err := m.Journal.Marks.ByMachine()
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		for _, mark := range byFile[file] {
			if err := m.sendMark(ctx, markBody{file, mark}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m marks) sendMark(ctx context.Context, body markBody) error {
	mark := &body.Mark
	it := itemOfMark(*mark)
	onlyHere := mark.Kind == chat.ForgetMark && (mark.Local || !m.admission.forgotten[hashOfSession(mark.Session)])
	if m.index.has(it.Key, 0) || m.notes.Handled[it.ID()] == declined || onlyHere {
		return nil
	}
	if passes, err := m.passes(ctx, it); !passes || err != nil {
		return err
	}
	if excluded, err := m.namesExcluded(ctx, *mark); excluded || err != nil {
		if excluded {
			m.notes.Handled[it.ID()] = declined
		}
		return err
	}
	// An earlier release kept what follows an unclosed tag.
	mark.Note = private.Typed(mark.Note)
	if mark.Action != nil {
		mark.Action.Details = private.Typed(mark.Action.Details)
	}
	if err := add(m.outbox, it, body); err != nil || !m.outbox.full(packBytes) {
		return err
	}
	return m.outbox.send(ctx)
}

// introduce adds this machine's mark to the pack that is being written, so that whoever has any of its packs knows its name and its home.
func (m marks) introduce(ctx context.Context) error {
	all, err := m.Catalog.Marks.OfKind(ctx, chat.MachineMark)
	for _, mark := range slices.Backward(all) {
		if mark.To == m.Journal.ID() {
			return add(m.outbox, itemOfMark(mark), markBody{m.Store.MarksFile(), mark})
		}
	}
	return err
}

func (m marks) take(ctx context.Context) error {
	ours, err := m.Journal.Marks.All()
	if err != nil {
		return err
	}
	known := make(map[string]bool, len(ours))
	for _, mark := range ours {
		known[itemOfMark(mark).Key] = true
	}
	var taken, machines []markBody
	for _, it := range m.index.byKind[pack.Mark] {
		if known[it.Key] || m.notes.Handled[it.ID()] == declined {
			continue
		}
		body, wanted, err := m.fetch(ctx, it)
		if err = unlessUnavailable(err); err != nil {
			return err
		}
		if wanted && body.Mark.Kind == chat.MachineMark {
			machines = append(machines, body)
		} else if wanted {
			taken = append(taken, body)
		}
	}
	// Those of the machines go first, as their homes bear on what is excluded.
	if machines != nil {
		m.admission.policy = nil
		err = m.add(ctx, machines)
	}
	if err == nil {
		taken, err = m.withoutExcluded(ctx, taken)
	}
	if err != nil || len(taken) == 0 {
		return err
	}
	if err := m.forget(ctx, taken); err != nil {
		return err
	}
	return m.add(ctx, taken)
}

func (m marks) fetch(ctx context.Context, it *item) (body markBody, wanted bool, err error) {
	if passes, err := m.passes(ctx, it.Item); !passes || err != nil {
		return body, false, err
	}
	body, err = bodyOf[markBody](ctx, m.downloads, it)
	return body, err == nil, err
}

func (m marks) withoutExcluded(ctx context.Context, all []markBody) (kept []markBody, err error) {
	for _, body := range all {
		excluded, err := m.namesExcluded(ctx, body.Mark)
		if err != nil {
			return nil, err
		}
		if excluded {
			m.notes.Handled[itemOfMark(body.Mark).ID()] = declined
		} else {
			kept = append(kept, body)
		}
	}
	return kept, nil
}

// forget forgets the sessions that some marks do, by every id that they have here.
func (m marks) forget(ctx context.Context, taken []markBody) error {
	var ids []string
	for _, body := range taken {
		mark := body.Mark
		if mark.Kind != chat.ForgetMark || slices.Contains(ids, mark.Session) {
			continue
		}
		session, err := m.Catalog.Sessions.Summary(ctx, mark.Session)
		if err != nil {
			return err
		}
		if session != nil {
			ids, m.report.Forgotten = slices.Concat(ids, []string{mark.Session, session.ID}, session.Stored.Aliases), m.report.Forgotten+1
		} else if m.Journal.Archives.Has(chat.FileName(mark.Session)) {
			ids = append(ids, mark.Session)
		}
	}
	if ids == nil {
		return nil
	}
	_, _, err := m.Forget.ForgetAll(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	return err
}

// add leaves out the marks on a session that has been forgotten meanwhile.
func (m marks) add(ctx context.Context, taken []markBody) error {
	return m.Journal.Locked(ctx, func() error {
		if err := m.Store.ReloadMarks(ctx); err != nil {
			return err
		}
		forgotten, err := m.Store.Forgotten(ctx)
		byFile := map[string][]chat.Mark{}
		for _, body := range taken {
			if mark := body.Mark; mark.Session == "" || mark.Kind == chat.ForgetMark || forgotten[chat.FileName(mark.Session)] == "" {
				byFile[chat.FileName(body.File)] = append(byFile[chat.FileName(body.File)], mark)
			}
		}
		for file, added := range byFile {
			if err == nil {
				m.report.Marks, err = m.report.Marks+len(added), m.Journal.Marks.Add(file, added...)
			}
		}
		return errors.Join(err, m.Store.ReloadMarks(ctx))
	})
}
