// Package disk tells a disk that takes no writes from other faults, and says what to do about it.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// isAny goes by the text too, which is all that some libraries keep of the system's error.
func isAny(err error, targets ...error) bool {
	return err != nil && slices.ContainsFunc(targets, func(target error) bool {
		return errors.Is(err, target) || strings.HasSuffix(err.Error(), ": "+target.Error())
	})
}

// IsFull reports whether a write failed for want of space, by a quota, or by a limit on a file's size.
func IsFull(err error) bool { return isAny(err, fullErrors...) }

// IsReadOnly reports whether a write failed because the disk, or the right to it, is for reading only.
func IsReadOnly(err error) bool { return isAny(err, fs.ErrPermission, readOnlyError) }

// Refuses reports whether the error of a write is that of a full or read-only disk.
func Refuses(err error) bool { return IsFull(err) || IsReadOnly(err) }

// Refusal is the error of a write to a full or read-only disk, in words for the user.
type Refusal struct {
	Folder string
	Err    error
}

func (r *Refusal) Error() string {
	if IsFull(r.Err) {
		return "cannot save to " + r.Folder + ": the disk is full, or a quota is used up. Free some space; what is stored can still be read"
	}
	return "cannot save to " + r.Folder + ": it is read-only. Make it writable, or copy it to a disk that is; what is stored can still be read"
}

func (r *Refusal) Unwrap() error { return r.Err }

// probeBytes is more than a file system keeps inside a file's own record.
const probeBytes = 32 << 10

// Probe writes a file in dir and removes it, to see if the disk takes writes.
func Probe(dir string) error {
	file, err := os.CreateTemp(dir, "probe-")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, probeBytes))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
