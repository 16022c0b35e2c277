package ingest

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/textfile"
)

// place gives the offer its workspace, if only its content can, and reports whether
// the settings let the session in. Head is the file as last stored, if it was.
func (r *Reader) place(o *sourceFile, id string, reading chat.Reading, head journal.Generation, in *ReadResult) bool {
	if o.Workspace.Key == "" {
		noted := source.FolderBeside(o.Path)
		reading.Folder, reading.Folders = cmp.Or(reading.Folder, noted), append(slices.Clip(reading.Folders), noted)
		o.Workspace = r.workspaceOf(reading, o.imported)
		if reading.Folder == "" {
			o.Workspace = cmp.Or(head.Workspace, o.Workspace)
		}
	}
	excluded, doubt := o.policy.excludes(id, o.Workspace, reading)
	switch {
	case excluded:
		in.file.Exclusion, in.file.Archive = o.policy.excludeText, o.before.Archive
		in.file.Problem, in.problem = "", result.Problem{}
		if o.imported && !discover.IsStorageNote(o.Path) {
			in.warning = excludedNote(o.Path)
		}
	case doubt != nil:
		in.problem = heldBack(doubt)
	default:
		return true
	}
	in.file.Status = catalog.Passed
	return false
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
func readToPlace(o sourceFile, from capture.Source, head journal.Generation) chat.Reading {
	read := func(start int64) chat.Reading {
		reading, _ := source.Read(textfile.Decode(io.NewSectionReader(from, start, from.Size-start)), source.Options{Path: o.Path})
		return reading
	}
	if o.Workspace.Key != "" {
		if o.policy.NeedsContent(o.Workspace) {
			return read(0)
		}
		return chat.Reading{}
	}
	if o.policy.Restricts || o.before.Status != "" || head.Workspace.Path == "" || len(read(min(head.Last().To, from.Size)).Folders) > 0 {
		return read(0)
	}
	return chat.Reading{Folder: head.Workspace.Path, Remote: head.Workspace.Remote}
}

// ownID returns the id of a Copilot CLI log that names id. A copy of a session's folder
// keeps the id in its log, but is resumed by its own name and goes its own way.
func (r *Reader) ownID(o sourceFile, id string, guess journal.Archive) (string, error) {
	named := discover.SessionIDOf(o.Path)
	if _, stored := guess.Head(o.Path); stored {
		return guess.Session, nil
	}
	if named == id || o.policy.forgotten[chat.FileName(id)] != "" {
		return id, nil
	}
	if discover.HasCLISessionBeside(o.Path, id) {
		return named, nil
	}
	if o.imported || o.policy.claims == nil {
		return id, nil
	}
	original, err := r.Journal.Archives.Get(chat.FileName(id))
	if _, stored := original.Head(o.Path); stored {
		return id, err
	}
	first, _ := o.policy.claims.LoadOrStore(id, o.Path)
	if first != o.Path || slices.ContainsFunc(original.Generations, func(other journal.Generation) bool { return isSibling(other, o.Path) }) {
		return named, err
	}
	return id, err
}

// isSibling reports whether a generation is of another session folder beside that of the log at path.
func isSibling(other journal.Generation, path string) bool {
	above := filepath.Dir(filepath.Dir(path)) + string(filepath.Separator)
	return !other.Imported && discover.IsCLILog(other.Path) && strings.HasPrefix(other.Path, above)
}

// excludedNote is what an import says of a file that it left out.
func excludedNote(path string) result.Problem {
	return result.Problem{Path: path, Message: "not stored, as the exclude setting keeps it out"}
}
