package journal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"

	"cce/engine/chat"
	"cce/engine/redact"
)

// Holds reports whether a folder's titles or generations have something to redact. It needs no lock.
func (s *Frames) Holds(folder string, redactor *redact.Redactor) (bool, error) {
	archive, err := s.archives.Get(folder)
	if err != nil {
		return false, err
	}
	files, err := s.filesHolding(archive, redactor)
	return len(files) > 0 || titlesHold(archive, redactor), err
}

// Redact rewrites them, damaged ones too. RemoveCopies is left to remove the files that no record names.
func (s *Frames) Redact(folder string, redactor *redact.Redactor, now chat.Time) error {
	if err := s.redactPieces(folder, redactor, now); err != nil {
		return err
	}
	archive, err := s.archives.Get(folder)
	if err != nil {
		return err
	}
	files, err := s.filesHolding(archive, redactor)
	for _, generation := range archive.Generations {
		if err == nil && slices.Contains(files, generation.File) {
			err = s.redactGeneration(folder, generation, redactor, now)
		}
	}
	if err != nil || !titlesHold(archive, redactor) {
		return err
	}
	return s.ReviseTitles(folder, redactor.Text)
}

func titlesHold(archive Archive, redactor *redact.Redactor) bool {
	return slices.ContainsFunc(archive.Titles, func(record Record) bool { return redactor.Text(record.Title) != record.Title })
}

// filesHolding reads each file to its end, as a tail that was never committed can be read too.
func (s *Frames) filesHolding(archive Archive, redactor *redact.Redactor) (holding []string, err error) {
	files, err := s.archives.generationFiles(archive.Folder)
	for _, name := range files {
		file, openErr := s.root.Open(path.Join(ArchivePath(archive.Folder), name))
		if errors.Is(openErr, fs.ErrNotExist) {
			continue
		} else if openErr != nil {
			return nil, openErr
		}
		filter := redactor.Filter()
		holds, whole := filterReadable(filter, io.Discard, file)
		at := slices.IndexFunc(archive.Generations, func(g Generation) bool { return g.File == name })
		if at >= 0 && !holds && archive.Generations[at].IsThin() {
			// What it leaves out is its text too, as for the remote. If that cannot be read, its holder is looked at by itself.
			holds, _ = s.Affects(archive.Folder, archive.Generations[at], redactor.Filter())
		}
		if at >= 0 && !whole {
			for i := 0; i < len(archive.Generations[at].Frames) && !holds; i++ {
				holds, _ = filterReadable(filter, io.Discard, archive.Generations[at].frameIn(file, i))
			}
		}
		if holds {
			holding = append(holding, name)
		}
		err = errors.Join(err, file.Close())
	}
	return holding, err
}

func (g Generation) frameIn(file io.ReaderAt, frame int) io.Reader {
	return io.NewSectionReader(file, g.startOf(frame), max(0, g.Frames[frame].End-g.startOf(frame)))
}

// filterReadable filters stored bytes as far as they can be decompressed, into a writer that cannot fail.
func filterReadable(filter Filter, to io.Writer, stored io.Reader) (changed, whole bool) {
	text := &untilFailure{}
	err := decompress(stored, func(unpacked io.Reader) (err error) {
		text.from = &oversizeGuard{text: unpacked, left: maxUnpacked}
		changed, err = filter(to, text)
		return err
	})
	return changed, err == nil && !text.failed
}

// untilFailure ends a text where it cannot be read on, so that the start of its last line is seen too.
type untilFailure struct {
	from   io.Reader
	failed bool
}

func (r *untilFailure) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failed, err = true, io.EOF
	}
	return n, err
}

func (s *Frames) redactGeneration(folder string, generation Generation, redactor *redact.Redactor, now chat.Time) error {
	found := s.Inspect(folder, generation)
	if found.Fault == nil {
		err := s.Revise(folder, generation, redactor.Filter(), now)
		if _, broken := errors.AsType[*BrokenError](err); !broken {
			return err
		}
	}
	data, err := s.reader.readFile(path.Join(ArchivePath(folder), generation.File))
	if err != nil {
		return err
	}
	var revised packed
	filter := redactor.Filter()
	for i, frame := range generation.Frames {
		if generation.startOf(i) >= int64(len(data)) {
			// The file ends before it.
			frame.End = revised.frames[i-1].End + frame.End - generation.startOf(i)
			revised.frames = append(revised.frames, frame)
			continue
		}
		if frame.Thin != nil {
			if revised, err = s.redactThin(folder, generation, data, filter); err != nil {
				return err
			} else if revised.frames != nil {
				continue
			}
			// The offsets no longer fit, so what it leaves out stays missing.
			frame.Thin = &Thin{}
		}
		err := revised.add(frame, func(to io.Writer) error {
			filterReadable(filter, to, generation.frameIn(bytes.NewReader(data), i))
			return nil
		})
		if err != nil {
			return err
		}
		if slices.Contains(found.bad, i) {
			revised.markDamaged(frame.End > int64(len(data)))
		}
	}
	return s.replaceGeneration(folder, generation, revised, now)
}

// redactThin packs the first frame of a damaged thin generation whole if it can be read so, or as it is if it has nothing
// to redact. Otherwise it returns no frame.
func (s *Frames) redactThin(folder string, generation Generation, data []byte, filter Filter) (packed, error) {
	first := generation.slice(0, 1)
	if !s.Intact(folder, first) {
		return packed{}, nil
	}
	whole, err := s.recompress(folder, first, filter, nil)
	if !isUnreadableText(err) {
		return whole, err
	}
	if changed, _ := filterReadable(filter, io.Discard, first.frameIn(bytes.NewReader(data), 0)); changed {
		return packed{}, nil
	}
	return packed{first.Frames, slices.Clone(data[:first.Last().End])}, nil
}

// markDamaged makes the last frame, which has what could be read of a damaged one, read as that did: cut short, or not at all.
func (p *packed) markDamaged(cut bool) {
	last := &p.frames[len(p.frames)-1]
	last.End, last.SHA256 = last.End+1, Sum([]byte(last.SHA256))
	if !cut {
		p.data = append(p.data, 0)
	}
}
