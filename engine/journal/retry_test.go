package journal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestOnlyABlockedChangeIsTriedAgain(t *testing.T) {
	t.Parallel()
	for cause, wantTries := range map[error]int{fs.ErrPermission: 4, syscall.EBUSY: 4, fs.ErrNotExist: 1, syscall.ENOSPC: 1} {
		tries := 0
		err := patiently(func() error {
			if tries++; tries < 4 {
				return &os.LinkError{Op: "rename", Err: cause}
			}
			return nil
		})
		if tries != wantTries || errors.Is(err, cause) != (wantTries == 1) {
			t.Errorf("%v: %d tries and %v, want %d", cause, tries, err, wantTries)
		}
	}
}
