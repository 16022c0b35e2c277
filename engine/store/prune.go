package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/merge"
	"cce/engine/source"
)

// prunedLookBack is how many older generations of a file are compared with a new
// one. Those before were already compared with their own successors.
const prunedLookBack = 64

// thinLookBack is how many of those that are thin are parsed again for it. They take little room if they stay.
const thinLookBack = 2

// Prune removes the generations that the newest of their file covers, and returns the
// archive as it then is. It looks at the files whose newest is the last, or has just been read.
func (a *Archives) Prune(ctx context.Context, archive journal.Archive, read Readings) (_ journal.Archive, err error) {
	all := archive.Generations
	for i, generation := range all {
		_, fresh := read[KeyOf(archive.Folder, generation)]
		if err == nil && i > 0 && (fresh || i+1 == len(all)) && !slices.ContainsFunc(all[i+1:], generation.SameFile) {
			archive, err = a.pruneBefore(ctx, archive, generation, read)
		}
	}
	return archive, err
}

// movedTo reports whether an agent has moved or compressed the log of one generation, so that it is that of a newer one.
func movedTo(older, newer journal.Generation) bool {
	name := func(g journal.Generation) string { return strings.TrimSuffix(chat.BaseName(g.Path), ".zst") }
	if name(older) != name(newer) || !source.Identify(newer.Path).Moves || older.Machine+newer.Machine != "" || newer.Imported {
		return false
	}
	_, err := os.Stat(older.Path)
	return errors.Is(err, fs.ErrNotExist)
}

func (a *Archives) pruneBefore(ctx context.Context, archive journal.Archive,
	newest journal.Generation, read Readings) (journal.Archive, error) {
	history := func(g journal.Generation) bool { return g.SameFile(newest) || movedTo(g, newest) }
	older := slices.DeleteFunc(slices.Clone(archive.Generations), func(g journal.Generation) bool {
		return !history(g) || g.File == newest.File || g.Doubtful || newest.Doubtful
	})
	if len(older) == 0 {
		return archive, nil
	}
	windows, err := a.Catalog.Windows.All(ctx)
	if err != nil {
		return archive, err
	}
	older = slices.DeleteFunc(older[max(0, len(older)-prunedLookBack):], func(g journal.Generation) bool {
		// An open window needs to know which turns were there before it started.
		return slices.ContainsFunc(windows, func(w catalog.Window) bool {
			return !journal.HasManifest(w.Revision) && g.Frames[0].At <= w.Started
		})
	})
	covered := a.needless(archive, history, a.coveredBy(archive.Folder, newest, older, read), read)
	if covered == nil {
		return archive, nil
	}
	if err := a.Journal.Locked(ctx, func() error { return a.Journal.Archives.Prune(archive.Folder, covered, a.Home.Now()) }); err != nil {
		return archive, err
	}
	return a.reload(archive, read)
}

// coveredBy returns those of some generations that the newest covers.
func (a *Archives) coveredBy(folder string, newest journal.Generation, older []journal.Generation, read Readings) []journal.Generation {
	latest := read.Of(a, folder, newest)
	if latest.Err != nil {
		return nil // an unreadable generation covers nothing, and is reported when it is merged
	}
	byID := map[string][]chat.Turn{}
	for _, turn := range slices.Concat(latest.Reading.Turns, latest.Reading.Dropped) {
		byID[turn.ID] = append(byID[turn.ID], turn)
	}
	withDigests := func(g journal.Generation) (chat.Reading, error) {
		return a.Parse(folder, g, source.Options{Digests: true})
	}
	newDigests := sync.OnceValues(func() (chat.Reading, error) { return withDigests(newest) })
	var covered []journal.Generation
	thin := 0
	for _, generation := range slices.Backward(older) {
		parsed := read.Of(a, folder, generation)
		if isBroken(parsed.Err) && StoresAnew(newest, generation) {
			covered = append(covered, generation)
		}
		// Digests take a parse of their own, so they are the last thing to be compared.
		lacks := func(turn chat.Turn) bool {
			return !slices.ContainsFunc(byID[turn.ID], func(again chat.Turn) bool {
				return !generation.IsThin() || !turn.Finished() || strings.HasPrefix(again.Answer, turn.Answer)
			})
		}
		if parsed.Err != nil || slices.ContainsFunc(parsed.Reading.Turns, lacks) || slices.ContainsFunc(parsed.Reading.Dropped, lacks) {
			continue
		}
		if generation.IsThin() {
			if thin++; thin > thinLookBack {
				continue
			}
		}
		newReading, newErr := newDigests()
		if reading, err := withDigests(generation); err == nil && newErr == nil && merge.Covers(newReading, reading) {
			covered = append(covered, generation)
		}
	}
	slices.Reverse(covered)
	return covered
}

func isBroken(err error) bool {
	_, broken := errors.AsType[*journal.BrokenError](err)
	return broken
}

// StoresAnew reports whether a generation starts with all that an older one, which need not be readable, had of their source.
func StoresAnew(newer, older journal.Generation) bool {
	return older.Last().Hash != "" && (older.Last().Hash == newer.Last().Hash || capture.Repeats(newer, older))
}

// needless returns those of one file's covered generations that the conversation is the same without.
func (a *Archives) needless(
	archive journal.Archive, ofFile func(journal.Generation) bool, covered []journal.Generation, read Readings,
) (needless []journal.Generation) {
	if covered == nil {
		return nil
	}
	var kept []merge.Input
	for i, generation := range archive.Generations {
		if ofFile(generation) {
			kept = append(kept, InputOf(archive, i, read.Of(a, archive.Folder, generation)))
		}
	}
	for _, generation := range covered {
		without := slices.DeleteFunc(slices.Clone(kept), func(in merge.Input) bool {
			return archive.Generations[in.Generation-1].File == generation.File
		})
		if merge.SameConversation(kept, without) {
			kept, needless = without, append(needless, generation)
		}
	}
	return needless
}
