//go:build linux && !race

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"cce/engine/enginetest/thorough"
)

// capped is a command that may take 2 GB of memory. The race detector's own would not fit in that.
func (u user) capped(args ...string) *exec.Cmd {
	cmd := u.command(args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -d 2000000 && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

// wantReply runs a command under the cap. It may fail, but only with a reply, which must hold each text.
func (u user) wantReply(args []string, texts ...string) string {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := u.capped(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if !json.Valid(out) {
		u.t.Fatalf("cce %s: %v: %.300s", args[0], err, &stderr)
	}
	for _, text := range texts {
		if !bytes.Contains(out, []byte(text)) {
			u.t.Errorf("cce %s lacks %q: %.900s", args[0], text, out)
		}
	}
	return string(out)
}

func (u user) storage(names ...string) string {
	return filepath.Join(u.dir, "User", "workspaceStorage", "w", filepath.Join(names...))
}

func list(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }

// The starts of files, each with the turn "pear".
const (
	pearTurn   = `{"requestId":"r","message":"pear"}`
	pearLog    = `{"kind":0,"v":{"version":3,"sessionId":"big","requests":[` + pearTurn + "]}}\n"
	pearEvents = `{"type":"session.start","data":{"sessionId":"big"}}` + "\n" + `{"type":"user.message","id":"1","data":{"content":"pear"}}` + "\n"
	pearRaven  = `{"event_type":"turn","session_id":"big","turn_id":"t1","user":{"text":"pear"}}` + "\n"
)

func pushed(fields string) string {
	return pearLog + `{"kind":2,"k":["requests"],"v":[{"requestId":"next","message":"more",` + fields + "}]}\n"
}

func snapshot(requests string) string {
	return `{"version":3,"sessionId":"big","requests":` + requests + "}"
}

func TestFilePastALimitIsNamedAndCostsOnlyItself(t *testing.T) {
	t.Parallel()
	megabyte := strings.Repeat(" ", 1<<20)
	for name, file := range map[string]struct {
		content func() string
		// padding is a size that NUL bytes fill the file up to.
		padding int64
		want    string
		// refused means that not even the first turn is read.
		refused bool
	}{
		"response":      {content: func() string { return pushed(`"response":` + list("{}", 1_000_000)) }, want: "100,000 items in one list"},
		"huge response": {content: func() string { return pushed(`"response":` + list("{}", 3_000_000)) }, want: "in one list"},
		"variables":     {content: func() string { return pushed(`"variableData":{"variables":` + list("{}", 3_000_000) + "}") }, want: "in one list"},
		"edits": {content: func() string {
			return pushed(`"response":[{"kind":"textEditGroup","edits":` + list(list("{}", 1000), 3000) + "}]")
		}, want: "1,000,000 items in lists"},
		"members": {content: func() string { return pushed(`"agent":{"a":{` + strings.Repeat(`"":0,`, 4_000_000) + `"":0}}`) }, want: "4,000,000 members"},
		"nesting": {content: func() string { return pushed(`"a":` + strings.Repeat("[", 3_000_000)) }, want: "10,000 deep"},
		"index":   {content: func() string { return pearLog + `{"kind":1,"k":["requests",4000000000,"a"],"v":1}` + "\n" }, want: "limit of 100000"},
		"gaps": {content: func() string {
			return pearLog + strings.Repeat(`{"kind":1,"k":["requests",99999,"a"],"v":1}`+"\n"+`{"kind":2,"k":["requests"],"i":1}`+"\n", 40_000)
		}, want: "2,000,000 values"},
		"replaced turns": {content: func() string {
			return pushed(`"a":"`+megabyte+`"`) + strings.Repeat(`{"kind":1,"k":["requests",1,"message"],"v":"again"}`+"\n", 20_000)
		}, want: "64 MiB repeated"},
		"records":           {content: func() string { return pearLog + strings.Repeat("{}\n", 3_000_000) }, want: "1,000,000 records"},
		"lines":             {content: func() string { return pearLog + strings.Repeat("\n", 10_000_001) }, want: "10,000,000 lines", refused: true},
		"line":              {content: func() string { return pearLog }, padding: 3 << 30, want: "512 MiB", refused: true},
		"file":              {content: func() string { return pearLog }, padding: 5 << 30, want: "4 GiB", refused: true},
		"snapshot response": {content: func() string { return snapshot(`[{"message":"pear","response":` + list("{}", 3_000_000) + "}]") }, want: "in one list"},
		"snapshot turns":    {content: func() string { return snapshot(list(pearTurn, 200_000)) }, want: "100,000 turns", refused: true},
		"snapshot parts": {content: func() string {
			return snapshot(list(`{"message":"pear","variableData":{"variables":`+list(`{"kind":"file","name":"a"}`, 50_000)+`},"response":`+list(`""`, 90_000)+"}", 30))
		}, want: "500,000 parts", refused: true},
		"event": {content: func() string {
			return pearEvents + `{"type":"assistant.message","data":{"toolRequests":` + list("{}", 3_000_000) + "}}\n"
		}, want: "in one list"},
		"event parts": {content: func() string {
			return pearEvents + strings.Repeat(`{"type":"assistant.message","data":{"toolRequests":`+list("{}", 50_000)+"}}\n", 100)
		}, want: "500,000 parts"},
		"event text": {content: func() string {
			return pearEvents + strings.Repeat(`{"type":"assistant.message","data":{"content":"`+megabyte+`"}}`+"\n", 260)
		}, want: "256 MiB of text"},
		"ck3raven": {content: func() string { return pearRaven + `{"event_type":"tag","tags":` + list(`""`, 3_000_000) + "}\n" }, want: "in one list"},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "response" && name != "index" && name != "file" {
				thorough.Only(t)
			}
			u := newUser(t)
			u.chat("sound", "apple")
			path := u.storage("chatSessions", "big.jsonl")
			if write(t, path, file.content()); file.padding > 0 {
				must(0, os.Truncate(path, file.padding))
			}
			u.wantReply([]string{"sync"}, "big.jsonl", file.want)

			// The refusal is remembered: the file is not opened again.
			info := must(os.Stat(path))
			must(0, os.Truncate(path, 0))
			must(0, os.Truncate(path, info.Size()))
			must(0, os.Chtimes(path, info.ModTime(), info.ModTime()))
			u.wantReply([]string{"sync"}, "big.jsonl", file.want)
			u.wantReply([]string{"status"}, "big.jsonl", file.want)
			u.wantTotal(1, "search", "apple")
			if !file.refused {
				u.wantTotal(1, "search", "pear")
			}
		})
	}
}

func TestStoreOrNotePastALimitIsNamed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	write(t, filepath.Join(u.dir, "entries.json"), list(`{"requests":[]}`, 200_000))
	u.wantReply([]string{"import", "entries.json"}, "1,000 sessions")
	u.chat("sound", "apple")
	write(t, u.storage("workspace.json"), strings.Repeat("[", 30_000_000))
	u.wantReply([]string{"sync"}, "workspace.json", "200,000 values")
	must(0, os.Truncate(u.storage("workspace.json"), 3<<30))
	u.wantReply([]string{"sync"}, "workspace.json", "64 MiB")
}

func TestLineOf200MegabytesIsRead(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	u := newUser(t)
	var turns []string
	for i := range 200 {
		turns = append(turns, fmt.Sprintf(`{"requestId":"%d","message":"pear","response":[{"value":"Done."}],"result":{"metadata":{"renderedUserMessage":[{"text":%q}]}}}`, i, strings.Repeat("context ", 1<<17)))
	}
	write(t, u.storage("chatSessions", "big.jsonl"), strings.Replace(pearLog, pearTurn, strings.Join(turns, ","), 1))
	if out := u.wantReply([]string{"sync"}); strings.Contains(out, "big.jsonl") {
		t.Errorf("sync names the file: %.900s", out)
	}
	u.wantTotal(200, "search", "pear")
}

func TestFrameThatUnpacksWithoutEndIsRefused(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	other := newUser(t)
	journal := filepath.Join(other.dir, "cce", "journals")
	must(0, os.CopyFS(journal, os.DirFS(filepath.Join("..", "..", "testdata", "format1", "journals"))))
	frame := bytes.Repeat(must(zstd.NewWriter(nil)).EncodeAll(make([]byte, 64<<20), nil), 96)
	write(t, filepath.Join(journal, "archive", "big", "0001.jsonl.zst"), string(frame))
	write(t, filepath.Join(journal, "archive", "big", "seen.jsonl"), fmt.Sprintf(
		`{"event":"frame","at":"2026-01-01T00:00:00Z","session":"big","file":"0001.jsonl.zst","path":"/big.jsonl","size":100,"to":100,"xxh64":"1","end":%d,"sha256":"%x"}`+"\n", len(frame), sha256.Sum256(frame)))

	u := newUser(t)
	u.chat("sound", "apple")
	u.wantReply([]string{"import", journal}, "0001.jsonl.zst", "unpacks to more")
	u.wantTotal(1, "search", "apple")

	other.chat("sound", "apple")
	for _, command := range []string{"sync", "status"} {
		other.wantReply([]string{command}, "/big.jsonl", "unpacks to more")
	}
	other.wantReply([]string{"search", "apple"}, "sound-1")
}

func TestPipeInThePlaceOfAnyFileHangsNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chat("s", "apple")
	write(t, u.storage("workspace.json"), fmt.Sprintf(`{"folder":"file://%s/shop"}`, u.dir))
	for _, name := range []string{"shop/.ck3raven/config.json", "cce/config.json", "User/workspaceStorage/w/entries.json"} {
		write(t, filepath.Join(u.dir, name), "{}")
	}
	for _, args := range [][]string{{"window", "start", "--all"}, {"tag", "s", "fruit"}, {"window", "close"}, {"search", "apple"}} {
		u.run(args...)
	}
	var paths []string
	must(0, filepath.WalkDir(u.dir, func(path string, _ fs.DirEntry, err error) error {
		if path != u.dir && !regexp.MustCompile(`/(spares|store)/`).MatchString(path) {
			paths = append(paths, path)
		}
		return err
	}))
	for some := range slices.Chunk(paths, thorough.Stride(7)) {
		path, copied := some[0], newUser(t)
		must(0, os.CopyFS(copied.dir, os.DirFS(u.dir)))
		write(t, copied.storage("workspace.json"), fmt.Sprintf(`{"folder":"file://%s/shop"}`, copied.dir))
		pipe := copied.dir + strings.TrimPrefix(path, u.dir)
		must(0, os.RemoveAll(pipe))
		must(0, syscall.Mkfifo(pipe, 0o600))
		t.Log(pipe)
		var named []string
		if filepath.Ext(path) == ".json" && !strings.Contains(path, "/journals/") {
			named = []string{filepath.Base(path), "not a regular file"}
		}
		copied.wantReply([]string{"sync"}, named...)
		copied.wantReply([]string{"verify"})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestServerBoundsBodiesColoursAndExpressions(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	u := newUser(t)
	text := "```java\n" + strings.Repeat(strings.Repeat("a ", 100)+"\n", 150) + "```\n"
	for i := range 3000 {
		text += fmt.Sprintf("```unknown%d\nx\n```\n", i)
	}
	write(t, u.storage("chatSessions", "big.jsonl"), pushed(fmt.Sprintf(`"response":[{"value":%q}]`, text+"```go\nfunc main() {}\n```\n")))
	u.chat("long", strings.Repeat("lorem ipsum ", 400_000))
	u.run("sync")
	u.wantReply([]string{"search", "/" + strings.Repeat(".{0,1000}", 20) + "/"}, "2500 steps")
	u.wantReply([]string{"search", "/.{0,1000}[#%]/"}, "takes too long")

	cmd := u.capped("serve", "--no-open", "--no-auth", "--addr", "127.0.0.1:0")
	stdout := must(cmd.StdoutPipe())
	must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	var printed json.RawMessage
	must(0, json.NewDecoder(stdout).Decode(&printed))
	base := "http://" + must(url.Parse(printedURL(t, printed))).Host
	ask := func(method, path, kind string, body io.Reader) string {
		request := must(http.NewRequestWithContext(t.Context(), method, base+path, body))
		request.Header.Set("Content-Type", kind)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err.Error() // a refusal may close the connection while the body is still being sent
		}
		defer func() { _ = response.Body.Close() }() // it was only read
		answer, _ := io.ReadAll(response.Body)
		return string(answer)
	}
	for _, path := range []string{"/api/v1/import", "/import", "/api/v1/sync", "/mcp"} {
		for kind, start := range map[string]string{
			"application/json": `{"paths":["`, "application/x-www-form-urlencoded": "paths=",
			"multipart/form-data; boundary=b": "--b\r\nContent-Disposition: form-data; name=\"files\"; filename=\"a.json\"\r\n\r\n",
		} {
			ask(http.MethodPost, path, kind, io.MultiReader(strings.NewReader(start), endless{}))
		}
	}
	if answer := ask(http.MethodPost, "/api/v1/import", "application/json", strings.NewReader("{}"+strings.Repeat(" ", 1<<20))); !strings.Contains(answer, "limit of 1 MiB") {
		t.Errorf("a large request gets %s", answer)
	}
	page := ask(http.MethodGet, "/sessions/big", "", http.NoBody)
	if !strings.Contains(page, "<code>"+strings.Repeat("a ", 100)+"\n") || !strings.Contains(page, `<span class="t-keyword">func</span>`) {
		t.Errorf("the slow code should be plain, and the other coloured: %.300s", page)
	}
}
