package meaning

import (
	"context"
	"errors"
	"runtime"
	"time"

	"cce/engine/catalog"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/reply"
)

const (
	// settle lets a burst of changes pass, as while an answer is being written.
	settle = 300 * time.Millisecond
	// idleLook is how often Watch looks for what another process did to the settings or the vectors.
	idleLook = 2 * time.Second
	// retryAfter is how long Watch leaves a failure alone.
	retryAfter = time.Minute
)

// backgroundCores leaves half of the processor to syncs, pages and the user.
func backgroundCores() int { return min(max(runtime.GOMAXPROCS(0)/2, 1), maxCores/2) }

// situation is all that decides whether there is something to embed.
type situation struct {
	settings config.Meaning
	catalog  catalog.State
	vectors  discover.Stamp
}

func (s *Service) situation(ctx context.Context) (now situation) {
	// What cannot be read stays zero. The work that follows meets the cause.
	if settings, err := s.Home.Settings(); err == nil && settings.Meaning.On {
		now.settings = settings.Meaning
		now.catalog, _ = s.Embedder.Catalog.State(ctx)
		now.vectors, _ = discover.StampOf(s.Embedder.path())
	}
	return now
}

// Watch keeps the vectors up with the catalog, and ready in memory, until ctx ends. It also fetches the model after Start.
func (s *Service) Watch(ctx context.Context) {
	s.watching.Store(true)
	defer s.watching.Store(false)
	changes := s.Activity.Changes(ctx)
	var handled situation
	var retry <-chan time.Time
	for {
		if s.wanted.Load() {
			s.enableForPage(ctx)
		}
		if now := s.situation(ctx); now != handled && (retry == nil || now.settings != handled.settings) {
			done, err := s.follow(ctx)
			if retry = nil; err != nil {
				retry = time.After(retryAfter)
			}
			if done {
				handled = now
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-changes:
			_ = sleep(ctx, settle) // the next turn of the loop sees that ctx has ended
		case <-retry:
			handled, retry = situation{}, nil
		case <-time.After(idleLook):
		}
	}
}

func (s *Service) enableForPage(ctx context.Context) {
	defer s.wanted.Store(false)
	if err := s.enable(ctx, ""); err != nil && reply.CodeOf(err) != reply.Cancelled {
		s.Home.LogFault(ctx, err)
		s.setProblem(err.Error())
	}
}

// follow reports false if another process is embedding.
func (s *Service) follow(ctx context.Context) (done bool, err error) {
	m, err := s.Embedder.model()
	if done = true; err == nil {
		done, err = s.Embedder.catchUp(ctx, backgroundCores())
	}
	if err == nil {
		_, err = s.refresh(ctx, m)
	}
	switch {
	case errors.Is(err, errOff):
		s.release()
		err = nil
		fallthrough
	case err == nil:
		s.setProblem("")
	case s.Embedder.Catalog.Usable():
		s.Home.LogFault(ctx, err)
		s.setProblem(Explain(err))
	default:
		return false, nil // the catalog is about to be made afresh
	}
	return done, err
}

// HandOver starts a worker if turns lack their vectors and no process is about to make them.
func (s *Service) HandOver(ctx context.Context) {
	if s.StartWorker == nil || ctx.Err() != nil || !s.IsOn() || s.watching.Load() || s.Server.URL() != "" {
		return
	}
	busy, lockErr := s.Embedder.Lock.Held()
	_, pending, err := s.Embedder.counts(ctx)
	if err = errors.Join(err, lockErr); err == nil && pending > 0 && !busy {
		err = s.StartWorker()
	}
	s.Home.LogFault(ctx, err)
}

// Work embeds the turns that lack their vectors, unless another process is doing so.
func (s *Service) Work(ctx context.Context) error {
	if _, err := s.Embedder.catchUp(ctx, backgroundCores()); !errors.Is(err, errOff) {
		return err
	}
	return nil
}
