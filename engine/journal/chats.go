package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"cce/engine/textfile"
)

// Chats keeps the chats that CCE itself holds.
type Chats struct {
	journal *Journal
	root    textfile.Root
	reader  *fileReader
	writer  *Checksums
}

// The chats that CCE itself holds are kept as chats/YYYY-MM-DD/session_ID.jsonl.
const chatsDir = "chats"

var chatID = regexp.MustCompile(`^ck3raven-(\d{4})(\d\d)(\d\d)-[0-9a-f]{8}$`)

// chatFile is empty for an id that none of these chats could have.
func chatFile(id string) string {
	if !chatID.MatchString(id) {
		return ""
	}
	return path.Join(chatsDir, chatID.ReplaceAllString(id, "$1-$2-$3"), "session_"+id+".jsonl")
}

// Path returns the folder of CCE's own chats.
func (s *Chats) Path() string { return s.journal.Path(chatsDir) }

// Get returns the path and the content of one of CCE's own chats, or fs.ErrNotExist.
func (s *Chats) Get(id string) (file string, content []byte, err error) {
	if chatFile(id) == "" {
		return "", nil, fs.ErrNotExist
	}
	content, err = s.reader.readText(chatFile(id))
	return s.journal.Path(chatFile(id)), content, err
}

// AppendChat durably adds events to one of CCE's own chats.
func AppendChat[T any](j *Journal, id string, events []T) error {
	name := chatFile(id)
	if name == "" {
		return fmt.Errorf("%q is not the id of a chat of CCE's", id)
	}
	return appendLines(j, name, events)
}

// Mentioning returns the ids of CCE's own chats that hold any of texts.
func (s *Chats) Mentioning(texts []string) (ids []string, err error) {
	names, err := fs.Glob(s.root.FS(), chatsDir+"/*/session_*.jsonl")
	for _, name := range names {
		content, readErr := s.reader.readText(name)
		err = errors.Join(err, readErr)
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(content, []byte(text)) }) {
			ids = append(ids, strings.TrimSuffix(strings.TrimPrefix(path.Base(name), "session_"), ".jsonl"))
		}
	}
	return ids, err
}

// Remove removes one of CCE's own chats, if there is one with that id.
func (s *Chats) Remove(id string) error {
	if name := chatFile(id); name != "" {
		return s.writer.removeAll(name)
	}
	return nil
}
