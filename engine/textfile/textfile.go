// Package textfile reads files that other programs and people write.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotRegular reports a folder, a pipe or a device in the place of a file.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a file for reading without getting in its owner's way: on Windows,
// files opened through an os.Root can still be replaced and deleted.
// It refuses a pipe or a device, which could keep its reader waiting for ever.
func Open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return os.OpenInRoot(filepath.Dir(resolved), filepath.Base(resolved))
}

// Decode returns r as UTF-8, going by its byte order mark.
func Decode(r io.Reader) io.Reader {
	// The transformer reads 4 KiB at a time, which would be a system call each.
	return transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop))
}

// maxSmall is the size of the largest file of settings or notes, in bytes.
const maxSmall = 64 << 20

// Read returns the text of a small file.
func Read(path string) ([]byte, error) { return ReadUpTo(path, maxSmall) }

// ReadUpTo returns the text of a file of at most so many bytes.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	var text []byte
	info, err := file.Stat()
	if err == nil && info.Size() > limit {
		err = &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("larger than the limit of %d MiB", limit>>20)}
	} else if err == nil {
		text, err = io.ReadAll(Decode(io.LimitReader(file, limit+1)))
	}
	return text, errors.Join(err, file.Close())
}

// maxTypedMarks bounds the commas and brackets of typed JSON, whose parser takes 200 bytes for each and recurses without a limit.
const maxTypedMarks = 200_000

// CheckTyped refuses JSON that has far more values than anyone types.
func CheckTyped(data []byte) error {
	if bytes.Count(data, []byte(","))+bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxTypedMarks {
		return errors.New("more than the limit of 200,000 values")
	}
	return nil
}

// UnmarshalTyped decodes JSON as people type it: with comments, trailing commas
// and keys in any letter case.
func UnmarshalTyped[T any](data []byte, into *T) error {
	if err := CheckTyped(data); err != nil {
		return err
	}
	standard, err := hujson.Standardize(append(data[:len(data):len(data)], '\n'))
	if err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	err = json.Unmarshal(standard, into, json.MatchCaseInsensitiveNames(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.GoType != nil && wrong.Err == nil {
		return fmt.Errorf("the value at %q must be %s", wrong.JSONPointer, kindName(wrong.GoType.Kind()))
	}
	return err
}

func kindName(kind reflect.Kind) string {
	switch kind {
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a number"
	}
}
