package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"cce/engine/journal"
	"cce/engine/peer"
)

// Server tells which process serves a journal, if any.
type Server struct {
	Journal *journal.Journal
	Store   *Store
	Lock    *journal.Lock

	mu      sync.Mutex
	claimed bool
	url     string
}

const (
	// claimPatience covers a server that has its lock but has not yet published its address.
	claimPatience = 5 * time.Second
	claimRetry    = 20 * time.Millisecond
)

// Claim makes this process the journal's server. If there already is one,
// it returns that server's URL instead. On a full or read-only disk, where it could not
// publish its address, it serves unclaimed until Watch finds that it can.
func (s *Server) Claim(ctx context.Context) (running string, err error) {
	ctx, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	// Other processes take the lock for an instant to see if it is free, so one
	// refusal proves nothing.
	for refusals := 0; ctx.Err() == nil; refusals++ {
		if claimed, err := s.tryClaim(); claimed || err != nil {
			return "", UnlessRefused(err)
		}
		if server, ok := s.Other(); ok && refusals > 2 {
			return server.URL, nil
		}
		time.Sleep(claimRetry)
	}
	return "", &journal.LockedError{Path: "the server's lock"}
}

// tryClaim takes the server's lock unless it has it, and withdraws the address of the server before.
func (s *Server) tryClaim() (claimed bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.claimed {
		return true, nil
	}
	if claimed, err = s.Lock.Try(); err != nil {
		return false, fmt.Errorf("lock the journal: %w", err)
	}
	if !claimed {
		return false, nil
	}
	if err := cmp.Or(s.Store.CheckSaving(), peer.Withdraw(s.Journal.Cache.Path())); err != nil {
		return false, errors.Join(err, s.Lock.Release())
	}
	s.claimed = true
	return true, nil
}

// Publish tells other processes where the claimed server listens.
func (s *Server) Publish(ctx context.Context, url string) error {
	s.mu.Lock()
	s.url = url
	s.mu.Unlock()
	return UnlessRefused(s.Republish(ctx))
}

// Republish puts the address back if the cache was deleted. It also stores what
// a server that started on a full or read-only disk could not.
func (s *Server) Republish(ctx context.Context) error {
	url := s.OwnURL()
	if url == "" {
		return nil
	}
	if claimed, err := s.tryClaim(); !claimed {
		return err
	}
	if _, published := peer.Published(s.Journal.Cache.Path()); published {
		return nil
	}
	if _, err := s.Journal.Token(ctx); err != nil {
		return err
	}
	return peer.Publish(s.Journal.Cache.Path(), peer.Server{URL: url, PID: os.Getpid()})
}

// OwnURL returns where this process serves, or nothing.
func (s *Server) OwnURL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.url
}

// Close withdraws the address and releases the lock, if this process has it.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.claimed {
		return nil
	}
	s.claimed, s.url = false, ""
	return errors.Join(UnlessRefused(peer.Withdraw(s.Journal.Cache.Path())), s.Lock.Release())
}

// Other returns the server of another process. The lock tells whether it
// lives, so that the token never goes to whatever has since taken its port.
func (s *Server) Other() (peer.Server, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	server, published := peer.Published(s.Journal.Cache.Path())
	if !published || s.claimed {
		return server, false
	}
	held, err := s.Lock.Held()
	return server, held && err == nil
}

// URL returns the address of the running dashboard, or nothing.
func (s *Server) URL() string {
	if server, running := s.Other(); running {
		return server.URL
	}
	return s.OwnURL()
}

// Token returns the lasting secret that lets a browser or script into the server.
// One that the disk does not take serves this process, and is stored when it can be.
func (s *Server) Token(ctx context.Context) (string, error) {
	token, err := s.Journal.Token(ctx)
	if token == "" {
		return "", err
	}
	return token, UnlessRefused(err)
}
