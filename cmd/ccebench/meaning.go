//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"

	"cce/engine/result"
)

// gists describe what a programmer might have asked about, as one would remember it.
var gists = []string{
	"hide the spinner once loading ends", "why does the program hang when two threads wait for each other", "read a zipped file bit by bit",
	"memory keeps growing", "make the web request give up after a while", "check that a certificate can be trusted",
	"tidy up unused objects", "turn a date into text", "the compiler cannot work out the type", "crash on an empty list",
}

// measureMeaning has a server embed the journal in the background, and then searches it.
// The model is fetched unless $CCE_TEST_MODEL names it.
func (b *bench) measureMeaning(ctx context.Context) {
	model := os.Getenv("CCE_TEST_MODEL")
	if model == "" {
		fetch := b.cce(ctx, b.path("no-chats"), "model", "meaning", "on")
		fetch.Env = append(os.Environ(), fetch.Env...)
		b.time(fetch)
		model = b.path("model", "models", "all-MiniLM-L6-v2")
	}
	b.time(b.cce(ctx, b.home, "meaning", "sync"))
	b.check(os.WriteFile(b.path("meaning", "config.json"), fmt.Appendf(nil, `{"meaning": {"on": true, "folder": %q}}`, model), 0o600))
	began := time.Now()
	s := b.serve(ctx, "meaning")
	_, p95 := percentiles(20, func(int) time.Duration {
		time.Sleep(250 * time.Millisecond)
		return s.timed(ctx, http.MethodGet, "/")
	})
	b.report("Timeline while turns are embedded", "p95 %s", ms(p95))
	var status result.Meaning
	for ; b.err == nil && status.State != result.MeaningReady; time.Sleep(time.Second) {
		if status, _ = call[result.Meaning](ctx, s, http.MethodGet, "/meaning"); status.Problem != "" {
			b.check(errors.New(status.Problem))
		}
	}
	took := time.Since(began)
	median, p95 := percentiles(100, func(i int) time.Duration {
		return s.timed(ctx, http.MethodGet, "/api/v1/search?limit=20&q="+url.QueryEscape(gists[i%len(gists)]))
	})
	if s.stop(); b.err != nil {
		return
	}
	used := s.command.ProcessState
	b.report(fmt.Sprintf("Embedding %d turns in the background", status.Turns), "%.0f s, processor %.0f s, server's peak %d MB",
		took.Seconds(), (used.UserTime() + used.SystemTime()).Seconds(), used.SysUsage().(*syscall.Rusage).Maxrss*1024/1e6)
	b.report("Search by meaning", "median %s, p95 %s", ms(median), ms(p95))
	median, _ = percentiles(len(gists), func(i int) time.Duration {
		took, _ := b.time(b.cce(ctx, b.home, "meaning", "search", gists[i]))
		return took
	})
	b.report("The same with no server, whole process", "median %s", ms(median))
}
