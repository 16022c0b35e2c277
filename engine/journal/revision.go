package journal

import (
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/cespare/xxhash/v2"

	"cce/engine/journal/internal/checksums"
)

// An archive's revision is the size of its records. Damage to them does not lower it, so the
// catalog keeps what it read before. One that was read with damage has a stamp of all its files instead.
const damagedRevision = 1 << 62

// Revision changes whenever an archive does, and is 0 if there is none.
func (s *Archives) Revision(folder string) int64 {
	entry, _, _ := s.sums.Entry(seenOf(folder)) // without the checksums the file's own size has to do
	return s.revisionWith(folder, entry)
}

func (s *Archives) revisionWith(folder string, entry checksums.Entry) (revision int64) {
	// Only a stat, so it need not pay for the root's walk of the path.
	info, err := os.Stat(s.journal.Path(seenOf(folder)))
	if err == nil {
		revision = info.Size()
	}
	if !entry.Pending {
		revision = max(revision, int64(entry.Is.Size))
	}
	if revision == 0 && err != nil && s.hasFrames(folder) {
		return s.DamagedRevision(folder)
	}
	return revision
}

// DamagedRevision changes when any of a folder's generations does, as when one is put back from a backup.
func (s *Archives) DamagedRevision(folder string) int64 {
	files, _ := s.generationFiles(folder) // a folder that cannot be listed changes when it can
	stamps := fmt.Sprint(s.reader.expects(seenOf(folder)))
	for _, file := range append(files, seenFile) {
		stamps += file + s.disk.stamp(path.Join(ArchivePath(folder), file))
	}
	return damagedRevision | int64(xxhash.Sum64String(stamps)>>2)
}

// Revisions returns the revision of every archive, by folder. Known holds those that the caller has read.
func (s *Archives) Revisions(known map[string]int64) (map[string]int64, error) {
	folders, listErr := s.reader.names(archiveDir)
	listed, err := s.sums.Below(archiveDir + "/")
	revisions := make(map[string]int64, len(folders))
	for _, folder := range folders {
		revision := s.revisionWith(folder, listed[seenOf(folder)])
		if revision > 0 && known[folder] >= damagedRevision {
			revision = s.DamagedRevision(folder)
		}
		if revision > 0 {
			revisions[folder] = revision
		}
	}
	return revisions, errors.Join(listErr, err)
}

// Has reports whether anything is stored in a folder.
func (s *Archives) Has(folder string) bool { return s.Revision(folder) > 0 }

// HasFolder reports whether an archive's folder is there, whatever it holds.
func (s *Archives) HasFolder(folder string) bool {
	return s.disk.stamp(ArchivePath(folder)) != "" || s.Has(folder)
}
