package store

import (
	"path"
	"slices"

	"cce/engine/journal"
)

// What a prompt hid may be repeated in an earlier draft, the chat's transcript or a title that is kept
// elsewhere, and any of those can be stored first. A note for each such archive says that it has to be looked through.
const RepeatsNotes = "repeats"

func HidesText(generation journal.Generation) bool { return generation.Last().Private }

// NoteRepeats leaves that note if an archive has private text.
func (a *Archives) NoteRepeats(archive journal.Archive) error {
	if !slices.ContainsFunc(archive.Generations, HidesText) {
		return nil
	}
	return a.Journal.Notes().WriteJSON(path.Join(RepeatsNotes, archive.Folder), a.Home.Now())
}
