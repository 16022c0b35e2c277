package store

import (
	"path"
	"slices"

	"cce/engine/journal"
)

// RepeatsNotes is the folder of the notes that name archives to look through for repeats of private text.
// What a prompt hid may be repeated in an earlier draft, the chat's transcript or a title that is kept
// elsewhere, and any of those can be stored first.
const RepeatsNotes = "repeats"

// HidesText reports whether private text was removed from a generation.
func HidesText(generation journal.Generation) bool { return generation.Last().Private }

// NoteRepeats leaves such a note if an archive has private text, or has just been read without a redacted secret.
func (a *Archives) NoteRepeats(archive journal.Archive) error {
	if !slices.ContainsFunc(archive.Generations, func(g journal.Generation) bool { return HidesText(g) || g.Last().Secret }) {
		return nil
	}
	return a.Journal.Notes().WriteJSON(path.Join(RepeatsNotes, archive.Folder), a.Home.Now())
}
