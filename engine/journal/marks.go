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
	"cce/engine/result"
)

// Marks keeps the marks files.
type Marks struct {
	journal *Journal
	disk    *folder
	reader  *fileReader
	writer  *Checksums
}

const marksDir = "marks"

// Add appends marks to the file of the machine that made them.
func (s *Marks) Add(machine string, marks ...chat.Mark) error {
	return appendLines(s.journal, marksFile(machine), marks)
}

func marksFile(machine string) string { return path.Join(marksDir, path.Base(machine)+".jsonl") }

// Revision changes whenever any marks file does.
func (s *Marks) Revision() (string, error) {
	names, err := s.reader.names(marksDir)
	var revision strings.Builder
	for _, name := range names {
		fmt.Fprintf(&revision, "%s %s;", name, s.disk.stamp(path.Join(marksDir, name)))
	}
	return revision.String(), err
}

// ByMachine reads every marks file.
func (s *Marks) ByMachine() (map[string][]chat.Mark, []result.Problem, error) {
	names, err := s.reader.names(marksDir)
	byMachine := map[string][]chat.Mark{}
	var allDamage []result.Problem
	for _, name := range names {
		if machine, ok := strings.CutSuffix(name, ".jsonl"); ok {
			marks, damage, readErr := readLines[chat.Mark](s.journal, marksFile(machine))
			byMachine[machine], allDamage, err = marks, append(allDamage, damage...), errors.Join(err, readErr)
		}
	}
	return byMachine, allDamage, err
}

// All returns every mark once, in the order that they apply in.
func (s *Marks) All() ([]chat.Mark, error) {
	byMachine, _, err := s.ByMachine()
	var all []chat.Mark
	for _, marks := range byMachine {
		all = append(all, marks...)
	}
	slices.SortFunc(all, chat.CompareMarks)
	return slices.CompactFunc(all, func(a, b chat.Mark) bool { return a.ID == b.ID }), err
}

// Remove rewrites the marks files without the marks that match, and without the damaged
// lines that name one of some sessions. Every other line stays as it is, so that fields of a later release are kept.
func (s *Marks) Remove(match func(chat.Mark) bool, sessionIDs ...string) error {
	unwanted := func(line []byte) bool {
		var mark chat.Mark
		if json.Unmarshal(line, &mark, encoding) == nil {
			return match(mark)
		}
		return slices.ContainsFunc(sessionIDs, func(id string) bool { return bytes.Contains(line, quote(id)) })
	}
	byMachine, _, err := s.ByMachine()
	edits := map[string]edit{}
	for machine := range byMachine {
		text, _ := s.reader.readText(marksFile(machine)) // it has just been read, unless it is missing
		if kept := withoutLines(text, unwanted); len(kept) < len(text) {
			edits[marksFile(machine)] = replaceWith(kept)
		}
	}
	if err != nil {
		return err
	}
	return s.writer.update(edits)
}

// Revise writes anew the marks that change reports that it has changed.
func (s *Marks) Revise(change func(*chat.Mark) bool) error {
	byMachine, _, err := s.ByMachine()
	edits := map[string]edit{}
	for machine := range byMachine {
		edits[marksFile(machine)] = revising(change)
	}
	if err != nil {
		return err
	}
	return s.writer.update(edits)
}

// Intact reports whether no marks file lacks anything.
func (s *Marks) Intact() bool {
	names, err := s.reader.names(marksDir)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool {
		file, err := s.reader.load(path.Join(marksDir, name))
		return err == nil && !file.intact()
	})
}
