package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"syscall"
	"testing"
	"time"

	"cce/engine/enginetest/thorough"
	"cce/engine/model/modeltest"
)

func (u user) killAfter(delay time.Duration, args ...string) {
	u.t.Helper()
	cmd := u.command(args...)
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	// Either fails, depending on whether the process ended before the kill.
	defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
}

func (u user) hasOpenWindow() bool {
	u.t.Helper()
	var windows []struct{ Open bool }
	if err := json.Unmarshal(u.run("window", "list").Data.Windows, &windows); err != nil {
		u.t.Fatal(err)
	}
	return windows[0].Open
}

func TestKilledSyncsAndClosesLoseNothing(t *testing.T) {
	t.Parallel()
	const sessions = 3
	rounds := 25 / thorough.Stride(5)
	u, random := newUser(t), rand.New(rand.NewPCG(1, 2))
	chatInAll := func(prompt string) {
		for session := range sessions {
			u.chat(fmt.Sprint("s", session), prompt)
		}
	}
	// The kills are spread over the time that a whole run takes on this machine.
	chatInAll("before")
	began := time.Now()
	u.run("sync")
	whole := int64(time.Since(began))

	totals := map[string]int{"apple": 2 * rounds * sessions}
	for round := range rounds {
		window := u.run("window", "start", "--all").Data.Window.ID
		chatInAll("apple")
		u.killAfter(time.Duration(random.Int64N(whole)), "sync")
		chatInAll("apple")
		u.killAfter(time.Duration(random.Int64N(whole)), "window", "close")
		if u.hasOpenWindow() {
			u.run("window", "close")
		}
		if u.wantTotal(2*sessions, "search", "window:"+window); round%8 == 0 {
			totals["window:"+window] = 2 * sessions
		}
	}
	u.wantSound(totals)
}

func TestAQuestionIsKeptUnderRepeatedTermination(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM to send")
	}
	u, model := newUser(t), modeltest.Start(t, modeltest.Step{Drop: true, Hang: true})
	cmd := u.command("ask", "about quinces")
	for name, value := range model.Env() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan bool, 1)
	go func() { ended <- cmd.Wait() == nil }()
	for len(ended) == 0 && len(model.Requests()) == 0 {
		time.Sleep(time.Millisecond)
	}
	for cmd.Process.Signal(syscall.SIGTERM) == nil {
		runtime.Gosched()
	}
	<-ended
	u.run("sync")
	u.wantTotal(1, "search", "quinces")
}
