//go:build linux

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"time"

	"cce/engine/result"
)

// measureRemote sends a copy of the synced journal to a folder, fetches it on a new machine, and then sends one turn.
func (b *bench) measureRemote(ctx context.Context) {
	b.time(b.cce(ctx, b.home, "full", "sync"))
	b.check(os.CopyFS(b.path("sender"), os.DirFS(b.path("full"))))
	set := func(home, journal string) *exec.Cmd {
		command := b.cce(ctx, home, journal, "remote", "set", b.path("remote"))
		command.Env = append(command.Env, "CCE_REMOTE_PASSPHRASE=for the benchmark")
		return command
	}
	b.time(b.cce(ctx, b.home, "sender", "sync"))
	took, peak := b.time(set(b.home, "sender"))
	packs := b.filesIn(b.path("remote", "packs"))
	b.report("First send to a remote", "%s, peak %d MB, %d MB in %d packs", b.inJ(ctx, took), peak, sizeOf(packs)/1e6, len(packs))
	logs := b.logs()
	if b.err != nil {
		return
	}
	other := b.path("other machine")
	log := b.copyInto(b.path("other machine", ".config", "Code", "User", "workspaceStorage", "w"), logs[len(logs)/2].path)
	took, peak = b.time(set(other, "receiver"))
	b.report("A new machine fetches it all", "%s, peak %d MB", b.inJ(ctx, took), peak)

	b.appendTurn(log)
	round := b.exchange(ctx, other, "receiver")
	b.report("One new turn", "%d bytes sent, %d requests", round.SentBytes, round.Requests)
	b.exchange(ctx, b.home, "sender")
	idle, _ := percentiles(5, func(int) time.Duration {
		began := time.Now()
		round = b.exchange(ctx, b.home, "sender")
		return time.Since(began)
	})
	b.report("A sync with an idle remote", "%s, %d requests", b.inJ(ctx, idle), round.Requests)
	for _, done := range []string{"sender", "receiver", "remote"} {
		b.check(os.RemoveAll(b.path(done)))
	}
}

func (b *bench) exchange(ctx context.Context, home, journal string) result.Exchange {
	var reply struct {
		Data struct{ Remote result.Exchange }
	}
	output, err := b.cce(ctx, home, journal, "sync", "--json").Output()
	if b.check(err); err == nil {
		b.check(json.Unmarshal(output, &reply))
	}
	return reply.Data.Remote
}
