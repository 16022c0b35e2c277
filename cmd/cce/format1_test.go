//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The journal in testdata/format1 was written by release 1.0.0. Never change it: a later format migrates it.
func TestAJournalOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"opened", "imported"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.check(os.Mkdir(filepath.Join(u.dir, "User"), 0o700))
			if frozen := os.DirFS("../../testdata/format1"); way == "opened" {
				u.check(os.CopyFS(filepath.Join(u.dir, "cce"), frozen))
				u.wantWhatOnlyOpeningKeeps()
			} else {
				u.check(os.CopyFS(filepath.Join(u.dir, "old"), frozen))
				u.run("import", "old")
			}
			u.wantFormat1()
		})
	}
}

// prints checks that a command's reply holds each of wanted.
func (u user) prints(command string, wanted ...string) {
	u.t.Helper()
	out, err := u.command(strings.Fields(command)...).Output()
	for _, piece := range wanted {
		if err != nil || !strings.Contains(string(out), piece) {
			u.t.Errorf("cce %s lacks %s (%v):\n%s", command, piece, err, out)
		}
	}
}

func (u user) wantFormat1() {
	u.prints("verify", `"damage":[]`)
	u.prints("sessions", `"total":5`, `"title":"The launch post"`, `"title":"An exported question"`)
	u.prints("show refunds", `"prompt":"Why were refunds sent twice [REDACTED]? Never`, `"new":"key := orderKey(order)"`, `"command":"go test ./..."`,
		`"superseded":[{"id":"request_refunds-2"`, `"answer":"A restart would lose it."`, `"note":"The idea that lost"`)
	u.prints("export refunds --format raw", "Could Redis hold the key?")
	u.prints("window list", `"name":"Fix refunds"`, `"session_count":3,"turn_count":4`)
	u.prints("moments", `"total":3`, `"tag":"decision"`, `"tag":"root cause"`, `"tag":"asked"`)
	u.prints("action list", `"title":"Backfill the keys"`, `"priority":"high"`)
	u.prints("sessions --project Payments", `"total":4`, `"id":"ledger"`, `"id":"blog"`)
	u.prints("show exported", `"name":"blog"`)
	u.prints("card list", `"total":1`, `"title":"Key on the order"`, `"folder":"Refunds"`, `"project_name":"Payments"`, `"pinned":true`,
		`"turn_id":"request_refunds-3"`, `"quote":"key := orderKey(order)"`)
	u.prints("card list --archived", `"content":"Use Redis."`)
	u.prints("show last", `"format":"ck3raven"`, `"prompt":"How are refunds keyed?"`, `"answer":"They are keyed on the order."`, `"name":"ck3_journal"`, `"cites":[{"session_id":"refunds"`)
	u.prints("search Redis is:superseded", `"total":1`)
	if told := u.hook(u.command("hook", "SessionStart"), `{"cwd":"/home/dev/src/ledger"}`); !strings.Contains(told, "Refund once.") ||
		!strings.Contains(told, "Never key a refund on the clock.") || !strings.Contains(told, "Key on the order") {
		u.t.Error("the hook told", told)
	}
}

func (u user) wantWhatOnlyOpeningKeeps() {
	u.prints("status", `"name":"Still open"`)
	u.chat("unwanted", "this session was forgotten")
	c := u.mcp(".")
	c.call("ck3_ctx", `{"action":"list","params":{"type":"queue"}}`, read, `"total":2`, "Queue keys", "Tagged asked")
	c.call("ck3_ctx", `{"action":"list","params":{"type":"hints"}}`, read, "-race")
	c.call("ck3_organize_cards", `{"action":"list_folders"}`, read, "Refunds", "Tax")
	c.journal("read", `{"session_id":"unwanted"}`, "JRN-ACC-I-001")
}
