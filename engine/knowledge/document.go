package knowledge

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/journal"
	"cce/engine/result"
)

// document is a JSON file in the knowledge's folder. A missing or blank one is the zero value.
type document[T any] string

func (d document[T]) load(dir journal.Dir) (value T, err error) {
	text, err := dir.Read(string(d))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bytes.TrimSpace(text)) == 0) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, &fs.PathError{
			Op: "read", Path: dir.Path(string(d)), Err: fmt.Errorf("it is damaged (%w); mend it, or restore it from a backup", err),
		}
	}
	return value, nil
}

// change stores what apply makes of the value, if that differs. The caller holds the lock.
func (d document[T]) change(dir journal.Dir, apply func(*T) error) error {
	encode := func(value T) ([]byte, error) {
		return json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	}
	value, err := d.load(dir)
	if err != nil {
		return err
	}
	before, err := encode(value)
	if err == nil {
		err = apply(&value)
	}
	if err != nil {
		return err
	}
	after, err := encode(value)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	return dir.Write(string(d), append(after, '\n'))
}

func (d document[T]) check(dir journal.Dir) []result.Problem {
	if _, err := d.load(dir); err != nil {
		return []result.Problem{{Path: dir.Path(string(d)), Message: result.ProblemOf("", err).Message}}
	}
	return nil
}
