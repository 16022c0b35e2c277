package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Audit is what a check of the journal's files found.
type Audit struct {
	Archives int      `json:"archives"`
	Frames   int      `json:"frames"`
	Windows  int      `json:"windows"`
	Marks    int      `json:"marks"`
	Damage   []Damage `json:"damage"`
}

// Verify checks every stored hash, and that every file can be read. Uncommitted
// tails and files are not damage. Writers must be kept out while it runs.
func (j *Journal) Verify() (Audit, error) {
	var audit Audit
	folders, err := j.list(archiveDir)
	if err != nil {
		return audit, err
	}
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		if err := j.verifyArchive(&audit, folder.Name()); err != nil {
			return audit, err
		}
	}
	byMachine, damage, err := j.MarksByMachine()
	audit.Damage = append(audit.Damage, damage...)
	for _, marks := range byMachine {
		audit.Marks += len(marks)
	}
	windows, listErr := j.WindowRevisions()
	for _, ref := range slices.Collect(maps.Keys(windows)) {
		j.verifyWindow(&audit, ref)
	}
	return audit, errors.Join(err, listErr)
}

func (j *Journal) note(audit *Audit, name string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the file is missing")
	}
	if err != nil {
		audit.Damage = append(audit.Damage, Damage{j.Path(name), strings.TrimPrefix(err.Error(), j.Path(name)+": ")})
	}
}

func (j *Journal) verifyArchive(audit *Audit, folder string) error {
	archive, err := j.Archive(folder)
	if err != nil {
		return err
	}
	if files, err := j.list(ArchivePath(folder)); err == nil && len(files) > 0 {
		_, err = j.root.Stat(path.Join(archiveDir, folder, seenFile))
		j.note(audit, path.Join(archiveDir, folder, seenFile), err)
	}
	audit.Archives++
	audit.Damage = append(audit.Damage, archive.Damage...)
	for _, generation := range archive.Generations {
		audit.Frames += len(generation.Frames)
		name := path.Join(archiveDir, folder, generation.File)
		_, err := j.verifyFrames(name, generation.Frames)
		j.note(audit, name, err)
	}
	return nil
}

// verifyFrames counts the frames before the first damaged one.
func (j *Journal) verifyFrames(name string, frames []Record) (sound int, err error) {
	file, err := j.root.Open(name)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var start int64
	for i, frame := range frames {
		sum := sha256.New()
		if _, err := io.CopyN(sum, file, frame.End-start); err != nil {
			return i, fmt.Errorf("frame %d is cut short: %w", i+1, err)
		}
		if hex.EncodeToString(sum.Sum(nil)) != frame.SHA256 {
			return i, fmt.Errorf("frame %d does not match its SHA-256", i+1)
		}
		start = frame.End
	}
	return len(frames), nil
}

func (j *Journal) verifyWindow(audit *Audit, ref WindowRef) {
	manifest, err := j.Manifest(ref)
	if errors.Is(err, ErrForeign) {
		return
	}
	audit.Windows++
	if errors.Is(err, fs.ErrNotExist) {
		_, err = j.OpenWindow(ref)
		j.note(audit, j.windowFile(ref, openFile), err)
		_, err = j.Baseline(ref)
		j.note(audit, j.windowFile(ref, baselineFile), err)
		return
	}
	j.note(audit, j.windowFile(ref, manifestFile), err)
	for _, export := range manifest.Exports {
		for name, want := range map[string]string{export.FileName: export.SHA256, export.MDName: export.MDSHA256} {
			if want == "" {
				continue // the manifest's errors say why it was not written
			}
			content, err := j.root.ReadFile(j.windowFile(ref, path.Base(name)))
			if err == nil && Sum(content) != want {
				err = errors.New("the file does not match the SHA-256 in its manifest")
			}
			j.note(audit, j.windowFile(ref, path.Base(name)), err)
		}
	}
}

// Sum returns the hash that a manifest records for a file.
func Sum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
