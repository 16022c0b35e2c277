package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"cce/engine/activity"
	"cce/engine/remote/objects"
	"cce/engine/remote/pack"
)

const (
	// overlap is how far below the highest known number a round lists, to find the packs that came late. It keeps
	// a listing to one request. Any sign of trouble brings a whole one, and so does each day.
	overlap    = 250
	wholeEvery = 24 * time.Hour
	// transfers is how many packs are fetched at once.
	transfers = 4
)

// checkKeys puts back the keys that the remote has lost, and tries the passphrase on any that is new. It reports whether one opened.
func (r *round) checkKeys(ctx context.Context) (gained bool, err error) {
	listed, err := listKeys(ctx, r.store)
	if err != nil {
		return false, err
	}
	for _, key := range r.settings.Keys {
		if !slices.ContainsFunc(listed, func(o objects.Object) bool { return o.Name == key.Name() && o.Size == int64(len(key.Locked)) }) ||
			slices.Contains(r.notes.BadKeys, key.Name()) {
			r.lostKeys = append(r.lostKeys, key)
		}
	}
	passphrase := r.Home.Config.Env.Getenv(PassphraseVariable)
	for _, object := range listed {
		known := slices.ContainsFunc(r.settings.Keys, func(key pack.Key) bool { return key.Name() == object.Name })
		if known || passphrase == "" || r.tried[object.Name+object.Stamp] {
			continue
		}
		locked, err := getKey(ctx, r.store, object.Name)
		if err != nil {
			return false, err
		}
		r.tried[object.Name+object.Stamp] = true
		// The packs of a key that stays locked are reported.
		if key, err := pack.Unlock(object.Name, locked, passphrase); err == nil {
			r.settings.Keys, gained = append(r.settings.Keys, key), true
		}
	}
	if !gained {
		return false, nil
	}
	return true, r.save(r.settings)
}

// depth is how closely a survey looks.
type depth int

const (
	latestPacks depth = iota
	allPacks
	// faultyAgain also fetches those that could not be read, and everyByte fetches all.
	faultyAgain
	everyByte
)

// survey brings the ledger and the index up to date with the remote.
func (r *round) survey(ctx context.Context, how depth) error {
	after, top := "", r.ledger.top()
	if how == latestPacks && top > overlap {
		after = pack.NameStart(top - overlap)
	}
	listed, err := r.store.List(ctx, pack.Dir, after)
	if err != nil {
		return err
	}
	fetched := r.compare(listed, after, how)
	if err := r.read(ctx, fetched); err != nil {
		return err
	}
	replacing := slices.ContainsFunc(fetched, func(p *knownPack) bool { return len(p.Contents.Replaces) > 0 })
	if after != "" && (replacing || len(r.ledger.lacking()) > 0) {
		return r.survey(ctx, allPacks)
	}
	r.index = newIndex(r.ledger)
	return nil
}

// compare notes the packs that have gone from a listing, and returns those to read.
func (r *round) compare(listed []objects.Object, after string, how depth) (unread []*knownPack) {
	there := map[string]bool{}
	for _, object := range listed {
		if !pack.IsName(object.Name) {
			continue
		}
		there[object.Name] = true
		p := knownPack{Name: object.Name}
		if known := r.ledger.packs[object.Name]; known != nil {
			p = *known
		}
		justSent := p.Contents.Format > 0 && p.Stamp == "" && p.Size == object.Size
		again := p.Gone || how == everyByte || (how == faultyAgain && p.Fault != "")
		unchanged := p.Stamp == object.Stamp
		p.Size, p.Stamp, p.Gone = object.Size, object.Stamp, false
		switch {
		case again || (!justSent && !unchanged):
			unread = append(unread, &p)
		case justSent:
			r.ledger.put(&p)
		}
	}
	for name, p := range r.ledger.packs {
		if name > after && !there[name] && !p.Gone {
			p.Gone = true
			r.ledger.put(p)
		}
	}
	return unread
}

// read fetches packs, and enters them in the ledger.
func (r *round) read(ctx context.Context, packs []*knownPack) error {
	if len(packs) == 0 {
		return nil
	}
	advance, end := r.Activity.Begin(activity.TaskFetching, len(packs))
	defer end()
	fetching, ctx := errgroup.WithContext(ctx)
	fetching.SetLimit(transfers)
	done, now := make([]bool, len(packs)), r.Home.Now()
	for i, p := range packs {
		fetching.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			opened, err := r.downloads.open(ctx, p)
			if err != nil && !isPackFault(err) {
				return err
			}
			if err == nil {
				p.Contents, p.Fault, p.Read = opened.Contents.Outline(), "", cmp.Or(p.Read, now)
			}
			done[i] = true
			advance(1)
			return nil
		})
	}
	err := fetching.Wait()
	for i, p := range packs {
		if done[i] {
			r.ledger.put(p)
			if r.downloads.faults[p.Name] == nil {
				r.report.Fetched++
			}
		}
	}
	r.noteFaults()
	return err
}

// noteFaults enters in the ledger the packs that could not be read.
func (r *round) noteFaults() {
	for name, err := range r.downloads.faults {
		p := r.ledger.packs[name]
		if p == nil || !p.sound() {
			continue
		}
		if p.Gone = errors.Is(err, errNoPack); !p.Gone {
			p.Fault = err.Error()
		}
		r.ledger.put(p)
	}
}
