package checksums

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"cce/engine/textfile"
)

// Copy is how far one copy of the list has got.
type Copy struct {
	Header
	Size int64
}

// Stat reads a copy's first line and size. Its header is zero if that is missing or damaged.
func Stat(root textfile.Root, name string) (found Copy, err error) {
	file, err := root.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	} else if err != nil {
		return found, err
	}
	start := make([]byte, 256)
	size, err := file.ReadAt(start, 0)
	if err == nil || errors.Is(err, io.EOF) {
		found.Size, err = file.Seek(0, io.SeekEnd)
	}
	first := New(root)
	first.take(start[:size])
	found.Header = first.header
	return found, errors.Join(err, file.Close())
}

// IsAheadOf reports whether c is a later state of the same journal's list than other.
func (c Copy) IsAheadOf(other Copy) bool {
	if c.ID == "" || (other.ID != "" && other.ID != c.ID) {
		return false
	}
	return c.Epoch > other.Epoch || (c.Epoch == other.Epoch && c.Size > other.Size)
}

// IsSound reports whether every line of a list's text has its checksum.
func IsSound(text []byte) bool {
	list := New(textfile.Root{})
	list.take(text)
	return len(list.bad) == 0 && list.header.ID != "" && bytes.HasSuffix(text, []byte("\n"))
}
