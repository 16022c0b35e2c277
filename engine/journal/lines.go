package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"cce/engine/result"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readLines decodes a JSON lines file; a missing one is empty.
func readLines[T any](j *Journal, name string) (values []T, damage []result.Problem, err error) {
	file, err := j.reader.load(name)
	if err == nil {
		err = scanLines(j, file, func(value T) { values = append(values, value) },
			func(found result.Problem) { damage = append(damage, found) })
	}
	return values, append(damage, j.reader.lossOf(file)...), err
}

// scanLines is readLines for a reader that has to know where the damage lies.
func scanLines[T any](j *Journal, file storedFile, use func(T), damaged func(result.Problem)) error {
	text, err := file.text()
	number := 0
	for line := range bytes.Lines(text) {
		var value T
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := json.Unmarshal(line, &value, encoding); err == nil {
			use(value)
		} else if bytes.HasSuffix(line, []byte("\n")) {
			damaged(result.Problem{Path: j.Path(file.name), Message: fmt.Sprintf("line %d: %v", number, err)})
		}
	}
	return err
}

func encodeLines[T any](values []T) ([]byte, error) {
	var lines bytes.Buffer
	encoder := jsontext.NewEncoder(&lines, encoding)
	for _, value := range values {
		if err := json.MarshalEncode(encoder, value, encoding); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

// appending is the edit that adds values to a JSON lines file.
func appending[T any](values []T) edit {
	return func(text []byte) ([]byte, error) {
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		lines, err := encodeLines(values)
		return append(text, lines...), err
	}
}

// appendLines durably adds values to a JSON lines file, after cutting off a torn last line.
func appendLines[T any](j *Journal, name string, values []T) error {
	return j.Checksums.update(map[string]edit{name: appending(values)})
}

// writeFrom replaces what follows offset. After a failure nothing follows it.
func writeFrom(file *os.File, offset int64, data io.Reader) error {
	if err := file.Truncate(offset); err != nil {
		return err
	}
	if _, err := io.Copy(io.NewOffsetWriter(file, offset), data); err != nil {
		return errors.Join(err, file.Truncate(offset))
	}
	return nil
}

// replaceLines rewrites a JSON lines file without the values that match, and with
// added at its end. Lines that it cannot decode are kept.
func replaceLines[T any](j *Journal, name string, match func(T) bool, added []T) error {
	return j.Checksums.update(map[string]edit{name: func(text []byte) ([]byte, error) {
		return appending(added)(withoutLines(text, func(line []byte) bool {
			var value T
			return json.Unmarshal(line, &value, encoding) == nil && match(value)
		}))
	}})
}

func withoutLines(text []byte, match func(line []byte) bool) []byte {
	kept := []byte{}
	for line := range bytes.Lines(text) {
		if !match(line) {
			kept = append(kept, line...)
		}
	}
	return kept
}

func isJSON(text []byte) bool { return jsontext.Value(text).IsValid(encoding) }

// revising is the edit that writes anew the lines whose values change reports that it has changed.
func revising[T any](change func(*T) bool) edit {
	return func(text []byte) (revised []byte, err error) {
		for line := range bytes.Lines(text) {
			var value T
			if json.Unmarshal(line, &value, encoding) == nil && change(&value) {
				if line, err = encodeLines([]T{value}); err != nil {
					return nil, err
				}
			}
			revised = append(revised, line...)
		}
		return revised, nil
	}
}
