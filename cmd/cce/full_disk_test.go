//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// succeedsWithin runs a command whose writes fail past so many blocks of any
// file, as on a disk that fills up.
func (u user) succeedsWithin(blocks int, args ...string) bool {
	u.t.Helper()
	unlimited := u.command(args...)
	cmd := exec.CommandContext(u.t.Context(), "sh", append([]string{"-c", `ulimit -f "$0" && exec "$@"`, strconv.Itoa(blocks)}, unlimited.Args...)...)
	cmd.Dir, cmd.Env = unlimited.Dir, unlimited.Env
	out, err := cmd.CombinedOutput()
	if err != nil && !strings.Contains(string(out), "JRN-SYS-E") {
		u.t.Errorf("cce %s within %d blocks failed without a reply: %v: %s", args[0], blocks, err, out)
	}
	return err == nil
}

func TestFullDiskLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	u, random := newUser(t), rand.New(rand.NewPCG(3, 4))
	u.chat("s", "apple")
	totals, failures := map[string]int{"apple": 1}, 0
	for _, blocks := range []int{0, 1, 16, 64, 100, 200, 400, 800, 100_000} {
		window := u.run("window", "start", "--all").Data.Window.ID
		noise := "apple"
		for range 1500 {
			noise += fmt.Sprintf(" %x", random.Uint64())
		}
		u.chat("s", noise)
		totals["apple"]++
		totals["window:"+window] = 1
		tag := fmt.Sprint("limit", blocks)
		if !u.succeedsWithin(blocks, "sync") {
			failures++
		}
		if u.succeedsWithin(blocks, "tag", "s/1", tag) {
			totals["tag:"+tag] = 1
		}
		if !u.succeedsWithin(blocks, "window", "close") && u.hasOpenWindow() {
			u.run("window", "close")
		}
	}
	if failures == 0 {
		t.Error("no sync met the limit")
	}
	u.wantSound(totals)
}
