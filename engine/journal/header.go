package journal

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/journal/internal/checksums"
	"cce/engine/reply"
)

// FormatVersion is the version of the layout that this release writes.
const FormatVersion = 2

const headerFile = "journal.json"

type header struct {
	FormatVersion int `json:"format_version"`
	// ID tells this journal's files from the same paths on another machine.
	ID string `json:"id"`
	// Upgrading means that the journal has yet to be brought up to its format.
	Upgrading bool `json:"upgrading,omitzero"`
}

// readHeader refuses a later release's journal. Where journal.json is damaged it goes by the
// checksums' first line, and without that it takes a journal for the first format. A folder
// that holds no journal gives fs.ErrNotExist.
func (j *Journal) readHeader() (header, error) {
	var stored header
	raw, readErr := j.reader.readFile(headerFile)
	if text, err := decode(raw); err != nil || json.Unmarshal(text, &stored, encoding) != nil {
		stored = header{}
	}
	listed, err := checksums.Stat(j.root, checksums.File)
	switch {
	case stored.FormatVersion > FormatVersion:
		return stored, j.newerError(headerFile, stored.FormatVersion)
	case listed.Format > FormatVersion:
		return stored, j.newerError(checksums.File, listed.Format)
	case listed.ID != "":
		return header{listed.Format, listed.ID, stored.Upgrading}, nil
	case stored.FormatVersion > 0 && stored.ID != "":
		return stored, nil
	case err != nil || (readErr != nil && !errors.Is(readErr, fs.ErrNotExist)):
		return stored, errors.Join(err, readErr)
	case slices.ContainsFunc([]string{archiveDir, marksDir}, func(dir string) bool { return j.disk.stamp(dir) != "" }):
		return header{FormatVersion: 1, ID: NewID()}, nil
	}
	return stored, &fs.PathError{Op: "open", Path: j.Path(headerFile), Err: fs.ErrNotExist}
}

func (j *Journal) newerError(name string, format int) error {
	return reply.Errorf(reply.NewerJournal,
		"%s says that the journal has format %d, and this CCE reads up to %d: upgrade CCE, and restart it",
		j.Path(name), format, FormatVersion)
}

// stillOurs refuses a journal that a later release has migrated since this process opened it.
func (j *Journal) stillOurs() error {
	if _, err := j.readHeader(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (j *Journal) refreshHeader() error {
	found, err := j.readHeader()
	if err == nil {
		j.header.Store(&found)
	}
	return err
}

func (j *Journal) create() error {
	if err := j.refreshHeader(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.header.Store(&header{FormatVersion: FormatVersion, ID: NewID()})
	return j.Checksums.writeJSON(headerFile, j.header.Load())
}
