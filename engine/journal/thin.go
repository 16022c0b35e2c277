package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/journal/internal/overlap"
)

// minOmitted is the least that a generation is stored anew for, in bytes.
const minOmitted = 4 << 10

// Pair is a generation and a later one of its file.
type Pair struct{ Older, Later Generation }

// Worthwhile reports whether Thin has anything to try with a pair.
func (p Pair) Worthwhile() bool {
	fits := func(g Generation) bool {
		return !g.Doubtful && g.Frames[0].To >= minOmitted && g.Frames[0].To <= maxThinned
	}
	return !p.Older.IsThin() && fits(p.Older) && fits(p.Later) && p.Older.compared != p.Later.Number()
}

// Thin stores the older of each pair without what the later has. One that is damaged stays as it is. The caller keeps
// other writers of archives out, and locked runs the write itself under the journal's lock.
func (s *Frames) Thin(archive Archive, pairs []Pair, now chat.Time, locked func(commit func() error) error) (err error) {
	if len(archive.Damage) > 0 {
		return nil
	}
	t := s.newThinning(archive, now)
	defer func() { err = errors.Join(err, t.discard()) }()
	for _, pair := range pairs {
		if !pair.Worthwhile() || t.leadsTo(pair.Later, pair.Older) ||
			!s.Intact(t.folder, pair.Older) || s.Inspect(t.folder, pair.Later).Fault != nil {
			continue
		}
		text, textErr := t.textOf(pair.Older)
		later, err := t.textOf(pair.Later)
		if err = errors.Join(textErr, err); isUnreadableText(err) {
			continue
		} else if err != nil {
			return err
		}
		if thin := thinOf(text, pair.Later, later); thin == nil {
			t.records = append(t.records, Record{Event: ComparedEvent, At: now, File: pair.Older.File, Thin: &Thin{Base: pair.Later.Number()}})
		} else if err := t.stage(pair.Older, text, thin); err != nil {
			return err
		}
	}
	if t.records == nil {
		return nil
	}
	return locked(func() error { return t.commit(nil) })
}

func isUnreadableText(err error) bool {
	_, broken := errors.AsType[*BrokenError](err)
	return broken || errors.Is(err, ErrOversize)
}

// thinOf returns what a text can leave out, or nil if that is too little.
func thinOf(text []byte, base Generation, later []byte) *Thin {
	// In UTF-16 a placeholder would be no text.
	if len(text) == 0 || text[0] >= 0xfe {
		return nil
	}
	runs := overlap.Find(text, later)
	if overlap.Size(runs) < minOmitted {
		return nil
	}
	pieces, _ := overlap.Omitted(later, runs) // they were found there
	return &Thin{Base: base.Number(), Omits: runs, Hash: hashOf(pieces)}
}

// fileName names a generation that is thinned against a base, or whole if that is 0. It has the extension of another name.
func fileName(number, base int, like string) string {
	extension := ".json" + generationSuffix
	if strings.Contains(like, ".jsonl") {
		extension = ".jsonl" + generationSuffix
	}
	if base == 0 {
		return fmt.Sprintf("%04d%s", number, extension)
	}
	return fmt.Sprintf("%04d.minus-%04d%s", number, base, extension)
}

// restate applies a ThinnedEvent.
func (g *Generation) restate(record Record) {
	g.Frames = slices.Clone(g.Frames) // a remembered archive may share them
	shift := record.End - g.Frames[0].End
	g.File, g.Frames[0].SHA256, g.Frames[0].Thin = record.File, record.SHA256, record.Thin
	for i := range g.Frames {
		g.Frames[i].File, g.Frames[i].End = record.File, g.Frames[i].End+shift
	}
}

// thinning is one change to which generations leave out what. The new files are made durable under new names, one write
// of the records then commits them all, and only then do the old files go. So after a crash every text is still whole.
type thinning struct {
	frames *Frames
	folder string
	now    chat.Time
	// records commit it. Scratch holds the files that they name, by those names, and unused lists the ones that they free.
	records []Record
	scratch map[string]string
	unused  []string
	// bases holds the number of each thin generation's base, as it will be.
	bases map[int]int
	// moved means that a file has been put in the folder, whose entry has to be durable before the records are.
	moved bool
	// text is that of the first frame of the file that was read last, as the later of one pair is the older of the next.
	file string
	text []byte
}

func (s *Frames) newThinning(archive Archive, now chat.Time) *thinning {
	t := &thinning{frames: s, folder: archive.Folder, now: now, scratch: map[string]string{}, bases: map[int]int{}}
	for _, generation := range archive.Generations {
		if generation.IsThin() {
			t.bases[generation.Number()] = generation.Frames[0].Thin.Base
		}
	}
	return t
}

// leadsTo reports whether one generation needs another. Where lost records have left them out of order, a later one may.
func (t *thinning) leadsTo(from, to Generation) bool {
	number := from.Number()
	for steps := 0; number != to.Number() && number != 0 && steps <= len(t.bases); steps++ {
		number = t.bases[number]
	}
	return number == to.Number()
}

func (t *thinning) textOf(generation Generation) ([]byte, error) {
	if t.file != generation.File {
		text, err := t.frames.firstText(t.folder, generation)
		if err != nil {
			return nil, err
		}
		t.file, t.text = generation.File, text
	}
	return t.text, nil
}

// rebase stores a thin generation, whose base is to go, against an heir. Without one that can be read it is stored whole.
// A generation that cannot be read, even with the heir standing in for its base, stays as it is.
func (t *thinning) rebase(generation Generation, heir *Generation) error {
	if !t.frames.Intact(t.folder, generation) {
		return nil
	}
	var later []byte
	if heir != nil && !t.leadsTo(*heir, generation) && t.frames.Inspect(t.folder, heir.slice(0, 1)).Fault == nil {
		var err error
		if later, err = t.textOf(*heir); err != nil && !isUnreadableText(err) {
			return err
		}
	}
	text, found := t.filledFrom(generation, later)
	if !found {
		var err error
		if text, err = t.frames.firstText(t.folder, generation); isUnreadableText(err) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if later == nil {
		return t.stage(generation, text, nil)
	}
	return t.stage(generation, text, thinOf(text, *heir, later))
}

// filledFrom returns a thin generation's first text if another text has what it leaves out, just where its base had it.
func (t *thinning) filledFrom(generation Generation, other []byte) (text []byte, found bool) {
	thin := generation.Frames[0].Thin
	pieces, found := overlap.Omitted(other, thin.Omits)
	if !found || hashOf(pieces) != thin.Hash {
		return nil, false
	}
	bare, err := t.frames.bareText(t.folder, generation)
	whole := bytes.NewBuffer(make([]byte, 0, len(bare)+int(overlap.Size(thin.Omits))+bytes.MinRead))
	if err == nil {
		_, err = whole.ReadFrom(overlap.Fill(bytes.NewReader(bare), thin.Omits, pieces))
	}
	return whole.Bytes(), err == nil
}

// stage writes a generation's new file, in which the first frame leaves out what thin says, if anything.
func (t *thinning) stage(generation Generation, text []byte, thin *Thin) error {
	var first packed
	var omits []overlap.Run
	record := Record{Event: ThinnedEvent, At: t.now, Was: generation.File, File: fileName(generation.Number(), 0, generation.File), Thin: thin}
	if delete(t.bases, generation.Number()); thin != nil {
		omits, record.File = thin.Omits, fileName(generation.Number(), thin.Base, generation.File)
		t.bases[generation.Number()] = thin.Base
	}
	label := generation.Frames[0]
	label.Thin = thin
	err := first.add(label, func(to io.Writer) (err error) {
		for _, piece := range overlap.Thin(text, omits) {
			if err == nil {
				_, err = to.Write(piece)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	record.End, record.SHA256 = first.frames[0].End, first.frames[0].SHA256
	name, file, err := t.frames.disk.createScratch()
	if err != nil {
		return err
	}
	t.scratch[record.File], t.records, t.unused = name, append(t.records, record), append(t.unused, generation.File)
	if _, err = file.Write(first.data); err == nil && len(generation.Frames) > 1 {
		err = t.frames.readFile(t.folder, generation.slice(1, len(generation.Frames)), func(rest io.Reader) error {
			_, err := io.Copy(file, rest)
			return err
		})
	}
	return errors.Join(err, syncAndClose(file))
}

// commit appends the records, after another edit if there is one. It also removes the files that an earlier crash has left.
func (t *thinning) commit(before edit) error {
	s, dir := t.frames, ArchivePath(t.folder)
	for _, record := range t.records {
		if name, staged := t.scratch[record.File]; staged {
			if err := s.disk.rename(name, path.Join(dir, record.File)); err != nil {
				return err
			}
			delete(t.scratch, record.File)
			t.moved = true
		}
	}
	if t.moved {
		if err := s.disk.syncFoldersOf([]string{seenOf(t.folder)}); err != nil {
			return err
		}
	}
	err := s.writer.update(map[string]edit{seenOf(t.folder): func(text []byte) (_ []byte, err error) {
		if before != nil {
			if text, err = before(text); err != nil {
				return nil, err
			}
		}
		return appending(t.records)(text)
	}})
	if err != nil {
		return err
	}
	return t.removeUnused()
}

func (t *thinning) removeUnused() error {
	archive, getErr := t.frames.archives.Get(t.folder)
	files, err := t.frames.archives.generationFiles(t.folder)
	if err = errors.Join(getErr, err); err != nil {
		return err
	}
	live, numbers := map[string]bool{}, map[int]bool{}
	for _, generation := range archive.Generations {
		live[generation.File], numbers[generation.Number()] = true, true
	}
	for _, file := range files {
		leftOver := len(archive.Damage) == 0 && (archive.pruned[file] || numbers[generationNumber(file)])
		if !live[file] && (leftOver || slices.Contains(t.unused, file)) {
			err = errors.Join(err, t.frames.disk.remove(path.Join(ArchivePath(t.folder), file)))
		}
	}
	return err
}

// discard removes the scratch files that were not committed.
func (t *thinning) discard() (err error) {
	for _, name := range t.scratch {
		err = errors.Join(err, t.frames.disk.remove(name))
	}
	return err
}
