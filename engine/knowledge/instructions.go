package knowledge

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/secrets"
	"cce/engine/textfile"
)

const (
	instructionsFile = ".github/copilot-instructions.md"
	blockBegin       = "<!-- CCE:BEGIN -->"
	blockEnd         = "<!-- CCE:END -->"
)

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

// block returns this journal's part of the block. It goes with every request, so it has only the start of each card.
func (k known) block(project result.Project) (own block) {
	const excerptRunes = 200
	line := func(text string) entry {
		return entry{text: "- " + strings.ReplaceAll(secrets.Mask(oneLine.Replace(text)), "<!--", "&lt;!--")}
	}
	for _, convention := range k.conventions(project) {
		own.conventions = append(own.conventions, line(convention))
	}
	// The file is shared, so a global card that is another project's stays out of it.
	cards := slices.DeleteFunc(k.pinned(project), func(c card) bool { return !belongs(project, c.Project) })
	slices.SortFunc(cards, func(a, b card) int { return strings.Compare(a.Title+a.ID, b.Title+b.ID) })
	for _, c := range cards {
		own.cards = append(own.cards,
			line(fmt.Sprintf("**%s** (%s, id %s): %s", c.Title, c.Category, c.ID, chat.Excerpt(secrets.Mask(c.Content), excerptRunes))))
	}
	return own
}

// blocksFile holds a hash of this journal's part of the block, as last written to each repository.
const blocksFile document[map[string]string] = "blocks.json"

// outdated goes before a hash in blocksFile to have the block written afresh.
const outdated = "!"

// authorFile holds the random name that this journal's lines carry in a block.
const authorFile document[string] = "author.json"

func (s *publisher) author() (name string, err error) {
	err = authorFile.change(s.dir, func(stored *string) error {
		if !authorPattern.MatchString(*stored) {
			*stored = digest(rand.Text())[:authorDigits]
		}
		name = *stored
		return nil
	})
	return name, err
}

// changeBlock calls write with a repository's block, and what was last written there, which it may change.
// Its error is the journal's; that of write is a problem.
func (s *publisher) changeBlock(folder string, write func(file sharedFile, last *string) error) (problems []result.Problem, err error) {
	author, err := s.author()
	if err != nil {
		return nil, err
	}
	err = blocksFile.change(s.dir, func(written *map[string]string) error {
		last := (*written)[folder]
		if err := write(sharedFile{folder, author, strings.TrimPrefix(last, outdated)}, &last); err != nil {
			problems = []result.Problem{result.ProblemOf(filepath.Join(folder, instructionsFile), err)}
		}
		put(written, folder, last)
		if last == "" {
			delete(*written, folder)
		}
		return nil
	})
	return problems, err
}

// keepBlock writes this journal's part of a block only when that has changed. A block that is missing or older
// is then another branch's, and writing to that would keep Git from switching back. So is
// one that changed along with the repository's cards; beforeSync is the part without their change.
func (s *publisher) keepBlock(folder string, beforeSync, own block) ([]result.Problem, error) {
	return s.changeBlock(folder, func(file sharedFile, last *string) error {
		current := *last == own.digest() || (*last == beforeSync.digest() && (!file.shows(beforeSync) || file.shows(own)))
		if !current {
			if err := file.write(own, true); err != nil {
				return err
			}
		}
		*last = own.digest()
		return nil
	})
}

// leaveBlock takes this journal's lines out of a block, and the block with them unless others have lines there.
func (s *publisher) leaveBlock(folder string) ([]result.Problem, error) {
	return s.changeBlock(folder, func(file sharedFile, last *string) error {
		*last = ""
		return file.write(block{}, false)
	})
}

// sharedFile is a repository's instructions, as one of the journals that write to them sees them.
type sharedFile struct {
	folder, author string
	// last is the hash of the author's part, as last written.
	last string
}

// read returns the file's bytes, and its block with the author's part as it stands and as own would make it.
func (f sharedFile) read(own block) (content []byte, before, after block, err error) {
	content, err = readInside(f.folder, instructionsFile)
	_, inside, _ := strings.Cut(string(content), blockBegin)
	inside, _, _ = strings.Cut(inside, blockEnd)
	before = parseBlock(inside)
	return content, before, before.adopted(f.author, f.last).with(f.author, own), err
}

// shows reports whether the file has a block that own would change in nothing but the names on its lines.
func (f sharedFile) shows(own block) bool {
	content, before, after, err := f.read(own)
	return err == nil && bytes.Contains(content, []byte(blockBegin)) && before.digest() == after.digest()
}

// write makes own the author's part of the block, and changes no byte outside the markers.
func (f sharedFile) write(own block, keepIfEmpty bool) error {
	before, _, merged, err := f.read(own)
	if err != nil {
		return err
	}
	text := ""
	if keepIfEmpty || len(merged.conventions)+len(merged.cards) > 0 {
		text = merged.render(entry.signed)
	}
	after, err := withBlock(before, text)
	switch {
	case err != nil || bytes.Equal(before, after):
		return err
	case len(after) == 0:
		return os.Remove(filepath.Join(f.folder, instructionsFile))
	}
	return writeInside(f.folder, instructionsFile, after)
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
