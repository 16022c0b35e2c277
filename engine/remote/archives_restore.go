package remote

import (
	"context"
	"slices"

	"cce/engine/journal"
	"cce/engine/result"
)

// Recover runs a round that looks again at some damaged archives, and says what it restored or why it could not.
func (s *Service) Recover(ctx context.Context, folders []string) (done []result.Problem, err error) {
	stored, _ := s.load() // Status names settings that are damaged
	if stored == nil || len(folders) == 0 {
		return nil, nil
	}
	err = s.inRound(ctx, &result.Exchange{}, func(r *round) error {
		for _, folder := range folders {
			delete(r.notes.Settled, hashOfFolder(folder))
		}
		err := r.exchange(ctx)
		done = r.restored
		return err
	})
	if err != nil && ctx.Err() == nil {
		return append(done, result.Problem{Path: stored.Location.String(), Message: "nothing more could be fetched: " + err.Error()}), nil
	}
	return done, err
}

// restore stores anew each damaged generation of which the remote has every frame.
func (a archives) restore(ctx context.Context, c *comparison) error {
	texts, count := &texts{round: a.round, comparison: c}, len(a.restored)
	for _, generation := range c.archive.Generations {
		isSound := slices.ContainsFunc(c.sound, func(g journal.Generation) bool { return g.File == generation.File })
		lacks := slices.ContainsFunc(generation.Frames, func(frame journal.Record) bool {
			return !a.index.has(c.keyOf(frame), int64(frame.Revision))
		})
		if isSound || lacks || generation.Doubtful {
			continue
		}
		frames := map[int]journal.Replacement{}
		for i, frame := range generation.Frames {
			it := a.index.best[c.keyOf(frame)]
			text, err := texts.all(ctx, it)
			if err != nil {
				return err
			}
			frames[i] = journal.Replacement{Revision: int(it.Revision), Text: text}
		}
		err := a.Store.Exclusively(ctx, func() error { return a.Journal.Frames.Replace(c.archive.Folder, generation, frames, a.Home.Now()) })
		if err != nil {
			return err
		}
		a.restored = append(a.restored, result.Problem{
			Path: a.Journal.Path(journal.ArchivePath(c.archive.Folder), generation.File), Message: "stored anew from the remote",
		})
	}
	if len(a.restored) == count {
		return nil
	}
	a.admission.outdate()
	return a.Pipeline.Rederive(ctx, []string{c.archive.Folder})
}
