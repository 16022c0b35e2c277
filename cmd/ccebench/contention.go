//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"cce/engine/chat"
	"cce/engine/result"
)

// measureLocks starts windows while seven other processes keep adding turns to logs of their own and syncing.
func (b *bench) measureLocks(ctx context.Context) {
	const writers, starts = 7, 15
	logs, home := b.logs(), b.path("busy")
	if b.err != nil {
		return
	}
	var own []string
	for _, log := range logs[len(logs)/2 : min(len(logs)/2+writers, len(logs))] {
		own = append(own, b.copyInto(b.path("busy", ".config", "Code", "User", "workspaceStorage", "w"), log.path))
	}
	b.time(b.cce(ctx, home, "queued", "sync"))
	busy, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	// Each has a bench of its own, for its error.
	benches := make([]bench, len(own))
	for i, log := range own {
		benches[i] = *b
		running.Go(func() {
			for writer := &benches[i]; busy.Err() == nil && writer.err == nil; {
				writer.appendTurn(log)
				writer.time(writer.cce(ctx, home, "queued", "sync"))
			}
		})
	}
	var longest time.Duration
	median, _ := percentiles(starts, func(int) time.Duration {
		took, _ := b.time(b.cce(ctx, home, "queued", "window", "start", "--all"))
		longest = max(longest, took)
		return took
	})
	stop()
	running.Wait()
	for _, writer := range benches {
		b.check(writer.err)
	}
	b.report(fmt.Sprintf("Window start beside %d busy processes", len(own)), "median %s, longest %s", ms(median), ms(longest))
}

// measurePagesMeanwhile times pages while commands run in a terminal. The sync is a first one, and begins before the server.
func (b *bench) measurePagesMeanwhile(ctx context.Context) {
	const name = "meanwhile"
	// An open window is more work for a mark. It is started on a home with no chats, so that none is read yet.
	b.time(b.cce(ctx, b.path("nobody"), name, "window", "start", "--all"))
	synced := b.start(ctx, name, "sync")
	for stored := 0; stored < 20 && len(synced) == 0; time.Sleep(20 * time.Millisecond) {
		folders, _ := os.ReadDir(b.path(name, "journals", "archive")) // it is not there at first
		stored = len(folders)
	}
	s := b.serve(ctx, name)
	defer s.stop()
	var list result.Sessions
	for b.err == nil && len(list.Sessions) == 0 {
		list, _ = call[result.Sessions](ctx, s, http.MethodGet, "/sessions?limit=1")
	}
	if b.err != nil {
		b.check(<-synced)
		return
	}
	read := list.Sessions[0].ID
	if len(synced) > 0 {
		b.check(errors.New("the sync ended before the first page was asked for"))
	}
	s.reportPages(ctx, "sync", read, synced)
	s.request(ctx, http.MethodPost, "/api/v1/sync")
	s.reportPages(ctx, "verify", read, b.start(ctx, name, "verify"))

	list, _ = call[result.Sessions](ctx, s, http.MethodGet, "/sessions?limit=0")
	others := slices.DeleteFunc(list.Sessions, func(session *chat.SessionSummary) bool { return session.ID == read })
	slices.SortFunc(others, func(a, b *chat.SessionSummary) int { return cmp.Compare(b.TurnCount, a.TurnCount) })
	if len(others) == 0 {
		b.check(errors.New("the home has no session to forget"))
		return
	}
	s.reportPages(ctx, "forget", read, b.start(ctx, name, "forget", others[0].ID, "--yes"))
	others = others[1:]
	for _, count := range []int{10, 100} {
		if count <= len(others) {
			chosen := url.Values{"yes": {"true"}}
			for _, session := range others[len(others)/2-count/2:][:count] {
				chosen.Add("sessions", session.ID)
			}
			others = slices.Delete(others, len(others)/2-count/2, len(others)/2+count/2)
			b.report(fmt.Sprintf("Forgetting %d sessions at once", count), "%s",
				ms(s.timed(ctx, http.MethodPost, "/api/v1/sessions/forget?"+chosen.Encode())))
		}
	}
}

// start runs a command in the background, and returns its end.
func (b *bench) start(ctx context.Context, name string, args ...string) <-chan error {
	own, ended := *b, make(chan error, 1)
	go func() {
		own.time(own.cce(ctx, own.home, name, args...))
		ended <- own.err
	}()
	return ended
}

// reportPages asks for one page after another until a command has ended.
func (s *server) reportPages(ctx context.Context, command, session string, ended <-chan error) {
	pages := []struct {
		name, method, path string
		slowest            time.Duration
	}{
		{name: "timeline", method: http.MethodGet, path: "/"},
		{name: "search", method: http.MethodGet, path: "/search?q=the"},
		{name: "reader", method: http.MethodGet, path: "/sessions/" + url.PathEscape(session)},
		{name: "bookmark", method: http.MethodPost, path: "/api/v1/bookmark?session=" + url.QueryEscape(session)},
	}
	began := time.Now()
	for more := true; more; more = len(ended) == 0 {
		for i := range pages {
			pages[i].slowest = max(pages[i].slowest, s.timed(ctx, pages[i].method, pages[i].path))
			time.Sleep(20 * time.Millisecond)
		}
	}
	s.check(<-ended)
	var figures []string
	for _, page := range pages {
		figures = append(figures, page.name+" "+ms(page.slowest))
	}
	s.report("Slowest pages during "+command, "%s (in %.1f s)", strings.Join(figures, ", "), time.Since(began).Seconds())
}
