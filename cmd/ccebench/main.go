//go:build linux

// Command ccebench measures the built cce on the chats of a home folder, which it
// does not change. Run it from the top of the repository:
//
//	go run ./cmd/ccebench [-only STEP,STEP] [-beside OTHER_CCE] HOME
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one run. After a step fails, err is set and the rest do nothing.
type bench struct {
	// home holds the chats, and scratch everything that is written.
	home, scratch string
	// yardstick is J: the time that jq last took to parse the chats on two cores.
	yardstick time.Duration
	err       error
}

type step struct {
	name    string
	measure func(*bench, context.Context)
}

var steps = []step{
	{"sync", (*bench).measureSync},
	{"hook", (*bench).measureHook},
	{"append", (*bench).measureAppend},
	{"rewrite", (*bench).measureRewrite},
	{"turn", (*bench).measureTurn},
	{"line", (*bench).measureLongLine},
	{"paint", (*bench).measureFirstPaint},
	{"server", (*bench).measureServer},
	{"locks", (*bench).measureLocks},
	{"pages", (*bench).measurePagesMeanwhile},
	{"images", (*bench).measureImages},
	{"blame", (*bench).measureBlame},
	{"agents", (*bench).measureAgents},
	{"remote", (*bench).measureRemote},
	{"meaning", (*bench).measureMeaning},
}

func main() {
	only := flag.String("only", "", "the steps to run, parted by commas")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/ccebench [-only STEP,STEP] [-beside OTHER_CCE] HOME")
		os.Exit(2)
	}
	chosen, err := choose(*only)
	if err == nil {
		err = run(context.Background(), flag.Arg(0), chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ccebench:", err)
		os.Exit(1)
	}
}

// choose returns the steps that a list names, or all for an empty one.
func choose(list string) (chosen []step, err error) {
	if list == "" {
		return steps, nil
	}
	var known []string
	for _, s := range steps {
		known = append(known, s.name)
	}
	for name := range strings.SplitSeq(list, ",") {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("%q is none of the steps: %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, steps[at])
	}
	return chosen, nil
}

func run(ctx context.Context, home string, chosen []step) error {
	b := &bench{}
	if b.home, b.err = filepath.Abs(home); b.err == nil {
		b.scratch, b.err = os.MkdirTemp("", "ccebench-")
	}
	if b.err != nil {
		return b.err
	}
	b.time(exec.CommandContext(ctx, "go", "build", "-o", b.path("cce"), "./cmd/cce"))
	for _, s := range chosen {
		if b.err == nil {
			s.measure(b, ctx)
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

func (b *bench) inJ(ctx context.Context, took time.Duration) string {
	if b.yardstick == 0 {
		b.measureYardstick(ctx)
	}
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
