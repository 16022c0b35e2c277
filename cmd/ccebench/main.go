//go:build linux

// Command ccebench measures the built cce on the chats of a home folder, which it
// does not change. Run it from the top of the repository:
//
//	go run ./cmd/ccebench HOME
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// bench is one run. After a step fails, err is set and the rest do nothing.
type bench struct {
	// home holds the chats, and scratch everything that is written.
	home, scratch string
	// yardstick is J: the time that jq takes to parse the chats on two cores.
	yardstick time.Duration
	err       error
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/ccebench HOME")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "ccebench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, home string) error {
	b := &bench{}
	if b.home, b.err = filepath.Abs(home); b.err == nil {
		b.scratch, b.err = os.MkdirTemp("", "ccebench-")
	}
	if b.err != nil {
		return b.err
	}
	b.time(exec.CommandContext(ctx, "go", "build", "-o", b.path("cce"), "./cmd/cce"))
	steps := []func(context.Context){
		b.measureYardstick, b.measureSync, b.measureHook, b.measureAppend, b.measureFirstPaint, b.measureServer, b.measureBlame,
		b.measureAgents, b.measureRemote, b.measureMeaning,
	}
	for _, step := range steps {
		if b.err == nil {
			step(ctx)
		}
	}
	return errors.Join(b.err, os.RemoveAll(b.scratch))
}

func (b *bench) path(names ...string) string {
	return filepath.Join(append([]string{b.scratch}, names...)...)
}

func (b *bench) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bench) report(work, format string, figures ...any) {
	if b.err == nil {
		fmt.Printf("%-44s %s\n", work, fmt.Sprintf(format, figures...))
	}
}

func (b *bench) inJ(took time.Duration) string {
	return fmt.Sprintf("%.3f s = %.3f J", took.Seconds(), took.Seconds()/b.yardstick.Seconds())
}

// percentiles runs measure count times, and returns the times that half and 95% stay within.
func percentiles(count int, measure func(i int) time.Duration) (median, p95 time.Duration) {
	times := make([]time.Duration, count)
	for i := range times {
		times[i] = measure(i)
	}
	slices.Sort(times)
	return times[count/2], times[(count*95+99)/100-1]
}

func ms(took time.Duration) string { return fmt.Sprintf("%.1f ms", took.Seconds()*1000) }
