package discover

import (
	"path/filepath"
	"slices"
	"strings"
)

// SessionIDOf returns the id that a chat file's name stands for.
func SessionIDOf(path string) string {
	name := filepath.Base(path)
	if slices.Contains([]string{"events.jsonl", "workspace.yaml"}, strings.ToLower(name)) {
		return filepath.Base(filepath.Dir(path))
	}
	if strings.HasPrefix(name, "session_ck3raven-") {
		name = strings.TrimPrefix(name, "session_")
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// IsChatName reports whether a file's name is one that chats are saved under.
func IsChatName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".json" || extension == ".jsonl") && !strings.HasPrefix(name, "._")
}

// IsDatabase reports whether path is an editor's state.vscdb.
func IsDatabase(path string) bool { return strings.EqualFold(filepath.Base(path), databaseName) }

// DatabaseOf returns the database that path is, or is a journal or the backup of.
func DatabaseOf(path string) string {
	for _, suffix := range []string{"-journal", "-wal", "-shm", ".backup"} {
		if database := strings.TrimSuffix(path, suffix); IsDatabase(database) {
			return database
		}
	}
	return path
}

// IsCLILog reports whether path is named as the log of a Copilot CLI session is.
func IsCLILog(path string) bool {
	return strings.EqualFold(filepath.Base(path), "events.jsonl") || filepath.Base(filepath.Dir(path)) == "session-state"
}

// HasCLISessionBeside reports whether the session id has a log beside the session whose log is at path.
func HasCLISessionBeside(path, id string) bool {
	dir := filepath.Dir(path)
	if strings.EqualFold(filepath.Base(path), "events.jsonl") {
		dir = filepath.Dir(dir)
	}
	return filepath.IsLocal(id) && slices.ContainsFunc([]string{filepath.Join(id, "events.jsonl"), id + ".jsonl"}, func(name string) bool {
		_, err := StampOf(filepath.Join(dir, name))
		return err == nil
	})
}

// IsStorageNote reports whether path is named like the file that describes a storage folder.
func IsStorageNote(path string) bool {
	return slices.Contains([]string{"workspace.json", "meta.json"}, filepath.Base(path))
}
