//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// hook returns what a hook printed. It has to succeed, and to print nothing else than JSON.
func (u user) hook(cmd *exec.Cmd, stdin string) string {
	u.t.Helper()
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil || (len(out) > 0 && !json.Valid(out)) {
		u.t.Errorf("%v with %.80q: %v: %s", cmd.Args, stdin, err, out)
	}
	return string(out)
}

func (u user) queued() (events []string) {
	for line := range strings.Lines(u.read("journals/hook-queue.jsonl")) {
		events = append(events, field(line, "event")+" "+field(line, "session_id"))
	}
	return events
}

// derived reports whether the cache has a file of this name.
func (u user) derived(name string) bool {
	found, err := filepath.Glob(filepath.Join(u.dir, "cce", "journals", "cache", "derived-*", name))
	u.check(err)
	return found != nil
}

// awaitWorker waits until no detached sync is left.
func (u user) awaitWorker() {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if u.read("journals/cache/worker-starting") == "" && strings.Contains(u.read("logs/ck3raven-ext.log"), `"tool":"cce sync"`) && !u.derived("catalog.db-wal") {
			return
		}
	}
	u.t.Fatal("the detached sync never ended:", u.read("logs/ck3raven-ext.log"))
}

func TestAHookStartsNoSyncBesideAServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	if out := u.hook(u.command("hook", "agentStop"), `{"sessionId":"s"}`); out != "" || fmt.Sprint(u.queued()) != "[Stop s]" {
		t.Errorf("the hook printed %q, and the queue has %v", out, u.queued())
	}
	if u.read("journals/cache/worker-starting") != "" {
		t.Error("a sync was started beside the server")
	}
}

func TestAHookNeverFails(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const event = `{"hook_event_name":"PostToolUse","session_id":"s"}`
	for _, garbage := range []string{"", "\x00\xff", "[1]", "{}", `{"session_id":5,"hook_event_name":"Stop"}`, strings.Repeat("[", 50_000), event[:20]} {
		u.hook(u.command("hook"), garbage)
	}
	u.hook(u.command("--nonsense", "hook", "--home", filepath.Join(u.dir, "cce", "logs", "ck3raven-ext.log")), event)
	full := u.command("hook")
	full.Path, full.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 0 && exec "$@"`, "sh"}, full.Args...)
	u.hook(full, event)
	if got := u.queued(); len(got) != 0 || strings.Count(u.read("logs/ck3raven-ext.log"), "a hook failed") != 7 {
		t.Errorf("the queue has %v, and the log:\n%s", got, u.read("logs/ck3raven-ext.log"))
	}
	u.hook(u.command("hook", "--nonsense"), event)
	if u.derived("catalog.db") || len(u.queued()) != 1 {
		t.Errorf("the catalog was opened, or the queue has %v", u.queued())
	}
}

func TestFiftyHooksLoseNoLineAndStartOneSync(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chat("s", "quokkas")
	u.run("status")
	// While the test holds the derive lock a sync cannot end, so every hook finds it running.
	busy := flock.New(filepath.Join(u.dir, "cce", "journals", ".derive.lock"))
	u.check(busy.Lock())
	var firing sync.WaitGroup
	for i := range 50 {
		firing.Go(func() { u.hook(u.command("hook"), fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"s%d"}`, i)) })
	}
	firing.Wait()
	u.check(busy.Unlock())
	u.awaitWorker()
	distinct := map[string]bool{}
	for _, event := range u.queued() {
		distinct[event] = true
	}
	if syncs := strings.Count(u.read("logs/ck3raven-ext.log"), `"tool":"cce sync"`); len(distinct) != 50 || syncs != 1 {
		t.Errorf("%d lines and %d syncs, want 50 and 1", len(distinct), syncs)
	}
	if want := fmt.Sprint(`"offset": `, len(u.read("journals/hook-queue.jsonl"))); !strings.Contains(u.read("journals/hook-queue.json"), want) {
		t.Errorf("the state is %s, want %s", u.read("journals/hook-queue.json"), want)
	}
	u.wantTotal(1, "search", "quokkas")
}

func TestSessionStartGivesThePinnedCards(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	folder := filepath.Join(u.dir, "new project")
	u.check(os.Mkdir(folder, 0o700))
	add := u.command("card", "add", "Retry rules", "--project", folder, "--pin")
	add.Stdin = strings.NewReader("Only idempotent calls.\r\n")
	u.check(add.Run())
	u.check(os.RemoveAll(filepath.Join(u.dir, "cce", "journals", "cache")))
	var told struct {
		AdditionalContext  string
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	start := `{"hook_event_name":"SessionStart","cwd":%q}`
	u.check(json.Unmarshal([]byte(u.hook(u.command("hook"), fmt.Sprintf(start, filepath.Join(folder, "sub")))), &told))
	if inner := told.HookSpecificOutput; inner.HookEventName != "SessionStart" || inner.AdditionalContext != told.AdditionalContext || !strings.Contains(inner.AdditionalContext, "Only idempotent calls.\n") {
		t.Errorf("the hook told %+v", told)
	}
	if out := u.hook(u.command("hook"), fmt.Sprintf(start, u.dir)); out != "" {
		t.Error("another folder was told", out)
	}
}
