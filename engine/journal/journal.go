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
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"cce/engine/disk"
	"cce/engine/journal/internal/checksums"
	"cce/engine/recent"
	"cce/engine/textfile"
)

const tokenFile = "token"

// Journal is an open journal folder.
type Journal struct {
	Checksums *Checksums
	Archives  *Archives
	Frames    *Frames
	Windows   *Windows
	Marks     *Marks
	Chats     *Chats
	HookQueue *HookQueue
	Cache     *Cache
	Upgrader  *Upgrader

	disk    *folder
	reader  *fileReader
	checker *checker
	root    textfile.Root
	sums    *checksums.List
	lock    *Lock
	// header changes with an upgrade.
	header atomic.Pointer[header]
	// newToken returns the token to store if there is none.
	newToken   func() string
	redactions redactions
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
		if err = j.root.MkdirAll(scratchDir, folderMode); disk.Refuses(err) {
			err = nil // it can still be read
		}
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
		for _, sign := range []string{headerFile, checksums.File} {
			info, err := os.Stat(filepath.Join(dir, sign))
			if err == nil && info.Mode().IsRegular() && (sign == headerFile || hasArchives(dir)) {
				return dir, true
			}
		}
	}
	return "", false
}

func hasArchives(dir string) bool {
	found, _ := fs.Glob(os.DirFS(dir), archiveDir+"/*/"+seenFile) // the pattern is valid
	return len(found) > 0
}

func open(dir string) (*Journal, error) {
	root, err := textfile.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	j := &Journal{root: root, sums: checksums.New(root)}
	j.newToken = sync.OnceValue(func() string { return strings.ToLower(rand.Text()) })
	j.wire()
	return j, j.refreshHeader()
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

// NewID returns a random id that is safe in a file name.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Close releases the folder.
func (j *Journal) Close() error { return j.root.Close() }

// ID identifies the journal.
func (j *Journal) ID() string { return j.header.Load().ID }

// Path returns the full path of a name inside the journal.
func (j *Journal) Path(names ...string) string {
	return filepath.Join(append([]string{j.root.Name()}, names...)...)
}

// Locked runs write while holding the lock that serialises journal writes.
func (j *Journal) Locked(ctx context.Context, write func() error) error { return j.lock.Do(ctx, write) }

// soundToken leaves out one that is cut short or zero-filled, as it could be guessed.
var soundToken = regexp.MustCompile(`^[[:graph:]]{16,}$`)

// Token returns the secret that lets a browser or script in, making it at first
// use. It takes the lock itself. One that cannot be stored comes with the error, and is tried again.
func (j *Journal) Token(ctx context.Context) (token string, err error) {
	err = j.Locked(ctx, func() error {
		stored, err := j.root.ReadFile(tokenFile)
		if token = strings.TrimSpace(string(stored)); soundToken.MatchString(token) || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		token = j.newToken()
		return j.Checksums.writeFiles(map[string][]byte{tokenFile: []byte(token + "\n")})
	})
	return token, err
}

func (j *Journal) wire() {
	j.Checksums, j.Archives, j.Frames, j.Windows = new(Checksums), new(Archives), new(Frames), new(Windows)
	j.Marks, j.Chats, j.HookQueue, j.Cache, j.Upgrader = new(Marks), new(Chats), new(HookQueue), new(Cache), new(Upgrader)
	j.disk, j.reader, j.checker = new(folder), new(fileReader), new(checker)
	*j.disk = folder{journal: j, root: j.root}
	*j.reader = fileReader{journal: j, root: j.root, sums: j.sums, disk: j.disk, windows: j.Windows}
	*j.Checksums = Checksums{journal: j, root: j.root, sums: j.sums, disk: j.disk, reader: j.reader, upgrader: j.Upgrader}
	*j.Archives = Archives{journal: j, sums: j.sums, disk: j.disk, reader: j.reader, writer: j.Checksums, frames: j.Frames}
	j.Archives.recent = recent.New[*recentArchive](maxRecentRecords)
	*j.Frames = Frames{root: j.root, disk: j.disk, reader: j.reader, writer: j.Checksums, archives: j.Archives}
	*j.Windows = Windows{journal: j, disk: j.disk, reader: j.reader, writer: j.Checksums}
	*j.Marks = Marks{journal: j, disk: j.disk, reader: j.reader, writer: j.Checksums}
	*j.Chats = Chats{journal: j, root: j.root, reader: j.reader, writer: j.Checksums}
	*j.HookQueue = HookQueue{journal: j, root: j.root, reader: j.reader, writer: j.Checksums}
	*j.Cache = Cache{journal: j, root: j.root, disk: j.disk, reader: j.reader, writer: j.Checksums}
	*j.checker = checker{
		journal: j, sums: j.sums, disk: j.disk, reader: j.reader, archives: j.Archives, frames: j.Frames,
		windows: j.Windows, upgrader: j.Upgrader,
	}
	*j.Upgrader = Upgrader{
		journal: j, root: j.root, sums: j.sums, disk: j.disk, reader: j.reader, writer: j.Checksums, archives: j.Archives,
	}
	j.lock, j.HookQueue.queueLock, j.Checksums.sumsLock = j.NewLock("journal"), j.NewLock("hook"), j.NewLock("checksums")
}
