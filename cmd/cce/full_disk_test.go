//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cce/engine/enginetest/thorough"
)

// within returns a command whose writes fail past so many blocks of any
// file, as on a disk that fills up.
func (u user) within(blocks int, args ...string) *exec.Cmd {
	unlimited := u.command(args...)
	cmd := exec.CommandContext(u.t.Context(), "sh", append([]string{"-c", `ulimit -f "$0" && exec "$@"`, strconv.Itoa(blocks)}, unlimited.Args...)...)
	cmd.Dir, cmd.Env = unlimited.Dir, unlimited.Env
	return cmd
}

func (u user) succeedsWithin(blocks int, args ...string) bool {
	u.t.Helper()
	out, err := u.within(blocks, args...).CombinedOutput()
	if err != nil && !strings.Contains(string(out), "JRN-SYS-E") {
		u.t.Errorf("cce %s within %d blocks failed without a reply: %v: %s", args[0], blocks, err, out)
	}
	return err == nil
}

func TestFullDiskLosesNothingAcknowledged(t *testing.T) {
	thorough.Only(t)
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

// storeSamples stores a chat, a tag and a closed window.
func (u user) storeSamples() {
	u.chat("s", "apple")
	u.run("window", "start", "harvest", "--all")
	u.chat("s", "banana")
	u.run("window", "close")
	u.run("tag", "s/1", "ripe")
	u.wantTotal(1, "search", "banana")
}

// wantSamplesRead runs every kind of read on what storeSamples stored.
func (u user) wantSamplesRead(command func(args ...string) *exec.Cmd) {
	u.t.Helper()
	for line, want := range map[string]string{
		"sessions": `"total":1`, "show last": "banana", "search banana": `"total":1`, "search window:harvest": "banana", "moments": "ripe",
		"export s": "banana", "export s -f raw": "banana", "export --window harvest": "banana", "window show harvest": "banana",
		"verify": "JRN-STORE-S-001", "status": `"turns":2`,
	} {
		u.wantWords(command(strings.Fields(line)...), `"reply_type":"S"`, want)
	}
}

// wantWords checks what a command prints, and that no line of the log is among it.
func (u user) wantWords(cmd *exec.Cmd, wanted ...string) {
	u.t.Helper()
	out, err := cmd.CombinedOutput()
	for _, want := range wanted {
		if !strings.Contains(string(out), want) || strings.Contains(string(out), "tool_end") {
			u.t.Errorf("%v: %v: want %s in %.900s", cmd.Args, err, want, out)
		}
	}
}

// data returns that of a command's reply.
func (u user) data(args ...string) string {
	u.t.Helper()
	var reply struct{ Data json.RawMessage }
	out, err := u.command(args...).Output()
	u.check(errors.Join(err, json.Unmarshal(out, &reply)))
	return string(reply.Data)
}

func TestReadsNeedNoByteWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.storeSamples()
	writingNothing := func(args ...string) *exec.Cmd { return u.within(0, args...) }
	u.wantSamplesRead(writingNothing)
	u.check(os.RemoveAll(filepath.Join(u.dir, "cce", "journals", "cache")))
	u.wantSamplesRead(writingNothing)

	before := u.data("moments")
	u.wantWords(writingNothing("tag", "s/2", "refused"), "JRN-SYS-E-002", "the disk is full", "Free some space")
	if after := u.data("moments"); after != before {
		t.Errorf("a tag that failed changed the moments to %s", after)
	}
}
