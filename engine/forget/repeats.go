package forget

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"cce/engine/capture"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/store"
)

// RemoveRepeats removes the repeats of private text, and the first pieces of redacted secrets, from the archives
// that store.RepeatsNotes names. The caller calls FinishPurges afterwards.
func (s *Scrubber) RemoveRepeats(ctx context.Context) error {
	var notes []string
	err := s.Journal.Notes().Walk(store.RepeatsNotes, func(name string, _ fs.FileInfo) { notes = append(notes, name) })
	for _, note := range notes {
		err = errors.Join(err, s.Store.Exclusively(ctx, func() error {
			archive, err := s.Journal.Archives.Get(path.Base(note))
			if known := s.Archives.Redactors.Hidden(ctx, archive, store.HidesText); err == nil && !known.Empty() {
				err = s.redact(archive, known, func(g journal.Generation) bool {
					return s.mayRepeat(archive.Folder, g, known) && !s.awaitsScrub(archive, g)
				})
			}
			if err == nil {
				err = s.removePieces(ctx, archive.Folder)
			}
			if err != nil {
				return err
			}
			return s.Journal.Notes().Remove(note)
		}))
	}
	return err
}

// removePieces removes what was stored of a redacted secret before its source had all of it.
func (s *Scrubber) removePieces(ctx context.Context, folder string) error {
	redactor, err := s.Journal.Redactor()
	if err != nil || redactor == nil {
		return err
	}
	archive, err := s.Journal.Archives.Get(folder)
	values := capture.Secrets(ctx, archive, redactor)
	if err != nil || values.Empty() {
		return err
	}
	return s.Archives.Revise(archive, func(generation journal.Generation) journal.Filter {
		return s.Journal.Frames.PiecesIn(folder, generation, values).Filter(nil)
	})
}

// awaitsScrub reports whether a generation is an earlier version of a file with private text, and still has that text in its tags.
// An earlier release stored it, so only the user can have it redacted.
func (s *Scrubber) awaitsScrub(archive journal.Archive, generation journal.Generation) bool {
	hides := func(g journal.Generation) bool { return store.HidesText(g) && g.SameFile(generation) }
	tagged := func(journal.Generation) journal.Filter { return capture.Redaction(private.Known{}) }
	return !store.HidesText(generation) && slices.ContainsFunc(archive.Generations, hides) &&
		s.Archives.Affects(archive.Folder, generation, tagged)
}

// redact removes private text and the repeats of what is known from an archive's titles and some of its generations.
func (s *Scrubber) redact(archive journal.Archive, known private.Known, wanted func(journal.Generation) bool) error {
	if repeatsIn(archive.Titles, known) {
		if err := s.Journal.Cache.BeginPurge([]string{archive.Folder}); err != nil {
			return err
		}
		if err := s.Journal.Frames.ReviseTitles(archive.Folder, known.Remove); err != nil {
			return err
		}
	}
	archive.Generations = slices.DeleteFunc(slices.Clone(archive.Generations), func(g journal.Generation) bool { return !wanted(g) })
	return s.Archives.Revise(archive, func(journal.Generation) journal.Filter { return capture.Redaction(known) })
}

func repeatsIn(titles []journal.Record, known private.Known) bool {
	return slices.ContainsFunc(titles, func(record journal.Record) bool { return known.Remove(record.Title) != record.Title })
}
