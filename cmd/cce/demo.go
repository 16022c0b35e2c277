package main

import (
	"context"
	"errors"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"cce/engine/demo"
	"cce/engine/home"
	"cce/web"
)

// serveDemo serves sample chats from a temporary folder, which it removes. It
// reads none of the user's chats and touches no journal of theirs.
func (c serveCommand) serveDemo(ctx context.Context, settings home.Config, announce func(served) error) (err error) {
	dir, err := os.MkdirTemp("", "cce-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	eng, base, err := demo.Open(ctx, dir, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, eng.Close()) }()
	return c.serve(ctx, eng, base, web.Config{StartDemo: func() (string, error) { return "/", nil }}, announce)
}

// demoStarter starts one demo beside the real dashboard, when it is first asked for.
type demoStarter struct {
	settings home.Config
	running  errgroup.Group

	mu  sync.Mutex
	url string
}

func (d *demoStarter) start(ctx context.Context) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.url != "" {
		return d.url, nil
	}
	started, ended := make(chan string, 1), make(chan error, 1)
	d.running.Go(func() error {
		err := serveCommand{Addr: "127.0.0.1:0"}.serveDemo(ctx, d.settings, func(dashboard served) error {
			started <- dashboard.URL
			return nil
		})
		ended <- err
		return err
	})
	select {
	case d.url = <-started:
		return d.url, nil
	case err := <-ended:
		return "", err
	}
}
