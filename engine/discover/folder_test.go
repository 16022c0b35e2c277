package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestLargeFolderIsListedNewestFirst(t *testing.T) {
	t.Parallel()
	const count = 2*stampChunk + 5
	top := t.TempDir()
	dir := filepath.Join(top, "xdg/Code/User/workspaceStorage/w/chatSessions")
	write(t, filepath.Join(dir, "folder.json", "notes.txt"), "")
	want := make([]string, count)
	for i := range want {
		// Neighbours share a time, so that their names decide.
		want[i] = filepath.Join(dir, fmt.Sprintf("%d-%d.jsonl", i/2*37%count, i%2))
		write(t, want[i], "{}")
		modified := time.Unix(int64(1770000000-i/2), 0)
		if err := os.Chtimes(want[i], modified, modified); err != nil {
			t.Fatal(err)
		}
	}
	found := scan(top, "linux")
	if len(found.Files) != count || len(found.Problems) > 0 {
		t.Fatalf("found %d files, and the problems %v", len(found.Files), found.Problems)
	}
	for i, file := range found.Files {
		if file.Path != want[i] || file.Size != 2 {
			t.Fatalf("file %d is %+v, want %s", i, file, want[i])
		}
	}
}
