package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Damage is a part of the journal that cannot be read as it was written.
type Damage struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// readLines decodes a JSON lines file; a missing one is empty. A torn last line
// was never committed and is passed over. Any other bad line is damage.
func readLines[T any](j *Journal, name string) (values []T, damage []Damage, err error) {
	err = scanLines(j, name, func(value T) { values = append(values, value) }, func(found Damage) { damage = append(damage, found) })
	return values, damage, err
}

// scanLines is readLines for a reader that has to know where the damage lies.
func scanLines[T any](j *Journal, name string, use func(T), damaged func(Damage)) error {
	text, err := j.readText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	number := 0
	for line := range bytes.Lines(text) {
		var value T
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := json.Unmarshal(line, &value, encoding); err == nil {
			use(value)
		} else if bytes.HasSuffix(line, []byte("\n")) {
			damaged(Damage{j.Path(name), fmt.Sprintf("line %d: %v", number, err)})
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

// appendLines durably adds values to a JSON lines file whose folder exists,
// after cutting off a torn last line. The caller syncs the folder of a new file.
func appendLines[T any](j *Journal, name string, values []T) (err error) {
	lines, err := encodeLines(values)
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	file, err := j.root.OpenFile(name, os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, syncAndClose(file)) }()
	end, unended, err := committedEnd(file)
	if err != nil {
		return err
	}
	if unended {
		lines = append([]byte("\n"), lines...)
	}
	return writeFrom(file, end, bytes.NewReader(lines))
}

// extend is appendLines for a file that may be new, in a folder that may be too.
func extend[T any](j *Journal, name string, values []T) error {
	_, statErr := j.root.Stat(name)
	err := j.root.MkdirAll(path.Dir(name), folderMode)
	if err == nil {
		err = appendLines(j, name, values)
	}
	if err == nil && statErr != nil {
		err = j.syncFoldersOf([]string{name})
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", j.Path(name), err)
	}
	return nil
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

// committedEnd returns where the whole lines of file end, and whether the last
// of them lacks its line feed, as when an editor saved it.
func committedEnd(file *os.File) (end int64, unended bool, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return 0, false, err
	}
	last := make([]byte, 1)
	if _, err := file.ReadAt(last, size-1); err != nil || last[0] == '\n' {
		return size, false, err
	}
	content, err := io.ReadAll(io.NewSectionReader(file, 0, size))
	start := bytes.LastIndexByte(content, '\n') + 1
	if jsontext.Value(bytes.TrimPrefix(content[start:], []byte("\ufeff"))).IsValid(encoding) {
		return size, true, err
	}
	return int64(start), false, err
}

// replaceLines rewrites a JSON lines file without the values that match, and with
// added at its end. Lines that it cannot decode are kept.
func replaceLines[T any](j *Journal, name string, match func(T) bool, added []T) error {
	text, err := j.readText(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(text) {
		var value T
		err := json.Unmarshal(line, &value, encoding)
		torn := err != nil && !bytes.HasSuffix(line, []byte("\n"))
		if !torn && (err != nil || !match(value)) {
			kept = append(append(kept, bytes.TrimSuffix(line, []byte("\n"))...), '\n')
		}
	}
	lines, err := encodeLines(added)
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	return j.writeFiles(map[string][]byte{name: append(kept, lines...)})
}
