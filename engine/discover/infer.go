package discover

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cce/engine/textfile"
)

// Only the starts of a few chats are searched for their workspace's folder.
const (
	sampledChats = 8
	sampledBytes = 256 << 10
	maxPathBytes = 1024
)

// sample is what the start of a chat's file says of its workspace's folder.
type sample struct {
	stamp  Stamp
	folder string
}

// inferFolder returns the folder of a server's workspace, whose storage records only
// its name: the folder of that name in which its chats used a file. It may be unknown.
func (s *Scanner) inferFolder(storage, name string) string {
	left := sampledChats
	for _, below := range []string{"chatSessions", "GitHub.copilot-chat/transcripts", extensionName + "/transcripts"} {
		entries, _ := os.ReadDir(filepath.Join(storage, below)) // the scan names a folder that cannot be listed
		for _, entry := range entries {
			if left == 0 || !isChat(entry) {
				continue
			}
			left--
			if folder := s.sampleChat(filepath.Join(storage, below, entry.Name()), name); folder != "" {
				return folder
			}
		}
	}
	return ""
}

// sampleChat finds nothing in a file that cannot be read, which a sync names.
func (s *Scanner) sampleChat(path, name string) string {
	stamp, err := StampOf(path)
	if err != nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.samples[path]; known.folder != "" || known.stamp == stamp {
		return known.folder
	}
	file, err := textfile.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // it was only read
	head, err := io.ReadAll(io.LimitReader(textfile.Decode(file), sampledBytes))
	if err == nil {
		s.samples[path] = sample{stamp, folderNamed(head, name, s.env.Home())}
	}
	return s.samples[path].folder
}

// pathValue ends where a folder's name follows, within a JSON member that holds a file's path.
var pathValue = regexp.MustCompile(`"(?:path|fsPath|filePath)\\?": ?\\?"(/[^"\\]*)?$`)

func folderNamed(text []byte, name, userHome string) string {
	wanted := []byte("/" + name + "/")
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], wanted)
		if at < 0 {
			return ""
		}
		from += at
		before := pathValue.FindSubmatch(text[max(from-maxPathBytes, 0):from])
		if before != nil && !strings.HasPrefix(userHome+"/", string(before[1])+string(wanted)) {
			return string(before[1]) + "/" + name
		}
	}
}
