package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cce/engine/chat"
)

// lostAndFound keeps damaged files that were replaced, each at its own path with a hash after it.
const lostAndFound = "lost+found"

func keptName(name, hash string) string { return path.Join(lostAndFound, name) + "." + hash[:8] }

func (s *Checksums) keep(name string, raw []byte) error {
	if len(raw) == 0 {
		return nil
	}
	kept := keptName(name, Sum(raw))
	if err := s.disk.replace(kept, raw); err != nil {
		return err
	}
	return s.disk.syncFoldersOf([]string{kept})
}

// keptOf returns the damaged versions of a file.
func (s *Checksums) keptOf(name string) (versions [][]byte, err error) {
	dir := path.Join(lostAndFound, path.Dir(name))
	entries, err := s.disk.list(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), path.Base(name)+".") {
			raw, readErr := s.reader.readFile(path.Join(dir, entry.Name()))
			versions, err = append(versions, raw), errors.Join(err, readErr)
		}
	}
	return versions, err
}

// RemoveKept removes the damaged files that were kept of some sessions, or that name one.
func (s *Checksums) RemoveKept(sessionIDs []string) error {
	err := fs.WalkDir(s.root.FS(), lostAndFound, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		raw, err := s.reader.readFile(name)
		if err == nil && slices.ContainsFunc(sessionIDs, func(id string) bool { return isAbout(name, raw, id) }) {
			err = s.disk.remove(name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func isAbout(kept string, raw []byte, sessionID string) bool {
	ownFolder := path.Join(lostAndFound, ArchivePath(chat.FileName(sessionID)))
	if strings.HasPrefix(kept, ownFolder+"/") || strings.Contains(kept, "session_"+sessionID+".") {
		return true
	}
	// The mark that says that it is forgotten holds nothing of it.
	return slices.ContainsFunc(bytes.Split(raw, []byte("\n")), func(line []byte) bool {
		return bytes.Contains(line, quote(sessionID)) && !bytes.Contains(line, []byte(`"kind":"forget"`))
	})
}
