package remote

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"cce/engine/remote/pack"
	"cce/engine/reply"
	"cce/engine/result"
)

// Verify checks the journal, reads every object of the remote, and compares the two. It changes neither. The next round mends what it can.
func (s *Service) Verify(ctx context.Context) (result.Verify, error) {
	remote, err := s.check(ctx)
	if err != nil {
		return result.Verify{}, err
	}
	found, err := s.Repair.Verify(ctx)
	found.Remote = &remote
	return found, err
}

func (s *Service) check(ctx context.Context) (found result.RemoteCheck, err error) {
	var report result.Exchange
	err = s.inRound(ctx, &report, func(r *round) (err error) {
		if found.Damage, err = r.verifyKeys(ctx); err != nil {
			return err
		}
		if err := r.survey(ctx, everyByte); err != nil {
			return err
		}
		for _, p := range r.ledger.packs {
			if p.sound() {
				found.Packs, found.Bytes = found.Packs+1, found.Bytes+p.Size
			}
		}
		clear(r.notes.Settled)
		found.Unsent, err = archives{r}.countUnsent(ctx)
		return err
	})
	found.Damage = append(found.Damage, report.Problems...)
	return found, failed("The remote could not be checked", err)
}

func failed(what string, err error) error {
	if err == nil || reply.CodeOf(err) != reply.SystemFailed {
		return err
	}
	return reply.Errorf(reply.RemoteFailed, "%s: %w.", what, err)
}

func (r *round) verifyKeys(ctx context.Context) (damage []result.Problem, err error) {
	if _, err := r.checkKeys(ctx); err != nil {
		return nil, err
	}
	r.notes.BadKeys = nil
	for _, key := range r.settings.Keys {
		if !slices.ContainsFunc(r.lostKeys, func(lost pack.Key) bool { return lost.Name() == key.Name() }) {
			content, err := getKey(ctx, r.store, key.Name())
			if err != nil {
				return nil, err
			}
			if bytes.Equal(content, key.Locked) {
				continue
			}
		}
		r.notes.BadKeys = append(r.notes.BadKeys, key.Name())
		damage = append(damage,
			result.Problem{Path: r.pathOf(pack.KeyDir, key.Name()), Message: "the key is missing or damaged. The next sync puts it back"})
	}
	return damage, nil
}

// countUnsent counts the sessions of which the remote lacks something.
func (a archives) countUnsent(ctx context.Context) (count int, err error) {
	if err := a.admission.refresh(ctx); err != nil {
		return 0, err
	}
	for session := range a.admission.stored {
		shared, err := a.admission.shares(ctx, session)
		if err != nil {
			return 0, err
		}
		c, err := a.compare(session)
		if err != nil {
			return 0, err
		}
		if shared && len(a.unsent(c)) > 0 {
			count++
		}
	}
	return count, nil
}

// AcceptLoss tells every machine to stop waiting for the packs that are still missing or damaged after a round. It deletes nothing.
func (s *Service) AcceptLoss(ctx context.Context) (result.Done, error) {
	var lost []*knownPack
	err := s.inRound(ctx, &result.Exchange{}, func(r *round) error {
		if err := r.exchange(ctx); err != nil {
			return err
		}
		lacking := r.ledger.lacking()
		for _, name := range slices.Sorted(maps.Keys(lacking)) {
			if lacking[name] != pack.ErrLocked.Error() && lacking[name] != pack.ErrNewer.Error() {
				lost = append(lost, &knownPack{Name: name})
			}
		}
		if lost == nil {
			return nil
		}
		return r.outbox.flushWith(ctx, lost)
	})
	message := "No machine waits for " + result.Count(len(lost), "pack") + " any more. One that turns up whole is still read."
	if lost == nil {
		message = "No pack is missing or damaged."
	}
	return result.Done{Code: reply.RemoteSet, Message: message}, failed("Nothing was given up", err)
}
