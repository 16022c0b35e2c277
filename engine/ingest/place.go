package ingest

import (
	"cmp"
	"io"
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
	"cce/engine/textfile"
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

// readToPlace parses a log that has grown, if its content may move it or keep it out. An
// unreadable log names no folder, and is reported when it is read from the archive.
func readToPlace(src sourceFile, from capture.Source, head journal.Generation) chat.Reading {
	read := func(start int64) chat.Reading {
		reading, _ := source.Read(textfile.Decode(io.NewSectionReader(from, start, from.Size-start)), source.Options{Path: src.Path})
		return reading
	}
	if src.Workspace.Key != "" {
		if src.policy.NeedsContent(src.Workspace) {
			return read(0)
		}
		return chat.Reading{}
	}
	if src.policy.Restricts || src.before.Status != "" || head.Workspace.Path == "" {
		return read(0)
	}
	gained := read(min(head.Last().To, from.Size))
	moved := slices.ContainsFunc(gained.Folders, func(folder string) bool { return folder != head.Workspace.Path })
	if moved && !source.Describe(gained.Format).StaysInFolder {
		return read(0)
	}
	return chat.Reading{Folder: head.Workspace.Path, Remote: head.Workspace.Remote}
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
