package journal

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cce/engine/chat"
)

const marksDir = "marks"

// AddMarks appends marks to the file of the machine that made them.
func (j *Journal) AddMarks(machine string, marks ...chat.Mark) error {
	return extend(j, marksFile(machine), marks)
}

func marksFile(machine string) string { return path.Join(marksDir, path.Base(machine)+".jsonl") }

// MarksRevision changes whenever any marks file does.
func (j *Journal) MarksRevision() (string, error) {
	entries, err := j.list(marksDir)
	var revision strings.Builder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			fmt.Fprintf(&revision, "%s %d %d;", entry.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return revision.String(), err
}

// MarksByMachine reads every marks file.
func (j *Journal) MarksByMachine() (map[string][]chat.Mark, []Damage, error) {
	entries, err := j.list(marksDir)
	byMachine := map[string][]chat.Mark{}
	var allDamage []Damage
	for _, entry := range entries {
		if machine, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok {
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

// RemoveMarks rewrites the marks files without the marks that match. Every other
// line stays as it is, so that fields of a later release are kept.
func (j *Journal) RemoveMarks(match func(chat.Mark) bool) error {
	byMachine, _, err := j.MarksByMachine()
	for machine, marks := range byMachine {
		if err == nil && slices.ContainsFunc(marks, match) {
			err = replaceLines(j, marksFile(machine), match, nil)
		}
	}
	return err
}
