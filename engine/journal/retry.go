package journal

import (
	"errors"
	"io/fs"
	"runtime"
	"syscall"
	"time"
)

// A virus scanner, an indexer or a backup may hold a file open for a moment. On Windows,
// and on its shares, the file can then be neither replaced nor removed.
const (
	firstPause = time.Millisecond
	lastPause  = 1024 * time.Millisecond

	sharingViolation = syscall.Errno(32)
	lockViolation    = syscall.Errno(33)
)

func blocked(err error) bool {
	onWindows := runtime.GOOS == "windows" && (errors.Is(err, sharingViolation) || errors.Is(err, lockViolation))
	return onWindows || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY)
}

// patiently repeats a change to a folder for two seconds while another program blocks it.
func patiently(change func() error) error {
	err := change()
	for pause := firstPause; blocked(err) && pause <= lastPause; pause *= 2 {
		time.Sleep(pause)
		err = change()
	}
	return err
}

func (s *folder) rename(from, to string) error {
	return patiently(func() error { return s.root.Rename(from, to) })
}

// remove removes a file, if it is there.
func (s *folder) remove(name string) error {
	if err := patiently(func() error { return s.root.Remove(name) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
