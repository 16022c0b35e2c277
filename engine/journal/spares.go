package journal

import (
	"errors"
	"path"
	"slices"

	"cce/engine/journal/internal/checksums"
)

// sparesAtOnce is how many spare copies are written while writers are kept out.
const sparesAtOnce = 64

// RefreshSpares makes the spare copies that are missing or outdated, and removes those of files that are gone.
// It needs no lock, and reads the copies without one.
func (s *Checksums) RefreshSpares() error {
	var listed map[string]checksums.Entry
	err := s.holdingChecksums(func() (err error) {
		if listed, err = s.sums.Below(""); err != nil {
			return err
		}
		return s.removeSparesBut(listed)
	})
	var outdated []string
	for name, entry := range listed {
		if !s.hasSpare(name, entry) {
			outdated = append(outdated, name)
		}
	}
	for names := range slices.Chunk(outdated, sparesAtOnce) {
		err = errors.Join(err, s.holdingChecksums(func() (err error) {
			for _, name := range names {
				err = errors.Join(err, s.refreshSpare(name))
			}
			return err
		}))
	}
	return err
}

func (s *Checksums) hasSpare(name string, entry checksums.Entry) bool {
	spare, err := s.reader.readFile(spareOf(name))
	return err == nil && entry.Is.Matches(spare)
}

func (s *Checksums) refreshSpare(name string) error {
	file, err := s.reader.load(name)
	switch {
	case err == nil && file.condition == sound:
		return s.saveSpare(name, file.content)
	case file.condition == damaged:
		return s.saveSpare(name, nil)
	}
	return nil
}

func (s *Checksums) removeSparesBut(listed map[string]checksums.Entry) error {
	wanted := map[string]bool{path.Base(spareOf(checksums.File)): true}
	for name := range listed {
		wanted[path.Base(spareOf(name))] = true
	}
	spares, err := s.disk.list(sparesDir)
	for _, spare := range spares {
		if !wanted[spare.Name()] {
			err = errors.Join(err, s.disk.remove(path.Join(sparesDir, spare.Name())))
		}
	}
	return err
}
