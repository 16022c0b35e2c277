package catalog

import (
	"context"
	"maps"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// File is a source file as it was last read.
type File struct {
	Path          string
	Size, ModTime int64
	Workspace     string
	// Archive is the folder that keeps its bytes, if any does.
	Archive string
	Status  FileStatus
	// Problem says why it could not be read.
	Problem string
	// Warnings says what was wrong with the part that could be read, one a line.
	Warnings string
	// Unfinished says that it is empty or cut off, as it also is in the middle of a save.
	Unfinished string
	// Exclusion is the list of excluded workspaces under which its content got it passed over.
	Exclusion string
	// Listed holds the ids of the sessions that an editor's database lists, one a line.
	Listed string
}

// FileStatus says what became of a file. The empty status means that it was read.
type FileStatus string

// The statuses of a file.
const (
	// Passed means that the file was not stored, as it is excluded or no window took it in.
	Passed FileStatus = "passed"
	// Unsure means that the file exists but has to be read again.
	Unsure FileStatus = "unsure"
	// Broken means that its archived copy is damaged, so it has to be stored anew.
	Broken FileStatus = "broken"
)

// fileList is the source files at one state of the catalog.
type fileList struct {
	state  State
	byPath map[string]File
}

// All returns the source files, by path, in a map that is shared and never
// changed. It reads only those that have changed since the last call.
func (r Files) All(ctx context.Context) (map[string]File, error) {
	r.c.listing.Lock()
	defer r.c.listing.Unlock()
	err := r.c.snapshot(ctx, func(q querier) error {
		state, err := stateOf(ctx, q)
		if err != nil || state == r.c.files.state {
			return err
		}
		var count int
		if err := q.QueryRowContext(ctx, `SELECT count(*) FROM files`).Scan(&count); err != nil {
			return err
		}
		before := r.c.files
		if before.state.Epoch != state.Epoch {
			before = fileList{}
		}
		byPath, err := before.updated(ctx, q)
		if err == nil && len(byPath) != count {
			byPath, err = fileList{}.updated(ctx, q) // some were removed
		}
		if err == nil {
			r.c.files = fileList{state, byPath}
		}
		return err
	})
	return r.c.files.byPath, err
}

func (l fileList) updated(ctx context.Context, q querier) (map[string]File, error) {
	query := `SELECT path, size, mtime, workspace, archive, status, problem, exclusion, listed, warnings, ending FROM files WHERE seq > ?`
	if l.byPath == nil {
		query = strings.Replace(query, "seq", "+seq", 1) // all of them: the index would only slow it
	}
	changed, err := collect(ctx, q, func(f *File) []any {
		return []any{
			&f.Path, &f.Size, &f.ModTime, &f.Workspace, &f.Archive, (*string)(&f.Status),
			&f.Problem, &f.Exclusion, &f.Listed, &f.Warnings, &f.Unfinished,
		}
	}, query, l.state.Seq)
	if len(changed) == 0 {
		return l.byPath, err
	}
	byPath := make(map[string]File, len(l.byPath)+len(changed))
	maps.Copy(byPath, l.byPath)
	for _, file := range changed {
		byPath[file.Path] = file
	}
	return byPath, err
}

// AnyBroken reports whether some source file has to be stored anew.
func (r Files) AnyBroken(ctx context.Context) (found bool, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM files WHERE status = ?)`, string(Broken)).Scan(&found)
	return found, r.c.checked("read", err)
}

// PutFile records a source file.
func (t *Tx) PutFile(f File) {
	t.exec(`REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		f.Path, f.Size, f.ModTime, f.Workspace, f.Archive, string(f.Status), f.Problem,
		f.Exclusion, f.Listed, f.Warnings, f.Unfinished, t.nextSeq())
}

// HasFile reports whether a source file is recorded.
func (t *Tx) HasFile(path string) bool {
	return len(column[int](t, `SELECT 1 FROM files WHERE path = ?`, path)) > 0
}

// PutArchivedFile records a source file as its archive has it, unless more is known. Either way
// it notes what reading the archived copy gave.
func (t *Tx) PutArchivedFile(f File) {
	if f.Status == Broken || !t.HasFile(f.Path) {
		t.PutFile(f)
		return
	}
	const outdated = `path = ?1 AND archive = ?2 AND archive != '' AND status = '' AND (problem, warnings) != (?3, ?4)`
	if len(column[int](t, `SELECT 1 FROM files WHERE `+outdated, f.Path, f.Archive, f.Problem, f.Warnings)) > 0 {
		t.exec(`UPDATE files SET problem = ?3, warnings = ?4, seq = ?5 WHERE `+outdated,
			f.Path, f.Archive, f.Problem, f.Warnings, t.nextSeq())
	}
}

// RemoveFiles records that source files are gone.
func (t *Tx) RemoveFiles(paths []string) {
	t.exec(`DELETE FROM files WHERE path IN (SELECT value FROM json_each(?))`, asJSON{paths})
	t.exec(`UPDATE sessions SET archive_only = true, seq = ? WHERE NOT archive_only AND `+hasNoFile, t.nextSeq())
}

const hasNoFile = `NOT EXISTS (SELECT 1 FROM places JOIN files ON path = place WHERE session = sessions.id AND kind = 'file')`

// Revisions returns the revision of each archive folder as last read.
func (r Files) Revisions(ctx context.Context) (map[string]int64, error) {
	type archive struct {
		folder   string
		revision int64
	}
	archives, err := list(ctx, r.c, func(a *archive) []any { return []any{&a.folder, &a.revision} }, `SELECT folder, revision FROM archives`)
	revisions := make(map[string]int64, len(archives))
	for _, a := range archives {
		revisions[a.folder] = a.revision
	}
	return revisions, err
}

// Revision returns that of one archive folder as last read, or 0.
func (r Files) Revision(ctx context.Context, folder string) (revision int64, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT ifnull(max(revision), 0) FROM archives WHERE folder = ?`, folder).Scan(&revision)
	return revision, r.c.checked("read", err)
}

// Link stores the merge links of an archive folder: the keys that it offers and those that it seeks.
// Those that it was given before can be left out. It returns the other folders that it has to be merged with.
func (t *Tx) Link(folder string, offered, sought []string) []string {
	offers, seeks := asJSON{hashes(offered)}, asJSON{hashes(sought)}
	t.exec(`INSERT OR IGNORE INTO links SELECT value, 0, ?1 FROM json_each(?2) UNION ALL SELECT value, 1, ?1 FROM json_each(?3)`,
		folder, offers, seeks)
	// Two folders that have found each other seek each other by name from then on.
	byName := func(folder string) int64 { return digest([]byte("folder " + folder)) }
	related := column[string](t, `SELECT folder FROM (
		SELECT folder FROM json_each(?2) AS offer CROSS JOIN links ON links.key = offer.value AND seeks = 1
		UNION SELECT folder FROM json_each(?3) AS seek CROSS JOIN links ON links.key = seek.value
		UNION SELECT folder FROM links WHERE key = ?4
		UNION SELECT folder FROM archives WHERE session = (SELECT session FROM archives WHERE folder = ?1 AND session != '')
	) WHERE folder != ?1`, folder, offers, seeks, byName(folder))
	for _, other := range related {
		t.exec(`INSERT OR IGNORE INTO links VALUES (?, 1, ?), (?, 1, ?)`, byName(folder), other, byName(other), folder)
	}
	return related
}

func hashes(keys []string) []int64 {
	sums := make([]int64, len(keys))
	for i, key := range keys {
		sums[i] = digest([]byte(key))
	}
	return sums
}

func digest(data []byte) int64 { return int64(xxhash.Sum64(data) >> 1) }
