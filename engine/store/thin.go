package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/journal"
)

// Thin stores the superseded generations of an archive without what a later one has, and returns the archive as it
// then is. The caller holds the derive lock.
func (a *Archives) Thin(ctx context.Context, archive journal.Archive, read Readings) (journal.Archive, error) {
	var pairs []journal.Pair
	for i, older := range archive.Generations {
		if older.IsThin() {
			continue
		}
		at := slices.IndexFunc(archive.Generations[i+1:], func(later journal.Generation) bool {
			return later.SameFile(older) && succeeds(read.Of(a, archive.Folder, later), read.Of(a, archive.Folder, older))
		})
		if at < 0 {
			continue
		}
		if pair := (journal.Pair{Older: older, Later: archive.Generations[i+1+at]}); pair.Worthwhile() {
			pairs = append(pairs, pair)
		}
	}
	if pairs == nil {
		return archive, nil
	}
	err := a.Journal.Frames.Thin(archive, pairs, a.Home.Now(), func(commit func() error) error { return a.Journal.Locked(ctx, commit) })
	// If the disk is full, or the cache was deleted with the scratch files, the next change tries again.
	if UnlessRefused(err) != nil && !errors.Is(err, fs.ErrNotExist) {
		return archive, err
	}
	return a.reload(archive, read)
}

// succeeds reports whether a generation is the chat's next state, rather than a file that was blanked or caught half written.
func succeeds(later, older Parsed) bool {
	firstHalf, _, _ := strings.Cut(chat.CutShort, ";") // some parsers give only that
	cutShort := slices.Contains(later.Reading.Warnings, chat.CutShort) || slices.Contains(later.Reading.Warnings, firstHalf)
	return later.Err == nil && !cutShort && (len(later.Reading.Turns) > 0 || (older.Err == nil && len(older.Reading.Turns) == 0))
}

// reload reads an archive's records again, after some of its generations were given other files. Their readings still hold.
func (a *Archives) reload(before journal.Archive, read Readings) (journal.Archive, error) {
	// What could not be read may now have a sound base.
	maps.DeleteFunc(read, func(key ReadingKey, parsed Parsed) bool { return key.Folder == before.Folder && isBroken(parsed.Err) })
	keys := map[int]ReadingKey{}
	for _, generation := range before.Generations {
		keys[generation.Number()] = KeyOf(before.Folder, generation)
	}
	archive, err := a.Journal.Archives.Get(before.Folder)
	for _, generation := range archive.Generations {
		key := KeyOf(archive.Folder, generation)
		if _, known := read[key]; !known {
			if parsed, found := read[keys[generation.Number()]]; found {
				read[key] = parsed
			}
		}
	}
	return archive, err
}
