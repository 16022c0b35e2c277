// Package gitrepo tells which Git repository a folder is in, from its files alone.
package gitrepo

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cce/engine/textfile"
)

// Place is a folder's place in a repository. It is zero outside any.
type Place struct {
	// Dir is the .git folder that all the repository's working trees share.
	Dir string
	// Origin is the remote of that name, as host/path whatever its protocol, or a local path.
	Origin string
	// Within is the folder's path from the top of its working tree.
	Within string
}

// At returns the place of a folder, given by its full path.
func At(folder string) Place {
	if _, err := os.Stat(folder); err != nil {
		return Place{}
	}
	for top := folder; top != filepath.Dir(top); top = filepath.Dir(top) {
		dir := filepath.Join(top, ".git")
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		// In a worktree or a submodule, .git is a file that points to the folder.
		dir = follow(dir, "gitdir:", dir)
		dir = follow(filepath.Join(dir, "commondir"), "", dir)
		return Place{Dir: dir, Origin: originIn(dir), Within: strings.Trim(filepath.ToSlash(folder[len(top):]), "/")}
	}
	return Place{}
}

// Same reports whether two places are in one repository, or in clones of one.
func (p Place) Same(other Place) bool {
	return p.Dir != "" && other.Dir != "" &&
		(p.Dir == other.Dir || (p.Origin != "" && p.Origin == other.Origin) || p.Origin == plainURL(other.Dir) || other.Origin == plainURL(p.Dir))
}

// follow returns the path that a file holds after prefix, or otherwise if it is no such file.
func follow(file, prefix, otherwise string) string {
	text, err := textfile.Read(file)
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(file), target)
}

var (
	originPattern = regexp.MustCompile(`\[remote "origin"\][^\[]*?\burl\s*=[ \t]*(.+)`)
	// aroundAddress matches a URL's scheme and user, and the .git at its end.
	aroundAddress = regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?|/?(\.git)?/?$`)
)

func originIn(dir string) string {
	config, err := textfile.Read(filepath.Join(dir, "config"))
	match := originPattern.FindSubmatch(config)
	if err != nil || match == nil {
		return ""
	}
	return plainURL(string(match[1]))
}

func plainURL(url string) string {
	url = strings.ToLower(filepath.ToSlash(strings.TrimSpace(url)))
	return strings.Replace(aroundAddress.ReplaceAllString(url, ""), ":", "/", 1)
}
