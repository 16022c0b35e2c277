package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"cce/engine/journal/internal/checksums"
	"cce/engine/textfile"
)

// Checksums writes the small files together with their checksums and spare copies.
type Checksums struct {
	journal  *Journal
	root     textfile.Root
	sums     *checksums.List
	disk     *folder
	reader   *fileReader
	upgrader *Upgrader
	// sumsLock is taken last of all locks.
	sumsLock *Lock
}

func (s *Checksums) writeJSON(name string, value any) error {
	data, err := indented(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	return s.writeFiles(map[string][]byte{name: data})
}

// writeFiles replaces each file whole or not at all, and returns once all are durable.
func (s *Checksums) writeFiles(files map[string][]byte) error {
	edits := make(map[string]edit, len(files))
	for name, content := range files {
		edits[name] = replaceWith(content)
	}
	return s.update(edits)
}

// edit returns what a file is to hold, given what it does. Nil removes the file.
type edit func(text []byte) ([]byte, error)

func replaceWith(content []byte) edit { return func([]byte) ([]byte, error) { return content, nil } }

// write is one file's part in an update.
type write struct {
	storedFile
	next []byte
}

// update changes each file whole or not at all, and returns once all are durable. The new
// checksums are announced first, so that a crash leaves no file that looks damaged.
func (s *Checksums) update(edits map[string]edit) error {
	names := slices.Sorted(maps.Keys(edits))
	if !slices.ContainsFunc(names, func(name string) bool { _, covered := kindOf(name); return covered }) {
		writes, err := s.plan(names, edits)
		if err != nil {
			return err
		}
		return s.carryOut(writes)
	}
	return s.holdingChecksums(func() error {
		writes, err := s.plan(names, edits)
		if err != nil {
			return err
		}
		var before, after []checksums.Line
		for _, w := range writes {
			if _, covered := kindOf(w.name); covered {
				found, err := s.takeAsFound(w.storedFile, w.next != nil)
				if err != nil {
					return err
				}
				sum := checksums.Of(w.next)
				before = append(append(before, found...), checksums.Line{Verb: checksums.Next, Name: w.name, Sum: sum})
				after = append(after, checksums.Line{Verb: checksums.Is, Name: w.name, Sum: sum})
			}
		}
		if err := s.sums.Add(before, true); err != nil {
			return fmt.Errorf("write %s: %w", s.journal.Path(checksums.File), err)
		}
		if err := s.carryOut(writes); err != nil {
			return err
		}
		// The files are written, and must not be reported as failed. FinishWrites and RefreshSpares do again what fails here.
		for _, w := range writes {
			_ = s.saveSpare(w.name, w.next)
		}
		_ = s.sums.Add(after, false)
		return nil
	})
}

func (s *Checksums) plan(names []string, edits map[string]edit) ([]write, error) {
	writes := make([]write, len(names))
	for i, name := range names {
		if kind, covered := kindOf(name); !covered && !kind.lines {
			// Such a file is only ever replaced, so it need not be read.
			writes[i].storedFile = storedFile{name: name, exists: s.disk.stamp(name) != ""}
			writes[i].next, _ = edits[name](nil)
			continue
		}
		var text []byte
		file, err := s.reader.load(name)
		if err == nil {
			text, err = file.text()
		}
		if err == nil {
			writes[i].storedFile = file
			writes[i].next, err = edits[name](slices.Clip(text))
		}
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", s.journal.Path(name), err)
		}
	}
	return writes, s.withoutRedacted(writes)
}

// takeAsFound returns the lines by which the list agrees with a file that is about to change.
// Unless the file is being removed, it keeps damaged bytes, and notes what they should have been.
func (s *Checksums) takeAsFound(file storedFile, stays bool) (lines []checksums.Line, err error) {
	if file.condition != sound || file.entry.Is.Size != len(file.content) {
		lines = append(lines, checksums.Line{Verb: checksums.Is, Name: file.name, Sum: checksums.Of(file.content)})
	}
	if !stays {
		return append(lines, foundLines(file)...), nil
	}
	if file.condition == damaged {
		lines = slices.Insert(lines, 0, checksums.Line{Verb: checksums.Lost, Name: file.name, Sum: file.entry.Is})
	}
	if file.condition == damaged || file.condition == spared {
		err = s.keep(file.name, file.raw)
	}
	return lines, err
}

func foundLines(file storedFile) (lines []checksums.Line) {
	for _, lost := range file.entry.Lost {
		lines = append(lines, checksums.Line{Verb: checksums.Found, Name: file.name, Sum: lost})
	}
	return lines
}

func (s *Checksums) carryOut(writes []write) error {
	var renamed []string
	for _, w := range writes {
		if w.appendsAt() < 0 && (w.exists || w.next != nil) {
			renamed = append(renamed, w.name)
		}
	}
	err := inParallel(writes, func(w write) (err error) {
		switch at := w.appendsAt(); {
		case w.next == nil:
			err = s.disk.remove(w.name)
		case at >= 0:
			err = s.writeTail(w.name, int64(at), w.next[at:])
		default:
			err = s.disk.replace(w.name, w.next)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", s.journal.Path(w.name), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.disk.syncFoldersOf(renamed)
}

// appendsAt returns the offset from which the file can be written in place, or -1.
func (w write) appendsAt() int {
	kind, _ := kindOf(w.name)
	if !kind.lines || !w.exists || len(w.next) == 0 || !bytes.HasPrefix(w.raw, w.content) || !bytes.HasPrefix(w.next, w.content) {
		return -1
	}
	return len(w.content)
}

func (s *Checksums) writeTail(name string, offset int64, tail []byte) error {
	file, err := s.root.OpenFile(name, os.O_WRONLY, fileMode)
	if err != nil {
		return err
	}
	// What may not be durable is taken back, as the write is reported as failed.
	if err = writeFrom(file, offset, bytes.NewReader(tail)); err == nil {
		if err = file.Sync(); err != nil {
			err = errors.Join(err, file.Truncate(offset))
		}
	}
	return errors.Join(err, file.Close())
}

func (s *Checksums) saveSpare(name string, content []byte) error {
	if _, covered := kindOf(name); !covered {
		return nil
	}
	if len(content) == 0 {
		return s.disk.remove(spareOf(name))
	}
	err := s.root.WriteFile(spareOf(name), content, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.root.MkdirAll(sparesDir, folderMode); err == nil {
			err = s.root.WriteFile(spareOf(name), content, fileMode)
		}
	}
	return err
}

// background is for the checksums' lock, which is held only for the moments of a write.
var background = context.Background()

// holdingChecksums runs work as the only writer of covered files. A write that is
// pending by then was cut short, and is recorded as it ended.
func (s *Checksums) holdingChecksums(work func() error) error {
	return s.sumsLock.Do(background, func() error {
		if err := s.upgrader.beginUpgrade(); err != nil {
			return fmt.Errorf("upgrade the journal: %w", err)
		}
		if s.checksumsAreBehind() {
			if err := s.restoreChecksums(); err != nil {
				return fmt.Errorf("restore %s: %w", s.journal.Path(checksums.File), err)
			}
		}
		defer func() { _ = s.saveSpareChecksums() }() // the next write makes up for a failure
		pending, err := s.sums.Pending()
		var ended []checksums.Line
		for name := range pending {
			// One that cannot be read stays pending, and fails no other's write.
			if file, err := s.reader.load(name); err == nil && file.condition == sound {
				ended = append(ended, checksums.Line{Verb: checksums.Is, Name: name, Sum: checksums.Of(file.content)})
				_ = s.saveSpare(name, file.content)
			}
		}
		rewrite := false
		if err == nil {
			rewrite, err = s.sums.WantsRewrite()
		}
		switch {
		case err == nil && rewrite:
			err = s.rewriteChecksums(ended...)
		case err == nil:
			err = s.sums.Add(ended, false)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", s.journal.Path(checksums.File), err)
		}
		return work()
	})
}

func (s *Checksums) rewriteChecksums(more ...checksums.Line) error {
	text, err := s.sums.Text(checksums.Header{Format: FormatVersion, ID: s.journal.ID()}, more...)
	if err == nil {
		err = s.disk.replace(checksums.File, text)
	}
	if err != nil {
		return err
	}
	return s.disk.syncFoldersOf([]string{checksums.File})
}

// FinishWrites records how the writes ended that a crash cut short, and restores checksums that were lost. It needs no lock.
func (s *Checksums) FinishWrites() error {
	if pending, err := s.sums.Pending(); err != nil || (len(pending) == 0 && !s.checksumsAreBehind()) {
		return err
	}
	return s.holdingChecksums(func() error { return nil })
}
