package journal

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"cce/engine/chat"
)

// Run is frames of another journal's generation that are being staged. It ends in Entry or Discard.
type Run struct {
	staged *Staged
	folder string
	// base is the generation that it continues, if it has a File.
	base   Generation
	frames []Record
	filter Filter
}

// StageRun starts a run that continues a generation, or that is a new one if base is zero. It needs no lock.
func (j *Journal) StageRun(folder string, base Generation) (*Run, error) {
	staged, err := j.Stage()
	if err != nil {
		return nil, err
	}
	return &Run{staged: staged, folder: folder, base: base, filter: staged.Redactor().Filter()}, nil
}

// Add adds a frame, without what the journal's marks redact.
func (r *Run) Add(frame Record, text io.Reader) error {
	s, start := r.staged, r.staged.size
	frame.Thin, frame.Was = nil, ""
	changed, err := r.filter(s, text)
	if changed {
		frame.Revision = frame.NextRevision()
	}
	if err = errors.Join(err, s.endFrame()); err == nil && start == 0 && r.base.File == "" {
		err = s.addLabel(frame)
	}
	frame.End, frame.SHA256 = s.size, s.digest()
	r.frames = append(r.frames, frame)
	s.sum.Reset()
	s.encoder.Reset(s.buffer)
	return err
}

// Read passes the text of the whole generation to use, as it will be with the run.
func (r *Run) Read(use func(io.Reader) error) error {
	added := bufio.NewReader(io.NewSectionReader(r.staged.file, 0, r.staged.size))
	if r.base.File == "" {
		return decompress(added, use)
	}
	return r.staged.journal.Frames.ReadStored(r.folder, r.base, func(stored io.Reader) error {
		return decompress(io.MultiReader(stored, added), use)
	})
}

// Discard gives the run up.
func (r *Run) Discard() error { return r.staged.Discard() }

// Entry ends a run that has frames.
func (r *Run) Entry() *Entry {
	r.staged.release()
	entry := &Entry{Record: r.frames[0], Staged: r.staged, run: r}
	entry.File = r.base.File
	return entry
}

// stillHas reports whether a generation is there, and has gained no frame.
func (a Archive) stillHas(generation Generation) bool {
	return slices.ContainsFunc(a.Generations, func(g Generation) bool {
		return g.File == generation.File && g.Last().End == generation.Last().End
	})
}

// records returns those that commit an entry which has been stored.
func (e *Entry) records() []Record {
	if e.run == nil {
		return []Record{e.Record}
	}
	records := slices.Clone(e.run.frames)
	for i := range records {
		records[i].File, records[i].End = e.File, records[i].End+e.End-e.Staged.size
	}
	return records
}

// Replacement is a later revision of a frame.
type Replacement struct {
	Revision int
	Text     []byte
}

// Replace puts later revisions in the place of some of a generation's frames, by their places in it.
// A damaged file is kept in lost+found. It does nothing if the generation has since grown or gone.
func (s *Frames) Replace(folder string, generation Generation, replacements map[int]Replacement, now chat.Time) error {
	archive, err := s.archives.Get(folder)
	if err != nil || !archive.stillHas(generation) {
		return err
	}
	redactor, err := s.disk.journal.Redactor()
	if err == nil && s.Inspect(folder, generation).Fault != nil {
		err = s.keepGeneration(folder, generation)
	}
	if err != nil {
		return err
	}
	revised, err := s.recompress(folder, generation, redactor.Filter(), replacements)
	if err != nil {
		return err
	}
	return s.replaceGeneration(folder, generation, revised, now)
}

// ReplaceTitle puts a later revision in the place of an outside title.
func (s *Frames) ReplaceTitle(folder string, later Record) error {
	return s.writer.update(map[string]edit{seenOf(folder): revising(func(record *Record) bool {
		same := record.Event == TitleEvent && record.Machine == later.Machine && record.Path == later.Path && record.order() == later.order()
		if same {
			record.Title, record.Revision = later.Title, later.Revision
		}
		return same
	})})
}

// Frame returns one of a generation's frames as a generation of its own.
func (g Generation) Frame(place int) Generation { return g.slice(place, place+1) }
