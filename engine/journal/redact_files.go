package journal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"cce/engine/redact"
)

// RedactFiles redacts all but the generations, their records and the cache. The caller keeps the knowledge's writers out too.
func (j *Journal) RedactFiles(ctx context.Context, redactor *redact.Redactor) error {
	windows, err := j.Windows.Revisions()
	for ref := range windows {
		err = errors.Join(err, j.Windows.redactExports(ref, redactor))
	}
	covered, listErr := j.reader.coveredFiles()
	err = errors.Join(err, listErr, j.HookQueue.redact(ctx, redactor))
	for _, name := range covered {
		if holdsText(name) && !strings.HasPrefix(name, knowledgeDir+"/") {
			err = errors.Join(err, j.Checksums.redact(name, redactor))
		}
	}
	// Lost+found comes last, as a damaged file that was just rewritten has gone there.
	for _, dir := range []string{knowledgeDir, lostAndFound} {
		var names []string
		err = errors.Join(err, Dir{j, dir}.Walk("", func(name string, info fs.FileInfo) {
			if info.Mode().IsRegular() {
				names = append(names, path.Join(dir, name))
			}
		}))
		for _, name := range names {
			err = errors.Join(err, j.Checksums.redact(name, redactor))
		}
	}
	return err
}

func (s *Checksums) redact(name string, redactor *redact.Redactor) error {
	file, err := s.reader.load(name)
	if err != nil {
		return err
	}
	if strings.HasPrefix(name, lostAndFound+"/") && strings.Contains(path.Base(name), generationSuffix+".") {
		return s.redactKeptGeneration(file, redactor)
	}
	text, err := file.text()
	raw, rawErr := decode(file.raw)
	clean, changed := redactor.File(name, text)
	if !changed && !bytes.Equal(raw, text) {
		_, changed = redactor.File(name, raw)
	}
	if err = errors.Join(err, rawErr); err != nil || !changed {
		return err
	}
	return s.writeFiles(map[string][]byte{name: append([]byte{}, clean...)})
}

// redactKeptGeneration leaves what can be read of a damaged generation's frames, wherever in the file they start.
func (s *Checksums) redactKeptGeneration(file storedFile, redactor *redact.Redactor) error {
	magic := []byte("\x28\xb5\x2f\xfd")
	var revised packed
	holds := false
	err := revised.add(Record{}, func(to io.Writer) error {
		filter := redactor.Filter()
		for _, frame := range bytes.Split(file.raw, magic)[1:] {
			changed, _ := filterReadable(filter, to, io.MultiReader(bytes.NewReader(magic), bytes.NewReader(frame)))
			holds = holds || changed
		}
		return nil
	})
	if err != nil || !holds {
		return err
	}
	return s.writeFiles(map[string][]byte{file.name: revised.data})
}

// redactExports serves the exports that cannot be written anew from their sessions. Their new
// checksums go first: a crash then leaves files that are still found to need it.
func (s *Windows) redactExports(ref WindowRef, redactor *redact.Redactor) error {
	manifest, unreadable := s.Manifest(ref)
	if errors.Is(unreadable, ErrForeign) {
		return nil
	}
	entries, err := s.disk.list(s.windowFile(ref, ""))
	files, sums := map[string][]byte{}, map[string]string{}
	for _, entry := range entries {
		name := s.windowFile(ref, entry.Name())
		if _, covered := kindOf(name); covered || !entry.Type().IsRegular() {
			continue
		}
		content, readErr := s.reader.readFile(name)
		if clean, changed := redactor.File(name, content); changed {
			files[entry.Name()], sums[Sum(content)] = clean, Sum(clean)
		}
		err = errors.Join(err, readErr)
	}
	if err != nil || len(files) == 0 {
		return err
	}
	if unreadable == nil {
		for i := range manifest.Exports {
			for _, sum := range []*string{&manifest.Exports[i].SHA256, &manifest.Exports[i].MDSHA256} {
				if next, changed := sums[*sum]; changed {
					*sum = next
				}
			}
		}
		if err := s.SaveManifest(manifest); err != nil {
			return err
		}
	}
	return s.SaveExports(ref, files)
}

// redact has the queue processed from its start again, which does no harm.
func (s *HookQueue) redact(ctx context.Context, redactor *redact.Redactor) error {
	return s.queueLock.Do(ctx, func() error {
		queue, state, err := s.readQueue()
		clean, changed := redactor.JSON(queue)
		if err != nil || !changed {
			return err
		}
		if err := s.writer.writeJSON(queueStateFile, queueState{0, state.LastSeen}); err != nil {
			return err
		}
		return s.writer.writeFiles(map[string][]byte{queueFile: clean})
	})
}

// Redactor returns the one that the folder's files go through as they are written.
func (s Dir) Redactor() (*redact.Redactor, error) { return s.journal.Redactor() }

// Rename moves a file that has no checksum.
func (s Dir) Rename(from, to string) error {
	if err := s.journal.disk.rename(path.Join(s.dir, from), path.Join(s.dir, to)); err != nil {
		return err
	}
	return s.journal.disk.syncFoldersOf([]string{path.Join(s.dir, to)})
}
