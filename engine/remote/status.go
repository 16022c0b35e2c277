package remote

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/textfile"
)

const statusFile = "status.json"

// lastRound is how the remote was last found. It is cache.
type lastRound struct {
	// Synced is when the last round that did not fail ended.
	Synced   chat.Time        `json:"synced"`
	Failure  string           `json:"failure"`
	Problems []result.Problem `json:"problems"`
	Packs    int              `json:"packs"`
	Bytes    int64            `json:"bytes"`
	// Heard holds when each machine last sent a pack.
	Heard map[string]chat.Time `json:"heard"`
}

func (s *Service) lastRound() (last lastRound) {
	text, _ := os.ReadFile(s.cachePath(statusFile)) // without it, there has been no round
	if json.Unmarshal(text, &last) != nil {
		return lastRound{}
	}
	return last
}

func (r *round) noteStatus(failure error) error {
	before, now := r.lastRound(), r.Home.Now()
	last := lastRound{Synced: before.Synced, Problems: r.report.Problems, Heard: map[string]chat.Time{}}
	maps.Copy(last.Heard, before.Heard)
	if failure != nil {
		last.Failure = r.Store.Explain(failure).Error()
	} else if r.exchanged {
		last.Synced = now
	}
	newest := map[string]*knownPack{}
	for _, p := range r.ledger.sorted() {
		if !p.Gone {
			last.Packs, last.Bytes = last.Packs+1, last.Bytes+p.Size
		}
		newest[p.Contents.Machine] = p
	}
	delete(newest, "")
	for id, p := range newest {
		// Another machine's clock may be ahead.
		last.Heard[id] = p.Contents.Sent
		if p.Contents.Sent > now {
			last.Heard[id] = min(p.Read, now)
		}
	}
	text, err := json.Marshal(last)
	if err == nil {
		err = textfile.Replace(r.cachePath(statusFile), text, 0o600)
	}
	if last.Failure != before.Failure || !slices.Equal(last.Problems, before.Problems) || !maps.Equal(last.Heard, before.Heard) ||
		before.Synced != last.Synced && before.Synced == 0 {
		r.Activity.Touch()
	}
	return err
}

// Status says how the remote was last found, and which machines use it. It makes no request.
func (s *Service) Status(ctx context.Context) (result.Remote, error) {
	stored, err := s.load()
	if err != nil {
		return result.Remote{}, err
	}
	names, err := s.machineNames(ctx)
	status := result.Remote{Code: reply.Retrieved, Machine: cmp.Or(names[s.Journal.ID()], s.hostName())}
	if stored == nil || err != nil {
		return status, err
	}
	last := s.lastRound()
	status.URL, status.Synced, status.Failure, status.Problems = stored.Location.String(), last.Synced, last.Failure, last.Problems
	status.Packs, status.Bytes = last.Packs, last.Bytes
	overview, err := s.Catalog.Overview(ctx)
	if err != nil {
		return status, err
	}
	sessions := map[string]int{}
	for _, session := range overview.Sessions {
		for _, name := range session.Machines {
			sessions[name]++
		}
	}
	for id, name := range names {
		machine := result.Machine{ID: id, Name: name, Here: id == s.Journal.ID(), Heard: last.Heard[id], Sessions: sessions[name]}
		if machine.Here {
			machine.Heard = max(machine.Heard, last.Synced)
		}
		status.Machines = append(status.Machines, machine)
	}
	slices.SortFunc(status.Machines, func(a, b result.Machine) int { return cmp.Compare(a.Name, b.Name) })
	return status, nil
}
