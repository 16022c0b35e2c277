package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cce/engine/chat"
)

// Stamp tells whether a file has changed.
type Stamp struct {
	Size int64
	// ModTime is in Unix nanoseconds.
	ModTime int64
}

// StampIn returns the stamp of a file that has been looked at.
func StampIn(info fs.FileInfo) Stamp { return Stamp{info.Size(), info.ModTime().UnixNano()} }

// Modified returns the file's time.
func (s Stamp) Modified() chat.Time { return chat.Time(s.ModTime / 1e6) }

// StampOf stats the file at path. A database's stamp takes in its write-ahead log.
func StampOf(path string) (Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return Stamp{}, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	stamp := StampIn(info)
	if filepath.Base(path) == databaseName {
		if log, err := os.Stat(path + "-wal"); err == nil {
			stamp = Stamp{stamp.Size + log.Size(), max(stamp.ModTime, log.ModTime().UnixNano())}
		}
	}
	return stamp, nil
}

// File is a file that holds a chat, or facts about chats.
type File struct {
	Path string
	Stamp
	// Root is the path of the root that it was found under.
	Root string
	// Workspace has no key where only the file's content can tell it.
	Workspace chat.Workspace
}

// Problem is a file or folder that could not be read, with the cause.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// ProblemOf words err without repeating the path.
func ProblemOf(path string, err error) Problem {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err, path = onPath.Err, cmp.Or(path, onPath.Path)
	}
	return Problem{path, err.Error()}
}

// Scan is what one look at all the roots found.
type Scan struct {
	Roots []Root
	// Files is sorted newest first.
	Files []File
	// Excluded holds the workspaces of the sessions that were left out, by id.
	Excluded   map[string]chat.Workspace
	Candidates []Candidate
	Problems   []Problem
	// Unreadable lists stores of chats in a form that CCE does not read.
	Unreadable []Problem
	// Folders lists where a new or changed chat file would show.
	Folders []string
}

// Scan looks under the usual roots and the named ones, and in any folders of
// ck3raven chats. It leaves out the files of the workspaces for which excluded is true.
func (s *Scanner) Scan(named []string, excluded func(chat.Workspace) bool, ravenFolders ...string) Scan {
	w := &walk{scanner: s, excluded: excluded, described: map[string]chat.Workspace{}, searched: map[string]bool{}}
	w.scan.Excluded = map[string]chat.Workspace{}
	w.scan.Roots, w.scan.Files = Roots(s.env, named), make([]File, 0, s.lastCount.Load()+spareFiles)
	// Clients first: only they know what folder a server's storage is for.
	for _, servers := range []bool{false, true} {
		for i := range w.scan.Roots {
			if root := &w.scan.Roots[i]; (root.layout == serverLayout) == servers {
				w.visit(root)
			}
		}
	}
	for _, dir := range ravenFolders {
		w.root = &Root{Path: dir}
		w.visitRaven(dir, chat.Workspace{})
	}
	claude := filepath.Join(cmp.Or(s.env.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(s.env.Home(), ".claude")), "projects")
	if isDir(claude) {
		w.unreadable(claude, "Claude Code's sessions")
	}
	if len(w.scan.Excluded) > 0 {
		w.scan.Files = slices.DeleteFunc(w.scan.Files, func(file File) bool { return w.scan.Excluded[SessionIDOf(file.Path)].Key != "" })
	}
	sortNewestFirst(w.scan.Files)
	s.lastCount.Store(int64(len(w.scan.Files)))
	return w.scan
}

// spareFiles is the room that a scan leaves for more files than the last one found.
const spareFiles = 64

// sortNewestFirst sorts small keys and then moves each file once, as a File is large.
func sortNewestFirst(files []File) {
	type key struct {
		modTime int64
		from    int
	}
	keys := make([]key, len(files))
	for i := range files {
		keys[i] = key{files[i].ModTime, i}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.modTime != b.modTime {
			return cmp.Compare(b.modTime, a.modTime)
		}
		return cmp.Compare(files[a.from].Path, files[b.from].Path)
	})
	// Each cycle of the order is followed once; a place that is filled names itself.
	for start := range keys {
		first, at := files[start], start
		for keys[at].from != start {
			from := keys[at].from
			files[at], keys[at].from, at = files[from], at, from
		}
		files[at], keys[at].from = first, at
	}
}
