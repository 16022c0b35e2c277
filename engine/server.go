package engine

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
// it returns that server's URL instead. On a full or read-only disk, where it could not
// publish its address, it serves unclaimed until Watch finds that it can.
func (e *Engine) ClaimServer(ctx context.Context) (running string, err error) {
	ctx, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	// Other processes take the lock for an instant to see if it is free, so one
	// refusal proves nothing.
	for refusals := 0; ctx.Err() == nil; refusals++ {
		if taken, err := e.claim(); taken || err != nil {
			return "", unlessRefused(err)
		}
		if server, ok := e.otherServer(); ok && refusals > 2 {
			return server.URL, nil
		}
		time.Sleep(indexRetry)
	}
	return "", &journal.LockedError{Path: "the server's lock"}
}

// claim takes the server's lock unless it has it, and withdraws the address of the server before.
func (e *Engine) claim() (taken bool, err error) {
	e.serving.mu.Lock()
	defer e.serving.mu.Unlock()
	if e.serving.claimed {
		return true, nil
	}
	if taken, err = e.serving.lock.Try(); err != nil {
		return false, fmt.Errorf("lock the journal: %w", err)
	}
	if !taken {
		return false, nil
	}
	if err := cmp.Or(e.CheckSaving(), peer.Withdraw(e.journal.CachePath())); err != nil {
		return false, errors.Join(err, e.serving.lock.Release())
	}
	e.serving.claimed = true
	return true, nil
}

// Publish tells other processes where the claimed server listens.
func (e *Engine) Publish(ctx context.Context, url string) error {
	e.serving.mu.Lock()
	e.serving.url = url
	e.serving.mu.Unlock()
	return unlessRefused(e.republish(ctx))
}

// republish puts the address back if the cache was deleted. It also stores what
// a server that started on a full or read-only disk could not.
func (e *Engine) republish(ctx context.Context) error {
	url := e.ownURL()
	if url == "" {
		return nil
	}
	if taken, err := e.claim(); !taken {
		return err
	}
	if _, published := peer.Published(e.journal.CachePath()); published {
		return nil
	}
	if _, err := e.journal.Token(ctx); err != nil {
		return err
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
	return errors.Join(unlessRefused(peer.Withdraw(e.journal.CachePath())), e.serving.lock.Release())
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
// One that the disk does not take serves this process, and is stored when it can be.
func (e *Engine) Token(ctx context.Context) (string, error) {
	token, err := e.journal.Token(ctx)
	if token == "" {
		return "", err
	}
	return token, unlessRefused(err)
}
