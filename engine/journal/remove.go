package journal

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"cce/engine/chat"
)

// Remove deletes sessions' folders for good. The records go last, as the sign that there is more to do.
func (s *Archives) Remove(folders ...string) (err error) {
	var dirs, kept []string
	for _, folder := range folders {
		files, listErr := s.generationFiles(folder)
		err = errors.Join(err, listErr, s.journal.Cache.dropReadings(folder))
		for _, file := range files {
			err = errors.Join(err, s.disk.remove(path.Join(ArchivePath(folder), file)))
		}
		dirs, kept = append(dirs, ArchivePath(folder)), append(kept, path.Join(lostAndFound, ArchivePath(folder)))
	}
	if err = errors.Join(err, s.writer.removeAll(kept...)); err != nil {
		return err
	}
	return s.writer.removeAll(dirs...)
}

// ExportsOf lists the files of some sessions that are or should be in a window's folder, whether or not a manifest names them.
// The sessions are given by their file names. It needs no lock.
func (s *Windows) ExportsOf(ref WindowRef, sessions map[string]bool) ([]string, error) {
	names, err := s.reader.names(s.windowFile(ref, ""))
	return slices.DeleteFunc(names, func(name string) bool {
		extension := path.Ext(name)
		return (extension != ".json" && extension != ".md") || !sessions[name[:len(name)-len(extension)]]
	}), err
}

// RemoveExports deletes those files.
func (s *Windows) RemoveExports(ref WindowRef, sessions map[string]bool) error {
	names, err := s.ExportsOf(ref, sessions)
	return errors.Join(err, s.removeFromWindow(ref, names...))
}

// FileNames returns the set of the names that sessions' files and folders have.
func FileNames(sessionIDs []string) map[string]bool {
	names := make(map[string]bool, len(sessionIDs))
	for _, id := range sessionIDs {
		names[chat.FileName(id)] = true
	}
	return names
}

// removeAll removes files or folders for good.
func (s *Checksums) removeAll(dirs ...string) error {
	edits := map[string]edit{}
	for _, dir := range dirs {
		listed, err := s.sums.Below(dir + "/")
		if err != nil {
			return err
		}
		for name := range listed {
			edits[name] = replaceWith(nil)
		}
		if _, covered := kindOf(dir); covered {
			edits[dir] = replaceWith(nil)
		}
	}
	if err := s.update(edits); err != nil {
		return err
	}
	var removed []string
	for _, dir := range dirs {
		if _, err := s.root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := patiently(func() error { return s.root.RemoveAll(dir) }); err != nil {
			return err
		}
		removed = append(removed, dir)
	}
	return s.disk.syncFoldersOf(removed)
}
