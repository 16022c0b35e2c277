package journal

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Windows keeps the windows' folders and the tag index.
type Windows struct {
	journal *Journal
	disk    *folder
	reader  *fileReader
	writer  *Checksums
}

const (
	manifestFile = "manifest.json"
	openFile     = "window.json"
	baselineFile = "baseline.json"
)

// WindowRef locates a window's folder.
type WindowRef struct{ Workspace, ID string }

// RefOf returns where a window is kept.
func RefOf(window chat.Window) WindowRef { return WindowRef{window.Workspace.Key, window.ID} }

// check refuses a key or id, as from another journal's manifest, that is no plain name.
func (r WindowRef) check() error {
	for _, name := range []string{r.Workspace, r.ID} {
		reserved := slices.Contains([]string{archiveDir, marksDir, cacheDir}, strings.ToLower(name))
		if name == "" || reserved || strings.ContainsAny(name, `/\:.`+keySuffix) {
			return reply.Deny(reply.OutOfScope, r.Workspace+"/windows/"+r.ID, "it is not a window's folder")
		}
	}
	return nil
}

// ManifestPath returns the full path of a window's manifest.
func (s *Windows) ManifestPath(ref WindowRef) string {
	return s.journal.Path(s.windowFile(ref, manifestFile))
}

// Revisions returns every window by its folded ref, with a value that changes when it does.
func (s *Windows) Revisions() (map[WindowRef]string, error) {
	workspaces, err := s.workspaceFolders()
	revisions := map[WindowRef]string{}
	for _, workspace := range workspaces {
		windows, listErr := s.reader.names(path.Join(workspace, "windows"))
		err = errors.Join(err, listErr)
		for _, window := range windows {
			if ref := (WindowRef{keyOfFolder(workspace), window}); ref.check() == nil {
				if revision := s.Revision(ref); revision != "" {
					revisions[ref.Folded()] = revision
				}
			}
		}
	}
	return revisions, err
}

// Revision is empty if there is no such window.
func (s *Windows) Revision(ref WindowRef) string {
	for _, name := range []string{manifestFile, openFile} {
		file := s.windowFile(ref, name)
		if stamp := s.disk.stamp(file); stamp != "" || s.reader.expects(file) {
			return name + " " + stamp
		}
	}
	return ""
}

// HasManifest reports whether a window of this revision has its manifest.
func HasManifest(revision string) bool { return strings.HasPrefix(revision, manifestFile) }

// baselineEntryBytes is a little more than a baseline usually takes for one file.
const baselineEntryBytes = 300

// Start stores a new window and its baseline.
func (s *Windows) Start(window OpenWindow, baseline Baseline) error {
	ref := RefOf(window.Window)
	text := bytes.NewBuffer(make([]byte, 0, len(baseline)*baselineEntryBytes))
	// A map's keys differ already, so the encoder need not look for repeats.
	err := json.MarshalWrite(text, baseline, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err = errors.Join(err, ref.check()); err == nil {
		err = s.writer.writeFiles(map[string][]byte{s.windowFile(ref, baselineFile): text.Bytes()})
	}
	if err != nil {
		return err
	}
	return s.SaveOpenWindow(window)
}

// Reopen makes a closed window the open one that it was. Until its manifest goes it
// is still whole and closed, so a crash leaves it one or the other.
func (s *Windows) Reopen(window OpenWindow, baseline Baseline) error {
	ref := RefOf(window.Window)
	manifest, err := s.Manifest(ref)
	if err == nil {
		err = s.Start(window, baseline)
	}
	if err == nil {
		err = s.SaveTags(ref, nil)
	}
	if err == nil {
		err = s.removeFromWindow(ref, manifestFile)
	}
	if err != nil {
		return err
	}
	var exports []string
	for _, export := range manifest.Exports {
		exports = append(exports, path.Base(export.FileName), path.Base(export.MDName))
	}
	return s.removeFromWindow(ref, exports...)
}

// SaveOpenWindow replaces the record of a window that has no manifest yet.
func (s *Windows) SaveOpenWindow(window OpenWindow) error {
	return s.writer.writeJSON(s.windowFile(RefOf(window.Window), openFile), window)
}

// OpenWindow reads the record of a window that has no manifest yet.
func (s *Windows) OpenWindow(ref WindowRef) (window OpenWindow, err error) {
	err = s.reader.readJSON(s.windowFile(ref, openFile), &window)
	return window, err
}

// Baseline reads the baseline of a window that has no manifest yet.
func (s *Windows) Baseline(ref WindowRef) (baseline Baseline, err error) {
	err = s.reader.readJSON(s.windowFile(ref, baselineFile), &baseline)
	return baseline, err
}

// ErrForeign marks a manifest that another program wrote in the same folder.
var ErrForeign = errors.New("the manifest is another program's")

// Manifest reads a window's manifest. For an open window the error is fs.ErrNotExist.
func (s *Windows) Manifest(ref WindowRef) (manifest Manifest, err error) {
	if err := s.reader.readJSON(s.windowFile(ref, manifestFile), &manifest); err != nil {
		return Manifest{}, err
	}
	if RefOf(manifest.Window.Window).Folded() != ref.Folded() {
		return Manifest{}, ErrForeign
	}
	return manifest, nil
}

// ManifestText returns a manifest as it is on disk.
func (s *Windows) ManifestText(ref WindowRef) ([]byte, error) {
	return s.reader.readText(s.windowFile(ref, manifestFile))
}

// SaveExports writes the files that a window's next manifest will name, where
// they differ from those on disk.
func (s *Windows) SaveExports(ref WindowRef, files map[string][]byte) error {
	placed := make(map[string][]byte, len(files))
	for name, content := range files {
		if stored, err := s.reader.load(s.windowFile(ref, name)); err != nil || !bytes.Equal(stored.content, content) {
			placed[s.windowFile(ref, name)] = content
		}
	}
	if err := ref.check(); err != nil {
		return err
	}
	return s.writer.writeFiles(placed)
}

// SaveManifest writes a window's manifest, then removes its baseline and the
// exports that it does not name.
func (s *Windows) SaveManifest(manifest Manifest) error {
	ref := RefOf(manifest.Window.Window)
	if err := ref.check(); err != nil {
		return err
	}
	manifest.ManifestVersion, manifest.Window.WorkspaceKey = ManifestVersion, ref.Workspace
	manifest.Telemetry.SessionsExported = len(manifest.Exports)
	needless := []string{baselineFile, openFile}
	if earlier, err := s.Manifest(ref); err == nil {
		for _, export := range earlier.Exports {
			if !slices.ContainsFunc(manifest.Exports, func(kept Export) bool { return kept.FileName == export.FileName }) {
				needless = append(needless, path.Base(export.FileName), path.Base(export.MDName))
			}
		}
	}
	text, err := indented(manifest)
	if err == nil {
		err = s.SaveExports(ref, map[string][]byte{manifestFile: text})
	}
	if err != nil {
		return err
	}
	return s.removeFromWindow(ref, needless...)
}

func (s *Windows) removeFromWindow(ref WindowRef, names ...string) error {
	edits := map[string]edit{}
	for _, name := range names {
		if file := s.windowFile(ref, name); s.disk.stamp(file) != "" || s.reader.expects(file) {
			edits[file] = replaceWith(nil)
		}
	}
	return s.writer.update(edits)
}

// SaveTags makes lines the window's entries in its workspace's tag index.
func (s *Windows) SaveTags(ref WindowRef, lines []TagLine) error {
	ours := func(line TagLine) bool { return line.WindowID == ref.ID }
	stored, _, err := readLines[TagLine](s.journal, s.tagsFile(ref))
	stored = slices.DeleteFunc(stored, func(line TagLine) bool { return !ours(line) })
	same := slices.EqualFunc(stored, lines, func(a, b TagLine) bool { a.IndexedAt = b.IndexedAt; return a == b })
	if err = errors.Join(err, ref.check()); err != nil || same {
		return err
	}
	return replaceLines(s.journal, s.tagsFile(ref), ours, lines)
}

// Remove deletes a window's folder and its entries in the tag index.
func (s *Windows) Remove(ref WindowRef) error {
	if err := s.SaveTags(ref, nil); err != nil {
		return err
	}
	folder := s.windowFile(ref, "")
	return errors.Join(s.writer.removeAll(folder), s.writer.removeAll(path.Join(lostAndFound, folder)))
}

// RemoveTagsOf takes sessions out of the tag index of a window's workspace.
func (s *Windows) RemoveTagsOf(ref WindowRef, sessionIDs []string) error {
	return replaceLines(s.journal, s.tagsFile(ref), func(line TagLine) bool { return slices.Contains(sessionIDs, line.SessionID) }, nil)
}
