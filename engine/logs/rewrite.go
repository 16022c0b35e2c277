package logs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"cce/engine/textfile"
)

// Rewrite replaces each of a home's logs that change reports that it has changed.
func Rewrite(home string, change func(lines []byte) ([]byte, bool)) error {
	entries, err := os.ReadDir(filepath.Join(home, "logs"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != ".log" {
			continue
		}
		path := filepath.Join(home, "logs", entry.Name())
		lines, readErr := os.ReadFile(path)
		if lines, changed := change(lines); changed && readErr == nil {
			err = errors.Join(err, textfile.Replace(path, lines, 0o600))
		}
		err = errors.Join(err, readErr)
	}
	return err
}
