package store

import (
	"io"
	"slices"
	"sync"

	"cce/engine/capture"
	"cce/engine/journal"
	"cce/engine/recent"
	"cce/engine/source"
	"cce/engine/textfile"
)

// RecentReadings keeps the readings of the logs that are being worked in, so that only a new turn's bytes are
// parsed. One is used only while the stored bytes are the same, so it hides no damage to the archive.
type RecentReadings struct {
	journal *journal.Journal
	// release is the version of the program, which reads no other's checkpoints.
	release string

	finding sync.Mutex
	// byPath goes by the path of a generation's file, or of a source.
	byPath *recent.Cache[*recentReading]
}

// maxRecentBytes bounds the source text that is kept, but for a few large logs. It takes two to three times as much memory.
const maxRecentBytes = 24 << 20

// NewRecentReadings returns the readings of a journal, for a release of the program.
func NewRecentReadings(j *journal.Journal, release string) *RecentReadings {
	return &RecentReadings{journal: j, release: release, byPath: recent.New[*recentReading](maxRecentBytes)}
}

// recentReading is a log as far as it has been parsed.
type recentReading struct {
	mu sync.Mutex
	progress
}

// with runs use as the only user of the reading of a path.
func (r *RecentReadings) with(path string, options source.Options, use func(*progress)) {
	r.finding.Lock()
	found := r.byPath.Get(path)
	if found == nil {
		found = &recentReading{}
		r.byPath.Put(path, found, 0)
	}
	r.finding.Unlock()
	found.mu.Lock()
	defer found.mu.Unlock()
	if found.options.Path != options.Path || found.options.Folder != options.Folder {
		found.progress = progress{options: options}
	}
	use(&found.progress)
	size := found.size
	if found.rest != nil {
		size = found.rest.Size()
	}
	r.byPath.Put(path, found, size)
}

func (r *RecentReadings) withGeneration(folder string, generation journal.Generation, use func(*progress)) {
	r.with(r.pathOf(folder, generation), optionsOf(generation), use)
}

func (r *RecentReadings) pathOf(folder string, generation journal.Generation) string {
	return r.journal.Path(journal.ArchivePath(folder), generation.File)
}

// Has reports whether a generation has been read lately, or has a checkpoint.
func (r *RecentReadings) Has(folder string, generation journal.Generation) bool {
	return r.byPath.Get(r.pathOf(folder, generation)) != nil ||
		(generation.Last().To >= capture.LargeLog && r.journal.Cache.HasReplay(folder, generation.File))
}

func optionsOf(generation journal.Generation) source.Options {
	return source.Options{Path: generation.Path, Folder: generation.Workspace.Folder()}
}

// Expect does beforehand what a new frame of a generation needs: it compares the stored bytes with those that were read.
// It takes no lock, and replays nothing.
func (r *RecentReadings) Expect(folder string, generation journal.Generation) {
	r.withGeneration(folder, generation, func(p *progress) {
		if !r.overtaken(p, folder, generation) {
			r.compare(p, folder, generation)
			p.compared = true
		}
	})
}

// overtaken reports whether p has read frames that were stored after the caller looked at the generation.
func (r *RecentReadings) overtaken(p *progress, folder string, generation journal.Generation) bool {
	if p.upTo.End <= generation.Last().End {
		return false
	}
	archive, err := r.journal.Archives.Get(folder)
	return err == nil && slices.ContainsFunc(archive.Generations, func(now journal.Generation) bool {
		return now.File == generation.File && now.Last().End >= p.upTo.End
	})
}

// compare leaves p at a checkpoint that the generation's bytes bear out, which may be their start.
func (r *RecentReadings) compare(p *progress, folder string, generation journal.Generation) {
	if p.upTo.End == 0 {
		*p = r.restored(folder, generation)
	}
	// Whatever keeps the reading from going on will be met again, and reported, from the start.
	if p.upTo.End > 0 && r.journal.Frames.Compare(folder, generation, p.upTo) != nil {
		*p = progress{options: p.options}
	}
}

// Ahead returns the reading that a generation will have with a frame, which may be nil. It has turns only on request.
func (r *RecentReadings) Ahead(folder string, generation journal.Generation, next *journal.Staged, withTurns bool) (read Parsed) {
	r.withGeneration(folder, generation, func(p *progress) {
		read.Reading = p.reading
		// The frame of a caller that was overtaken will not be stored, so the later reading does as well.
		if !r.overtaken(p, folder, generation) {
			if !p.compared {
				r.compare(p, folder, generation)
			}
			read = r.read(p, folder, generation, next)
			p.compared = read.Err == nil
		}
		read.Reading.Turns, read.Reading.Dropped = nil, nil
		if withTurns {
			read.Reading.Turns, read.Reading.Dropped = slices.Clone(p.reading.Turns), slices.Clone(p.reading.Dropped)
		}
	})
	return read
}

// Parse returns the reading of a generation that has just grown, or whose session has. The caller holds the derive lock.
// An error is the failure to save a checkpoint, and leaves the reading as good.
func (r *RecentReadings) Parse(folder string, generation journal.Generation) (read Parsed, err error) {
	r.withGeneration(folder, generation, func(p *progress) {
		if !p.compared {
			r.compare(p, folder, generation)
		}
		read, p.compared = r.read(p, folder, generation, nil), false
		noteSeen(generation, read.Reading)
		if read.Err == nil && p.wantsCheckpoint() {
			p.unsaved, err = 0, r.save(folder, generation, p)
		}
	})
	return read, err
}

func (r *RecentReadings) read(p *progress, folder string, generation journal.Generation, next *journal.Staged) Parsed {
	return p.retried(func() (err error) {
		p.upTo, err = r.journal.Frames.ReadFrom(folder, generation, p.upTo, func(stored io.Reader) error {
			return next.Text(func(unstored io.Reader) error { return p.goOn(stored, unstored) })
		})
		return err
	})
}

// Source returns the reading of a source file as it is, for one that is not archived or not yet. Its turns must not be changed.
func (r *RecentReadings) Source(path string, file io.ReaderAt, size int64) (read Parsed) {
	r.with(path, source.Options{Path: path}, func(p *progress) {
		read = p.retried(func() error { return p.goOn(io.MultiReader(), textfile.Decode(io.NewSectionReader(file, 0, size))) })
	})
	return read
}

// Clear drops every reading, and removes the checkpoints.
func (r *RecentReadings) Clear() error {
	r.byPath.Clear()
	return r.journal.Cache.ClearReplays()
}
