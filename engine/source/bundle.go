package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/source/internal/wire"
	"cce/engine/source/statedb"
	"cce/engine/textfile"
)

// ErrBusy means that a store kept changing while it was being read.
var ErrBusy = statedb.ErrBusy

// Bundle is what a store holds of chats, when it is not itself one chat's file.
type Bundle struct {
	// Sessions holds whole-session documents, byte for byte as stored.
	Sessions [][]byte
	// Titles holds titles that are kept outside their sessions, by session id.
	Titles map[string]string
	// Listed holds the ids of the sessions that the editor lists as having turns.
	Listed []string
	// SessionID and Folder are what Copilot CLI has noted of one session.
	SessionID, Folder string
	// Damage says why all this comes from the store's older backup, if it does.
	Damage error
}

var bundleReaders = map[string]func(ctx context.Context, path string) (Bundle, error){
	"state.vscdb":    readDatabase,
	"entries.json":   readEntries,
	cliWorkspaceName: readCLIWorkspace,
}

// IsBundle reports whether the file at path is one for ReadBundle.
func IsBundle(path string) bool { return bundleReaders[strings.ToLower(filepath.Base(path))] != nil }

// ReadBundle reads the store at path.
// With an error, the bundle still has whatever could be read.
func ReadBundle(ctx context.Context, path string) (bundle Bundle, err error) {
	err = contain.Panic(func() (err error) {
		bundle, err = bundleReaders[strings.ToLower(filepath.Base(path))](ctx, path)
		return err
	})
	return bundle, err
}

// SessionIDIn returns the id that one of a bundle's sessions states, if it does.
func SessionIDIn(document []byte) string {
	return wire.Loose[struct {
		ID string `json:"sessionId"`
	}](document).ID
}

func readDatabase(ctx context.Context, path string) (Bundle, error) {
	values, err := statedb.Read(ctx, path)
	if err != nil {
		return Bundle{}, err
	}
	sessions, err := sessionsIn(values.Legacy)
	return Bundle{Sessions: sessions, Titles: values.Titles, Listed: values.Listed, Damage: values.Damage}, errors.Join(err, values.IndexErr)
}

// readEntries finds no session in the files of Local History, which share the name.
func readEntries(_ context.Context, path string) (Bundle, error) {
	text, err := textfile.ReadUpTo(path, wire.MaxText)
	if err != nil {
		return Bundle{}, err
	}
	sessions, err := sessionsIn(text)
	return Bundle{Sessions: sessions}, err
}

// sessionDepth is how far below the root of a store sessions are looked for.
const sessionDepth = 3

// sessionsIn returns the objects in a JSON document that have a list of requests.
func sessionsIn(document []byte) ([][]byte, error) {
	if len(bytes.TrimSpace(document)) == 0 {
		return nil, nil
	}
	finder := sessionFinder{document: document, dec: jsontext.NewDecoder(bytes.NewBuffer(document), wire.Tolerant)}
	if err := finder.visit(sessionDepth); err != nil {
		return nil, wire.Explain(err)
	}
	if _, err := finder.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON")
	}
	return finder.sessions, nil
}

// maxSessions bounds those of one store. The editor keeps 25.
const maxSessions = 1000

// sessionFinder goes through a document once, and copies none of it.
type sessionFinder struct {
	document []byte
	dec      *jsontext.Decoder
	sessions [][]byte
}

// visit finds the sessions in the next value, down to a depth.
func (f *sessionFinder) visit(depth int) error {
	kind := f.dec.PeekKind()
	if depth < 0 || (kind != '{' && kind != '[') {
		return f.dec.SkipValue()
	}
	_, err := f.dec.ReadToken()
	start, before, isSession := f.dec.InputOffset()-1, len(f.sessions), false
	for err == nil && f.dec.PeekKind() != '}' && f.dec.PeekKind() != ']' {
		if kind == '{' {
			var name jsontext.Token
			if name, err = f.dec.ReadToken(); err != nil {
				break
			}
			if name.String() == "requests" && f.dec.PeekKind() == '[' {
				isSession, depth = true, 0
			}
		}
		err = f.visit(depth - 1)
	}
	if err == nil {
		_, err = f.dec.ReadToken()
	}
	if err == nil && isSession {
		f.sessions = append(f.sessions[:before], f.document[start:f.dec.InputOffset()])
	}
	if len(f.sessions) > maxSessions {
		return &wire.LimitError{Limit: maxSessions, Of: "sessions"}
	}
	return err
}

// maxCLIWorkspace is in bytes. The file has a dozen lines.
const maxCLIWorkspace = 1 << 20

// readCLIWorkspace reads the file that holds a Copilot CLI session's title and folder. The
// title is listed under the name of the session's folder: in a copy, the file's id is the original's.
func readCLIWorkspace(_ context.Context, path string) (bundle Bundle, err error) {
	text, err := textfile.ReadUpTo(path, maxCLIWorkspace)
	if err != nil {
		return bundle, err
	}
	var about cliWorkspace
	if err := yaml.Unmarshal(text, &about); err != nil {
		// The folder decides whether the session is excluded, so it has to outlast a broken line.
		_ = yaml.Unmarshal(bytes.Join(folderLine.FindAll(text, 2), []byte("\n")), &about) // the first error is the one to report
		return Bundle{Folder: about.folder()}, fmt.Errorf("invalid YAML: %w", err)
	}
	bundle.SessionID, bundle.Folder = about.ID, about.folder()
	if title := cmp.Or(about.Name, about.Summary); title != "" {
		bundle.Titles = map[string]string{filepath.Base(filepath.Dir(path)): title}
	}
	return bundle, nil
}

// cliWorkspace is the file that Copilot CLI keeps beside a log.
type cliWorkspace struct {
	ID, Name, Summary, Cwd string
	GitRoot                string `yaml:"git_root"`
}

var folderLine = regexp.MustCompile(`(?m)^(cwd|git_root):.*`)

func (w cliWorkspace) folder() string {
	for _, folder := range []string{w.Cwd, w.GitRoot} {
		if !chat.IsRoot(folder) {
			return folder
		}
	}
	return ""
}

// FolderBeside returns the working folder that Copilot CLI has noted beside the log at path, if any.
func FolderBeside(path string) string {
	if !strings.EqualFold(filepath.Base(path), cliLogName) || !filepath.IsAbs(path) {
		return ""
	}
	// The file's faults are reported when it is read for its title.
	bundle, _ := ReadBundle(context.Background(), filepath.Join(filepath.Dir(path), cliWorkspaceName))
	return bundle.Folder
}

// LogBeside returns the log that the store at path is about, if it is about one alone.
func LogBeside(path string) (string, bool) {
	return filepath.Join(filepath.Dir(path), cliLogName), strings.EqualFold(filepath.Base(path), cliWorkspaceName)
}

const (
	cliLogName       = "events.jsonl"
	cliWorkspaceName = "workspace.yaml"
)
