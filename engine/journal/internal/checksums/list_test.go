package checksums_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"cce/engine/journal/internal/checksums"
	"cce/engine/textfile"
)

var older, newer = checksums.Of([]byte("old")), checksums.Of([]byte("newer"))

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newList returns a list that knows the file "a", after edit has changed its text, and a second view of it.
func newList(t *testing.T, edit func([]byte) []byte) (list, other *checksums.List) {
	t.Helper()
	dir := t.TempDir()
	root, err := textfile.OpenRoot(dir)
	ok(t, err)
	t.Cleanup(func() { ok(t, root.Close()) })
	list = checksums.New(root)
	text, err := list.Text(checksums.Header{Format: 2, ID: "j"}, checksums.Line{Verb: checksums.Is, Name: "a", Sum: older})
	ok(t, err)
	ok(t, os.WriteFile(filepath.Join(dir, checksums.File), edit(text), 0o600))
	return list, checksums.New(root)
}

func wantEntry(t *testing.T, list *checksums.List, want checksums.Entry) {
	t.Helper()
	if got, _, err := list.Entry("a"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the entry is %+v, want %+v: %v", got, want, err)
	}
}

func TestAnotherViewFollowsAWriteThatReplacesATornLine(t *testing.T) {
	list, other := newList(t, func(text []byte) []byte { return append(text, "is 5 ab"...) })
	wantEntry(t, other, checksums.Entry{Is: older})
	ok(t, list.Add([]checksums.Line{{Verb: checksums.Next, Name: "a", Sum: newer}}, false))
	wantEntry(t, other, checksums.Entry{Is: older, Pending: true, Next: newer})
	ok(t, list.Add([]checksums.Line{{Verb: checksums.Is, Name: "a", Sum: newer}}, false))
	wantEntry(t, other, checksums.Entry{Is: newer})
	if header, bad, err := other.Reread(); header.ID != "j" || header.Format != 2 || len(bad) > 0 || err != nil {
		t.Errorf("the header is %+v, and the lines %v are damaged: %v", header, bad, err)
	}
}

func TestADamagedLineIsNamedAndSaysNothing(t *testing.T) {
	list, _ := newList(t, func(text []byte) []byte { return bytes.Replace(text, []byte("is 3"), []byte("is 4"), 1) })
	wantEntry(t, list, checksums.Entry{})
	if _, bad, err := list.Reread(); !slices.Equal(bad, []int{2}) || err != nil {
		t.Errorf("the lines %v are damaged, want 2: %v", bad, err)
	}
}

func TestAListSavedByAnEditorIsSound(t *testing.T) {
	list, _ := newList(t, func(text []byte) []byte {
		return append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n\r\n"))...)
	})
	wantEntry(t, list, checksums.Entry{Is: older})
	if header, bad, err := list.Reread(); header.ID != "j" || len(bad) > 0 || err != nil {
		t.Errorf("the header is %+v, and the lines %v are damaged: %v", header, bad, err)
	}
}
