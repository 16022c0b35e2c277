// Package exclude decides which chats the exclude setting keeps out of the journal.
package exclude

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/gitrepo"
	"cce/engine/source"
	"cce/engine/textfile"
)

// Rules applies the exclude setting. It remembers what it finds on disk, so it
// serves one operation. It is safe for concurrent use.
type Rules struct {
	scanner *discover.Scanner
	// home is CCE's, and userHome the user's.
	home, userHome string
	entries        []entry
	// covered lists the excluded folders that a hash may stand for.
	covered func() []string

	mu sync.Mutex
	// otherHomes are the user's homes on other machines.
	otherHomes []string
	workspaces map[chat.Workspace]verdict
	projects   map[string]verdict
}

// verdict has a doubt only if it does not exclude.
type verdict struct {
	excluded bool
	doubt    error
}

func (v verdict) or(other verdict) verdict {
	if v.excluded || other.excluded {
		return verdict{excluded: true}
	}
	return verdict{doubt: cmp.Or(v.doubt, other.doubt)}
}

// New returns the rules for a list of folders, names and keys. Home is CCE's own folder.
func New(list []string, scanner *discover.Scanner, home, userHome string) *Rules {
	r := &Rules{scanner: scanner, home: home, userHome: userHome, workspaces: map[chat.Workspace]verdict{}, projects: map[string]verdict{}}
	r.covered = sync.OnceValue(r.listCovered)
	for _, text := range list {
		r.entries = append(r.entries, parseEntry(text, userHome))
	}
	return r
}

// AddHome makes an entry below the user's home cover the same folder below another machine's.
func (r *Rules) AddHome(folder string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if folder = normalPath(folder); folder != "" && !slices.Contains(r.otherHomes, folder) {
		r.otherHomes = append(r.otherHomes, folder)
	}
}

// Excludes reports whether a chat is kept out, given its workspace and any other
// folders that it has worked in. The workspace may be the zero one.
//
// An error means that a file which could exclude the chat cannot be understood.
// Such a chat is neither to be stored nor to be removed.
func (r *Rules) Excludes(workspace chat.Workspace, folders ...string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := r.ofWorkspace(workspace)
	for _, folder := range folders {
		v = v.or(r.ofWorkspace(chat.Workspace{Path: folder}))
	}
	return v.excluded, v.doubt
}

// ExcludesReading is Excludes for the content of a chat's file. Where a multi-root
// workspace's file is out of reach, the files that the chat used stand for its folders.
func (r *Rules) ExcludesReading(workspace chat.Workspace, reading chat.Reading) (bool, error) {
	unplaced := workspace.Path == "" && reading.Folder == ""
	if unplaced && reading.FolderSlug != "" && r.any(func(e entry) bool { return e.coversSlug(reading.FolderSlug) }) {
		return true, nil
	}
	folders := append(slices.Clip(reading.Folders), reading.Folder)
	if unplaced {
		folders = append(folders, r.folderWith(reading.FolderHash))
	}
	if r.NeedsContent(workspace) {
		for _, turn := range slices.Concat(reading.Turns, reading.Dropped) {
			for part := range turn.AllParts() {
				folders = append(folders, part.Path)
			}
			for _, attachment := range turn.Attachments {
				folders = append(folders, attachment.Path)
			}
		}
	}
	return r.Excludes(workspace, folders...)
}

// NeedsContent reports whether only a chat's content can tell which folders its workspace holds.
func (r *Rules) NeedsContent(workspace chat.Workspace) bool {
	if len(r.entries) == 0 {
		return false
	}
	_, err := source.FoldersOf(r.scanner, workspace)
	return errors.Is(err, fs.ErrNotExist)
}

func (r *Rules) ofWorkspace(workspace chat.Workspace) verdict {
	v, known := r.workspaces[workspace]
	if known || workspace == (chat.Workspace{}) {
		return v
	}
	v = r.ofFolder(workspace.Remote, workspace.Path)
	v.excluded = v.excluded || r.any(func(e entry) bool { return e.names(workspace) })
	folders, err := source.FoldersOf(r.scanner, workspace)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && len(r.entries) > 0 {
		v.doubt = err
	}
	for _, folder := range folders {
		v = v.or(r.ofFolder("", folder)).or(r.ofFolder(workspace.Remote, folder))
	}
	r.workspaces[workspace] = v.or(verdict{})
	return r.workspaces[workspace]
}

func (r *Rules) any(matches func(entry) bool) bool { return slices.ContainsFunc(r.entries, matches) }

// ofFolder judges a folder and those above it, both as named and with links resolved.
func (r *Rules) ofFolder(remote, folder string) (v verdict) {
	if folder == "" {
		return v
	}
	spellings := []string{folder}
	if remote == "" && len(r.entries) > 0 {
		spellings = withLinksResolved(folder)
		// A worktree is another view of its repository's folder.
		if discover.OnLocalDisk(folder) {
			if place := gitrepo.At(folder); filepath.Base(place.Dir) == ".git" && filepath.Dir(place.Dir) != place.Top {
				spellings = append(spellings, filepath.Join(filepath.Dir(place.Dir), place.Within))
			}
		}
	}
	for _, home := range r.otherHomes {
		if below, found := strings.CutPrefix(normalPath(folder), home+"/"); found &&
			r.any(func(e entry) bool { return e.covers(normalPath(r.userHome) + "/" + below) }) {
			return verdict{excluded: true}
		}
	}
	for _, path := range spellings {
		normal := normalPath(path)
		if r.any(func(e entry) bool { return e.covers(normal) }) {
			return verdict{excluded: true}
		}
		for ; strings.Trim(path, `/\`) != ""; path = path[:max(strings.LastIndexAny(path, `/\`), 0)] {
			if r.any(func(e entry) bool { return e.isKeyOf(remote, path) }) {
				return verdict{excluded: true}
			}
			if remote == "" {
				v = v.or(r.ofProject(path))
			}
		}
	}
	return v
}

// ofProject judges a folder by its own .ck3raven/config.json.
func (r *Rules) ofProject(folder string) verdict {
	v, known := r.projects[folder]
	if !known && discover.OnLocalDisk(folder) {
		v = r.readProject(folder)
		r.projects[folder] = v
	}
	return v
}

func (r *Rules) readProject(folder string) verdict {
	path := discover.ProjectConfigPath(folder)
	if _, err := discover.StampOf(path); err != nil {
		return verdict{} // most folders have no such file
	}
	workspace, keyErr := r.scanner.WorkspaceAt(folder)
	if keyErr == nil && r.any(func(e entry) bool { return e.isKey(workspace.Key) }) {
		return verdict{excluded: true}
	}
	// In the user's home, a file of this name holds settings.
	if dir := normalPath(filepath.Dir(path)); dir == normalPath(r.home) || normalPath(folder) == normalPath(r.userHome) {
		return verdict{}
	}
	// So it does beside a journal: another user's, or under WSL that of Windows.
	if _, err := discover.StampOf(filepath.Join(filepath.Dir(path), "journals", "journal.json")); err == nil {
		return verdict{}
	}
	text, err := textfile.Read(path)
	if err != nil && len(r.entries) == 0 {
		return verdict{} // the scan names it
	}
	if err == nil {
		err = config.CheckProject(text, len(r.entries) > 0)
	}
	if err != nil {
		return verdict{doubt: &fs.PathError{Op: "read", Path: path, Err: err}}
	}
	return verdict{}
}
