package disk

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestFullAndReadOnlyAreToldFromOtherFaults(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		err            error
		full, readOnly bool
	}{
		{err: nil},
		{err: fs.ErrNotExist},
		{err: &fs.PathError{Op: "write", Path: "a", Err: fullErrors[0]}, full: true},
		{err: errors.New("write a segment: " + fullErrors[0].Error()), full: true},
		{err: &fs.PathError{Op: "open", Path: "a", Err: readOnlyError}, readOnly: true},
	} {
		if IsFull(c.err) != c.full || IsReadOnly(c.err) != c.readOnly {
			t.Errorf("%v: full %t, read-only %t", c.err, IsFull(c.err), IsReadOnly(c.err))
		}
	}
}

func TestProbeLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	probeErr := Probe(dir)
	if left, err := os.ReadDir(dir); probeErr != nil || err != nil || len(left) > 0 {
		t.Errorf("%v; left %v, %v", probeErr, left, err)
	}
}
