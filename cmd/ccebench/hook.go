//go:build linux

package main

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

var otherBuild = flag.String("beside", "", "another build of cce, whose hook is timed in turn with this one's")

const hookRuns = 300

// hookTimes are those of one build's hooks: on the clock, and on the processor.
type hookTimes struct {
	command     func(args ...string) *exec.Cmd
	wall, spent []time.Duration
}

// measureHook times the whole process of a SessionStart hook that has a pinned card to give.
func (b *bench) measureHook(ctx context.Context) {
	const rule = "A rule that every chat is to follow. "
	own := &hookTimes{command: func(args ...string) *exec.Cmd { return b.cce(ctx, b.scratch, "hook", args...) }}
	builds := []*hookTimes{own}
	if *otherBuild != "" {
		builds = append(builds, &hookTimes{command: func(args ...string) *exec.Cmd {
			like := b.cce(ctx, b.scratch, "other-hook", args...)
			other := exec.CommandContext(ctx, *otherBuild, like.Args[1:]...)
			other.Env = like.Env
			return other
		}})
	}
	for _, build := range builds {
		add := build.command("card", "add", "Rules", "--project", b.scratch, "--pin")
		add.Stdin = strings.NewReader(strings.Repeat(rule, 100))
		b.time(add)
	}
	for range hookRuns {
		for _, build := range builds {
			b.runHook(build, rule)
		}
	}
	if b.err != nil {
		return
	}
	b.report("A hook, whole process", "%s", own)
	for _, other := range builds[1:] {
		b.report("  the other build's, in turn with it", "%s", other)
		b.report("  this one's share of that", "%.2f on the clock, %.2f on the processor",
			float64(medianOf(own.wall))/float64(medianOf(other.wall)), float64(medianOf(own.spent))/float64(medianOf(other.spent)))
	}
}

func (b *bench) runHook(build *hookTimes, wanted string) {
	if b.err != nil {
		return
	}
	hook := build.command("hook")
	hook.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"s","cwd":%q}`, b.scratch))
	began := time.Now()
	told, err := hook.Output()
	took := time.Since(began)
	if err == nil && !strings.Contains(string(told), wanted) {
		err = fmt.Errorf("the hook of %s did not give the card", hook.Path)
	}
	if b.check(err); err == nil {
		build.wall, build.spent = append(build.wall, took), append(build.spent, hook.ProcessState.UserTime()+hook.ProcessState.SystemTime())
	}
}

func medianOf(times []time.Duration) time.Duration {
	median, _ := percentiles(len(times), func(i int) time.Duration { return times[i] })
	return median
}

func (t *hookTimes) String() string {
	median, p95 := percentiles(len(t.wall), func(i int) time.Duration { return t.wall[i] })
	return fmt.Sprintf("median %s, p95 %s; processor %s", ms(median), ms(p95), ms(medianOf(t.spent)))
}
