// Package config reads and writes the user's settings, config.json in the home.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/textfile"
)

// Settings is the content of config.json.
type Settings struct {
	// Roots are more folders to look for chats in.
	Roots []string `json:"roots"`
	// Exclude lists workspaces never to read, by folder, name or key.
	Exclude []string `json:"exclude"`
	// Capture is CaptureAll or CaptureWindows.
	Capture string `json:"capture"`

	// Unknown keeps the keys of other programs and of later releases.
	Unknown jsontext.Value `json:",embed"`
}

// What CCE stores.
const (
	CaptureAll     = "all"
	CaptureWindows = "windows"
)

// Path returns where the settings of home are kept.
func Path(home string) string { return filepath.Join(home, "config.json") }

// Load reads the settings of home. A missing or blank file gives the defaults.
func Load(home string) (Settings, error) {
	settings := Settings{Capture: CaptureAll}
	if err := read(home, &settings); err != nil {
		return settings, err
	}
	if err := settings.tidy(); err != nil {
		return settings, reply.Errorf(reply.BadSettings, "%s: %w", Path(home), err)
	}
	return settings, nil
}

func read[T any](home string, into *T) error {
	data, err := textfile.Read(Path(home))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bytes.TrimSpace(data)) == 0) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read settings: %w", err)
	}
	if err := textfile.UnmarshalTyped(data, into); err != nil {
		return reply.Errorf(reply.BadSettings, "%s: %w", Path(home), err)
	}
	return nil
}

// Save checks settings and replaces the file with them, keeping its unknown keys.
func Save(home string, settings Settings) error {
	if err := settings.tidy(); err != nil {
		return reply.Errorf(reply.BadSettings, "%w", err)
	}
	// A wrong value is what a save mends, but broken syntax would cost the other keys.
	var stored struct {
		Roots, Exclude, Capture jsontext.Value
		Unknown                 jsontext.Value `json:",embed"`
	}
	if err := read(home, &stored); err != nil {
		return err
	}
	settings.Unknown = stored.Unknown
	data, err := json.Marshal(settings, jsontext.WithIndent("  "))
	if err != nil {
		return fmt.Errorf("encode settings: %w", err)
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return fmt.Errorf("save settings: %w", err)
	}
	if err := atomic.WriteFile(Path(home), bytes.NewReader(append(data, '\n'))); err != nil {
		return fmt.Errorf("save settings: %w", err)
	}
	return nil
}

func (s *Settings) tidy() error {
	s.Roots, s.Exclude = withoutBlanks(s.Roots), withoutBlanks(s.Exclude)
	for _, root := range s.Roots {
		if !filepath.IsAbs(root) && !strings.HasPrefix(root, "~") {
			return fmt.Errorf("roots: %q is not a full path", root)
		}
	}
	switch capture := strings.ToLower(strings.TrimSpace(s.Capture)); capture {
	case "", CaptureAll:
		s.Capture = CaptureAll
	case CaptureWindows:
		s.Capture = capture
	default:
		return fmt.Errorf("capture is %q: use %q or %q", s.Capture, CaptureAll, CaptureWindows)
	}
	return nil
}

func withoutBlanks(list []string) []string {
	var kept []string
	for _, item := range list {
		if item = strings.TrimSpace(item); item != "" {
			kept = append(kept, item)
		}
	}
	return kept
}

// Excludes reports whether workspace is never to be read. A folder in Exclude
// covers the workspaces below it; * is any text, and ~ stands for userHome.
func (s Settings) Excludes(workspace chat.Workspace, userHome string) bool {
	return slices.ContainsFunc(s.Exclude, func(entry string) bool {
		folder := chat.Workspace{Path: ExpandHome(entry, userHome)}
		if workspace.Path != "" && strings.Contains(entry, "*") && chat.Wildcard(chat.NormalPath(folder.Path)+"/*")(chat.NormalPath(workspace.Path)+"/") {
			return true
		}
		return entry == workspace.Key || chat.Wildcard(entry)(workspace.Name) || (workspace.Path != "" && folder.Contains(workspace.Path))
	})
}

// ExpandHome replaces a leading ~ in path with userHome.
func ExpandHome(path, userHome string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return userHome + path[1:]
	}
	return path
}
