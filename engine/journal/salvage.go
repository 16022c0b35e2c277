package journal

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"cce/engine/chat"
)

const generationSuffix = ".zst"

// salvage remakes the generations of an archive whose records are damaged from the frames
// that its files hold. Records are those that may be about them; one counts if it has a frame's hash.
func (s *Archives) salvage(archive *Archive, records []Record) error {
	rescue := salvager{journal: s.journal, archive: archive, records: map[string]Record{}}
	for _, record := range records {
		rescue.offerID(record.Session)
		if record.Event == FrameEvent {
			rescue.records[record.SHA256] = record
		}
	}
	files, err := s.generationFiles(archive.Folder)
	recorded, newest := archive.Generations, 0
	archive.Generations = nil
	for _, file := range files {
		at := slices.IndexFunc(recorded, func(g Generation) bool { return g.File == file })
		known := Generation{File: file}
		newest = generationNumber(file)
		if at >= 0 {
			known = recorded[at]
		} else if archive.pruned[file] {
			continue
		}
		generation, readErr := rescue.generation(known)
		err = errors.Join(err, readErr)
		if len(generation.Frames) > 0 {
			archive.Generations = append(archive.Generations, generation)
		}
	}
	// A missing file with a later one was most likely pruned.
	for _, missing := range recorded {
		_, unmatched := rescue.records[missing.Last().SHA256]
		if unmatched && !slices.Contains(files, missing.File) && generationNumber(missing.File) > newest {
			archive.Generations = append(archive.Generations, missing)
		}
	}
	archive.Session = cmp.Or(rescue.id, archive.Folder)
	return err
}

// generationFiles lists a folder's generations as they are on disk, oldest first.
func (s *Archives) generationFiles(folder string) (files []string, err error) {
	entries, err := s.disk.list(ArchivePath(folder))
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), generationSuffix) && generationNumber(entry.Name()) > 0 {
			files = append(files, entry.Name())
		}
	}
	slices.SortFunc(files, func(a, b string) int { return generationNumber(a) - generationNumber(b) })
	return files, err
}

type salvager struct {
	journal *Journal
	archive *Archive
	// records holds the frames' records that have not been matched yet, by hash.
	records map[string]Record
	id      string
}

// offerID takes an id for the session's if the folder is named after it.
func (s *salvager) offerID(id string) {
	if s.id == "" && id != "" && chat.FileName(id) == s.archive.Folder {
		s.id = id
	}
}

func (s *salvager) generation(known Generation) (Generation, error) {
	name := path.Join(ArchivePath(s.archive.Folder), known.File)
	info, statErr := s.journal.root.Stat(name)
	data, err := s.journal.reader.readFile(name)
	if err = errors.Join(err, statErr); err != nil {
		return known, err
	}
	// With no record of its source, the file stands for itself.
	last := Record{Event: FrameEvent, At: chat.TimeOf(info.ModTime()), Origin: Origin{Path: s.journal.Path(name), Imported: true}}
	last.ModTime, last.Appends = info.ModTime().UnixNano(), strings.Contains(known.File, ".jsonl")
	found := Generation{File: known.File}
	add := func(frame Record, end int) {
		frame.File, frame.End = known.File, int64(end)
		found.Frames, last = append(found.Frames, frame), frame
	}
	for start := 0; start < len(data); {
		end := start + frameSize(data[start:])
		label, size := labelAt(data[end:])
		frame, readable := s.frame(data[start:end+size], last)
		if readable = readable && end > start; readable && frame.Hash == "" && label.Event == FrameEvent {
			label.SHA256 = frame.SHA256
			frame = label
			s.offerID(label.Session)
		}
		end += size
		if !readable {
			start = nextFrame(data, start+1)
			continue
		}
		if int64(start) > last.End {
			gap := last
			gap.SHA256, gap.Thin = "", nil
			add(gap, start)
		}
		add(frame, end)
		start = end
	}
	// What follows the last whole frame is an uncommitted tail, unless a record claims it.
	for _, frame := range known.Frames {
		if _, unmatched := s.records[frame.SHA256]; unmatched && frame.End > last.End && frame.To > last.To {
			add(frame, int(frame.End))
		}
	}
	found.Origin = cmp.Or(known.Origin, last.Origin)
	found.Doubtful = slices.ContainsFunc(found.Frames, func(frame Record) bool { return frame.Hash == "" || frame.SHA256 == "" })
	return found, nil
}

var sessionIDField = regexp.MustCompile(`"session_?[iI]d": *("[^"]+")`)

// frame returns the record of a frame, and makes one up if it has none.
func (s *salvager) frame(stored []byte, before Record) (frame Record, readable bool) {
	sum := Sum(stored)
	if frame, known := s.records[sum]; known {
		delete(s.records, sum)
		return frame, true
	}
	frame = before
	frame.From, frame.Hash, frame.SHA256, frame.Thin = before.To, "", sum, nil
	err := decompress(bytes.NewReader(stored), func(text io.Reader) error {
		_, err := io.Copy(writerFunc(func(chunk []byte) {
			for _, field := range sessionIDField.FindAllSubmatch(chunk[:max(0, min(len(chunk), 4096-int(frame.To)))], -1) {
				id, _ := strconv.Unquote(string(field[1])) // an id with other escapes is passed over
				s.offerID(id)
			}
			frame.To, frame.Lines = frame.To+int64(len(chunk)), frame.Lines+bytes.Count(chunk, []byte("\n"))
		}), text)
		return err
	})
	frame.Size = frame.To
	return frame, err == nil
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// frameSize returns the size of the zstd frame that data starts with, or 0 if there is no whole one (RFC 8878, 3.1.1).
func frameSize(data []byte) int {
	const blockHeaderSize, runBlock, checksumSize = 3, 1, 4
	var header zstd.Header
	if header.Decode(data) != nil || header.Skippable {
		return 0
	}
	size := header.HeaderSize
	for last := false; !last; {
		if size+blockHeaderSize > len(data) {
			return 0
		}
		block := int(data[size]) | int(data[size+1])<<8 | int(data[size+2])<<16
		stored := block >> 3
		if block>>1&3 == runBlock {
			stored = 1
		}
		size, last = size+blockHeaderSize+stored, block&1 == 1
	}
	if header.HasCheckSum {
		size += checksumSize
	}
	if size > len(data) {
		return 0
	}
	return size
}

func nextFrame(data []byte, from int) int {
	if at := bytes.Index(data[from:], []byte("\x28\xb5\x2f\xfd")); at >= 0 {
		return from + at
	}
	return len(data)
}
