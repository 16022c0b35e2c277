package remote

import (
	"context"
	"slices"

	"cce/engine/chat"
)

// baseOfUnsent returns the version that this machine went on to edit, if the remote does not have that edit yet.
func (w windows) baseOfUnsent(ours chat.Window, versions []*item) (base *item) {
	for _, it := range versions {
		if it.Revision == int64(ours.LastChange()) {
			return nil
		}
		if state, handled := w.notes.Handled[it.ID()]; handled && state == "" && (base == nil || it.outranks(base)) {
			base = it
		}
	}
	if base == nil || base.Revision > int64(ours.LastChange()) {
		return nil
	}
	return base
}

// mergeInto makes of an arriving window a new version, which also has what this machine changed since a base.
func (w windows) mergeInto(ctx context.Context, arrived *arrival, base *item, ours chat.Window) error {
	body, err := bodyOf[windowBody](ctx, w.downloads, base)
	if err != nil {
		return err
	}
	was, theirs := body.Window, arrived.body.Window
	// keepsOurs reports whether this machine's value of a field counts.
	keepsOurs := func(same func(a, b chat.Window) bool) bool {
		return !same(was, ours) && (same(was, theirs) || ours.LastChange() > theirs.LastChange())
	}
	merged := theirs
	if keepsOurs(func(a, b chat.Window) bool { return a.Started == b.Started && a.Closed == b.Closed }) {
		merged, arrived.ownSpan = ours, true
		merged.Name, merged.NamedAfter, merged.Note = theirs.Name, theirs.NamedAfter, theirs.Note
	}
	if keepsOurs(func(a, b chat.Window) bool { return a.Name == b.Name }) {
		merged.Name, merged.NamedAfter = ours.Name, ours.NamedAfter
	}
	if keepsOurs(func(a, b chat.Window) bool { return a.Note == b.Note }) {
		merged.Note = ours.Note
	}
	both := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ours.LeftOut, theirs.LeftOut))))
	merged.LeftOut = slices.DeleteFunc(both, func(id string) bool {
		return slices.Contains(was.LeftOut, id) && (!slices.Contains(ours.LeftOut, id) || !slices.Contains(theirs.LeftOut, id))
	})
	merged.Changed = max(ours.LastChange(), theirs.LastChange()) + 1
	arrived.body.Window, arrived.merged = merged, int64(ours.LastChange())
	return nil
}
