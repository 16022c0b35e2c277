package objects

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"cce/engine/disk"
)

// folder is a store in a folder. The folder itself is never made here: a missing one may be a disk that is not mounted.
type folder string

const (
	// partSuffix ends the name of a file that is being written. Dropbox and OneDrive carry no file named ~*.tmp.
	partPrefix, partSuffix = "~", ".tmp"
	// stalePart is the age from which such a file counts as a killed process's.
	stalePart = time.Hour
	// listPatience bounds the wait for a mount whose server has gone.
	listPatience = 20 * time.Second
)

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) List(ctx context.Context, dir, after string) ([]Object, error) {
	type listing struct {
		objects []Object
		err     error
	}
	done := make(chan listing, 1)
	go func() {
		objects, err := f.list(dir, after)
		done <- listing{objects, err}
	}()
	select {
	case found := <-done:
		return found.objects, found.err
	case <-time.After(listPatience):
		return nil, fmt.Errorf("%s does not answer", f)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (f folder) list(dir, after string) (objects []Object, err error) {
	entries, err := os.ReadDir(f.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(string(f)); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the folder %s is not there. Mount its disk or, if it was deleted, make it again to have it filled", f)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() <= after || entry.IsDir() {
			continue
		}
		info, err := entry.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !strings.HasPrefix(entry.Name(), partPrefix) || !strings.HasSuffix(entry.Name(), partSuffix):
			objects = append(objects, Object{entry.Name(), info.Size(), fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())})
		case time.Since(info.ModTime()) > stalePart:
			_ = os.Remove(f.path(dir + "/" + entry.Name())) // a folder that takes no writes can still be fetched from
		}
	}
	return objects, nil
}

func (f folder) Get(_ context.Context, name string, to io.Writer) error {
	file, err := os.Open(f.path(name))
	if err != nil {
		return err
	}
	_, err = io.Copy(to, file)
	return errors.Join(err, file.Close())
}

func (f folder) Put(_ context.Context, name string, content *io.SectionReader) error {
	dir := filepath.Dir(f.path(name))
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return f.explain(err)
	}
	file, err := os.OpenFile(filepath.Join(dir, partPrefix+rand.Text()+partSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return f.explain(err)
	}
	_, err = io.Copy(file, content)
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), f.path(name))
	}
	if err != nil {
		return errors.Join(f.explain(err), os.Remove(file.Name()))
	}
	return syncFolder(dir)
}

func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // its folders cannot be flushed
	}
	opened, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = opened.Sync() // nor can those of many network mounts
	return opened.Close()
}

func (f folder) Delete(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.explain(err)
	}
	return nil
}

// explain does not wrap a refusal, which would pass for one of the journal's own disk.
func (f folder) explain(err error) error {
	switch {
	case disk.IsFull(err):
		return fmt.Errorf("the disk of %s is full, or a quota is used up", f)
	case disk.IsReadOnly(err):
		return fmt.Errorf("%s is read-only", f)
	}
	return err
}
