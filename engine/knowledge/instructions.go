package knowledge

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/result"
	"cce/engine/secrets"
	"cce/engine/textfile"
)

const (
	instructionsFile = ".github/copilot-instructions.md"
	blockBegin       = "<!-- CCE:BEGIN -->"
	blockEnd         = "<!-- CCE:END -->"
)

// block returns the text between the markers. It goes with every request, so it has only the start of each card.
func (k known) block(project result.Project) string {
	const excerptRunes = 200
	lines := []string{
		"## Project memory", "",
		"CCE rewrites this block. Before redoing earlier work, search past chats with the `ck3_journal` tool and cards with `ck3_ctx`.",
	}
	if conventions := k.conventions(project); conventions != nil {
		lines = append(lines, "", "Conventions:", "", "- "+strings.Join(conventions, "\n- "))
	}
	// The file is shared, so a global card that is another project's stays out of it.
	cards := slices.DeleteFunc(k.pinned(project), func(c card) bool { return !belongs(project, c.Project) })
	slices.SortFunc(cards, func(a, b card) int { return strings.Compare(a.Title+a.ID, b.Title+b.ID) })
	for i, c := range cards {
		if i == 0 {
			lines = append(lines, "", "Pinned cards, which `ck3_get_card` gives whole:", "")
		}
		lines = append(lines, fmt.Sprintf("- **%s** (%s, id %s): %s", c.Title, c.Category, c.ID, chat.Excerpt(secrets.Mask(c.Content), excerptRunes)))
	}
	return strings.ReplaceAll(secrets.Mask(strings.Join(lines, "\n")), "<!--", "&lt;!--")
}

// blocksFile holds a hash of the block that was last written to each repository.
const blocksFile document[map[string]string] = "blocks.json"

// keepBlock writes a block only when its text has changed. One that is missing or older
// is then another branch's, and writing to that would keep Git from switching back. So is
// one that changed along with the repository's cards; beforeSync is the text without their change.
func (b *Base) keepBlock(folder, beforeSync, text string) (problems []result.Problem, err error) {
	err = blocksFile.change(b.shelf, func(written *map[string]string) error {
		if last := (*written)[folder]; last == digest(text) || (last == digest(beforeSync) && !hasBlock(folder, beforeSync)) {
			put(written, folder, digest(text))
			return nil
		}
		if err := writeBlock(folder, text); err != nil {
			problems = []result.Problem{result.Problem(discover.ProblemOf(filepath.Join(folder, instructionsFile), err))}
		} else {
			put(written, folder, digest(text))
		}
		return nil
	})
	return problems, err
}

// hasBlock reports whether a repository's instructions can be read, and have text as their block.
func hasBlock(folder, text string) bool {
	file, readErr := readInside(folder, instructionsFile)
	same, err := withBlock(file, text)
	return readErr == nil && err == nil && bytes.Equal(file, same)
}

// writeBlock puts text between the markers of a repository's instructions, and
// changes no byte outside them. An empty text takes the block out.
func writeBlock(folder, text string) error {
	before, err := readInside(folder, instructionsFile)
	if err != nil {
		return err
	}
	after, err := withBlock(before, text)
	switch {
	case err != nil || bytes.Equal(before, after):
		return err
	case len(after) == 0:
		return os.Remove(filepath.Join(folder, instructionsFile))
	}
	return writeInside(folder, instructionsFile, after)
}

func withBlock(file []byte, text string) ([]byte, error) {
	if bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text; save it as that")
	}
	newline := "\n"
	if bytes.Contains(file, []byte("\r\n")) {
		newline = "\r\n"
	}
	block := ""
	if text != "" {
		block = strings.ReplaceAll(blockBegin+"\n"+text+"\n"+blockEnd, "\n", newline)
	}
	begins, ends := bytes.Count(file, []byte(blockBegin)), bytes.Count(file, []byte(blockEnd))
	head, _, _ := bytes.Cut(file, []byte(blockBegin))
	upToEnd, tail, _ := bytes.Cut(file, []byte(blockEnd))
	switch {
	case begins+ends == 0 && block != "" && len(file) > 0 && !bytes.HasSuffix(file, []byte("\n")):
		return slices.Concat(file, []byte(newline+block)), nil
	case begins+ends == 0 && block != "":
		return slices.Concat(file, []byte(block+newline)), nil
	case begins+ends == 0:
		return file, nil
	case begins != 1 || ends != 1 || len(upToEnd) < len(head):
		return nil, fmt.Errorf("it must have %s once and then %s once, or neither", blockBegin, blockEnd)
	case block == "" && len(tail) == 0:
		head = bytes.TrimSuffix(head, []byte(newline))
	case block == "":
		tail = bytes.TrimPrefix(tail, []byte(newline))
	}
	return slices.Concat(head, []byte(block), tail), nil
}

// readInside returns the bytes of a repository's file, which are none if it is
// missing. It refuses a link that leads out of the repository.
func readInside(folder, name string) (content []byte, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Size() > maxCardFile:
		return nil, errLargeCard
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	return root.ReadFile(name)
}

func writeInside(folder, name string, content []byte) error {
	if _, err := readInside(folder, name); err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(folder, name), content, 0o644)
}
