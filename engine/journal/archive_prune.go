package journal

import (
	"errors"
	"slices"

	"cce/engine/chat"
)

// Prune removes generations that a newer one covers. A damaged one is kept in lost+found.
// Those that were thinned against them are thinned against the newest of their file.
func (s *Archives) Prune(folder string, generations []Generation, now chat.Time) (err error) {
	archive, err := s.Get(folder)
	if err != nil {
		return err
	}
	t := s.frames.newThinning(archive, now)
	defer func() { err = errors.Join(err, t.discard()) }()
	goes := func(number int) bool {
		return slices.ContainsFunc(generations, func(g Generation) bool { return g.Number() == number })
	}
	left := slices.DeleteFunc(slices.Clone(archive.Generations), func(g Generation) bool { return goes(g.Number()) })
	for i, generation := range left {
		if generation.IsThin() && (generation.base == nil || goes(generation.base.Number())) {
			if err := t.rebase(generation, newestOf(left[i+1:], generation)); err != nil {
				return err
			}
		}
	}
	for _, generation := range generations {
		t.records, t.unused = append(t.records, Record{Event: PrunedEvent, At: now, File: generation.File}), append(t.unused, generation.File)
		if !s.frames.Intact(folder, generation) {
			err = s.frames.keepGeneration(folder, generation)
		}
		if err = errors.Join(err, s.journal.Cache.dropReading(folder, generation)); err != nil {
			return err
		}
	}
	return t.commit(nil)
}

// newestOf returns the last of some generations that is a version of another's file, or nil.
func newestOf(generations []Generation, of Generation) *Generation {
	for _, generation := range slices.Backward(generations) {
		if generation.SameFile(of) && !generation.Doubtful {
			return &generation
		}
	}
	return nil
}
