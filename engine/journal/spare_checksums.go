package journal

import (
	"errors"
	"io/fs"
	"os"

	"cce/engine/journal/internal/checksums"
)

// The checksums have a spare copy too. Without it, an older backup that is copied over the
// journal would look sound, and what came after it would be dropped from the cache.

// checksumsAreBehind reports whether the spare copy is the later one.
func (s *Checksums) checksumsAreBehind() bool {
	spare, _ := checksums.Stat(s.root, spareOf(checksums.File)) // one that cannot be read is as good as none
	stored, err := checksums.Stat(s.root, checksums.File)
	return err == nil && !s.upgrader.Needed() && spare.ID == s.journal.ID() && spare.IsAheadOf(stored)
}

// restoreChecksums puts a sound spare copy in the list's place. The caller holds the checksums' lock.
func (s *Checksums) restoreChecksums() error {
	spare, err := s.reader.readFile(spareOf(checksums.File))
	if err != nil || !checksums.IsSound(spare) {
		return s.disk.remove(spareOf(checksums.File))
	}
	stored, err := s.reader.readFile(checksums.File)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = s.keep(checksums.File, stored)
	}
	if err == nil {
		err = s.disk.replace(checksums.File, spare)
	}
	if err != nil {
		return err
	}
	return s.disk.syncFoldersOf([]string{checksums.File})
}

// saveSpareChecksums brings the spare copy up to the list. The caller holds the checksums' lock.
func (s *Checksums) saveSpareChecksums() error {
	name := spareOf(checksums.File)
	spare, _ := checksums.Stat(s.root, name) // one that cannot be read is written anew
	stored, err := checksums.Stat(s.root, checksums.File)
	if err != nil || stored == spare || stored.ID == "" {
		return err
	}
	if stored.Header != spare.Header || spare.Size > stored.Size {
		spare.Size = 0
	}
	from, err := s.root.Open(checksums.File)
	if err != nil {
		return err
	}
	var to *os.File
	if _, err = from.Seek(spare.Size, 0); err == nil {
		err = s.root.MkdirAll(sparesDir, folderMode)
	}
	if err == nil {
		to, err = s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE, fileMode)
	}
	if err == nil {
		err = errors.Join(writeFrom(to, spare.Size, from), to.Close())
	}
	return errors.Join(err, from.Close())
}
