package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var checkout = os.DirFS("../..")

// textsIn returns the files under some paths of the checkout that have an extension, by their paths.
func textsIn(t *testing.T, extension string, roots ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, root := range roots {
		err := fs.WalkDir(checkout, root, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != extension {
				return err
			}
			text, err := fs.ReadFile(checkout, name)
			texts[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return texts
}

var (
	fencedCode  = regexp.MustCompile("(?ms)^```.*?^```")
	pageHeading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	pageLink    = regexp.MustCompile(`(?:\]\(|src=")([^)"]+)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range pageHeading.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksResolve(t *testing.T) {
	t.Parallel()
	pages, pictures := textsIn(t, ".md", "README.md", "docs"), textsIn(t, ".png", "docs")
	indexed := []string{"README.md", "docs/README.md"}
	for name, page := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
			if strings.HasPrefix(link[1], "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			// An archive holds only the manual, so no link may leave it.
			if pages[target] == "" && pictures[target] == "" {
				t.Errorf("%s links to %s, which is not in the manual", name, link[1])
			} else if anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, link[1])
			}
			if name == "docs/README.md" {
				indexed = append(indexed, target)
			}
		}
	}
	for name := range pages {
		if !slices.Contains(indexed, name) {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

func TestThePagesThatTheSourceNamesExist(t *testing.T) {
	t.Parallel()
	named := regexp.MustCompile(`\bdocs/[\w/-]+\.md`)
	for name, source := range textsIn(t, ".go", "cmd", "engine", "index", "views", "web") {
		for _, page := range named.FindAllString(source, -1) {
			if _, err := fs.Stat(checkout, page); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTheManualsCommandsAndFlagsExist(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile("(?m)(?:^|^\\$ |\\| |`)cce ([^`\n|>#[]*)")
	word := regexp.MustCompile(`'[^']*'|\S+`)
	parser, tried := newParser(&commands{}), 0
	for name, page := range textsIn(t, ".md", "README.md", "docs") {
		for _, line := range command.FindAllStringSubmatch(page, -1) {
			tried++
			if traced, err := kong.Trace(parser, forKong(word.FindAllString(line[1], -1))); err != nil {
				t.Fatal(err)
			} else if traced.Error != nil {
				t.Errorf("%s: cce %s: %v", name, line[1], traced.Error)
			}
		}
	}
	if tried == 0 {
		t.Error("the manual has no commands")
	}
}
