package textfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Root is an os.Root that opens only files and folders. Opening a pipe would wait for ever.
type Root struct{ *os.Root }

// OpenRoot opens the folder dir.
func OpenRoot(dir string) (Root, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return Root{}, &fs.PathError{Op: "open", Path: dir, Err: syscall.ENOTDIR}
	}
	root, err := os.OpenRoot(dir)
	return Root{root}, err
}

// OpenFile is that of os.Root.
func (r Root) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	file, err := r.Root.OpenFile(name, flag|syscall.O_NONBLOCK, perm)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = &fs.PathError{Op: "open", Path: name, Err: ErrNotRegular}
	}
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return file, nil
}

// Open is that of os.Root.
func (r Root) Open(name string) (*os.File, error) { return r.OpenFile(name, os.O_RDONLY, 0) }

// ReadFile is that of os.Root.
func (r Root) ReadFile(name string) ([]byte, error) {
	file, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	_, err = content.ReadFrom(file)
	if closeErr := file.Close(); closeErr != nil {
		err = errors.Join(err, closeErr)
	}
	return content.Bytes(), err
}

// FS is that of os.Root.
func (r Root) FS() fs.FS { return rootFS{r} }

type rootFS struct{ root Root }

func (f rootFS) Open(name string) (fs.File, error) {
	file, err := f.root.Open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f rootFS) Stat(name string) (fs.FileInfo, error) { return f.root.Stat(name) }
