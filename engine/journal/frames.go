package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"cce/engine/textfile"
)

// Frames writes, reads and checks the generations' bytes.
type Frames struct {
	root     textfile.Root
	disk     *folder
	reader   *fileReader
	writer   *Checksums
	archives *Archives
}

// Inspection says which frames of a generation can be read.
type Inspection struct {
	// Runs holds each run of sound frames as a generation of its own. The last may end in a frame that is cut short.
	Runs []Generation
	// Fault is nil if every frame is sound.
	Fault error
	// bad holds the places of the frames that are not.
	bad []int
}

// Inspect compares a generation's frames with their hashes, and those that have what it leaves out.
func (s *Frames) Inspect(folder string, generation Generation) (found Inspection) {
	size, err := s.checkFrames(path.Join(ArchivePath(folder), generation.File), generation.Frames, &found.bad)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		found.Fault = errors.New("the file is missing")
	case err != nil:
		found.Fault = err
	case size < generation.Last().End:
		found.Fault = fmt.Errorf("it has %d of its %d bytes", size, generation.Last().End)
	case len(found.bad) > 0:
		found.Fault = fmt.Errorf("frame %d does not match its SHA-256 (%d of %d frames are damaged)",
			found.bad[0]+1, len(found.bad), len(generation.Frames))
	}
	from := 0
	if generation.IsThin() && !slices.Contains(found.bad, 0) {
		if fault := s.checkHolders(folder, generation); fault != nil {
			found.Fault, found.Runs, from = cmp.Or(found.Fault, fault), []Generation{generation.bare()}, 1
		}
	}
	for _, to := range append(slices.Clip(found.bad), len(generation.Frames)) {
		run := generation.slice(from, to)
		endsInFrame := to < len(generation.Frames) && generation.startOf(to) < size && size < generation.Frames[to].End
		if endsInFrame && err == nil && generation.Last().Appends {
			run = generation.slice(from, to+1)
			run.Frames[to-from].End, run.cut = size, true
		}
		from = to + 1
		if len(run.Frames) > 0 {
			found.Runs = append(found.Runs, run)
		}
	}
	return found
}

// checkFrames adds the places of the damaged frames to bad, and returns the file's size.
func (s *Frames) checkFrames(name string, frames []Record, bad *[]int) (size int64, fault error) {
	var info fs.FileInfo
	file, fault := s.root.Open(name)
	if fault == nil {
		defer func() { fault = errors.Join(fault, file.Close()) }()
		info, fault = file.Stat()
	}
	var start int64
	for i, frame := range frames {
		sum := sha256.New()
		if info != nil {
			_, err := io.Copy(sum, io.NewSectionReader(file, start, max(0, frame.End-start)))
			size, fault = info.Size(), errors.Join(fault, err)
		}
		start = frame.End
		if hex.EncodeToString(sum.Sum(nil)) != frame.SHA256 {
			*bad = append(*bad, i)
		}
	}
	return size, fault
}

// startOf returns the offset of a frame in the generation's file.
func (g Generation) startOf(frame int) int64 {
	if frame == 0 {
		return g.start
	}
	return g.Frames[frame-1].End
}

// Since returns the frames from one on as a generation of their own.
func (g Generation) Since(frame int) Generation { return g.slice(frame, len(g.Frames)) }

// slice returns some frames as a generation, whose lines count from its own start.
func (g Generation) slice(from, to int) Generation {
	part := g
	part.start, part.Frames = g.startOf(from), slices.Clone(g.Frames[from:to])
	for i := range part.Frames {
		if from > 0 {
			part.Frames[i].Lines -= g.Frames[from-1].Lines
		}
	}
	part.cut = g.cut && to == len(g.Frames)
	return part
}
