package query

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/diff"
	"cce/engine/discover"
	"cce/engine/gitrepo"
	"cce/engine/result"
	"cce/engine/textfile"
)

// askedFile tells which of the paths in chats are the file that Why was asked about. Besides
// its full path, it goes by its path within a workspace, so that a folder that was moved or
// cloned keeps its history. A file of the same name in another project is no part of that.
type askedFile struct {
	snapshot *Snapshot
	catalog  *catalog.Catalog
	// path is the full path, and given the path as it was typed, in normal form.
	path, given string
	// spellings holds path in normal form, with and without its links followed.
	spellings []string
	// confined keeps the disk from being looked at.
	confined bool
	missing  bool
	// current is the project of the folder that the user is in, if any.
	current *result.Project
	lines   func() ([]string, error)
}

func (s *Files) newAskedFile(snapshot *Snapshot, given string) *askedFile {
	f := &askedFile{
		snapshot: snapshot, catalog: s.Catalog, path: s.Home.Absolute(given),
		given: path.Clean(chat.NormalPath(given)), confined: s.Home.Config.Confined,
	}
	f.spellings, f.missing = []string{path.Clean(chat.NormalPath(f.path))}, true
	f.lines = sync.OnceValues(func() ([]string, error) { return readCodeFile(f.path) })
	if !f.confined {
		if resolved, err := filepath.EvalSymlinks(f.path); err == nil {
			f.spellings, f.missing = append(f.spellings, chat.NormalPath(resolved)), false
		}
	}
	// The folder that a server was started in says nothing of what its callers mean.
	if s.Server.OwnURL() == "" {
		f.current = snapshot.projects.above("", s.Home.Config.Dir)
	}
	return f
}

const maxCodeFile = 64 << 20

var errLargeCodeFile = errors.New("the file is too large")

func readCodeFile(path string) ([]string, error) {
	stamp, err := discover.StampOf(path)
	if err != nil {
		return nil, err
	}
	if stamp.Size > maxCodeFile {
		return nil, errLargeCodeFile
	}
	text, err := textfile.Read(path)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"), err
}

// likeness is how surely a path in a chat is the file.
type likeness int

const (
	otherFile likeness = iota
	likelyFile
	sameFile
)

// touches returns the touches of the file, the latest first. Those that are only likely
// count if no chat is sure to have edited it.
func (f *askedFile) touches(ctx context.Context, wanted func(*chat.SessionSummary) bool) ([]catalog.Touch, error) {
	touches, err := f.catalog.Sessions.Touches(ctx, chat.BaseName(f.path))
	if err != nil {
		return nil, err
	}
	type source struct {
		workspace chat.Workspace
		path      string
	}
	bySource := map[source][]catalog.Touch{}
	for _, touch := range touches {
		if at := f.snapshot.At(touch.Row); at.Turn != nil && wanted(at.Session) {
			from := source{at.Session.Workspace, touchedPath(at.Session.Workspace, touch)}
			bySource[from] = append(bySource[from], touch)
		}
	}
	var found [sameFile + 1][]catalog.Touch
	for from, own := range bySource {
		like, err := f.likeness(ctx, from.workspace, from.path, own)
		if err != nil {
			return nil, err
		}
		found[like] = append(found[like], own...)
	}
	touches = found[sameFile]
	if !slices.ContainsFunc(touches, func(touch catalog.Touch) bool { return touch.Edited }) {
		touches = append(touches, found[likelyFile]...)
	}
	touches = CountOnce(touches, f.snapshot.placeOfTouch)
	slices.SortFunc(touches, func(a, b catalog.Touch) int {
		x, y := f.snapshot.At(a.Row), f.snapshot.At(b.Row)
		return cmp.Or(cmp.Compare(y.Session.When(y.Turn), x.Session.When(x.Turn)), cmp.Compare(b.Row, a.Row), cmp.Compare(a.Path, b.Path))
	})
	return touches, nil
}

// touchedPath returns a touch's full path in normal form.
func touchedPath(workspace chat.Workspace, touch catalog.Touch) string {
	return path.Clean(chat.NormalPath(FullPath(workspace, touch.Path)))
}

// likeness judges a full path that the chats of one workspace touched.
func (f *askedFile) likeness(ctx context.Context, workspace chat.Workspace, known string, touches []catalog.Touch) (likeness, error) {
	if (known == f.given && isFullPath(known)) || slices.Contains(f.spellings, known) {
		return sameFile, nil
	}
	project := f.snapshot.projects.byKey[workspace.Key]
	if f.missing && strings.HasSuffix("/"+known, "/"+f.given) &&
		(f.current == nil || f.current == project || f.current == f.snapshot.projects.above(workspace.Remote, known)) {
		return likelyFile, nil
	}
	within := workspace.Relative(known)
	if within == known || !strings.HasSuffix(f.spellings[0], "/"+within) {
		return otherFile, nil
	}
	here := chat.Workspace{Path: f.path}
	for range strings.Count(within, "/") + 1 {
		here.Path = filepath.Dir(here.Path)
	}
	nested := workspace.Remote == "" && (here.Contains(workspace.Folder()) || workspace.Contains(here.Path))
	if nested && !f.isWorktree(workspace.Folder(), here.Path) {
		return otherFile, nil
	}
	return f.likenessOfFolders(ctx, here.Path, workspace, touches)
}

// isWorktree reports whether two folders are the tops of working trees of one repository.
func (f *askedFile) isWorktree(a, b string) bool {
	if f.confined {
		return false
	}
	x, y := gitrepo.At(a), gitrepo.At(b)
	return x.Same(y) && x.Within == "" && y.Within == ""
}

func (f *askedFile) isGone(workspace chat.Workspace) bool {
	if f.confined || workspace.Remote != "" {
		return false
	}
	_, err := os.Stat(workspace.Folder())
	return errors.Is(err, fs.ErrNotExist)
}

// likenessOfFolders judges whether the folder here is a workspace that was cloned, moved or renamed.
// Git knows best. Failing that, it needs two signs: the same name or project, the workspace's absence, the text.
func (f *askedFile) likenessOfFolders(ctx context.Context, here string,
	workspace chat.Workspace, touches []catalog.Touch) (likeness, error) {
	if !f.confined && workspace.Remote == "" {
		ours, theirs := gitrepo.At(here), gitrepo.At(workspace.Folder())
		if ours.Same(theirs) && ours.Within == theirs.Within {
			return sameFile, nil
		}
		if ours.Same(theirs) || (ours.Origin != "" && theirs.Origin != "") {
			return otherFile, nil
		}
	}
	project, gone := f.snapshot.projects.byKey[workspace.Key], f.isGone(workspace)
	merged := project != nil && project.Saved && project == f.snapshot.projects.byFolder[folderKey("", here)]
	related := merged || strings.EqualFold(filepath.Base(here), chat.BaseName(workspace.Folder()))
	switch {
	case related && (gone || workspace.Remote != ""):
		return likelyFile, nil
	case related, gone && !f.hadChatsBy(here, touches):
		return f.likenessOfText(ctx, touches)
	}
	return otherFile, nil
}

// hadChatsBy reports whether a folder was a project of its own before the last of touches, and so is not their folder renamed.
func (f *askedFile) hadChatsBy(folder string, touches []catalog.Touch) bool {
	var last chat.Time
	for _, touch := range touches {
		at := f.snapshot.At(touch.Row)
		last = max(last, at.Session.When(at.Turn))
	}
	project := f.snapshot.projects.byFolder[folderKey("", folder)]
	return project != nil && slices.ContainsFunc(f.snapshot.Sessions, func(session *chat.SessionSummary) bool {
		return len(session.Turns) > 0 && f.snapshot.ProjectOf(session) == project && session.When(&session.Turns[0]) <= last
	})
}

// likenessOfText asks whether the file still has most of what one of the touches wrote.
func (f *askedFile) likenessOfText(ctx context.Context, touches []catalog.Touch) (likeness, error) {
	if f.missing {
		return otherFile, nil
	}
	edits, err := f.editsOf(ctx, touches)
	// A file that cannot be read has no lines, and so gives no sign.
	lines, _ := f.lines()
	for _, own := range edits {
		if diff.Remains(own, lines) {
			return likelyFile, err
		}
	}
	return otherFile, err
}

// editsOf returns the edits of each touch, in the order that they were made.
func (f *askedFile) editsOf(ctx context.Context, touches []catalog.Touch) (map[catalog.Touch][]chat.Part, error) {
	var rows []int64
	type place struct {
		row  int64
		path string
	}
	edits, byPlace := map[catalog.Touch][]chat.Part{}, map[place]catalog.Touch{}
	for _, touch := range touches {
		if touch.Edited {
			rows, byPlace[place{touch.Row, touch.Path}] = append(rows, touch.Row), touch
		}
	}
	err := f.catalog.Sessions.EachTurn(ctx, slices.Compact(rows), func(row int64, turn chat.Turn) {
		for part := range turn.AllParts() {
			if touch, wanted := byPlace[place{row, part.Path}]; wanted && part.Type == chat.EditPart {
				edits[touch] = append(edits[touch], *part)
			}
		}
	})
	return edits, err
}
