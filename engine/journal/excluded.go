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
func (j *Journal) Excluded() (SessionFolders, error) {
	sessions := SessionFolders{}
	err := j.readJSON(excludedFile, &sessions)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && sessions == nil) {
		return SessionFolders{}, nil
	}
	return sessions, err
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
	return j.writeJSON(excludedFile, sessions)
}
