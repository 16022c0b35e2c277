package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/pkg/browser"

	"cce/engine"
	"cce/engine/knowledge"
	"cce/engine/peer"
	"cce/engine/reply"
	"cce/web"
)

type serveCommand struct {
	Addr   string `help:"Where to listen (default 127.0.0.1:7337, or a free port if that is taken)." placeholder:"HOST:PORT"`
	NoOpen bool   `help:"Do not open the browser."`
	NoAuth bool   `help:"Ask for no token. Refused off loopback."`
	Demo   bool   `help:"Show sample chats, from a temporary journal."`
}

func (serveCommand) Help() string {
	return `Examples:

    cce serve --no-open
    cce serve --demo
    cce serve --addr 127.0.0.1:8080 --root ~/portable-code/data`
}

// served is the data of serve's reply.
type served struct {
	URL     string `json:"url"`
	Already bool   `json:"already_running"`
}

func (s served) Summary() (reply.Code, string) { return reply.Serving, s.URL }

func (c serveCommand) Run(ctx context.Context, a *app) (err error) {
	host, _, err := net.SplitHostPort(cmp.Or(c.Addr, peer.DefaultAddress))
	if err != nil {
		return reply.Errorf(reply.BadRequest, "--addr takes HOST:PORT, such as %s: %w", peer.DefaultAddress, err)
	}
	if c.NoAuth && !web.IsLoopback(host) {
		return reply.Errorf(reply.Refused, "--no-auth is refused on %s: anyone on the network could read your chats.", c.Addr)
	}
	// With no writers a browser inherits no pipe of ours, and prints nothing here.
	browser.Stdout, browser.Stderr = nil, nil
	settings, err := a.engineConfig()
	if err != nil {
		return err
	}
	announce := func(dashboard served) error { return c.announce(ctx, a, dashboard) }
	if c.Demo {
		return c.serveDemo(ctx, settings, announce)
	}
	eng, err := engine.Open(ctx, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, eng.Close()) }()

	var config web.Config
	if config.Token, err = eng.Server.Token(ctx); err != nil {
		return err
	}
	running, err := eng.Server.Claim(ctx)
	if err != nil {
		return err
	}
	if running != "" {
		return announce(served{withToken(running, config.Token), true})
	}
	if c.NoAuth {
		config.Token = ""
	}
	ctx, stop := context.WithCancel(ctx)
	demos := &demoStarter{settings: settings}
	defer func() { stop(); err = errors.Join(err, demos.running.Wait()) }()
	config.StartDemo = func() (string, error) { return demos.start(ctx) }
	return c.serve(ctx, eng, eng.Knowledge, config, announce)
}

// serve runs the dashboard and the watcher until ctx ends.
func (c serveCommand) serve(ctx context.Context, eng *engine.Engine, base *knowledge.Base,
	config web.Config, announce func(served) error) error {
	listener, err := c.listen(ctx)
	if err != nil {
		return err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if config.AnyAddress = !address.IP.IsLoopback(); config.AnyAddress {
		named, _, _ := net.SplitHostPort(c.Addr)
		machine, _ := os.Hostname()
		config.Hosts = []string{named, machine}
	}
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	url := "http://" + net.JoinHostPort(host, fmt.Sprint(address.Port))
	config.OpenFolder = browser.OpenFile
	if err := eng.Server.Publish(ctx, url); err != nil {
		return errors.Join(err, listener.Close())
	}

	ctx, stop := context.WithCancel(ctx)
	dashboard := web.New(eng, base, config)
	var watching sync.WaitGroup
	defer base.Tasks.Finish(ctx)
	defer dashboard.Close()
	defer watching.Wait()
	defer stop()
	defer eng.Marks.Amender.Start(ctx)()
	watching.Go(func() { eng.Syncer.Watch(ctx) })
	watching.Go(func() { eng.Repair.VerifySlowly(ctx) })
	watching.Go(func() { eng.Identities.Watch(ctx) })
	watching.Go(func() { eng.Meaning.Watch(ctx) })
	watching.Go(func() { eng.Remote.Watch(ctx) })
	if err := announce(served{URL: withToken(url, config.Token)}); err != nil {
		return errors.Join(err, listener.Close())
	}
	return web.Serve(ctx, listener, dashboard)
}

func (c serveCommand) listen(ctx context.Context) (net.Listener, error) {
	var network net.ListenConfig
	listener, err := network.Listen(ctx, "tcp", cmp.Or(c.Addr, peer.DefaultAddress))
	if err != nil && c.Addr == "" {
		listener, err = network.Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	return listener, nil
}

const tokenQuery = "?token="

func withToken(url, token string) string {
	if token == "" {
		return url + "/"
	}
	return url + "/" + tokenQuery + token
}

// announce prints the address alone on stdout, for scripts, and opens it.
func (c serveCommand) announce(ctx context.Context, a *app, dashboard served) error {
	if err := a.print(reply.Of(ctx, dashboard, nil)); err != nil {
		return err
	}
	switch {
	case dashboard.Already && (len(a.Root) > 0 || c.Addr != "" || c.NoAuth):
		a.errs.line("CCE is already running at that address. Stop it first for --root, --addr or --no-auth to take effect.")
	case dashboard.Already:
		a.errs.line("CCE is already running at that address.")
	case a.errs.terminal:
		a.errs.line("CCE is keeping your chats. Press Ctrl-C to stop.")
	}
	address, token, guarded := strings.Cut(dashboard.URL, tokenQuery)
	if guarded {
		address += tokenQuery + web.Ticket(token, time.Now())
	}
	open := func() {
		if err := browser.OpenURL(address); err != nil {
			fmt.Fprintln(os.Stderr, "No browser could be opened; open that address yourself.")
		}
	}
	switch {
	case c.NoOpen:
	case dashboard.Already:
		open()
	default:
		go open() // some openers do not return until the browser closes
	}
	return a.errs.flush()
}
