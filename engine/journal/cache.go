package journal

import (
	"errors"
	"math"
	"path"
	"strings"
	"time"
)

// Nothing under cache/ is durable, and nothing here needs the lock.
const (
	cacheDir   = "cache"
	scratchDir = cacheDir + "/tmp"
	// derivedPrefix is followed by the version of what the folder holds. Each version has its
	// own, or a process from before an upgrade and one from after would keep rebuilding each other's.
	derivedPrefix = "derived-"
)

// CachePath returns the folder of what can be deleted at any time.
func (j *Journal) CachePath() string { return j.Path(cacheDir) }

// ScratchDir returns the folder for files that outlive no operation, and makes it if it is gone.
func (j *Journal) ScratchDir() (string, error) {
	return j.Path(scratchDir), j.root.MkdirAll(scratchDir, folderMode)
}

// DerivedDir returns the folder for one version of the catalog and the index, and makes it if it is gone.
func (j *Journal) DerivedDir(version string) (string, error) {
	dir := path.Join(cacheDir, derivedPrefix+version)
	return j.Path(dir), j.root.MkdirAll(dir, folderMode)
}

// ClearScratch removes what a killed process left, going by age. The copies of an
// editor's database that release 1.0.0 made go at once, as they hold other programs' data.
func (j *Journal) ClearScratch(olderThan time.Duration) error {
	return errors.Join(
		j.clear(scratchDir, math.MinInt64, func(name string) bool { return strings.HasPrefix(name, "state-") }),
		j.clear(scratchDir, olderThan, func(string) bool { return true }))
}

// purgePrefix starts the name of a sign that text has left the archive, and may still be in the cache or a window's exports.
const purgePrefix = "purge-"

// BeginPurge durably leaves such a sign, for some archive folders.
func (j *Journal) BeginPurge(folders []string) error {
	return j.writeJSON(path.Join(cacheDir, purgePrefix+NewID()), folders)
}

// Purges returns the signs that are there, and the folders that they name.
func (j *Journal) Purges() (signs, folders []string, err error) {
	entries, err := j.list(cacheDir)
	for _, entry := range entries {
		if name := path.Join(cacheDir, entry.Name()); strings.HasPrefix(entry.Name(), purgePrefix) {
			var named []string
			_ = j.readJSON(name, &named) // a sign that is gone or damaged names none
			signs, folders = append(signs, name), append(folders, named...)
		}
	}
	return signs, folders, err
}

// EndPurges removes signs.
func (j *Journal) EndPurges(signs []string) (err error) {
	for _, sign := range signs {
		err = errors.Join(err, j.remove(sign))
	}
	return err
}

// Notes returns the shelf of what one process tells the next, and that may be lost.
func (j *Journal) Notes() Shelf { return Shelf{j, cacheDir + "/notes"} }

// ClearOtherVersions removes the catalogs and indexes of other releases, going by age.
func (j *Journal) ClearOtherVersions(version string, olderThan time.Duration) error {
	return j.clear(cacheDir, olderThan, func(name string) bool { return strings.HasPrefix(name, derivedPrefix) && name != derivedPrefix+version })
}

func (j *Journal) clear(dir string, olderThan time.Duration, unwanted func(name string) bool) error {
	entries, err := j.list(dir)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && unwanted(entry.Name()) && time.Since(info.ModTime()) >= olderThan {
			err = errors.Join(err, j.root.RemoveAll(path.Join(dir, entry.Name())))
		}
	}
	return err
}
