package journal

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
)

const marksDir = "marks"

// AddMarks appends marks to the file of the machine that made them.
func (j *Journal) AddMarks(machine string, marks ...chat.Mark) error {
	return appendLines(j, marksFile(machine), marks)
}

func marksFile(machine string) string { return path.Join(marksDir, path.Base(machine)+".jsonl") }

// MarksRevision changes whenever any marks file does.
func (j *Journal) MarksRevision() (string, error) {
	names, err := j.names(marksDir)
	var revision strings.Builder
	for _, name := range names {
		fmt.Fprintf(&revision, "%s %s;", name, j.stamp(path.Join(marksDir, name)))
	}
	return revision.String(), err
}

// MarksByMachine reads every marks file.
func (j *Journal) MarksByMachine() (map[string][]chat.Mark, []Damage, error) {
	names, err := j.names(marksDir)
	byMachine := map[string][]chat.Mark{}
	var allDamage []Damage
	for _, name := range names {
		if machine, ok := strings.CutSuffix(name, ".jsonl"); ok {
			marks, damage, readErr := readLines[chat.Mark](j, marksFile(machine))
			byMachine[machine], allDamage, err = marks, append(allDamage, damage...), errors.Join(err, readErr)
		}
	}
	return byMachine, allDamage, err
}

// Marks returns every mark once, in the order that they apply in.
func (j *Journal) Marks() ([]chat.Mark, error) {
	byMachine, _, err := j.MarksByMachine()
	var all []chat.Mark
	for _, marks := range byMachine {
		all = append(all, marks...)
	}
	slices.SortFunc(all, chat.CompareMarks)
	return slices.CompactFunc(all, func(a, b chat.Mark) bool { return a.ID == b.ID }), err
}

// RemoveMarks rewrites the marks files without the marks that match, and without the damaged
// lines that name one of some sessions. Every other line stays as it is, so that fields of a later release are kept.
func (j *Journal) RemoveMarks(match func(chat.Mark) bool, sessionIDs ...string) error {
	unwanted := func(line []byte) bool {
		var mark chat.Mark
		if json.Unmarshal(line, &mark, encoding) == nil {
			return match(mark)
		}
		return slices.ContainsFunc(sessionIDs, func(id string) bool { return bytes.Contains(line, quote(id)) })
	}
	byMachine, _, err := j.MarksByMachine()
	edits := map[string]edit{}
	for machine := range byMachine {
		text, _ := j.readText(marksFile(machine)) // it has just been read, unless it is missing
		if kept := withoutLines(text, unwanted); len(kept) < len(text) {
			edits[marksFile(machine)] = replaceWith(kept)
		}
	}
	if err != nil {
		return err
	}
	return j.update(edits)
}

// ReviseMarks writes anew the marks that change reports that it has changed.
func (j *Journal) ReviseMarks(change func(*chat.Mark) bool) error {
	byMachine, _, err := j.MarksByMachine()
	edits := map[string]edit{}
	for machine := range byMachine {
		edits[marksFile(machine)] = revising(change)
	}
	if err != nil {
		return err
	}
	return j.update(edits)
}

// MarksAreIntact reports whether no marks file lacks anything.
func (j *Journal) MarksAreIntact() bool {
	names, err := j.names(marksDir)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool {
		file, err := j.load(path.Join(marksDir, name))
		return err == nil && !file.intact()
	})
}
