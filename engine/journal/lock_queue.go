package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// queuesDir is in the cache, since deleting a queue costs only its order.
const queuesDir = cacheDir + "/queues"

// lockQueue is a folder with a ticket for each waiter: an empty file, numbered after the last one, that its owner
// keeps locked until it is served. The next waiter blocks on that file, so the system wakes it, also if the owner is killed.
type lockQueue struct {
	journal *Journal
	dir     string
}

// tickets returns the tickets in order.
func (q lockQueue) tickets() (names []string) {
	entries, _ := q.journal.disk.list(q.dir) // a queue that cannot be listed orders nobody
	for _, entry := range entries {
		if _, valid := ticketNumber(entry.Name()); valid {
			names = append(names, entry.Name())
		}
	}
	return names
}

func ticketNumber(name string) (number uint64, valid bool) {
	digits, _, _ := strings.Cut(name, "-")
	number, err := strconv.ParseUint(digits, 16, 63)
	return number, err == nil && len(digits) == 16
}

// between returns the tickets that come after one and before another.
func (q lockQueue) between(after, before string) []string {
	return slices.DeleteFunc(q.tickets(), func(name string) bool { return name <= after || name >= before })
}

func (q lockQueue) file(ticket string, flag int) *flock.Flock {
	return lockFile(q.journal.Path(q.dir, ticket), flag)
}

// length counts the tickets that have an owner, and removes the rest.
func (q lockQueue) length() (owned int) {
	for _, ticket := range q.tickets() {
		file := q.file(ticket, 0)
		if left, err := file.TryRLock(); left {
			q.discard(ticket, file)
		} else if err == nil {
			owned++
		}
	}
	return owned
}

// join returns a new ticket, or "" if none can be stored.
func (q lockQueue) join() (ticket string, leave func()) {
	for q.journal.root.MkdirAll(q.dir, folderMode) == nil {
		var last uint64
		if tickets := q.tickets(); len(tickets) > 0 {
			last, _ = ticketNumber(tickets[len(tickets)-1])
		}
		// Those who come at once get one number. The random part orders them, and keeps a name from being used twice.
		ticket = fmt.Sprintf("%016x-%s", last+1, NewID())
		file := q.file(ticket, os.O_CREATE|os.O_EXCL)
		if file.Lock() != nil {
			break
		}
		// Until it was locked, another could take it for a dead process's.
		if _, err := os.Lstat(file.Path()); !errors.Is(err, fs.ErrNotExist) {
			return ticket, func() { q.discard(ticket, file) }
		}
		q.discard(ticket, file)
	}
	return "", func() {}
}

// awaitFront returns once no ticket is ahead of this one, but for those up to one that is received from stalled.
func (q lockQueue) awaitFront(ctx context.Context, ticket string, stalled <-chan string) error {
	passed, gone := "", map[string]bool{}
	for ctx.Err() == nil {
		ahead := slices.DeleteFunc(q.between(passed, ticket), func(name string) bool { return gone[name] })
		if len(ahead) == 0 {
			return nil
		}
		next := ahead[len(ahead)-1]
		file := q.file(next, 0)
		waiting, stop := context.WithCancel(ctx)
		select {
		case <-whenLocked(waiting, file, file.RLock): //nolint:errcheck // a ticket that is removed, or cannot be locked, holds up nobody
			gone[next] = true
			q.discard(next, file)
		case passed = <-stalled:
			_ = q.remove(passed) // if it stays, those who come later pass it as well
		case <-ctx.Done():
		}
		stop()
	}
	return context.Cause(ctx)
}

// discard removes a ticket and unlocks it. One that stays has no owner, so it holds up nobody.
func (q lockQueue) discard(ticket string, file *flock.Flock) {
	err := q.remove(ticket)
	// Windows removes no file that is open.
	if file.Unlock() == nil && err != nil {
		_ = q.remove(ticket)
	}
}

func (q lockQueue) remove(ticket string) error {
	return q.journal.root.Remove(path.Join(q.dir, ticket))
}
