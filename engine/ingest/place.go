package ingest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
)

// place gives the file its workspace, if only its content can. Head is the file as last stored,
// if it was. It returns the reading with any folder that is noted beside the file.
func (r *Reader) place(src *sourceFile, reading chat.Reading, head journal.Generation) chat.Reading {
	reading = r.withParentFolders(*src, reading)
	if src.Workspace.Key != "" {
		return reading
	}
	reading.FolderHash = cmp.Or(reading.FolderHash, source.Identify(src.Path).FolderHash)
	noted := cmp.Or(source.FolderBeside(src.Path), reading.FolderHash.Among(src.policy.knownFolders...))
	reading.Folder, reading.Folders = cmp.Or(reading.Folder, noted), append(slices.Clip(reading.Folders), noted)
	src.Workspace = r.workspaceOf(reading, src.imported)
	if reading.Folder == "" {
		src.Workspace = cmp.Or(head.Workspace, src.Workspace)
	}
	return reading
}

// excluded reports whether a setting keeps a file's session out or holds it back, and notes that in res.
func (src sourceFile) excluded(id string, reading chat.Reading, res *ReadResult) bool {
	excluded, doubt := src.policy.Exclusion.decide(id, src.Workspace, reading)
	switch {
	case excluded:
		src.policy.Exclusion.remember(id, reading.Folder)
		res.file.Exclusion, res.file.Archive = src.policy.excludeText, src.before.Archive
		res.file.Problem, res.problem = "", result.Problem{}
		if src.imported && !source.Identify(src.Path).NoChat {
			res.warning = excludedNote(src.Path)
		}
	case slices.Contains(src.policy.agentsOff, src.agent):
		// A hook, or another agent's folder, can lead to its file.
	case doubt != nil:
		res.problem = heldBack(doubt)
	default:
		return false
	}
	res.file.Status = catalog.Passed
	return true
}

// workspaceOf places a chat by the folder that it names.
func (r *Reader) workspaceOf(reading chat.Reading, imported bool) chat.Workspace {
	switch {
	case reading.Folder != "":
		// A fault in the folder's own settings leaves it its usual key.
		workspace, _ := r.Scanner.WorkspaceOn(reading.Remote, reading.Folder)
		return workspace
	case imported:
		return chat.Imported()
	}
	return chat.NoFolder()
}

// readToPlace returns the reading of a log with the frame that it has gained, if any, since its content may move it or keep it
// out. An unreadable log names no folder, and is reported when it is read from the archive.
func (r *Reader) readToPlace(src sourceFile, from capture.Source, folder string, head journal.Generation,
	gained *journal.Staged) chat.Reading {
	needed := src.Workspace.Key == "" || src.policy.NeedsContent(src.Workspace)
	if gained == nil && !needed {
		return chat.Reading{}
	}
	// Even where it is not needed, the parsing is better done here than under the lock.
	read := r.Archives.Recent.Ahead(folder, head, gained, src.policy.excludeText != "")
	if !needed {
		return chat.Reading{}
	}
	if read.Err != nil {
		read = r.Archives.Recent.Source(src.Path, from, from.Size)
	}
	return read.Reading
}

// staysOutOfWindows reports whether a log that no window has taken in is still of no window's project, and notes that in res.
// It spares copying and parsing all of it whenever it grows.
func (r *Reader) staysOutOfWindows(src sourceFile, from capture.Source, head journal.Generation, res *ReadResult) bool {
	if !src.policy.onlyWindows || src.before.Status != catalog.Passed || src.Workspace.Key != "" || src.policy.excludeText != "" {
		return false
	}
	read := r.Archives.Recent.Source(src.Path, from, from.Size)
	if read.Err != nil || read.Reading.Folder == "" {
		return false
	}
	if r.place(&src, read.Reading, head); src.policy.admits(src.File, src.before, read.Reading.Turns) {
		return false
	}
	res.file.Status = catalog.Passed
	return true
}

// ownID returns the id of a log that names id. A copy of a session's folder
// keeps the id in its log, but is resumed by its own name and goes its own way.
func (r *Reader) ownID(src sourceFile, id string, guess journal.Archive) (string, error) {
	named := source.SessionIDOf(src.Path)
	if _, stored := guess.Head(src.Path); stored {
		return guess.Session, nil
	}
	if named == id || src.policy.forgotten[chat.FileName(id)] != "" {
		return id, nil
	}
	if source.Identify(src.Path).HasSibling(id) {
		return named, nil
	}
	if src.imported || src.policy.claims == nil {
		return id, nil
	}
	original, err := r.Journal.Archives.Get(chat.FileName(id))
	if _, stored := original.Head(src.Path); stored {
		return id, err
	}
	first, _ := src.policy.claims.LoadOrStore(id, src.Path)
	if first != src.Path || slices.ContainsFunc(original.Generations, func(other journal.Generation) bool {
		return isSibling(other, src.Path)
	}) {
		return named, err
	}
	return id, err
}

// sessionStarting returns the forgotten, excluded or stored session whose id has a start, or "".
func (r *Reader) sessionStarting(start string, policy Policy) (string, error) {
	if start == "" {
		return "", nil
	}
	stored, err := r.Journal.Archives.Folders()
	for _, id := range slices.Concat(slices.Sorted(maps.Values(policy.forgotten)), policy.Exclusion.remembered(), stored) {
		if strings.HasPrefix(id, start) {
			return id, err
		}
	}
	return "", err
}

// isSibling reports whether a generation is of another session folder beside that of the log at path.
func isSibling(other journal.Generation, path string) bool {
	above := filepath.Dir(filepath.Dir(path)) + string(filepath.Separator)
	return !other.Imported && source.Identify(other.Path).HasSibling != nil && strings.HasPrefix(other.Path, above)
}

// excludedNote is what an import says of a file that it left out.
func excludedNote(path string) result.Problem {
	return result.Problem{Path: path, Message: "not stored, as the exclude setting keeps it out"}
}
