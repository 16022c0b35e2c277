package journal

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
)

// Filter copies one frame's text, with as many lines, and reports whether it changed any.
// It is given a generation's frames in order.
type Filter func(to io.Writer, from io.Reader) (changed bool, err error)

// Affects reports whether a filter would change a generation. It needs no lock.
func (s *Frames) Affects(folder string, generation Generation, filter Filter) (changed bool, err error) {
	for i := 0; i < len(generation.Frames) && !changed && err == nil; i++ {
		err = s.Read(folder, generation.slice(i, i+1), func(text io.Reader) (err error) {
			changed, err = filter(io.Discard, text)
			return err
		})
	}
	return changed, err
}

// Revise replaces a generation with a filtered copy.
func (s *Frames) Revise(folder string, generation Generation, filter Filter, now chat.Time) error {
	revised, err := s.recompress(folder, generation, filter, nil)
	if err != nil {
		return err
	}
	return s.replaceGeneration(folder, generation, revised, now)
}

// ReviseTitles replaces each of an archive's outside titles with what revise makes of it.
func (s *Frames) ReviseTitles(folder string, revise func(string) string) error {
	return s.writer.update(map[string]edit{seenOf(folder): revising(func(record *Record) bool {
		before := record.Title
		if record.Title = revise(before); record.Title != before {
			record.Revision = record.NextRevision()
		}
		return record.Title != before
	})})
}

// RemoveCopies removes what an archive's folder holds beside its generations: the files that no
// record names, the damaged files that were kept and, unless it is still damaged, the rescued exports.
func (s *Frames) RemoveCopies(folder string) error {
	archive, err := s.archives.Get(folder)
	names, listErr := s.reader.names(ArchivePath(folder))
	if err = errors.Join(err, listErr); err != nil {
		return err
	}
	broken, err := s.Broken(folder)
	for _, name := range names {
		isCopy := strings.HasSuffix(name, generationSuffix) || (strings.HasPrefix(name, "rescued") && len(broken) == 0)
		if isCopy && !slices.ContainsFunc(archive.Generations, func(g Generation) bool { return g.File == name }) {
			err = errors.Join(err, s.writer.removeAll(path.Join(ArchivePath(folder), name)))
		}
	}
	return errors.Join(err, s.disk.journal.Cache.dropReadings(folder), s.writer.removeAll(path.Join(lostAndFound, ArchivePath(folder))))
}

// packed is a generation in memory.
type packed struct {
	frames []Record
	data   []byte
}

func (p *packed) add(frame Record, write func(io.Writer) error) error {
	stored := bytes.NewBuffer(p.data)
	encoder := takeEncoder()
	defer releaseEncoder(encoder)
	encoder.Reset(stored)
	err := errors.Join(write(encoder), encoder.Close())
	if err == nil && p.frames == nil {
		var label []byte
		frame.From = 0
		label, err = labelOf(frame)
		stored.Write(label)
	}
	frame.End, frame.SHA256 = int64(stored.Len()), Sum(stored.Bytes()[len(p.data):])
	p.frames, p.data = append(p.frames, frame), stored.Bytes()
	return err
}

func (s *Frames) recompress(folder string, generation Generation, filter Filter,
	replacements map[int]Replacement) (revised packed, err error) {
	for i, frame := range generation.Frames {
		changed := false
		frame.Thin = nil
		err = revised.add(frame, func(to io.Writer) error {
			use := func(text io.Reader) (err error) {
				changed, err = filter(to, text)
				return err
			}
			if later, ok := replacements[i]; ok {
				frame.Revision = later.Revision
				return use(bytes.NewReader(later.Text))
			}
			return s.Read(folder, generation.Frame(i), use)
		})
		if err != nil {
			break
		}
		if changed {
			frame.Revision = frame.NextRevision()
		}
		revised.frames[i].Revision = frame.Revision
	}
	return revised, err
}

// replaceGeneration puts a new file in a generation's place among the records, and then removes its own. In the same
// step those that were thinned against it are thinned against the new one. If it was thin, it is then made so again.
func (s *Frames) replaceGeneration(folder string, old Generation, revised packed, now chat.Time) (err error) {
	archive, err := s.archives.Get(folder)
	if err != nil {
		return err
	}
	number, err := s.lastNumber(archive)
	if err != nil {
		return err
	}
	next := Generation{File: fileName(number+1, 0, old.File), Origin: old.Origin, Frames: revised.frames, base: old.base}
	for i := range next.Frames {
		next.Frames[i].Session, next.Frames[i].File, next.Frames[i].Workspace = archive.Session, next.File, old.Workspace
	}
	err = errors.Join(s.disk.journal.Cache.dropReadings(folder), s.disk.replace(path.Join(ArchivePath(folder), next.File), revised.data))
	if err != nil {
		return err
	}
	t := s.newThinning(archive, now)
	t.unused, t.moved = []string{old.File}, true
	defer func() { err = errors.Join(err, t.discard()) }()
	for _, g := range archive.Generations {
		if g.IsThin() && g.Number() != old.Number() && ((g.base == nil && g.SameFile(old)) || g.Frames[0].Thin.Base == old.Number()) {
			if err := t.rebase(g, &next); err != nil {
				return err
			}
		}
	}
	t.records = append(t.records, Record{Event: PrunedEvent, At: now, File: old.File})
	if err := t.commit(inPlaceOf(old, next.Frames)); err != nil || old.base == nil || next.IsThin() {
		return err
	}
	if archive, err = s.archives.Get(folder); err != nil {
		return err
	}
	for _, base := range archive.Generations {
		if base.Number() == old.base.Number() {
			return s.Thin(archive, []Pair{{next, base}}, now, func(commit func() error) error { return commit() })
		}
	}
	return nil
}

// inPlaceOf is the edit that puts records where those of a generation's frames and moves are, under any name that it has had.
func inPlaceOf(old Generation, records []Record) edit {
	isOld := func(line []byte) bool {
		var record Record
		return json.Unmarshal(line, &record, encoding) == nil && (record.Event == FrameEvent || record.Event == MovedEvent) &&
			(record.File == old.File || (old.Number() > 0 && generationNumber(record.File) == old.Number()))
	}
	return func(text []byte) ([]byte, error) {
		at := 0
		for line := range bytes.Lines(text) {
			if isOld(line) {
				break
			}
			at += len(line)
		}
		before, err := appending(records)(slices.Clip(text[:at]))
		return append(before, withoutLines(text[at:], isOld)...), err
	}
}
