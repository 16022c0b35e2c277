package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/redact"
)

// redactions remembers the redactor of the marks files as they last stood.
type redactions struct {
	mu       sync.Mutex
	stamps   string
	redactor *redact.Redactor
}

// Redactor returns what removes the secrets that the marks redact. It is nil if there are none, and needs no lock.
func (j *Journal) Redactor() (*redact.Redactor, error) {
	entries, err := j.disk.list(marksDir)
	if err != nil {
		return nil, err
	}
	// The checksums are not asked, which would take longer than most files do to read.
	stamps := "marks"
	for _, entry := range entries {
		stamps += " " + entry.Name() + " " + j.disk.stamp(path.Join(marksDir, entry.Name()))
	}
	known := &j.redactions
	known.mu.Lock()
	defer known.mu.Unlock()
	if stamps != known.stamps {
		marks, err := j.Marks.redactions()
		if err != nil {
			return nil, err
		}
		known.stamps, known.redactor = stamps, redact.New(marks)
	}
	return known.redactor, nil
}

// redactions decodes no line but those that may be one.
func (s *Marks) redactions() (marks []chat.Mark, err error) {
	names, err := s.reader.names(marksDir)
	for _, name := range names {
		if !strings.HasSuffix(name, ".jsonl") {
			continue
		}
		text, readErr := s.reader.readText(path.Join(marksDir, name))
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		for line := range bytes.Lines(text) {
			var mark chat.Mark
			if bytes.Contains(line, []byte(`"redaction"`)) && json.Unmarshal(line, &mark, encoding) == nil {
				marks = append(marks, mark)
			}
		}
	}
	return marks, err
}

// holdsText reports whether a small file can have text from a chat or from the user.
func holdsText(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{marksDir, chatsDir, knowledgeDir}, top) || strings.HasPrefix(name, cacheDir+"/model/") ||
		slices.ContainsFunc([]string{"*/windows/*/" + manifestFile, "*/windows/*/" + openFile, tagsPattern, archiveDir + "/*/rescued*"},
			func(pattern string) bool { return matches(pattern, name) })
}

// withoutRedacted sees that no write brings back what was redacted.
func (s *Checksums) withoutRedacted(writes []write) error {
	for i, w := range writes {
		if len(w.next) > 0 && holdsText(w.name) {
			redactor, err := s.journal.Redactor()
			if err != nil {
				return err
			}
			writes[i].next, _ = redactor.File(w.name, w.next)
		}
	}
	return nil
}

// Redactor returns the one that the frame's text has to go through.
func (s *Staged) Redactor() *redact.Redactor { return s.redactor }

// Anew starts another frame for the same text, which has been through the same redactor.
func (s *Staged) Anew() (*Staged, error) {
	next, err := s.journal.Stage()
	if err == nil {
		next.redactor = s.redactor
	}
	return next, err
}

// redactEntries redacts the titles, and sets aside the frames that were staged before a redaction.
func (s *Frames) redactEntries(entries []*Entry) (current []*Entry, err error) {
	redactor, err := s.disk.journal.Redactor()
	for _, entry := range entries {
		if entry.Staged != nil && entry.Staged.redactor.Version() != redactor.Version() {
			entry.Stale, entry.Again = true, true
			continue
		}
		entry.Title, current = redactor.Text(entry.Title), append(current, entry)
	}
	return current, err
}
