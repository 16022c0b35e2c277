package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"cce/engine/enginetest/thorough"
)

// A step is a command, and the state that it is killed in.
var killedSteps = map[string]func(u user) (command string){
	"sync": func(u user) string {
		u.chat("kept", "cherry *tag: late*")
		u.chat("new", "damson")
		u.check(os.Remove(u.log("regret")))
		u.chat("regret", "elder")
		return "sync"
	},
	"thin": func(u user) string {
		u.retried("elder")
		u.run("sync")
		u.retried("fig")
		u.run("sync")
		// The newest is pruned, so what was thinned against it is thinned anew. The other chat's is thinned for the first time.
		u.retried("fig", "grape")
		return "sync"
	},
	"close": func(u user) string {
		u.run("window", "start", "Second")
		u.chat("kept", "cherry *tag: late*")
		return "window close"
	},
	"leave out": func(user) string { return "window leave-out last regret" },
	"forget":    func(user) string { return "forget regret --yes" },
	"redact": func(u user) string {
		u.run("window", "start", "Second")
		u.chat("kept", "cherry DB_PASSWORD="+leaked)
		u.chat("new", "damson "+leaked)
		u.retried(leaked, "elder")
		u.run("sync")
		u.retried(leaked, "fig")
		u.run("window", "close")
		u.run("bookmark", "new/1", "--note", leaked)
		return "secrets redact " + u.findingID() + " --yes"
	},
	"import": func(u user) string {
		u.check(os.Rename(filepath.Join(u.dir, "cce"), filepath.Join(u.dir, "laptop")))
		u.check(os.RemoveAll(filepath.Join(u.dir, "User", "workspaceStorage")))
		u.run("status")
		return "import laptop"
	},
	"fetch": func(u user) string {
		set := u.command("remote", "set", filepath.Join(u.dir, "remote"))
		set.Env = append(set.Environ(), "CCE_REMOTE_PASSPHRASE=for this test")
		u.check(set.Run())
		u.check(errors.Join(os.RemoveAll(u.journal("")), os.RemoveAll(filepath.Join(u.dir, "User", "workspaceStorage"))))
		u.run("status")
		return "sync"
	},
	"repair": func(u user) string {
		u.check(os.CopyFS(filepath.Join(u.dir, "backup"), os.DirFS(filepath.Join(u.dir, "cce"))))
		u.check(os.RemoveAll(filepath.Join(u.dir, "User", "workspaceStorage")))
		u.check(os.RemoveAll(u.journal("cache")))
		for _, pattern := range []string{"archive/kept/seen.jsonl", "archive/regret/*.zst", "marks/*", "*/windows/*/manifest.json"} {
			damaged, _ := filepath.Glob(u.journal(pattern))
			u.check(os.Truncate(damaged[0], 40))
		}
		return "repair --from backup"
	},
	"upgrade": func(u user) string {
		u.check(os.RemoveAll(filepath.Join(u.dir, "cce")))
		u.check(os.RemoveAll(filepath.Join(u.dir, "User", "workspaceStorage")))
		u.check(os.CopyFS(filepath.Join(u.dir, "cce"), os.DirFS("../../testdata/format1")))
		return "status"
	},
}

const leaked = "Tr0ub4dor-k7q"

// retried writes two chats anew, with a long first turn and then some prompts. The second has only the last of those.
func (u user) retried(prompts ...string) {
	for session, prompts := range map[string][]string{"whole": prompts, "last": prompts[len(prompts)-1:]} {
		requests := `{"requestId":"long","message":{"text":"long"},"response":[{"value":"` + strings.Repeat("word ", 1000) + `"}],"result":{}}`
		for _, prompt := range prompts {
			requests += fmt.Sprintf(`,{"requestId":"r%d","message":{"text":%q},"response":[{"value":"Yes."}],"result":{}}`, prompt[0], prompt)
		}
		document := `{"version":3,"sessionId":"` + session + `","requests":[` + requests + `]}`
		u.check(os.WriteFile(strings.TrimSuffix(u.log(session), "l"), []byte(document), 0o600))
	}
}

// findingID returns the id of the first secret that is listed, if any is.
func (u user) findingID() string {
	out, err := u.command("secrets").Output()
	u.check(err)
	return strings.TrimPrefix(regexp.MustCompile(`"id":"\w+`).FindString(string(out)), `"id":"`)
}

func (u user) journal(name string) string { return filepath.Join(u.dir, "cce", "journals", name) }

func (u user) log(session string) string {
	return filepath.Join(u.dir, "User", "workspaceStorage", "w", "chatSessions", session+".jsonl")
}

var kept = regexp.MustCompile(`"(title|name|tag|turn_count|total|open)":("[^"]*"|\w+)`)

// holdings is what the lists show, without ids and times.
func (u user) holdings() (all []string) {
	for _, list := range []string{"sessions", "moments", "window list"} {
		out, err := u.command(strings.Fields(list)...).Output()
		u.check(err)
		all = append(all, kept.FindAllString(string(out), -1)...)
	}
	return all
}

// filesHolding lists the files of the home that hold a word, compressed or not.
func (u user) filesHolding(word string) (names []string) {
	decoder, err := zstd.NewReader(nil)
	u.check(err)
	defer decoder.Close()
	u.check(filepath.WalkDir(filepath.Join(u.dir, "cce"), func(name string, _ fs.DirEntry, err error) error {
		stored, _ := os.ReadFile(name)
		if plain, _ := decoder.DecodeAll(stored, nil); bytes.Contains(append(plain, stored...), []byte(word)) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// TestAKillAtAnyWriteLosesNothing kills each command at its first write, then at its second, and so on until it ends by itself.
func TestAKillAtAnyWriteLosesNothing(t *testing.T) {
	t.Parallel()
	writeStride := thorough.Stride(11)
	for name, prepare := range killedSteps {
		t.Run(name, func(t *testing.T) {
			if name != "sync" && name != "close" {
				thorough.Only(t)
			}
			t.Parallel()
			u := newUser(t)
			u.run("window", "start", "First")
			u.chat("kept", "apple")
			u.chat("regret", "regretword *tag: regretword*")
			u.run("sync")
			u.chat("kept", "banana")
			u.run("window", "close")
			u.run("tag", "kept/1", "ripe")
			u.run("bookmark", "regret/1", "--note", "regretword")
			command, home, before := strings.Fields(prepare(u)), filepath.Join(u.dir, "cce"), filepath.Join(u.dir, "before")
			u.check(os.CopyFS(before, os.DirFS(home)))
			u.run(command...)
			want, trials := u.holdings(), 0
			for n, killed := 1, true; killed && !t.Failed(); n += writeStride {
				u.check(errors.Join(os.RemoveAll(home), os.CopyFS(home, os.DirFS(before))))
				var err error
				if killed, err = killAtWrite(u.command(command...), n); errors.Is(err, syscall.EPERM) && !thorough.On() {
					t.Skip("this system lets no process trace another")
				}
				u.check(err)
				trials++
				u.wantRecovery(name, command)
				if got := u.holdings(); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("the journal has\n%v, want\n%v", got, want)
				}
				if t.Failed() {
					t.Logf("it was killed at write %d", n)
				}
			}
			if t.Logf("%d trials", trials); (trials-1)*writeStride < 10 {
				t.Error("hardly any write was seen")
			}
		})
	}
}

// wantRecovery checks what the next command finds, and then has the killed one finish.
func (u user) wantRecovery(step string, command []string) {
	if step != "repair" {
		u.run("verify")
	}
	_, err := os.Stat(u.journal("archive/regret"))
	switch {
	case step == "forget" && err != nil:
	case step == "redact" && u.findingID() == "":
	case step == "close" && !u.hasOpenWindow():
	default:
		u.run(command...)
	}
	if step == "thin" {
		if out, err := u.command("search", "elder").Output(); err != nil || !strings.Contains(string(out), `"total":2`) {
			u.t.Errorf("the replaced turns are not found: %s, %v", out, err)
		}
	}
	if left := u.filesHolding("regretword"); step == "forget" && left != nil {
		u.t.Errorf("what was forgotten is still in %v", left)
	}
	if left := u.filesHolding(leaked); left != nil {
		u.t.Errorf("what was redacted is still in %v", left)
	}
}
