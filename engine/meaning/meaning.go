// Package meaning finds turns by what they are about. It fetches a sentence model, keeps vectors of the turns
// in the cache, and compares a query with them. Nothing of a chat leaves the process.
package meaning

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"cce/engine/activity"
	"cce/engine/config"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
)

// Service turns search by meaning on and off, and answers its questions.
type Service struct {
	Home     *home.Home
	Activity *activity.Tracker
	Server   *store.Server
	Models   *Models
	Embedder *Embedder
	// Fetching is held by the one process that is downloading.
	Fetching *journal.Lock
	// StartWorker, if it is set, starts a process that calls Work.
	StartWorker func() error

	table    table
	watching atomic.Bool
	// wanted asks Watch to fetch the model.
	wanted atomic.Bool

	mu sync.Mutex
	// stopFetch is set during a download, of which fetched bytes are here.
	stopFetch context.CancelCauseFunc
	fetched   int64
	// problem is why this process's last download or embedding failed.
	problem string
}

// maxCores bounds the memory that embedding takes.
const maxCores = 8

// On turns search by meaning on, with the model in a folder or, if that is empty, with the one that CCE fetches.
// It returns once every turn is embedded. If the model cannot be had, the settings stay as they are.
func (s *Service) On(ctx context.Context, folder string) (result.Meaning, error) {
	if err := s.enable(ctx, folder); err != nil {
		return result.Meaning{}, err
	}
	turns, pending, err := s.Embedder.counts(ctx)
	if err != nil {
		return result.Meaning{}, err
	}
	advance, end := s.Activity.Begin("Embedding turns", turns)
	defer end()
	advance(turns - pending)
	watch, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for sleep(watch, lookAgain) == nil {
			if _, left, err := s.Embedder.counts(watch); err == nil && left < pending {
				advance(pending - left)
				pending = left
			}
		}
	})
	for done := false; !done && err == nil; {
		if done, err = s.Embedder.catchUp(ctx, min(runtime.GOMAXPROCS(0), maxCores)); !done && err == nil {
			err = sleep(ctx, lookAgain)
		}
	}
	stop()
	watching.Wait()
	if err != nil && !errors.Is(err, errOff) {
		return result.Meaning{}, err
	}
	return s.Status(ctx)
}

// Start has Watch do what On does, and returns at once.
func (s *Service) Start(ctx context.Context) (result.Meaning, error) {
	if err := s.Home.Confine("search by meaning"); err != nil {
		return result.Meaning{}, err
	}
	s.wanted.Store(true)
	s.Activity.Notify()
	return s.Status(ctx)
}

// enable gets the model, checks that it runs, and only then saves the setting.
func (s *Service) enable(ctx context.Context, folder string) error {
	_, err := s.Home.Settings()
	if err = errors.Join(err, s.Home.Confine("search by meaning")); err != nil {
		return err
	}
	code := reply.BadRequest
	if folder = strings.TrimSpace(folder); folder != "" {
		folder = s.Home.Absolute(folder)
	} else {
		code, err = reply.MeaningFailed, s.fetch(ctx)
	}
	if errors.Is(err, errOff) {
		return reply.Errorf(reply.Cancelled, "The download was stopped.")
	}
	if err != nil {
		return reply.Errorf(code, "The model could not be fetched: %w. Search by words goes on. Try again, or name a folder that "+
			"has the model: cce meaning on --folder PATH.", err)
	}
	s.Models.unload()
	m, err := s.Models.load(folder)
	if err == nil {
		_, err = m.Embed(ctx, "a trial")
	}
	if err != nil {
		return reply.Errorf(code, "Search by meaning was not turned on: %w.", err)
	}
	s.setProblem("")
	var change config.Change
	change.Meaning.On, change.Meaning.Folder = new(true), &folder
	return s.Home.SaveSettings(change)
}

func (s *Service) fetch(ctx context.Context) (err error) {
	for free := false; !free; {
		if free, err = s.Fetching.Try(); !free && err == nil {
			err = sleep(ctx, lookAgain)
		}
		if err != nil {
			return err
		}
	}
	defer func() { err = errors.Join(err, s.Fetching.Release()) }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	note := func(stop context.CancelCauseFunc, fetched int64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopFetch, s.fetched = stop, fetched
	}
	note(stop, 0)
	defer note(nil, 0)
	advance, end := s.Activity.Begin("Fetching the model, in MB", result.Megabytes(s.Models.Published.bytes()))
	defer end()
	shown := 0
	err = s.Models.fetch(ctx, func(bytes int64) {
		if note(stop, bytes); result.Megabytes(bytes) > shown {
			advance(result.Megabytes(bytes) - shown)
			shown = result.Megabytes(bytes)
		}
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Off turns search by meaning off, stops a download and deletes the vectors. The model stays.
func (s *Service) Off(ctx context.Context) (result.Meaning, error) {
	s.wanted.Store(false)
	s.mu.Lock()
	if s.problem = ""; s.stopFetch != nil {
		s.stopFetch(errOff)
		s.stopFetch = nil
	}
	s.mu.Unlock()
	var change config.Change
	change.Meaning.On = new(false)
	if err := s.Home.SaveSettings(change); err != nil {
		return result.Meaning{}, err
	}
	// Whoever is embedding sees the setting before its next batch, and lets go.
	if err := s.Embedder.Lock.Do(ctx, func() error { return removeDatabase(s.Embedder.path()) }); err != nil {
		return result.Meaning{}, err
	}
	s.release()
	return s.Status(ctx)
}

// release gives up the memory of the model and the vectors.
func (s *Service) release() {
	s.Models.unload()
	s.table.clear()
}

// IsOn reports whether the settings have search by meaning on.
func (s *Service) IsOn() bool {
	settings, err := s.Home.Settings()
	return err == nil && settings.Meaning.On
}

// Status says how search by meaning stands.
func (s *Service) Status(ctx context.Context) (result.Meaning, error) {
	settings, err := s.Home.Settings()
	if err != nil {
		return result.Meaning{}, err
	}
	status := result.Meaning{On: settings.Meaning.On, State: result.MeaningOff}
	folder := ""
	if status.On {
		folder = settings.Meaning.Folder
	}
	s.mu.Lock()
	fetching, fetched, problem := s.stopFetch != nil || s.wanted.Load(), s.fetched, s.problem
	s.mu.Unlock()
	status.Folder = s.Models.dir(folder)
	status.Model = filepath.Base(status.Folder)
	if folder == "" {
		if status.Bytes, status.Fetched = s.Models.Published.bytes(), fetched; !fetching && s.Models.isFetched() {
			status.Fetched = status.Bytes
		}
	}
	if status.On {
		turns, pending, err := s.Embedder.counts(ctx)
		if status.Turns, status.Embedded, status.State = turns, turns-pending, result.MeaningReady; pending > 0 {
			status.State = result.MeaningEmbedding
		}
		if _, loadErr := s.Models.load(folder); loadErr != nil || err != nil {
			problem = Explain(errors.Join(loadErr, err))
		}
	}
	switch {
	case fetching:
		status.State = result.MeaningFetching
	case problem != "":
		status.State, status.Problem = result.MeaningFailed, problem
	}
	return status, nil
}

// Explain words a failure of the model or the vectors.
func Explain(err error) string {
	return "Only words are searched, since search by meaning failed: " + err.Error() + "."
}

func (s *Service) setProblem(problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problem = problem
}
