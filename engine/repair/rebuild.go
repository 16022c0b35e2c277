package repair

import (
	"cmp"
	"context"
	"fmt"

	"cce/engine/catalog"
	"cce/engine/result"
)

// Rebuild remakes the catalog and the index from the journal.
func (s *Service) Rebuild(ctx context.Context) (result.Rebuild, error) {
	var damage []result.Problem
	err := s.Store.Deriving.Do(ctx, func() (err error) {
		if s.Catalog.Check(ctx) != nil || !s.Catalog.Usable() {
			return s.Store.OpenCatalog(ctx, true)
		}
		if damage, err = s.Archives.Rescue(ctx); err != nil {
			return err
		}
		return s.Store.Update(ctx, (*catalog.Tx).Clear)
	})
	if err == nil {
		err = s.Store.CatchUp(ctx)
	}
	if err == nil {
		err = s.Indexer.Refresh(ctx)
	}
	if err == nil && s.Store.CacheInMemory() {
		err = cmp.Or(s.Store.CheckSaving(), fmt.Errorf("the cache cannot be stored; free some space: %w", s.Catalog.FileError()))
	}
	if err != nil {
		return result.Rebuild{}, err
	}
	sessions, turns, err := s.Catalog.Sessions.Counts(ctx)
	return result.Rebuild{Sessions: sessions, Turns: turns, Warnings: damage}, err
}
