//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// measureHook times the whole process of a SessionStart hook that has a pinned card to give.
func (b *bench) measureHook(ctx context.Context) {
	add := b.cce(ctx, b.home, "full", "card", "add", "Rules", "--project", b.scratch, "--pin")
	add.Stdin = strings.NewReader(strings.Repeat("A rule that every chat is to follow. ", 100))
	b.time(add)
	median, p95 := percentiles(100, func(int) time.Duration {
		hook := b.cce(ctx, b.home, "full", "hook")
		hook.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"s","cwd":%q}`, b.scratch))
		took, _ := b.time(hook)
		return took
	})
	b.report("A hook, whole process", "median %s, p95 %s", ms(median), ms(p95))
}
