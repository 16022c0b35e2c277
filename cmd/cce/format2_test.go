//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"
)

// The journal and the remote in testdata/format2 were written by release 2.0.0. Never change them: a later format migrates them.
func TestAJournalOfFormat2OpensWhole(t *testing.T) {
	t.Parallel()
	home, remote := os.DirFS("../../testdata/format2/home"), os.DirFS("../../testdata/format2/remote")
	for way, arrive := range map[string]func(user){
		"opened": func(u user) {
			u.check(os.CopyFS(filepath.Join(u.dir, "cce"), home))
			u.prints("status", `"name":"Still open"`)
		},
		"imported": func(u user) {
			u.check(os.CopyFS(filepath.Join(u.dir, "old"), home))
			u.run("import", "old", "--accept-forgets")
		},
		"fetched": func(u user) {
			u.check(os.CopyFS(filepath.Join(u.dir, "remote"), remote))
			join := u.command("remote", "set", filepath.Join(u.dir, "remote"))
			join.Env = append(join.Env, "CCE_REMOTE_PASSPHRASE=the frozen remote of format two")
			u.check(join.Run())
		},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.check(os.Mkdir(filepath.Join(u.dir, "User"), 0o700))
			arrive(u)
			u.wantFormat2()
		})
	}
}

func (u user) wantFormat2() {
	u.chat("unwanted", "this session was forgotten")
	u.prints("verify", `"damage":[]`)
	u.prints("sessions", `"total":5`, `"title":"The shard key"`, `"agent":"claude-code"`, `"agent":"opencode"`, `"laptop"`)
	u.prints("sessions --hidden", `"title":"An aside"`)
	// The two replaced answers lie in thin generations.
	u.prints("show shards", "Step 199 moves", `"answer":"The order."`, `"answer":"The customer."`, `"answer":"The region."`)
	u.prints("show deploy", `"prompt":"Deploy with [REDACTED] and [REDACTED]"`, `"answer":"Rolled back."`, `"note":"The rollback"`)
	u.prints("show ses_a", `"prompt":"Why is the total off?`, "It was a float.")
	u.prints("window list", `"name":"Shard the orders"`, `"note":"By order, in the end"`, `"session_count":2,"turn_count":4`)
	u.prints("moments", `"total":3`, `"tag":"decision"`, `"tag":"offline"`)
	u.prints("action list", `"title":"Rotate the token"`)
	u.prints("card list", `"total":1`, `"title":"The rule for shards"`, `"folder":"Data"`, `"pinned":true`, `"turn_id":"request_shards-4"`)
	u.prints("search region is:superseded", `"total":1`)
}
