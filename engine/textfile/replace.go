package textfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace writes a file of the user's whole or not at all. It keeps the file's
// mode, and writes through a symbolic link. Mode is that of a new file.
func Replace(path string, content []byte, mode fs.FileMode) error {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return atomic.WriteFile(target, bytes.NewReader(content))
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Whoever may read the file may enter its folders.
	if err := os.MkdirAll(filepath.Dir(path), mode|mode&0o444>>2); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
