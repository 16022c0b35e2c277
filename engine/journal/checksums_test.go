package journal

import (
	"bytes"
	"os"
	"strconv"
	"testing"
)

func TestTheChecksumsStaySmallAndAnotherProcessFollowsThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var dirs [2]Dir
	for i := range dirs {
		j, err := Open(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = j.Close() })
		dirs[i] = j.Knowledge()
	}
	const writes = 600
	for i := range writes {
		if err := dirs[i%2].Write("count.json", []byte(strconv.Itoa(i))); err != nil || !dirs[1-i%2].Sound("count.json") {
			t.Fatalf("write %d: %v, or the other does not find it sound", i, err)
		}
	}
	list, err := os.ReadFile(dirs[0].journal.Path("checksums.txt"))
	if lines := bytes.Count(list, []byte("\n")); err != nil || lines > writes {
		t.Errorf("the list has %d lines: %v", lines, err)
	}
}
