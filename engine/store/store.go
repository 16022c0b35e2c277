// Package store keeps the journal and the catalog in step.
//
// Several processes can use one journal at once. They take these locks, in this order: derive, to change the archive
// or a window together with the catalog; then the journal's own, for the write itself. Marks need only the second.
package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/journal"
)

// Store is the journal and the catalog together. It is safe for concurrent use.
type Store struct {
	Home     *home.Home
	Activity *activity.Tracker
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Steps    Steps
	// Deriving is the derive lock, and Opening is held to open the catalog.
	Deriving, Opening *journal.Lock

	returning returnSchedule
	// mu guards caughtUp, which is when the catalog was last compared with the whole journal.
	mu       sync.Mutex
	caughtUp time.Time
}

// Revision changes whenever anything that a page shows does.
func (s *Store) Revision(ctx context.Context) (string, error) {
	state, err := s.Catalog.State(ctx)
	return fmt.Sprintf("%.6s-%d-%d", state.Epoch, state.Seq, s.Activity.Touches()), err
}

// Update changes the catalog and tells those who are watching.
func (s *Store) Update(ctx context.Context, change func(*catalog.Tx)) error {
	defer s.Activity.Notify()
	return s.Catalog.Update(ctx, change)
}

// UpdateInSteps is Update for a long change that is sound after each of its steps. It commits
// what it has whenever another writer is waiting, so that a mark waits for one step at most.
func (s *Store) UpdateInSteps(ctx context.Context, steps int, change func(tx *catalog.Tx, step int)) (err error) {
	for next := 0; next < steps && err == nil; {
		first := next
		err = s.Update(ctx, func(tx *catalog.Tx) {
			for next = first; next < steps && (next == first || s.Catalog.Waiting() == 0); next++ {
				change(tx, next)
			}
		})
	}
	return err
}

// Exclusively runs work with every other writer of archives, windows and marks kept out.
func (s *Store) Exclusively(ctx context.Context, work func() error) error {
	return s.Deriving.Do(ctx, func() error { return s.Journal.Locked(ctx, work) })
}

// WithTurns returns a session with its marks, and the given ones of its turns.
func (s *Store) WithTurns(ctx context.Context, summary *chat.SessionSummary, chosen []chat.TurnSummary) (chat.Session, error) {
	session := summary.Stored
	session.Title, session.ArchiveOnly, session.Workspace = summary.Title, summary.ArchiveOnly, summary.Workspace
	session.Bookmarked, session.Note, session.Tags, session.Actions = summary.Bookmarked, summary.Note, summary.Tags, summary.Actions
	turns, err := s.Catalog.Sessions.Turns(ctx, chosen)
	for _, turn := range turns {
		if turn.Superseded {
			session.Superseded = append(session.Superseded, turn)
		} else {
			session.Turns = append(session.Turns, turn)
		}
	}
	return session, err
}

// JournalPath returns the journal's folder.
func (s *Store) JournalPath() string { return s.Journal.Path() }
