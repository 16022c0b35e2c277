package journal

import (
	"errors"
	"io/fs"
	"slices"
)

const excludedFile = "excluded.json"

// SessionFolders holds folders by session id.
type SessionFolders map[string][]string

// Add adds to a session's folders, and reports whether any was new.
func (s SessionFolders) Add(id string, folders ...string) (added bool) {
	for _, folder := range folders {
		if folder != "" && !slices.Contains(s[id], folder) {
			s[id], added = append(s[id], folder), true
		}
	}
	return added
}

// Excluded returns the folders for which sessions were kept out. It needs no lock.
// If the file is damaged the settings alone decide, and verify names it.
func (j *Journal) Excluded() (SessionFolders, error) {
	var sessions SessionFolders
	err := j.reader.readJSON(excludedFile, &sessions)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil || sessions == nil {
		sessions = SessionFolders{}
	}
	return sessions, nil
}

// AddExcluded records more folders for which sessions were kept out.
func (j *Journal) AddExcluded(more SessionFolders) error {
	sessions, err := j.Excluded()
	if err != nil {
		return err
	}
	for id, folders := range more {
		sessions.Add(id, folders...)
	}
	return j.Checksums.writeJSON(excludedFile, sessions)
}
