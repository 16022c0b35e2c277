package journal

import (
	"bytes"
	"maps"
	"slices"

	"cce/engine/journal/internal/checksums"
	"cce/engine/result"
)

// A log that is saved often has many records, and one more frame has them read several times.
// So they are remembered from this size on, and up to the other in all, in bytes.
const (
	minRecentRecords = 8 << 10
	maxRecentRecords = 6 << 20
)

// recentArchive is a sound seen.jsonl, and what its records gave. It is never changed.
type recentArchive struct {
	text    []byte
	sum     checksums.Sum
	archive Archive
}

// remember keeps an archive that has no damage, before its copies are sorted.
func (s *Archives) remember(archive Archive, file storedFile) {
	if file.condition == sound && file.intact() && !file.entry.Pending && len(file.raw) >= minRecentRecords &&
		bytes.HasPrefix(file.raw, []byte("{")) && bytes.HasSuffix(file.raw, []byte("\n")) && bytes.Equal(file.raw, file.content) {
		s.recent.Put(archive.Folder, &recentArchive{file.raw, file.entry.Is, archive.clone()}, int64(len(file.raw)))
	}
}

// getRecent is Get for a folder whose records are sound, and start with those that are remembered. It reports false for any other.
func (s *Archives) getRecent(folder string) (archive Archive, ok bool) {
	known := s.recent.Get(folder)
	if known == nil {
		return archive, false
	}
	revision := s.Revision(folder)
	entry, _, err := s.sums.Entry(seenOf(folder))
	if err != nil || len(entry.Lost) > 0 {
		return archive, false
	}
	archive = known.archive.clone()
	if entry.Is == known.sum {
		raw, err := s.reader.readFile(seenOf(folder))
		ok = err == nil && bytes.Equal(raw, known.text)
	} else {
		ok = s.addLater(&archive, known.text)
	}
	archive.Revision, archive.self = revision, s.journal.ID()
	archive.sortCopies()
	archive.linkBases()
	return archive, ok && archive.self == known.archive.self
}

// addLater applies the records that follow some text, and reports false if they are not all that has changed.
func (s *Archives) addLater(archive *Archive, text []byte) bool {
	file, err := s.reader.load(seenOf(archive.Folder))
	later, ok := bytes.CutPrefix(file.content, text)
	if !ok || err != nil || file.condition != sound || !file.intact() || (len(later) > 0 && later[0] != '{') {
		return false
	}
	err = scanLines(s.journal, storedFile{content: later}, func(record Record) { archive.apply(record) }, func(result.Problem) { ok = false })
	if ok = ok && err == nil; ok {
		s.remember(*archive, file)
	}
	return ok
}

// clone returns an archive that records can be applied to apart.
func (a Archive) clone() Archive {
	a.hashes, a.pruned, a.latest, a.history = maps.Clone(a.hashes), maps.Clone(a.pruned), maps.Clone(a.latest), maps.Clone(a.history)
	a.Generations, a.Titles = slices.Clone(a.Generations), slices.Clone(a.Titles)
	for i := range a.Generations {
		a.Generations[i].Frames = slices.Clip(a.Generations[i].Frames)
	}
	return a
}
