package credentials

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/store"
)

// scansNote is the cache's file of scans.
const scansNote = "secrets.json"

// scans is what the sessions' turns were found to hold.
type scans struct {
	// Release is what made them, as another may find other secrets.
	Release  string                  `json:"release"`
	Sessions map[string]*sessionScan `json:"sessions"`
	// Sought has the digests of the values whose repeats all of Sessions have been searched for.
	Sought []string `json:"sought"`
}

func (s *Service) release() string { return s.Store.Home.Config.Version + " " + store.CacheVersion }

// versions returns the sessions, and for each a text that changes when its turns do.
func (s *Service) versions(ctx context.Context) (*catalog.Overview, map[string]string, error) {
	// The revisions are read first, so a scan is never of older turns than its version says.
	revisions, err := s.Catalog.Files.Revisions(ctx)
	if err != nil {
		return nil, nil, err
	}
	overview, err := s.Catalog.Overview(ctx)
	if err != nil {
		return nil, nil, err
	}
	versions := make(map[string]string, len(overview.Sessions))
	for _, session := range overview.Sessions {
		var sum uint64
		for i := range session.Turns {
			sum += xxhash.Sum64String(session.Turns[i].ID + session.Turns[i].Version)
		}
		for _, folder := range store.ArchivesOf(session.Stored) {
			sum += xxhash.Sum64String(fmt.Sprint(folder, " ", revisions[folder]))
		}
		versions[session.ID] = fmt.Sprintf("%x", sum)
	}
	return overview, versions, nil
}

func (s *Service) loadScans() (saved scans) {
	// A note may be lost.
	if s.Journal.Notes().ReadJSON(scansNote, &saved) != nil || saved.Release != s.release() || saved.Sessions == nil {
		return scans{Release: s.release(), Sessions: map[string]*sessionScan{}}
	}
	return saved
}

// keepCurrent drops the scans of sessions that have changed or gone.
func (c *scans) keepCurrent(versions map[string]string) {
	maps.DeleteFunc(c.Sessions, func(id string, scan *sessionScan) bool { return scan == nil || scan.Version != versions[id] })
}

// dropUnknown drops all trace of the values that no session gives away.
func (c *scans) dropUnknown() {
	values := c.values()
	isUnknown := func(digest string) bool { _, known := values[digest]; return !known }
	c.Sought = slices.DeleteFunc(slices.Clone(c.Sought), isUnknown)
	for id, scan := range c.Sessions {
		kept := *scan
		kept.Seen = maps.Clone(scan.Seen)
		maps.DeleteFunc(kept.Seen, func(digest string, _ map[string]string) bool { return isUnknown(digest) })
		c.Sessions[id] = &kept
	}
}

func (c *scans) values() map[string]value {
	values := map[string]value{}
	for _, scan := range c.Sessions {
		scan.addValuesTo(values)
	}
	return values
}

// Unscanned counts the turns that List would have to look through first.
func (s *Service) Unscanned(ctx context.Context) (turns int, err error) {
	overview, versions, err := s.versions(ctx)
	if err != nil {
		return 0, err
	}
	saved := s.loadScans()
	saved.keepCurrent(versions)
	for _, session := range overview.Sessions {
		if saved.Sessions[session.ID] == nil {
			turns += len(session.Turns)
		}
	}
	return turns, nil
}

// scan returns the sessions, and a scan of each. It reads the turns of those that have changed, and of all if a value is new.
func (s *Service) scan(ctx context.Context) (*catalog.Overview, scans, error) {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	overview, versions, err := s.versions(ctx)
	if err != nil {
		return nil, scans{}, err
	}
	all := s.loadScans()
	all.keepCurrent(versions)
	var changed, unchanged []*chat.SessionSummary
	for _, session := range overview.Sessions {
		if all.Sessions[session.ID] == nil {
			changed, all.Sessions[session.ID] = append(changed, session), &sessionScan{Version: versions[session.ID]}
		} else {
			unchanged = append(unchanged, session)
		}
	}
	if len(changed) == 0 {
		return overview, all, nil
	}
	if err := s.eachText(ctx, changed, all, (*sessionScan).detect); err != nil {
		return nil, scans{}, err
	}
	values := all.values()
	maps.DeleteFunc(values, func(_ string, v value) bool { return !v.isSought() })
	fresh := maps.Clone(values)
	for _, digest := range all.Sought {
		delete(fresh, digest)
	}
	if len(values) > 0 {
		err = s.eachText(ctx, changed, all, newRepeats(values).find)
	}
	if len(fresh) > 0 && err == nil {
		err = s.eachText(ctx, unchanged, all, newRepeats(fresh).find)
	}
	if err != nil {
		return nil, scans{}, err
	}
	all.Sought = slices.Sorted(maps.Keys(values))
	return overview, all, s.Store.RetryLater(ctx, s.save(ctx, func() scans { return all }))
}

// eachText visits the texts of some sessions with their scans, on all cores.
func (s *Service) eachText(ctx context.Context, sessions []*chat.SessionSummary, all scans, visit func(*sessionScan, text)) error {
	advance, end := s.Activity.Begin(activity.TaskSecrets, len(sessions))
	defer end()
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, session := range sessions {
		workers.Go(func() error {
			defer advance(1)
			rows := make([]int64, len(session.Turns))
			for i := range rows {
				rows[i] = session.Turns[i].Row
			}
			return s.Catalog.Sessions.EachTurn(ctx, rows, func(_ int64, turn chat.Turn) {
				for t := range textsOf(turn) {
					visit(all.Sessions[session.ID], t)
				}
			})
		})
	}
	return workers.Wait()
}

// save writes the scans that still hold. The lock keeps it from writing those of a session that is being forgotten.
func (s *Service) save(ctx context.Context, get func() scans) error {
	return s.Store.Deriving.Do(ctx, func() error {
		_, versions, err := s.versions(ctx)
		if err != nil {
			return err
		}
		kept := get()
		kept.Sessions = maps.Clone(kept.Sessions)
		kept.keepCurrent(versions)
		kept.dropUnknown()
		if err := s.Journal.Notes().WriteJSON(scansNote, kept); err != nil {
			return errors.Join(err, s.Journal.Notes().Remove(scansNote))
		}
		return nil
	})
}

// DropOutdated removes from the cache what it has of sessions that have changed or gone.
func (s *Service) DropOutdated(ctx context.Context) error {
	if !s.Journal.Notes().Has(scansNote) {
		return nil
	}
	return s.save(ctx, s.loadScans)
}
