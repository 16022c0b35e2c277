package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/result"
	"cce/engine/textfile"
)

// madeFolders is the file in CCE's home that lists the folders that setup has made. A removal
// takes out only those, as an empty folder of the user's may be what tells that an agent is there.
type madeFolders string

func madeFoldersIn(home string) madeFolders {
	return madeFolders(filepath.Join(home, "setup-folders.json"))
}

// write is writeFile, which also notes the folders that it makes, and removes those that a deletion leaves empty.
func (m madeFolders) write(path string, text []byte, code encoding, mode fs.FileMode) error {
	if missing := missingAbove(path); text != nil && missing != nil {
		if err := m.save(distinct(m.list(), append(missing, missingAbove(string(m))...)...)); err != nil {
			return err
		}
	}
	if err := writeFile(path, text, code, mode); err != nil || text != nil {
		return err
	}
	made := m.list()
	left := removeEmptyAbove(path, slices.Clone(made))
	if len(left) == len(made) {
		return nil
	}
	if slices.ContainsFunc(left, func(folder string) bool { return !isAbove(folder, string(m)) }) {
		return m.save(left)
	}
	err := os.Remove(string(m))
	removeEmptyAbove(string(m), left)
	return err
}

// list is empty if the file is missing or damaged, which costs only that some folders stay.
func (m madeFolders) list() (folders []string) {
	text, err := textfile.Read(string(m))
	if err != nil || json.Unmarshal(text, &folders, lenient) != nil {
		return nil
	}
	return folders
}

func (m madeFolders) save(folders []string) error {
	text, err := json.Marshal(folders, lenient, jsontext.Multiline(true))
	if err == nil {
		err = textfile.Replace(string(m), append(text, '\n'), 0o600)
	}
	if err != nil {
		return fmt.Errorf("its folder cannot be noted in %s: %s", m, result.ProblemOf("", err).Message)
	}
	return nil
}

func missingAbove(path string) (folders []string) {
	for folder := filepath.Dir(path); folder != path; path, folder = folder, filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		folders = append(folders, folder)
	}
	return folders
}

// removeEmptyAbove goes up from a path while its folders are among those made and are empty. It returns the rest.
func removeEmptyAbove(path string, made []string) []string {
	for folder := filepath.Dir(path); slices.Contains(made, folder); folder = filepath.Dir(folder) {
		if isLink(folder) || os.Remove(folder) != nil {
			break
		}
		made = slices.DeleteFunc(made, func(other string) bool { return other == folder })
	}
	return made
}

func isAbove(folder, path string) bool {
	return strings.HasPrefix(path, folder+string(filepath.Separator))
}
