package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"cce/engine/model/modeltest"
)

// TestMain puts the program on the PATH as cce.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"cce": main}) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("..", "..", "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, homeVars(env.WorkDir)...)
			script := []modeltest.Step{{Calls: []modeltest.Call{{Name: "ck3_journal", Arguments: `{"action":"search","params":{"query":"refunds"}}`}}}, {Text: "On the order."}}
			for name, value := range modeltest.Start(t, script...).Env() {
				env.Setenv("SCRIPTED_"+name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARG...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

// homeVars also spares each process the second that the race detector sleeps at its exit.
func homeVars(dir string) []string {
	return []string{"HOME=" + dir, "USERPROFILE=" + dir, "CCE_HOME=" + filepath.Join(dir, "cce"), "TZ=UTC", "GORACE=atexit_sleep_ms=0"}
}

// user runs the program as separate processes, on one home with one folder of chats.
type user struct {
	t   *testing.T
	dir string
}

func newUser(t *testing.T) user { t.Helper(); return user{t, t.TempDir()} }

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "cce", append([]string{"--json", "--root", filepath.Join(u.dir, "User")}, args...)...)
	cmd.Dir, cmd.Env = u.dir, append(homeVars(u.dir), "PATH="+os.Getenv("PATH"), "SYSTEMROOT="+os.Getenv("SYSTEMROOT"))
	return cmd
}

// answer is what the tests read of a reply.
type answer struct {
	Type string `json:"reply_type"`
	Data struct {
		Total   int
		Window  struct{ ID string }
		Windows json.RawMessage
	}
}

// run reports a command that does not succeed. It may be called from any goroutine.
func (u user) run(args ...string) (reply answer) {
	u.t.Helper()
	out, err := u.command(args...).Output()
	if err != nil || json.Unmarshal(out, &reply) != nil || reply.Type != "S" {
		u.t.Errorf("cce %s: %v: %s", strings.Join(args, " "), err, out)
	}
	return reply
}

func (u user) wantTotal(want int, args ...string) {
	u.t.Helper()
	if got := u.run(args...).Data.Total; got != want {
		u.t.Errorf("cce %s: total = %d, want %d", strings.Join(args, " "), got, want)
	}
}

// wantSound checks the journal and the totals of searches, before and after a rebuild.
func (u user) wantSound(totals map[string]int) {
	u.t.Helper()
	for _, step := range []string{"verify", "rebuild"} {
		u.run(step)
		for query, want := range totals {
			u.wantStored(want, query)
		}
	}
}

// wantStored searches without the folder of chats, so that the search's own sync cannot make up for a loss.
func (u user) wantStored(want int, query string) {
	u.t.Helper()
	cmd := u.command()
	cmd.Args = []string{"cce", "--json", "search", query}
	var reply answer
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &reply) != nil || reply.Data.Total != want {
		u.t.Errorf("the journal should have %d turns for %s: %v: %s", want, query, err, out)
	}
}

// chat adds a finished turn to a session's log in the editor's storage.
func (u user) chat(session, prompt string) {
	u.t.Helper()
	u.addTurn(filepath.Join(u.dir, "User", "workspaceStorage", "w", "chatSessions", session+".jsonl"), session, prompt)
}

func (u user) addTurn(path, session, prompt string) {
	u.t.Helper()
	log, err := os.ReadFile(path)
	if err != nil {
		log = fmt.Appendf(nil, `{"kind":0,"v":{"version":3,"sessionId":%q,"requests":[]}}`+"\n", session)
	}
	id := session + "-" + strconv.Itoa(bytes.Count(log, []byte("\n")))
	log = fmt.Appendf(log, `{"kind":2,"k":["requests"],"v":[{"requestId":%q,"timestamp":%d,"message":{"text":%q},"response":[{"value":"Noted."}],"modelState":{"value":1}}]}`+"\n",
		id, time.Now().UnixMilli(), prompt)
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = os.WriteFile(path, log, 0o600)
	}
	if err != nil {
		u.t.Error(err)
	}
}
