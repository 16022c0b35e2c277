// Package remote keeps the journals of a person's machines equal, through storage that they already have.
//
// The remote is a set of items, carried in encrypted packs that never change. A round lists the packs (survey.go), takes the items
// that the journal lacks, sends those that the remote lacks, and replaces the packs that hold what was forgotten (purge.go).
// Both sides are compared afresh, with no record of what was sent, so an emptied remote or a restored machine needs no special care.
package remote

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/forget"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/knowledge"
	"cce/engine/logs"
	"cce/engine/remote/objects"
	"cce/engine/remote/pack"
	"cce/engine/repair"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
	"cce/engine/textfile"
)

// Service sends to the remote and fetches from it.
type Service struct {
	Home       *home.Home
	Activity   *activity.Tracker
	Journal    *journal.Journal
	Catalog    *catalog.Catalog
	Store      *store.Store
	Rules      *ingest.Rules
	Pipeline   *ingest.Pipeline
	Syncer     *ingest.Syncer
	Forget     *forget.Service
	Redactions *forget.Redactions
	Repair     *repair.Service
	Knowledge  *knowledge.Sharing
	// Lock is held for a round. No local work takes it.
	Lock *journal.Lock
	// OpenStore is objects.Open, and WorkFactor pack.WorkFactor.
	OpenStore  func(objects.Location) (objects.Store, error)
	WorkFactor int

	// ledger spares reading its file in each round, and tried holds the keys that the passphrase did not unlock. Lock guards both.
	ledger *ledger
	tried  map[string]bool
}

// PassphraseVariable names the variable that may hold the passphrase.
const PassphraseVariable = "CCE_REMOTE_PASSPHRASE" //nolint:gosec // it is only the name

// settings is the content of remote.json in the home. The passphrase is not stored.
type settings struct {
	Location objects.Location `json:"location"`
	Keys     pack.Keys        `json:"keys"`
}

func (s *Service) settingsPath() string { return filepath.Join(s.Home.Config.Home, "remote.json") }

// load returns nil if no remote is set.
func (s *Service) load() (*settings, error) {
	text, err := textfile.Read(s.settingsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored settings
	// The parser's own message may quote a key.
	if json.Unmarshal(text, &stored) != nil || len(stored.Keys) == 0 || stored.Location.Folder+stored.Location.Bucket == "" {
		return nil, reply.Errorf(reply.BadSettings, "%s is damaged: run cce remote set again", s.settingsPath())
	}
	return &stored, nil
}

func (s *Service) save(stored settings) error {
	text, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return textfile.Replace(s.settingsPath(), append(text, '\n'), 0o600)
}

// IsSet reports whether this machine has a remote.
func (s *Service) IsSet() bool { return textfile.Stamp(s.settingsPath()) != "" }

var errNotSet = reply.Errorf(reply.NoRemote, "No remote is set. Name a folder or a bucket with cce remote set.")

// Sync reads this machine's chats, and then sends and fetches if a remote is set. What goes wrong with the remote is in the result.
func (s *Service) Sync(ctx context.Context) (result.Sync, error) {
	report, err := s.Syncer.SyncAndTell(ctx)
	if err != nil {
		return report, err
	}
	report.Remote, err = s.Exchange(ctx)
	return report, err
}

// Exchange runs one round, and returns nil if no remote is set. It fails only if ctx ends or the cache is damaged.
func (s *Service) Exchange(ctx context.Context) (*result.Exchange, error) {
	if !s.IsSet() {
		return nil, nil
	}
	var report result.Exchange
	err := s.inRound(ctx, &report, func(r *round) error { return r.exchange(ctx) })
	if err != nil && (ctx.Err() != nil || !s.Catalog.Usable()) {
		return nil, err
	}
	if err != nil {
		report.Failure = s.Store.Explain(err).Error()
	}
	if report.Sent+report.Fetched > 0 || err != nil {
		s.Home.Log.Write(ctx, slog.LevelInfo, logs.Sync, "exchanged with the remote",
			"packs_sent", report.Sent, "packs_fetched", report.Fetched, "problems", len(report.Problems), "failure", report.Failure)
	}
	return &report, nil
}

// inRound runs work under the lock, and notes how it ended.
func (s *Service) inRound(ctx context.Context, report *result.Exchange, work func(*round) error) error {
	return s.Lock.Do(ctx, func() error {
		stored, err := s.load()
		if stored == nil {
			return cmp.Or(err, errNotSet)
		}
		r, err := s.begin(ctx, *stored, report)
		if err != nil {
			return err
		}
		counted := &objects.Counted{}
		if counted.Store, err = s.OpenStore(stored.Location); err == nil {
			r.store = counted
			err = work(r)
		}
		report.Requests = counted.Calls.Load()
		endErr := r.end(ctx, err)
		return cmp.Or(err, endErr)
	})
}
