package remote

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/remote/pack"
)

// windows is the part of a round that carries the closed windows. A machine merges every version of one into its own, and sends
// the result if that is new. A window's turns are the union of those that any machine has given it since its span was last set.
// Each machine writes the exports itself.
type windows struct{ *round }

// windowBody is a manifest without its turns, which travel as a journal.TurnList for each session.
type windowBody struct {
	Window     chat.Window       `json:"window"`
	Edits      journal.Edits     `json:"edits,omitzero"`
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
	for _, it := range slices.Concat(w.index.byKind[pack.Window], w.index.byKind[pack.Members]) {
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
	key, revision := keyOfWindow(manifest.Window.ID), int64(manifest.SpanSet())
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
	if err := w.unshared(ctx, &manifest); err != nil {
		return err
	}
	window := manifest.Window.Window
	text, err := json.Marshal(windowBody{Window: window, Edits: manifest.Edits}, pack.Encoding)
	version := pack.Item{Kind: pack.Window, Key: key, Version: pack.Hash(string(text)), Revision: int64(window.LastChange())}
	if window.NamedAfter != "" {
		version.Session = hashOfSession(window.NamedAfter)
	}
	if err != nil || (sent[version.ID()] && unsent == nil) {
		return err
	}
	if excluded, err := w.excluded(ctx, window); excluded || err != nil {
		return err
	}
	for i, it := range unsent {
		if err := add(w.outbox, it, lists[i]); err != nil {
			return err
		}
	}
	if sent[version.ID()] {
		return nil
	}
	return add(w.outbox, version, windowBody{window, manifest.Edits, manifest.CCEVersion, manifest.Telemetry})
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
