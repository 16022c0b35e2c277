package store

import (
	"errors"

	"cce/engine/journal"
)

// Revise replaces the generations of an archive that a filter changes. The caller keeps
// writers out, and calls FinishPurges afterwards. A damaged generation stays as it is.
func (a *Archives) Revise(archive journal.Archive, filterOf func(journal.Generation) journal.Filter) error {
	for _, generation := range archive.Generations {
		if !a.Affects(archive.Folder, generation, filterOf) {
			continue
		}
		if err := a.Journal.Cache.BeginPurge([]string{archive.Folder}); err != nil {
			return err
		}
		err := a.Journal.Frames.Revise(archive.Folder, generation, filterOf(generation), a.Home.Now())
		if _, broken := errors.AsType[*journal.BrokenError](err); err != nil && !broken {
			return err
		}
	}
	return nil
}

// Affects reports whether a filter would change a generation.
func (a *Archives) Affects(folder string, generation journal.Generation, filterOf func(journal.Generation) journal.Filter) bool {
	changed, err := a.Journal.Frames.Affects(folder, generation, filterOf(generation))
	return changed && err == nil // what cannot be read is named by verify, or as its session's warning
}
