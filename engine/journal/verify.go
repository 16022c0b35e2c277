package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/disk"
	"cce/engine/journal/internal/checksums"
)

// Audit is what a check of the journal's files found.
type Audit struct {
	Archives, Frames, Windows, Marks int
	Damage                           []Damage
}

// Verifier says how Verify shares the journal with those who write to it.
type Verifier struct {
	// Exclusive runs a check with all writers kept out. Only what looked damaged is checked so.
	Exclusive func(check func() error) error
	// Between is called after each file or folder. Its error ends the run.
	Between func() error
}

// Verify checks that every file is there and has its checksum. Uncommitted tails and files are not damage. It needs no lock.
func (j *Journal) Verify(v Verifier) (Audit, error) {
	// On a disk that takes no writes, the files are checked as they are.
	if err := j.FinishWrites(); err != nil && !disk.Refuses(err) {
		return Audit{}, err
	}
	checks := []func() Audit{j.verifyChecksums}
	names, namesErr := j.coveredFiles()
	for _, name := range names {
		checks = append(checks, func() Audit { return j.verifyFile(name) })
	}
	folders, foldersErr := j.ArchiveFolders()
	for _, folder := range folders {
		checks = append(checks, func() Audit { return j.verifyArchive(folder) })
	}
	windows, err := j.WindowRevisions()
	for ref := range windows {
		checks = append(checks, func() Audit { return j.verifyWindow(ref) })
	}
	var all Audit
	err = errors.Join(namesErr, foldersErr, err)
	for i := 0; i < len(checks) && err == nil; i++ {
		found := checks[i]()
		if len(found.Damage) > 0 {
			err = v.Exclusive(func() error { found = checks[i](); return nil })
		}
		all = Audit{all.Archives + found.Archives, all.Frames + found.Frames, all.Windows + found.Windows, all.Marks + found.Marks, append(all.Damage, found.Damage...)}
		err = errors.Join(err, v.Between())
	}
	all.Damage = j.gatherUnlisted(all.Damage)
	return all, err
}

func (j *Journal) damageOf(name string, err error) []Damage {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the file is missing")
	}
	if err == nil {
		return nil
	}
	return []Damage{{j.Path(name), strings.TrimPrefix(err.Error(), j.Path(name)+": ")}}
}

func (j *Journal) verifyChecksums() Audit {
	header, bad, err := j.sums.Reread()
	switch {
	case err != nil || j.NeedsUpgrade():
	case len(bad) > 0:
		err = fmt.Errorf("line %d does not match its own checksum", bad[0])
	case header == checksums.Header{}:
		err = errors.New("the file is missing or empty")
	}
	return Audit{Damage: j.damageOf(checksums.File, err)}
}

const unlistedMessage = "it lacks the checksum of what is in "

// gatherUnlisted makes one finding of the files that the checksums are behind.
func (j *Journal) gatherUnlisted(all []Damage) []Damage {
	count := 0
	all = slices.DeleteFunc(all, func(damage Damage) bool {
		if !strings.HasPrefix(damage.Message, unlistedMessage) {
			return false
		}
		count++
		return count > 1
	})
	if first := slices.IndexFunc(all, func(damage Damage) bool { return strings.HasPrefix(damage.Message, unlistedMessage) }); first >= 0 {
		if count > 1 {
			all[first].Message += fmt.Sprintf(" and %d more", count-1)
		}
		all[first].Message += ": either it is an older version, or another program added that"
	}
	return all
}

// lossOf says what a file lacks that no spare copy makes up for.
func (j *Journal) lossOf(file storedFile) []Damage {
	switch {
	case file.condition == damaged:
		return j.damageOf(file.name, file.fault())
	case len(file.entry.Lost) > 0:
		return j.damageOf(file.name, errors.New("it has been damaged, and may lack some of what it held"))
	}
	return nil
}

func (f storedFile) fault() error {
	switch {
	case !f.exists:
		return fs.ErrNotExist
	case f.entry.Is == checksums.Unknown:
		return errors.New("it was damaged before it had a checksum")
	case len(f.raw) < f.entry.Is.Size:
		return fmt.Errorf("it has %d of its %d bytes", len(f.raw), f.entry.Is.Size)
	}
	return errors.New("it does not match its checksum")
}

// badLines decodes a covered file, as one of format 1 may have been damaged before it had a checksum.
func (j *Journal) badLines(file storedFile) (lines int, damage []Damage) {
	var err error
	if kind, _ := kindOf(file.name); kind.lines {
		err = scanLines(j, file, func(map[string]jsontext.Value) { lines++ }, func(found Damage) { damage = append(damage, found) })
	} else if text, _ := file.text(); len(file.content) > 0 && !isJSON(text) {
		err = errors.New("it is not valid JSON")
	}
	return lines, append(damage, j.damageOf(file.name, err)...)
}

func (j *Journal) verifyFile(name string) (audit Audit) {
	file, err := j.load(name)
	if err != nil {
		return Audit{Damage: j.damageOf(name, err)}
	}
	lines, bad := j.badLines(file)
	if audit.Damage = j.lossOf(file); len(audit.Damage) == 0 {
		audit.Damage = bad
	}
	if strings.HasPrefix(name, marksDir+"/") {
		audit.Marks = lines
	}
	switch {
	case file.condition == spared:
		found := j.damageOf(name, file.fault())[0]
		audit.Damage = append(audit.Damage, Damage{found.Path, found.Message + "; the cache's spare copy is being read instead"})
	case file.condition == unlisted && len(bad) == 0 && !j.NeedsUpgrade():
		audit.Damage = append(audit.Damage, Damage{j.Path(checksums.File), unlistedMessage + j.Path(name)})
	}
	return audit
}

func (j *Journal) verifyArchive(folder string) (audit Audit) {
	archive, err := j.Archive(folder)
	if err != nil {
		return Audit{Damage: j.damageOf(ArchivePath(folder), err)}
	}
	// Damage to a seen.jsonl that is or should be there was found with the other covered files.
	if j.stamp(seenOf(folder)) == "" && !j.expects(seenOf(folder)) {
		audit.Damage = archive.Damage
	}
	audit.Archives = min(1, len(archive.Generations)+len(archive.Titles))
	for _, generation := range archive.Generations {
		audit.Frames += len(generation.Frames)
		audit.Damage = append(audit.Damage, j.damageOf(path.Join(ArchivePath(folder), generation.File), j.Inspect(folder, generation).Fault)...)
	}
	return audit
}

func (j *Journal) verifyWindow(ref WindowRef) (audit Audit) {
	manifest, err := j.Manifest(ref)
	if errors.Is(err, ErrForeign) || j.WindowRevision(ref) == "" {
		return audit
	}
	audit.Windows = 1
	for _, export := range manifest.Exports {
		for _, file := range [][2]string{{export.FileName, export.SHA256}, {export.MDName, export.MDSHA256}} {
			name, want := j.windowFile(ref, path.Base(file[0])), file[1]
			content, err := j.readFile(name)
			if err == nil && Sum(content) != want {
				err = errors.New("the file does not match the SHA-256 in its manifest")
			}
			// With no hash, the manifest's errors say why it was not written.
			if want != "" {
				audit.Damage = append(audit.Damage, j.damageOf(name, err)...)
			}
		}
	}
	return audit
}

// Sum returns the hash that a manifest records for a file.
func Sum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
