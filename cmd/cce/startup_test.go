//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"cce/engine/lazyregexp"
)

// initialised runs a command, and returns how many bytes each package's initialisation allocated, and their sum.
func (u user) initialised(stdin string, args ...string) (bytesOf map[string]int, total int) {
	u.t.Helper()
	cmd := u.command(args...)
	cmd.Env, cmd.Stdin = append(cmd.Env, "GODEBUG=inittrace=1"), strings.NewReader(stdin)
	trace, err := cmd.CombinedOutput()
	bytesOf = map[string]int{}
	for line := range strings.Lines(string(trace)) {
		var name string
		var at, took float64
		var bytes int
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes", &name, &at, &took, &bytes); err == nil {
			bytesOf[name], total = bytes, total+bytes
		}
	}
	if _, traced := bytesOf["os"]; err != nil || !traced {
		u.t.Fatalf("cce %v: %v: %s", args, err, trace)
	}
	return bytesOf, total
}

func TestAHookEndsBeforeTheLibrariesAreInitialised(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	bytesOf, total := u.initialised(`{"hook_event_name":"SessionStart","session_id":"s"}`, "hook")
	if queue := u.read("journals/hook-queue.jsonl"); !strings.Contains(queue, "SessionStart") {
		t.Fatalf("the hook queued %q", queue)
	}
	const advice = "go list -deps ./cmd/cce/internal/early should have no package of net"
	for _, late := range []string{"github.com/blevesearch/bleve/v2/index/scorch", "modernc.org/sqlite", "net/http"} {
		if _, ran := bytesOf[late]; ran {
			t.Errorf("%s was initialised before the hook; %s", late, advice)
		}
	}
	if total > 1<<20 {
		t.Errorf("%d bytes were allocated before the hook; %s: %v", total, advice, bytesOf)
	}
}

func TestLittleIsInitialisedBeforeACommand(t *testing.T) {
	t.Parallel()
	if bytesOf, total := newUser(t).initialised("", "--version"); total > 4<<20 {
		t.Errorf("%d bytes were allocated before main; put off the work of the largest: %v", total, bytesOf)
	}
}

func TestEveryLazyPatternCompiles(t *testing.T) {
	t.Parallel()
	defer func() {
		if cause := recover(); cause != nil {
			t.Error(cause)
		}
	}()
	lazyregexp.CompileAll()
}
