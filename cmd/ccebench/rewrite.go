//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// measureRewrite retries the last turn of a chat that is one JSON document, with a sync after each retry.
func (b *bench) measureRewrite(ctx context.Context) {
	const turns, retries, words = 200, 40, 600
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the text is made up
	request := func(n int) string {
		var answer strings.Builder
		for range words {
			fmt.Fprintf(&answer, "word%d ", random.IntN(5000))
		}
		return fmt.Sprintf(`{"requestId":"request_%d","timestamp":%d,"message":{"text":"Question %[1]d"},`+
			`"response":[{"value":%[3]q}],"modelState":{"value":1}}`, n, 1770000000000+60000*int64(n), answer.String())
	}
	requests := make([]string, turns)
	for i := range requests {
		requests[i] = request(i)
	}
	path := b.path("retries", ".config", "Code", "User", "workspaceStorage", "w", "chatSessions", "retried.json")
	b.check(os.MkdirAll(filepath.Dir(path), 0o700))
	var sizes []int64
	var times []time.Duration
	for i := range retries + 1 {
		requests[turns-1] = request(turns + i)
		b.check(os.WriteFile(path, []byte(`{"version":3,"sessionId":"retried","requests":[`+strings.Join(requests, ",")+`]}`), 0o600))
		command := b.cce(ctx, b.path("retries"), "retried", "sync")
		if b.time(command); b.err != nil {
			return
		}
		sizes = append(sizes, sizeOf(b.filesIn(b.path("retried", "journals", "archive"))))
		times = append(times, command.ProcessState.UserTime()+command.ProcessState.SystemTime())
	}
	median := func(five []time.Duration) time.Duration { return slices.Sorted(slices.Values(five))[2] }
	b.report(fmt.Sprintf("A .json chat retried %d times", retries), "archive %.2f to %.2f MB; processor %s a sync at first, %s at last",
		float64(sizes[0])/1e6, float64(sizes[retries])/1e6, ms(median(times[1:6])), ms(median(times[retries-4:])))
}
