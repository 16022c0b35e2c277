package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/remote/pack"
)

// windows is the part of a round that carries the closed windows. The user's latest change to one counts, and its turns are
// the union of those that any machine has given it since. Each machine writes the exports itself.
type windows struct{ *round }

// windowBody is a manifest without its turns, which travel as a journal.TurnList for each session.
type windowBody struct {
	Window     chat.Window       `json:"window"`
	CCEVersion string            `json:"cce_version"`
	Telemetry  journal.Telemetry `json:"telemetry"`
}

func keyOfWindow(id string) string { return pack.Hash("window", id) }

func (w windows) excluded(ctx context.Context, window chat.Window) (bool, error) {
	return w.admission.excludesWorkspace(ctx, append([]chat.Workspace{window.Workspace}, window.Workspaces...)...)
}

// unshared drops from a manifest the name that it has from a session which is excluded or forgotten.
func (w windows) unshared(ctx context.Context, manifest *journal.Manifest) (err error) {
	manifest.Forget(func(id string) bool { return w.admission.refused[hashOfSession(id)] })
	if named := manifest.Window.NamedAfter; named != "" && w.admission.restricts {
		var shared bool
		if shared, err = w.admission.shares(ctx, hashOfSession(named)); !shared {
			manifest.Window.Name, manifest.Window.NamedAfter = "", ""
		}
	}
	return err
}

func (w windows) send(ctx context.Context) error {
	all, err := w.Catalog.Windows.All(ctx)
	if err != nil {
		return err
	}
	sent := map[string]bool{}
	for _, it := range w.index.byKind[pack.Members] {
		sent[it.ID()] = true
	}
	for _, window := range all {
		// A window that is open has no manifest, and verify names one that is damaged.
		if manifest, unreadable := w.Journal.Windows.Manifest(journal.RefOf(window.Window)); unreadable == nil {
			if err := w.sendWindow(ctx, manifest, sent); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w windows) sendWindow(ctx context.Context, manifest journal.Manifest, sent map[string]bool) error {
	key, revision := keyOfWindow(manifest.Window.ID), int64(manifest.Window.LastChange())
	var unsent []pack.Item
	var lists []journal.TurnList
	for _, list := range turnsOf(manifest) {
		it := pack.Item{
			Kind: pack.Members, Key: pack.Hash(key, list.SessionID), Version: pack.Hash(list.TurnIDs...), Revision: revision,
			Session: hashOfSession(list.SessionID), Group: key,
		}
		if sent[it.ID()] {
			continue
		}
		if shared, err := w.admission.shares(ctx, it.Session); err != nil {
			return err
		} else if shared {
			unsent, lists = append(unsent, it), append(lists, list)
		}
	}
	// One that is named after a forgotten session is about to go.
	known := w.index.has(key, revision) && !w.admission.forgotten[w.index.best[key].Session]
	if (known && unsent == nil) || (known && w.index.has(key, revision+1)) {
		return nil
	}
	if excluded, err := w.excluded(ctx, manifest.Window.Window); excluded || err != nil {
		return err
	}
	for i, it := range unsent {
		if err := add(w.outbox, it, lists[i]); err != nil {
			return err
		}
	}
	if err := w.unshared(ctx, &manifest); known || err != nil {
		return err
	}
	text, err := json.Marshal(manifest.Window.Window, pack.Encoding)
	it := pack.Item{Kind: pack.Window, Key: key, Version: pack.Hash(string(text)), Revision: revision}
	if manifest.Window.NamedAfter != "" {
		it.Session = hashOfSession(manifest.Window.NamedAfter)
	}
	return errors.Join(err, add(w.outbox, it, windowBody{manifest.Window.Window, manifest.CCEVersion, manifest.Telemetry}))
}

// turnsOf returns a window's turns by session, each list sorted.
func turnsOf(manifest journal.Manifest) (lists []journal.TurnList) {
	all := slices.Clone(manifest.Unexported)
	for _, export := range manifest.Exports {
		all = append(all, journal.TurnList{SessionID: export.SessionID, TurnIDs: export.TurnIDs})
	}
	for _, list := range all {
		at := slices.IndexFunc(lists, func(other journal.TurnList) bool { return other.SessionID == list.SessionID })
		if at < 0 {
			at, lists = len(lists), append(lists, journal.TurnList{SessionID: list.SessionID})
		}
		lists[at].TurnIDs = slices.Compact(slices.Sorted(slices.Values(append(lists[at].TurnIDs, list.TurnIDs...))))
	}
	return lists
}

// arrival is what the remote has for one window.
type arrival struct {
	key string
	// body is set if the window itself is new or has changed.
	body *windowBody
	// revision is the one that lists belong to.
	revision int64
	lists    []journal.TurnList
	// merged is set if the body holds an edit of this machine too. It is that edit's revision, and ownSpan means that its turns stay.
	merged  int64
	ownSpan bool
	// handled is what to note once it is stored.
	handled map[string]string
}

func (w windows) take(ctx context.Context) error {
	all, err := w.Catalog.Windows.All(ctx)
	if err != nil {
		return err
	}
	removals, err := w.Catalog.Marks.OfKind(ctx, chat.WindowRemovedMark)
	if err != nil {
		return err
	}
	ours, removed, members := map[string]catalog.Window{}, map[string]int64{}, map[string][]*item{}
	for _, window := range all {
		ours[keyOfWindow(window.ID)] = window
	}
	for id, at := range chat.WindowRemovals(removals) {
		removed[keyOfWindow(id)] = int64(at)
	}
	for _, it := range w.index.byKind[pack.Members] {
		members[it.Group] = append(members[it.Group], it)
	}
	versions := map[string][]*item{}
	for _, it := range w.index.byKind[pack.Window] {
		versions[it.Key] = append(versions[it.Key], it)
	}
	var arrivals []arrival
	for _, it := range w.index.byKind[pack.Window] {
		if window, here := ours[it.Key]; w.index.best[it.Key] != it || removed[it.Key] > it.Revision || (here && window.Open()) {
			continue
		}
		arrived, err := w.fetch(ctx, it, ours, members[it.Key], versions[it.Key])
		if err == nil && len(arrived.handled) > 0 {
			arrivals = append(arrivals, arrived)
		} else if err = unlessUnavailable(err); err != nil {
			return err
		}
	}
	outdated := func(window catalog.Window) bool {
		return journal.HasManifest(window.Revision) && removed[keyOfWindow(window.ID)] > int64(window.LastChange())
	}
	if len(arrivals) == 0 && !slices.ContainsFunc(all, outdated) {
		return nil
	}
	return w.Store.Deriving.Do(ctx, func() error { return w.apply(ctx, arrivals, outdated) })
}

func (w windows) fetch(ctx context.Context, it *item, ours map[string]catalog.Window, members, versions []*item) (arrival, error) {
	window, here := ours[it.Key]
	arrived := arrival{key: it.Key, revision: int64(window.LastChange()), handled: map[string]string{}}
	state, handled := w.notes.Handled[it.ID()]
	var base *item
	if here && !handled {
		base = w.baseOfUnsent(window.Window, versions)
	}
	// Two machines may have changed it in the same millisecond.
	if base != nil || (it.Revision > arrived.revision && state != declined) || (it.Revision == arrived.revision && !handled) {
		body, err := bodyOf[windowBody](ctx, w.downloads, it)
		if err != nil {
			return arrived, err
		}
		if excluded, err := w.excluded(ctx, body.Window); excluded || err != nil {
			if excluded {
				w.notes.Handled[it.ID()] = declined
			}
			return arrived, err
		}
		arrived.body, arrived.revision, arrived.handled[it.ID()], here = &body, it.Revision, "", true
	}
	if base != nil {
		if err := w.mergeInto(ctx, &arrived, base, window.Window); err != nil {
			return arrived, err
		}
	}
	for _, member := range members {
		if here && member.Revision == arrived.revision && !arrived.ownSpan {
			if err := w.fetchMembers(ctx, member, &arrived); err != nil {
				return arrived, err
			}
		}
	}
	return arrived, nil
}

// fetchMembers takes those of an item's turns that are here. It looks again when their session has changed, if some were not.
func (w windows) fetchMembers(ctx context.Context, it *item, arrived *arrival) error {
	archive := fmt.Sprint(w.admission.stored[it.Session].revision)
	if state, handled := w.notes.Handled[it.ID()]; handled && arrived.body == nil && (state == "" || state == archive) {
		return nil
	}
	if shared, err := w.admission.shares(ctx, it.Session); !shared || err != nil {
		delete(w.notes.Handled, it.ID())
		return err
	}
	list, err := bodyOf[journal.TurnList](ctx, w.downloads, it)
	if err != nil {
		return err
	}
	session, err := w.Catalog.Sessions.Summary(ctx, list.SessionID)
	arrived.handled[it.ID()] = archive
	if session == nil || err != nil {
		return err
	}
	find, count := session.TurnFinder(), len(list.TurnIDs)
	if list.TurnIDs = slices.DeleteFunc(list.TurnIDs, func(id string) bool { return find(id, "") == nil }); len(list.TurnIDs) == count {
		arrived.handled[it.ID()] = ""
	}
	arrived.lists = append(arrived.lists, list)
	return nil
}

// apply runs under the derive lock, on the windows as they then are.
func (w windows) apply(ctx context.Context, arrivals []arrival, outdated func(catalog.Window) bool) error {
	if err := w.Store.ReloadWindows(ctx); err != nil {
		return err
	}
	all, err := w.Catalog.Windows.All(ctx)
	if err != nil {
		return err
	}
	if err := w.admission.refresh(ctx); err != nil {
		return err
	}
	ours := map[string]chat.Window{}
	for _, window := range all {
		if !outdated(window) {
			ours[keyOfWindow(window.ID)] = window.Window
		} else if err == nil {
			err = w.Journal.Locked(ctx, func() error { return w.Journal.Windows.Remove(journal.RefOf(window.Window)) })
		}
	}
	for _, arrived := range arrivals {
		if err == nil {
			err = w.save(ctx, arrived, ours[arrived.key])
		}
	}
	return errors.Join(err, w.Store.ReloadWindows(ctx))
}

// save lists the turns as unexported, of which the next update makes exports. Ours is zero for a new window.
func (w windows) save(ctx context.Context, arrived arrival, ours chat.Window) error {
	var manifest journal.Manifest
	if ours.ID != "" {
		var unreadable error
		if manifest, unreadable = w.Journal.Windows.Manifest(journal.RefOf(ours)); unreadable != nil {
			return nil //nolint:nilerr // it is open, or verify names its damage
		}
	}
	revision := int64(ours.LastChange())
	switch {
	case arrived.merged != 0 && arrived.merged != revision:
		return nil
	case arrived.merged == 0 && (revision > arrived.revision || (revision < arrived.revision && arrived.body == nil)):
		return nil
	case arrived.ownSpan:
		w.report.Windows++
	case revision != arrived.revision:
		manifest.Exports, manifest.Unexported = nil, nil
		w.report.Windows++
	}
	if body := arrived.body; body != nil {
		manifest.Window.Window, manifest.Telemetry = body.Window, body.Telemetry
		manifest.CCEVersion = cmp.Or(manifest.CCEVersion, body.CCEVersion)
	}
	manifest.Unexported = append(manifest.Unexported, arrived.lists...)
	if err := w.unshared(ctx, &manifest); err != nil {
		return err
	}
	if err := w.Journal.Locked(ctx, func() error { return w.Journal.Windows.SaveManifest(manifest) }); err != nil {
		return err
	}
	for id, state := range arrived.handled {
		w.notes.Handled[id] = state
	}
	return nil
}
