package index

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	zap "github.com/blevesearch/zapx/v17"

	"cce/engine/chat"
	"cce/index/segment"
)

func TestPurgeRewritesOnlyTheSegmentsThatLostADoc(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	x, err := Open(t.TempDir())
	check(err)
	defer func() { check(x.Close()) }()
	apply := func(docs ...chat.Doc) {
		_, err := x.Apply(docs)
		check(err)
	}
	// filesWith opens every segment that is on the disk, in use or not.
	filesWith := func(term string) (files []string) {
		check(filepath.WalkDir(x.dir, func(path string, _ os.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".zap" {
				return err
			}
			opened, err := new(zap.ZapPlugin).Open(path)
			check(err)
			dictionary, err := opened.Dictionary(segment.Field)
			check(err)
			has, err := dictionary.Contains([]byte(term))
			if check(err); has {
				files = append(files, path)
			}
			return opened.Close()
		}))
		return files
	}
	const segments, each, regretted = 3, 300, 400
	for n := range int64(segments) {
		docs := make([]chat.Doc, each)
		for i := range docs {
			docs[i].Row = n*each + int64(i) + 1
			if docs[i].Text[chat.FieldPrompt] = fmt.Sprint("apple ", i%7); docs[i].Row == regretted {
				docs[i].Text[chat.FieldPrompt] = "regretword"
			}
		}
		apply(docs...)
	}
	apply(chat.Doc{Row: regretted, Gone: true})
	before := filesWith("apple")
	if holders := filesWith("regretword"); len(before) != segments || len(holders) != 1 {
		t.Fatalf("of the files %v, %v have the word", before, holders)
	}
	if purged, err := x.Purge(t.Context(), &sync.Mutex{}); !purged || err != nil {
		t.Fatal("it was not purged:", err)
	}
	after := filesWith("apple")
	untouched := slices.DeleteFunc(before, func(file string) bool { return !slices.Contains(after, file) })
	if holders := filesWith("regretword"); len(holders) > 0 || len(after) != segments || len(untouched) != segments-1 {
		t.Errorf("of the files %v, %v are untouched and %v have the word", after, untouched, holders)
	}
}
