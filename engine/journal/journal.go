// Package journal is the only writer of CCE's durable files. Everything else can
// be rebuilt from them. All its paths go through an os.Root, so nothing that a
// chat file says can lead a write outside the journal.
//
// Methods that write must be called while holding Lock, unless they say otherwise.
package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cce/engine/reply"
)

// FormatVersion is the version of the layout that this release writes.
const FormatVersion = 1

const (
	headerFile = "journal.json"
	tokenFile  = "token"
)

type header struct {
	FormatVersion int `json:"format_version"`
	// ID tells this journal's files from the same paths on another machine.
	ID string `json:"id"`
}

// Journal is an open journal folder.
type Journal struct {
	root            *os.Root
	header          header
	lock, queueLock *Lock
}

// Open opens the journal in dir, and makes it if there is none. A journal from a
// later release is refused, untouched.
func Open(ctx context.Context, dir string) (*Journal, error) {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return nil, fmt.Errorf("create the journal: %w", err)
	}
	j, err := open(dir)
	if j != nil && errors.Is(err, fs.ErrNotExist) {
		err = j.Locked(ctx, j.create)
	}
	if err == nil {
		err = j.root.MkdirAll(scratchDir, folderMode)
	}
	return j.unless(err)
}

// OpenOther opens another journal to read from. It writes nothing there.
func OpenOther(dir string) (*Journal, error) {
	j, err := open(dir)
	return j.unless(err)
}

// Find returns the journal folder that path is, or is the home of.
func Find(path string) (dir string, found bool) {
	for _, dir := range []string{path, filepath.Join(path, "journals")} {
		if _, err := os.Stat(filepath.Join(dir, headerFile)); err == nil {
			return dir, true
		}
	}
	return "", false
}

func open(dir string) (*Journal, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	j := &Journal{root: root}
	j.lock, j.queueLock = j.NewLock("journal"), j.NewLock("hook")
	if err := j.readJSON(headerFile, &j.header); err != nil {
		return j, err
	}
	return j, j.refuseNewer(j.header)
}

func (j *Journal) refuseNewer(found header) error {
	if found.FormatVersion > FormatVersion {
		return reply.Errorf(reply.NewerJournal, "%s has format %d, and this CCE reads up to %d: upgrade CCE, and restart it", j.Path(), found.FormatVersion, FormatVersion)
	}
	return nil
}

// stillOurs refuses a journal that a later release has migrated since this process opened it.
func (j *Journal) stillOurs() error {
	var now header
	if err := j.readJSON(headerFile, &now); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return j.refuseNewer(now)
}

// unless returns j, or closes it if there is an error.
func (j *Journal) unless(err error) (*Journal, error) {
	if err == nil {
		return j, nil
	}
	if j != nil {
		err = errors.Join(err, j.Close())
	}
	return nil, fmt.Errorf("open the journal: %w", err)
}

func (j *Journal) create() error {
	if err := j.readJSON(headerFile, &j.header); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.header = header{FormatVersion, NewID()}
	return j.writeJSON(headerFile, j.header)
}

// NewID returns a random id that is safe in a file name.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Close releases the folder.
func (j *Journal) Close() error { return j.root.Close() }

// ID identifies the journal.
func (j *Journal) ID() string { return j.header.ID }

// Path returns the full path of a name inside the journal.
func (j *Journal) Path(names ...string) string {
	return filepath.Join(append([]string{j.root.Name()}, names...)...)
}

// Locked runs write while holding the lock that serialises journal writes.
func (j *Journal) Locked(ctx context.Context, write func() error) error { return j.lock.Do(ctx, write) }

// Token returns the secret that lets a browser or script in, making it at first
// use. It takes the lock itself.
func (j *Journal) Token(ctx context.Context) (token string, err error) {
	err = j.Locked(ctx, func() error {
		stored, err := j.root.ReadFile(tokenFile)
		if token = strings.TrimSpace(string(stored)); token != "" || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		token = strings.ToLower(rand.Text())
		return j.writeFiles(map[string][]byte{tokenFile: []byte(token + "\n")})
	})
	return token, err
}
