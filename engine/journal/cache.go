package journal

import (
	"errors"
	"math"
	"path"
	"strings"
	"time"

	"cce/engine/textfile"
)

// Cache is the folder of what can be deleted at any time.
type Cache struct {
	journal *Journal
	root    textfile.Root
	disk    *folder
	reader  *fileReader
	writer  *Checksums
}

// Nothing under cache/ is durable, and nothing here needs the lock.
const (
	cacheDir   = "cache"
	scratchDir = cacheDir + "/tmp"
	// derivedPrefix is followed by the version of what the folder holds. Each version has its
	// own, or a process from before an upgrade and one from after would keep rebuilding each other's.
	derivedPrefix = "derived-"
)

// Path returns the folder of what can be deleted at any time.
func (s *Cache) Path() string { return s.journal.Path(cacheDir) }

// ScratchDir returns the folder for files that outlive no operation, and makes it if it is gone.
func (s *Cache) ScratchDir() (string, error) {
	return s.journal.Path(scratchDir), s.root.MkdirAll(scratchDir, folderMode)
}

// DerivedDir returns the folder for one version of the catalog and the index, and makes it if it is gone.
func (s *Cache) DerivedDir(version string) (string, error) {
	dir := path.Join(cacheDir, derivedPrefix+version)
	return s.journal.Path(dir), s.root.MkdirAll(dir, folderMode)
}

// ClearScratch removes what a killed process left, going by age. The copies of an
// editor's database that release 1.0.0 made go at once, as they hold other programs' data.
func (s *Cache) ClearScratch(olderThan time.Duration) error {
	return errors.Join(
		s.clear(scratchDir, math.MinInt64, func(name string) bool { return strings.HasPrefix(name, "state-") }),
		s.clear(scratchDir, olderThan, func(string) bool { return true }))
}

// purgePrefix starts the name of a sign that text has left the archive, and may still be in the cache or a window's exports.
const purgePrefix = "purge-"

// BeginPurge durably leaves such a sign, for some archive folders.
func (s *Cache) BeginPurge(folders []string) error {
	return s.writer.writeJSON(path.Join(cacheDir, purgePrefix+NewID()), folders)
}

// Purges returns the signs that are there, and the folders that they name.
func (s *Cache) Purges() (signs, folders []string, err error) {
	entries, err := s.disk.list(cacheDir)
	for _, entry := range entries {
		name := path.Join(cacheDir, entry.Name())
		if strings.HasPrefix(entry.Name(), purgePrefix) {
			var named []string
			_ = s.reader.readJSON(name, &named) // a sign that is gone or damaged names none
			signs, folders = append(signs, name), append(folders, named...)
		}
	}
	return signs, folders, err
}

// EndPurges removes signs.
func (s *Cache) EndPurges(signs []string) (err error) {
	for _, sign := range signs {
		err = errors.Join(err, s.disk.remove(sign))
	}
	return err
}

// ClearOtherVersions removes the catalogs and indexes of other releases, going by age.
func (s *Cache) ClearOtherVersions(version string, olderThan time.Duration) error {
	return s.clear(cacheDir, olderThan, func(name string) bool {
		return strings.HasPrefix(name, derivedPrefix) && name != derivedPrefix+version
	})
}

func (s *Cache) clear(dir string, olderThan time.Duration, unwanted func(name string) bool) error {
	entries, err := s.disk.list(dir)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && unwanted(entry.Name()) && time.Since(info.ModTime()) >= olderThan {
			err = errors.Join(err, s.root.RemoveAll(path.Join(dir, entry.Name())))
		}
	}
	return err
}
