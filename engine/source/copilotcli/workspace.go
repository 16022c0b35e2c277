package copilotcli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v3"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/textfile"
)

// maxWorkspace is in bytes. The file has a dozen lines.
const maxWorkspace = 1 << 20

// readWorkspace reads the file that holds a Copilot CLI session's title and folder. The
// title is listed under the name of the session's folder: in a copy, the file's id is the original's.
func readWorkspace(_ context.Context, path string) (bundle agent.Bundle, err error) {
	text, err := textfile.ReadUpTo(path, maxWorkspace)
	if err != nil {
		return bundle, err
	}
	var about workspaceFile
	if err := yaml.Unmarshal(text, &about); err != nil {
		// The folder decides whether the session is excluded, so it has to outlast a broken line.
		_ = yaml.Unmarshal(bytes.Join(folderLine.FindAll(text, 2), []byte("\n")), &about) // the first error is the one to report
		return agent.Bundle{Folder: about.folder()}, fmt.Errorf("invalid YAML: %w", err)
	}
	bundle.SessionID, bundle.Folder = about.ID, about.folder()
	if title := cmp.Or(about.Name, about.Summary); title != "" {
		bundle.Titles = map[string]string{filepath.Base(filepath.Dir(path)): title}
	}
	return bundle, nil
}

// workspaceFile is the file that Copilot CLI keeps beside a log.
type workspaceFile struct {
	ID, Name, Summary, Cwd string
	GitRoot                string `yaml:"git_root"`
}

var folderLine = regexp.MustCompile(`(?m)^(cwd|git_root):.*`)

func (w workspaceFile) folder() string {
	for _, folder := range []string{w.Cwd, w.GitRoot} {
		if !chat.IsRoot(folder) {
			return folder
		}
	}
	return ""
}
