package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"cce/engine/disk"
	"cce/engine/journal/internal/checksums"
	"cce/engine/result"
)

// checker has the checks that Verify is made of.
type checker struct {
	journal  *Journal
	sums     *checksums.List
	disk     *folder
	reader   *fileReader
	archives *Archives
	frames   *Frames
	windows  *Windows
	upgrader *Upgrader
}

// Audit is what a check of the journal's files found.
type Audit struct {
	Archives, Frames, Windows, Marks int
	Damage                           []result.Problem
}

// Verifier says how Verify shares the journal with those who write to it.
type Verifier struct {
	// Exclusive runs a step with all writers kept out. It is called only for what looked damaged.
	Exclusive func(check func() error) error
	// Between is called after each file or folder. Its error ends the run.
	Between func() error
}

// Settle runs check so that no write that was under way can mislead it. Writers are kept out only
// to see that stamp is the same before and after, unless it is not, or there is none.
func (v Verifier) Settle(stamp func() string, check func() error) error {
	if stamp == nil {
		return v.Exclusive(check)
	}
	var before string
	if err := v.Exclusive(func() error { before = stamp(); return nil }); err != nil {
		return err
	}
	err := check()
	return v.Exclusive(func() error {
		if stamp() == before {
			return err
		}
		return check()
	})
}

// Verify checks that every file is there and has its checksum. Uncommitted tails and files are not damage. It needs no lock.
func (j *Journal) Verify(v Verifier) (Audit, error) {
	// On a disk that takes no writes, the files are checked as they are.
	if err := j.Checksums.FinishWrites(); err != nil && !disk.Refuses(err) {
		return Audit{}, err
	}
	checks := []func() Audit{j.checker.verifyChecksums}
	names, namesErr := j.reader.coveredFiles()
	for _, name := range names {
		checks = append(checks, func() Audit { return j.checker.verifyFile(name) })
	}
	folders, foldersErr := j.Archives.Folders()
	// Only an archive can be large.
	stamps := map[int]func() string{}
	for _, folder := range folders {
		stamps[len(checks)] = func() string { return strconv.FormatInt(j.Archives.DamagedRevision(folder), 16) }
		checks = append(checks, func() Audit { return j.checker.verifyArchive(folder) })
	}
	windows, err := j.Windows.Revisions()
	for ref := range windows {
		checks = append(checks, func() Audit { return j.checker.verifyWindow(ref) })
	}
	var all Audit
	err = errors.Join(namesErr, foldersErr, err)
	for i := 0; i < len(checks) && err == nil; i++ {
		found := checks[i]()
		if len(found.Damage) > 0 {
			err = v.Settle(stamps[i], func() error { found = checks[i](); return nil })
		}
		all = Audit{
			all.Archives + found.Archives, all.Frames + found.Frames, all.Windows + found.Windows, all.Marks + found.Marks,
			append(all.Damage, found.Damage...),
		}
		err = errors.Join(err, v.Between())
	}
	all.Damage = j.checker.gatherUnlisted(all.Damage)
	return all, err
}

func (s *checker) verifyChecksums() Audit {
	header, bad, err := s.sums.Reread()
	switch {
	case err != nil || s.upgrader.Needed():
	case len(bad) > 0:
		err = fmt.Errorf("line %d does not match its own checksum", bad[0])
	case header == checksums.Header{}:
		err = errors.New("the file is missing or empty")
	}
	return Audit{Damage: s.reader.damageOf(checksums.File, err)}
}

const unlistedMessage = "it lacks the checksum of what is in "

// gatherUnlisted makes one finding of the files that the checksums are behind.
func (s *checker) gatherUnlisted(all []result.Problem) []result.Problem {
	count := 0
	all = slices.DeleteFunc(all, func(damage result.Problem) bool {
		if !strings.HasPrefix(damage.Message, unlistedMessage) {
			return false
		}
		count++
		return count > 1
	})
	first := slices.IndexFunc(all, func(damage result.Problem) bool { return strings.HasPrefix(damage.Message, unlistedMessage) })
	if first >= 0 {
		if count > 1 {
			all[first].Message += fmt.Sprintf(" and %d more", count-1)
		}
		all[first].Message += ": either it is an older version, or another program added that"
	}
	return all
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

func (s *checker) verifyFile(name string) (audit Audit) {
	file, err := s.reader.load(name)
	if err != nil {
		return Audit{Damage: s.reader.damageOf(name, err)}
	}
	lines, bad := s.reader.badLines(file)
	if audit.Damage = s.reader.lossOf(file); len(audit.Damage) == 0 {
		audit.Damage = bad
	}
	if strings.HasPrefix(name, marksDir+"/") {
		audit.Marks = lines
	}
	switch {
	case file.condition == spared:
		found := s.reader.damageOf(name, file.fault())[0]
		found.Message += "; the cache's spare copy is being read instead"
		audit.Damage = append(audit.Damage, found)
	case file.condition == unlisted && len(bad) == 0 && !s.upgrader.Needed():
		audit.Damage = append(audit.Damage,
			result.Problem{Path: s.journal.Path(checksums.File), Message: unlistedMessage + s.journal.Path(name)})
	}
	return audit
}

func (s *checker) verifyArchive(folder string) (audit Audit) {
	archive, err := s.archives.Get(folder)
	if err != nil {
		return Audit{Damage: s.reader.damageOf(ArchivePath(folder), err)}
	}
	// Damage to a seen.jsonl that is or should be there was found with the other covered files.
	if s.disk.stamp(seenOf(folder)) == "" && !s.reader.expects(seenOf(folder)) {
		audit.Damage = archive.Damage
	}
	audit.Archives = min(1, len(archive.Generations)+len(archive.Titles))
	for _, generation := range archive.Generations {
		audit.Frames += len(generation.Frames)
		fault := s.frames.Inspect(folder, generation).Fault
		audit.Damage = append(audit.Damage, s.reader.damageOf(path.Join(ArchivePath(folder), generation.File), fault)...)
	}
	return audit
}

func (s *checker) verifyWindow(ref WindowRef) (audit Audit) {
	manifest, err := s.windows.Manifest(ref)
	if errors.Is(err, ErrForeign) || s.windows.Revision(ref) == "" {
		return audit
	}
	audit.Windows = 1
	for _, export := range manifest.Exports {
		for _, file := range [][2]string{{export.FileName, export.SHA256}, {export.MDName, export.MDSHA256}} {
			name, want := s.windows.windowFile(ref, path.Base(file[0])), file[1]
			content, err := s.reader.readFile(name)
			if err == nil && Sum(content) != want {
				err = errors.New("the file does not match the SHA-256 in its manifest")
			}
			// With no hash, the manifest's errors say why it was not written.
			if want != "" {
				audit.Damage = append(audit.Damage, s.reader.damageOf(name, err)...)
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
