package remote

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/remote/pack"
)

// unnamed is noted of a version that may have been taken without its name, which is that of a session that is not here.
const unnamed = "unnamed"

// arrival is what the remote has for one window.
type arrival struct {
	key    string
	bodies []windowBody
	// lists are turns of the span that was set at span.
	lists []journal.TurnList
	span  chat.Time
	// handled is what to note once it is stored.
	handled map[string]string
}

// mergeInto merges the versions that have arrived into a manifest, which is zero for a new window.
func (a arrival) mergeInto(manifest *journal.Manifest) {
	for _, body := range a.bodies {
		version := journal.Manifest{
			Window: journal.ManifestWindow{Window: body.Window}, Edits: body.Edits, CCEVersion: body.CCEVersion, Telemetry: body.Telemetry,
		}
		if manifest.Window.ID == "" {
			*manifest = version
		} else {
			manifest.Merge(version)
		}
	}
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
	removed, members, versions := map[string]int64{}, map[string][]*item{}, map[string][]*item{}
	for id, at := range chat.WindowRemovals(removals) {
		removed[keyOfWindow(id)] = int64(at)
	}
	for _, it := range w.index.byKind[pack.Members] {
		members[it.Group] = append(members[it.Group], it)
	}
	outdated := func(window catalog.Window) bool {
		return journal.HasManifest(window.Revision) && removed[keyOfWindow(window.ID)] > int64(window.LastChange())
	}
	ours := current(all, outdated)
	for _, it := range w.index.byKind[pack.Window] {
		// One that is open here and was closed later is from a backup, or a clone's.
		if window := ours[it.Key]; it.Revision >= removed[it.Key] && (!window.Open() || it.Revision > int64(window.LastChange())) {
			versions[it.Key] = append(versions[it.Key], it)
		}
	}
	var arrivals []arrival
	for _, key := range slices.Sorted(maps.Keys(versions)) {
		arrived, err := w.fetch(ctx, ours[key], versions[key], members[key])
		if err == nil && len(arrived.handled) > 0 {
			arrivals = append(arrivals, arrived)
		} else if err = unlessUnavailable(err); err != nil {
			return err
		}
	}
	if len(arrivals) == 0 && !slices.ContainsFunc(all, outdated) {
		return nil
	}
	return w.Store.Deriving.Do(ctx, func() error { return w.apply(ctx, arrivals, outdated) })
}

// current returns the windows that are not outdated, by key.
func current(all []catalog.Window, outdated func(catalog.Window) bool) map[string]chat.Window {
	byKey := map[string]chat.Window{}
	for _, window := range all {
		if !outdated(window) {
			byKey[keyOfWindow(window.ID)] = window.Window
		}
	}
	return byKey
}

// manifestOf returns a zero manifest for a window that is zero or open. It fails for one that is being closed, or is damaged.
func (w windows) manifestOf(window chat.Window) (manifest journal.Manifest, ok bool) {
	if window.Open() {
		return manifest, true
	}
	manifest, err := w.Journal.Windows.Manifest(journal.RefOf(window))
	return manifest, err == nil
}

// fetch gathers what is new of a window. Ours is zero if it is not here.
func (w windows) fetch(ctx context.Context, ours chat.Window, versions, members []*item) (arrival, error) {
	arrived := arrival{key: versions[0].Key, handled: map[string]string{}}
	if slices.ContainsFunc(versions, func(it *item) bool { return w.notes.Handled[it.ID()] == declined }) {
		return arrival{}, nil
	}
	for _, it := range versions {
		if excluded, err := w.fetchVersion(ctx, it, ours, &arrived); excluded || err != nil {
			return arrival{}, err
		}
	}
	if arrived.bodies == nil && !slices.ContainsFunc(members, w.awaited) {
		return arrival{}, nil
	}
	manifest, ok := w.manifestOf(ours)
	if !ok {
		return arrival{}, nil
	}
	former := manifest.SpanSet()
	arrived.mergeInto(&manifest)
	arrived.span = manifest.SpanSet()
	for _, it := range members {
		if it.Revision < int64(arrived.span) {
			w.notes.Handled[it.ID()] = ""
		} else if it.Revision == int64(arrived.span) && (arrived.span != former || w.awaited(it)) {
			if err := w.fetchMembers(ctx, it, &arrived); err != nil {
				return arrival{}, err
			}
		}
	}
	return arrived, nil
}

func (w windows) fetchVersion(ctx context.Context, it *item, ours chat.Window, arrived *arrival) (excluded bool, err error) {
	state := ""
	if it.Session != "" {
		if shared, err := w.admission.shares(ctx, it.Session); err != nil {
			return false, err
		} else if !shared {
			state = unnamed
		}
	}
	if noted, handled := w.notes.Handled[it.ID()]; handled && (noted == "" || noted == state) && it.Revision <= int64(ours.LastChange()) {
		return false, nil
	}
	body, err := bodyOf[windowBody](ctx, w.downloads, it)
	if err != nil {
		return false, err
	}
	if excluded, err = w.excluded(ctx, body.Window); excluded {
		w.notes.Handled[it.ID()] = declined
	}
	arrived.bodies, arrived.handled[it.ID()] = append(arrived.bodies, body), state
	return excluded, err
}

// stateOf is noted of a list of which some turns are not here, so that it is looked at again when their session has changed.
func (w windows) stateOf(list *item) string {
	return strconv.FormatInt(w.admission.stored[list.Session].revision, 10)
}

func (w windows) awaited(list *item) bool {
	state, handled := w.notes.Handled[list.ID()]
	return !handled || (state != "" && state != w.stateOf(list))
}

// fetchMembers takes those of an item's turns that are here.
func (w windows) fetchMembers(ctx context.Context, it *item, arrived *arrival) error {
	if shared, err := w.admission.shares(ctx, it.Session); !shared || err != nil {
		delete(w.notes.Handled, it.ID())
		return err
	}
	list, err := bodyOf[journal.TurnList](ctx, w.downloads, it)
	if err != nil {
		return err
	}
	session, err := w.Catalog.Sessions.Summary(ctx, list.SessionID)
	arrived.handled[it.ID()] = w.stateOf(it)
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
	for _, window := range all {
		if err == nil && outdated(window) {
			err = w.Journal.Locked(ctx, func() error { return w.Journal.Windows.Remove(journal.RefOf(window.Window)) })
		}
	}
	ours := current(all, outdated)
	for _, arrived := range arrivals {
		if err == nil {
			err = w.save(ctx, arrived, ours[arrived.key])
		}
	}
	return errors.Join(err, w.Store.ReloadWindows(ctx))
}

// save lists the turns as unexported, of which the next update makes exports. Ours is zero for a new window.
// If the user has deleted or reopened the window, or moved its span meanwhile, it is left to the next round.
func (w windows) save(ctx context.Context, arrived arrival, ours chat.Window) error {
	manifest, ok := w.manifestOf(ours)
	if arrived.mergeInto(&manifest); !ok || manifest.SpanSet() != arrived.span || manifest.Window.LastChange() < ours.LastChange() {
		return nil
	}
	manifest.Unexported = append(manifest.Unexported, arrived.lists...)
	if err := w.unshared(ctx, &manifest); err != nil {
		return err
	}
	if err := w.Journal.Locked(ctx, func() error { return w.Journal.Windows.SaveManifest(manifest) }); err != nil {
		return err
	}
	if is := manifest.Window; is.LastChange() != ours.LastChange() || is.Name != ours.Name || is.Note != ours.Note {
		w.report.Windows++
	}
	maps.Copy(w.notes.Handled, arrived.handled)
	return nil
}
