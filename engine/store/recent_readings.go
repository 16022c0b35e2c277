package store

import (
	"errors"
	"io"
	"slices"
	"sync"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/source"
	"cce/engine/textfile"
)

// recentReading is a generation as far as it has been parsed.
type recentReading struct {
	// path is that of the generation's file, and source that of the file it copies.
	path, source string
	upTo         journal.Checkpoint
	reading      chat.Reading
	// rest is nil unless the reading can be continued.
	rest source.Continuation
	size int64
}

// RecentReadings keeps the readings of the sessions that are being worked in, so
// that only a new turn's bytes are parsed. One is used only
// while the stored bytes are the same, so it hides no damage to the archive.
type RecentReadings struct {
	mu sync.Mutex
	// kept is sorted with the latest last.
	kept []*recentReading
}

// maxRecentBytes bounds the source text that is kept, which takes two to three times as much memory.
const maxRecentBytes = 24 << 20

// Clear drops every reading.
func (r *RecentReadings) Clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = nil
}

// take removes the reading of a generation's file, and returns it or nil.
func (r *RecentReadings) take(path string) *recentReading {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.kept, func(kept *recentReading) bool { return kept.path == path })
	if at < 0 {
		return nil
	}
	taken := r.kept[at]
	r.kept = slices.Delete(r.kept, at, at+1)
	return taken
}

// put keeps a reading, and drops the oldest ones to make room for it.
func (r *RecentReadings) put(latest *recentReading) {
	if latest.size > maxRecentBytes {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = append(r.kept, latest)
	var size int64
	for i, kept := range slices.Backward(r.kept) {
		if size += kept.size; size > maxRecentBytes {
			r.kept = slices.Delete(r.kept, 0, i+1)
			break
		}
	}
}

// ParseActive is parse for a session that has just grown, and is likely to again.
func (a *Archives) ParseActive(folder string, generation journal.Generation) Parsed {
	path := a.Journal.Path(journal.ArchivePath(folder), generation.File)
	recent := a.Recent.take(path)
	// Whatever kept the reading from going on will be met again, and reported, from the start.
	if recent == nil || recent.source != generation.Path || recent.goOn(a.Journal, folder, generation) != nil {
		recent = &recentReading{path: path, source: generation.Path}
		if err := recent.start(a.Journal, folder, generation); err != nil {
			return Parsed{Err: BrokenFirst(err)}
		}
	}
	if recent.size = generation.Last().To; recent.rest != nil {
		recent.size = recent.rest.Size()
	}
	// The caller notes in its turns when they were seen.
	reading := recent.reading
	reading.Turns, reading.Dropped = slices.Clone(reading.Turns), slices.Clone(reading.Dropped)
	a.Recent.put(recent)
	return Parsed{Reading: reading}
}

func (r *recentReading) start(j *journal.Journal, folder string, generation journal.Generation) (err error) {
	r.upTo, err = j.Frames.ReadFrom(folder, generation, journal.Checkpoint{}, func(stored io.Reader) (err error) {
		r.reading, r.rest, err = source.Follow(textfile.Decode(stored), source.Options{Path: r.source})
		return err
	})
	return err
}

var errCannotGoOn = errors.New("the reading cannot be continued")

func (r *recentReading) goOn(j *journal.Journal, folder string, generation journal.Generation) (err error) {
	grown := generation.Last().End != r.upTo.End
	if grown && (r.rest == nil || !r.rest.CanGoOn()) {
		return errCannotGoOn
	}
	// A source with a byte order mark gains no frame, so this one needs no decoding.
	r.upTo, err = j.Frames.ReadFrom(folder, generation, r.upTo, func(gained io.Reader) (err error) {
		if grown {
			r.reading, err = r.rest.Read(gained)
		}
		return err
	})
	return err
}
