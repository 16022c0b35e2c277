package knowledge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/knowledge/history"
	"cce/engine/result"
)

// Sharing lets the knowledge of several journals converge: their cards, confirmed learnings,
// discards, decisions and contexts. Leave to write to a repository is never shared.
type Sharing struct {
	publisher *publisher
	rules     *ingest.Rules
}

// Item is a version of one thing that the user keeps. Its key is a hash, and always stands for the same bytes.
type Item struct {
	Key   string
	Bytes []byte
}

// Offer is the knowledge's present state, as items.
type Offer struct {
	// Items are in a fixed order. One that was offered before and no longer is has been replaced, or is excluded.
	Items []Item
	// Wanted holds the keys of the items whose files were lost here. Taking them again brings them back.
	Wanted []string
	// Doubt names a file that has to be mended before some items are offered.
	Doubt result.Problem
}

// Taken is what came of taking items.
type Taken struct {
	// Cards counts those that were not here before.
	Cards int
	// Excluded holds the keys of the items that this machine's settings keep out.
	Excluded []string
	// Doubt names a file for which some of those are kept out, until it is mended.
	Doubt result.Problem
	// Problems names, by key, the items that cannot be read.
	Problems []result.Problem
}

// Offer returns the items that other machines should have, but none of an excluded project.
func (s *Sharing) Offer(ctx context.Context) (offer Offer, err error) {
	settings, err := s.rules.CaptureSettings(ctx)
	if err != nil || !s.publisher.dir.Has("") {
		return offer, err
	}
	err = s.publisher.lock.Do(ctx, func() error {
		t, err := s.publisher.track(ctx)
		if err == nil {
			err = t.settle(ctx)
		}
		if err != nil {
			return err
		}
		for _, head := range t.log.All() {
			switch {
			case settings.Exclusion.KeepsOut("", head.Place):
			case !head.Whole():
				offer.Wanted = append(offer.Wanted, head.Key())
			default:
				encoded, err := json.Marshal(head)
				if err != nil {
					return err
				}
				offer.Items = append(offer.Items, Item{head.Key(), encoded})
			}
		}
		return nil
	})
	offer.Doubt = settings.Exclusion.Doubt()
	return offer, err
}

// Take merges items in. The result depends only on the set of all the items that were ever taken or offered.
func (s *Sharing) Take(ctx context.Context, items []Item) (taken Taken, err error) {
	var versions []history.Version
	for _, item := range items {
		var v history.Version
		err := json.Unmarshal(item.Bytes, &v)
		if err == nil && (!v.Whole() || v.Key() != item.Key) {
			err = errors.New("it does not match its key")
		}
		if err != nil {
			taken.Problems = append(taken.Problems, result.Problem{Path: item.Key, Message: fmt.Sprintf("it is damaged: %v", err)})
			continue
		}
		versions = append(versions, v)
	}
	err = s.take(ctx, versions, &taken)
	return taken, err
}

func (s *Sharing) take(ctx context.Context, versions []history.Version, taken *Taken) error {
	settings, err := s.rules.CaptureSettings(ctx)
	if err != nil || len(versions) == 0 {
		return err
	}
	out := s.publisher
	defer out.activity.Touch()
	defer func() { taken.Doubt = settings.Exclusion.Doubt() }()
	return out.lock.Do(ctx, func() error {
		t, err := out.track(ctx)
		if err != nil {
			return err
		}
		before := t.state
		for _, v := range versions {
			if settings.Exclusion.KeepsOut("", v.Place) {
				taken.Excluded = append(taken.Excluded, v.Key())
			} else if err := checkEntry(v.Name, v.Text); v.Text != "" && err != nil {
				taken.Problems = append(taken.Problems, result.Problem{Path: v.Key(), Message: err.Error()})
			} else {
				t.log.Add(v)
			}
		}
		if err := t.settle(ctx); err != nil {
			return err
		}
		for name := range t.state {
			if _, known := before[name]; !known && strings.HasPrefix(name, cardEntry+"/") {
				taken.Cards++
			}
		}
		return out.publish(ctx)
	})
}

// Import takes all that another journal would offer, and only reads that one.
func (b *Base) Import(ctx context.Context, other *journal.Journal, report *result.Sync) error {
	dir := other.Knowledge()
	if !dir.Has("") {
		return nil
	}
	theirs := tracker{dir: dir, files: &cardFiles{home: b.home, dir: dir}, projects: b.publisher.projects}
	var err error
	if theirs.log, err = historyFile.load(dir); err == nil {
		err = theirs.record(ctx)
	}
	if err != nil {
		return err
	}
	var versions []history.Version
	for _, head := range theirs.log.All() {
		if head.Whole() {
			versions = append(versions, head)
		}
	}
	var taken Taken
	err = b.Sharing.take(ctx, versions, &taken)
	report.Cards += taken.Cards
	report.Errors = append(append(report.Errors, theirs.held.cards.problems...), taken.Problems...)
	return err
}
