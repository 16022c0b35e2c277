package journal

import (
	"errors"
	"path"
	"strconv"
)

// readingsDir has a file for each thin generation, with what was read from it. That is text of the chat, so
// it goes whenever text leaves the archive.
const readingsDir = cacheDir + "/readings"

func readingOf(folder string, generation Generation) string {
	return path.Join(readingsDir, folder, strconv.Itoa(generation.Number()))
}

// Reading returns what KeepReading was given for a generation. The caller checks that it is whole and current.
func (s *Cache) Reading(folder string, generation Generation) ([]byte, error) {
	return s.root.ReadFile(readingOf(folder, generation))
}

// KeepReading stores what was read from a generation. The caller keeps writers of archives out.
func (s *Cache) KeepReading(folder string, generation Generation, reading []byte) error {
	name := readingOf(folder, generation)
	// Whatever is in its place goes, as writing to a pipe would wait for ever.
	if err := errors.Join(s.root.MkdirAll(path.Dir(name), folderMode), s.dropReading(folder, generation)); err != nil {
		return err
	}
	return s.root.WriteFile(name, reading, fileMode)
}

func (s *Cache) dropReading(folder string, generation Generation) error {
	return s.root.RemoveAll(readingOf(folder, generation))
}

func (s *Cache) dropReadings(folder string) error {
	return s.root.RemoveAll(path.Join(readingsDir, folder))
}
