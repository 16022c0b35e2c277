package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"cce/engine/journal"
	"cce/engine/peer"
)

// serverClaim is this process's part as the journal's one server.
type serverClaim struct {
	lock *journal.Lock

	mu      sync.Mutex
	claimed bool
	url     string
}

// claimPatience covers a server that has its lock but has not yet published its address.
const claimPatience = 5 * time.Second

// ClaimServer makes this process the journal's server. If there already is one,
// it returns that server's URL instead.
func (e *Engine) ClaimServer(ctx context.Context) (running string, err error) {
	ctx, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	// Other processes take the lock for an instant to see if it is free, so one
	// refusal proves nothing.
	for refusals := 0; ctx.Err() == nil; refusals++ {
		taken, err := e.serving.lock.Try()
		if err != nil {
			return "", fmt.Errorf("lock the journal: %w", err)
		}
		if taken {
			e.serving.mu.Lock()
			e.serving.claimed = true
			e.serving.mu.Unlock()
			return "", peer.Withdraw(e.journal.CachePath())
		}
		if server, ok := e.otherServer(); ok && refusals > 2 {
			return server.URL, nil
		}
		time.Sleep(indexRetry)
	}
	return "", &journal.LockedError{Path: "the server's lock"}
}

// Publish tells other processes where the claimed server listens.
func (e *Engine) Publish(url string) error {
	e.serving.mu.Lock()
	e.serving.url = url
	e.serving.mu.Unlock()
	return e.republish()
}

// republish puts the address back if the cache was deleted.
func (e *Engine) republish() error {
	url := e.ownURL()
	if url == "" {
		return nil
	}
	return peer.Publish(e.journal.CachePath(), peer.Server{URL: url, PID: os.Getpid()})
}

func (e *Engine) ownURL() string {
	e.serving.mu.Lock()
	defer e.serving.mu.Unlock()
	return e.serving.url
}

func (e *Engine) stopServing() error {
	e.serving.mu.Lock()
	defer e.serving.mu.Unlock()
	if !e.serving.claimed {
		return nil
	}
	e.serving.claimed, e.serving.url = false, ""
	return errors.Join(peer.Withdraw(e.journal.CachePath()), e.serving.lock.Release())
}

// otherServer returns the server of another process. The lock tells whether it
// lives, so that the token never goes to whatever has since taken its port.
func (e *Engine) otherServer() (peer.Server, bool) {
	e.serving.mu.Lock()
	defer e.serving.mu.Unlock()
	server, published := peer.Published(e.journal.CachePath())
	if !published || e.serving.claimed {
		return server, false
	}
	held, err := e.serving.lock.Held()
	return server, held && err == nil
}

// ServerURL returns the address of the running dashboard, or nothing.
func (e *Engine) ServerURL() string {
	if server, running := e.otherServer(); running {
		return server.URL
	}
	return e.ownURL()
}

// Token returns the lasting secret that lets a browser or script into the server.
func (e *Engine) Token(ctx context.Context) (string, error) { return e.journal.Token(ctx) }
