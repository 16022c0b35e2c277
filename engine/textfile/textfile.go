// Package textfile reads files that other programs and people write.
package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open opens a file for reading without getting in its owner's way: on Windows,
// files opened through an os.Root can still be replaced and deleted.
func Open(path string) (*os.File, error) {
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

// Read returns the text of the file at path.
func Read(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(Decode(file))
	return text, errors.Join(err, file.Close())
}

// UnmarshalTyped decodes JSON as people type it: with comments, trailing commas
// and keys in any letter case.
func UnmarshalTyped[T any](data []byte, into *T) error {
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
