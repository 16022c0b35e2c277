package discover

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// stampedFile is a chat file with its stamp, or why it has none.
type stampedFile struct {
	path  string
	stamp Stamp
	err   error
}

// stampChunk is how many files one goroutine stats. Stats are most of a scan's time.
const stampChunk = 128

// stampChats returns the chat files in dir, in no order. It stats those that it
// has listed while it lists the next. With an error it returns what it got.
func stampChats(dir string) (chunks [][]stampedFile, err error) {
	// With the final dot, a pipe or a device of this name is refused, not waited for.
	folder, err := os.Open(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil, err
	}
	var stamping sync.WaitGroup
	defer stamping.Wait()
	for err == nil {
		var entries []os.DirEntry
		entries, err = folder.ReadDir(stampChunk)
		chunk := make([]stampedFile, 0, len(entries))
		for _, entry := range entries {
			if IsChat(entry) {
				chunk = append(chunk, stampedFile{path: dir + string(filepath.Separator) + entry.Name()})
			}
		}
		chunks = append(chunks, chunk)
		stamping.Go(func() {
			for i := range chunk {
				chunk[i].stamp, chunk[i].err = StampOf(chunk[i].path)
			}
		})
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return chunks, errors.Join(err, folder.Close())
}

// IsChat reports whether entry is a file with a chat's name.
func IsChat(entry os.DirEntry) bool { return IsChatName(entry.Name()) && !entry.IsDir() }

// IsChatName reports whether a file's name is one that chats are saved under.
func IsChatName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".json" || extension == ".jsonl") && !strings.HasPrefix(name, "._")
}
