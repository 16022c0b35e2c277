//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cce/engine/model/modeltest"
)

// running is a server in a process of its own.
type running struct {
	t   *testing.T
	cmd *exec.Cmd
	// url is the address that it printed.
	url string
}

func printedURL(t *testing.T, line []byte) string {
	t.Helper()
	var printed struct{ Data struct{ URL string } }
	if err := json.Unmarshal(line, &printed); err != nil || printed.Data.URL == "" {
		t.Fatalf("serve printed %q: %v", line, err)
	}
	return printed.Data.URL
}

func (u user) serve(args ...string) running {
	u.t.Helper()
	cmd := u.command(append([]string{"serve", "--no-open", "--addr", "127.0.0.1:0"}, args...)...)
	cmd.Env = append(cmd.Env, "TMPDIR="+u.dir)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it, unless it was stopped
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	if err != nil {
		u.t.Fatal(err)
	}
	return running{u.t, cmd, printedURL(u.t, line)}
}

// await asks the API until its answer holds a text.
func (s running) await(path, text string) {
	s.t.Helper()
	s.awaitPage("/api/v1"+path, text)
}

func (s running) awaitPage(path, text string) {
	s.t.Helper()
	base, token, _ := strings.Cut(s.url, "/?token=")
	var body []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, strings.TrimSuffix(base, "/")+path, http.NoBody)
		if err != nil {
			s.t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			s.t.Fatal(err)
		}
		body, err = io.ReadAll(response.Body)
		if response.Body.Close() == nil && err == nil && strings.Contains(string(body), text) {
			return
		}
	}
	s.t.Fatalf("%s never held %s: %s", path, text, body)
}

func (s running) stop(signal os.Signal) error {
	if err := s.cmd.Process.Signal(signal); err != nil {
		return err
	}
	return s.cmd.Wait()
}

func TestEightWritersBesideAServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := u.serve()
	u.writeAtOnce()
	server.await("/status", `"reply_type":"S"`)
	if err := server.stop(os.Interrupt); err != nil {
		t.Error(err)
	}
	u.run("verify")
}

func TestCommandsWorkBesideAServerAndAfterItsDeath(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chat("kept", "about quokkas")
	u.chat("secret", "about wombats")
	server := u.serve()
	server.await("/search?q=quokkas", `"total":1`)

	second, err := u.command("--no-open").Output()
	if err != nil || printedURL(t, second) != server.url {
		t.Errorf("a second cce gave %s (%v), want the address %s", second, err, server.url)
	}
	u.run("tag", "kept/1", "animal")
	u.wantTotal(1, "search", "tag:animal quokkas")
	u.run("forget", "secret", "--yes")
	u.wantTotal(0, "search", "wombats")

	if err := os.RemoveAll(filepath.Join(u.dir, "cce", "journals", "cache")); err != nil {
		t.Fatal(err)
	}
	u.chat("kept", "about numbats")
	u.run("sync")
	u.wantTotal(1, "search", "numbats")
	server.await("/search?q=tag:animal", `"total":1`)
	server.await("/search?q=numbats", `"total":1`)

	if server.stop(os.Kill) == nil {
		t.Error("a killed server ended well")
	}
	u.wantSound(map[string]int{"numbats": 1, "tag:animal": 1, "wombats": 0})
	_, before, _ := strings.Cut(server.url, "token=")
	if _, after, _ := strings.Cut(u.serve().url, "token="); before == "" || after != before {
		t.Errorf("the token changed from %q to %q", before, after)
	}
}

func TestTheDemoLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := u.serve("--demo")
	server.await("/windows", `"name":"Fix double refunds"`)
	server.await("/search?q=window:double+tag:decision", `"total":1`)
	if err := server.stop(os.Interrupt); err != nil {
		t.Error(err)
	}
	if left, err := os.ReadDir(u.dir); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v (%v)", left, err)
	}
}

func TestNoAuthIsRefusedOffLoopback(t *testing.T) {
	t.Parallel()
	cmd := newUser(t).command("serve", "--no-open", "--no-auth", "--addr", "0.0.0.0:0")
	if out, _ := cmd.Output(); cmd.ProcessState.ExitCode() != 3 || !strings.Contains(string(out), "JRN-WEB-D-002") {
		t.Errorf("exit code %d: %s", cmd.ProcessState.ExitCode(), out)
	}
}

func TestAQuestionOutlastsAKilledServer(t *testing.T) {
	t.Parallel()
	u, model := newUser(t), modeltest.Start(t, modeltest.Step{Drop: true, Hang: true})
	server := u.serve("--no-auth")
	for _, post := range [][2]string{
		{"/settings", `{"model":{"url":"` + model.URL + `","name":"scripted","key":"` + modeltest.Key + `"}}`},
		{"/ask/begin", `{"question":"about quinces"}`},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, strings.TrimSuffix(server.url, "/")+"/api/v1"+post[0], strings.NewReader(post[1]))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Content-Type", "application/json")
		if response, err := http.DefaultClient.Do(request); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s gave %v, %v", post[0], response, err)
		}
	}
	if err := server.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	u.serve().await("/search?q=quinces", `"total":1`)
}
