package engine

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"cce/engine/capture"
	"cce/engine/journal"
	"cce/engine/private"
)

// What a prompt hid may be repeated in an earlier draft, the chat's transcript or a title that is kept
// elsewhere, and any of those can be stored first. A note for each such archive says that it has to be looked through.
const repeatsNotes = "repeats"

func hidesText(generation journal.Generation) bool { return generation.Last().Private }

// noteRepeats leaves that note if an archive has private text.
func (e *Engine) noteRepeats(archive journal.Archive) error {
	if !slices.ContainsFunc(archive.Generations, hidesText) {
		return nil
	}
	return e.journal.Notes().WriteJSON(path.Join(repeatsNotes, archive.Folder), e.Now())
}

// removeRepeats works through the notes. The caller calls finishPurges afterwards.
func (e *Engine) removeRepeats(ctx context.Context) error {
	var notes []string
	err := e.journal.Notes().Walk(repeatsNotes, func(name string, _ fs.FileInfo) { notes = append(notes, name) })
	for _, note := range notes {
		err = errors.Join(err, e.exclusively(ctx, func() error {
			archive, err := e.journal.Archive(path.Base(note))
			if known := capture.Hidden(archive, hidesText); err == nil && !known.Empty() {
				err = e.redact(archive, known, func(g journal.Generation) bool { return !isVersionOfHiding(archive, g) })
			}
			if err != nil {
				return err
			}
			return e.journal.Notes().Remove(note)
		}))
	}
	return err
}

// isVersionOfHiding reports whether a generation is an earlier version of a file with private text.
// An earlier release stored it, so only the user can have it redacted.
func isVersionOfHiding(archive journal.Archive, generation journal.Generation) bool {
	return !hidesText(generation) && slices.ContainsFunc(archive.Generations, func(g journal.Generation) bool { return hidesText(g) && g.SameFile(generation) })
}

// redact removes private text and the repeats of what is known from an archive's titles and some of its generations.
func (e *Engine) redact(archive journal.Archive, known private.Known, wanted func(journal.Generation) bool) error {
	if repeatsIn(archive.Titles, known) {
		if err := e.journal.BeginPurge([]string{archive.Folder}); err != nil {
			return err
		}
		if err := e.journal.ReviseTitles(archive.Folder, known.Remove); err != nil {
			return err
		}
	}
	archive.Generations = slices.DeleteFunc(slices.Clone(archive.Generations), func(g journal.Generation) bool { return !wanted(g) })
	return e.revise(archive, func(journal.Generation) journal.Filter { return capture.Redaction(known) })
}

func repeatsIn(titles []journal.Record, known private.Known) bool {
	return slices.ContainsFunc(titles, func(record journal.Record) bool { return known.Remove(record.Title) != record.Title })
}
