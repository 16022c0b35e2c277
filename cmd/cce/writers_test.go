package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestEightWritersAtOnce(t *testing.T) {
	t.Parallel()
	newUser(t).writeAtOnce()
}

// writeAtOnce runs eight writers, each of which has to see its own writes.
func (u user) writeAtOnce() {
	const writers, rounds = 8, 2
	u.chat("shared", "common")
	u.run("sync")
	var running sync.WaitGroup
	for writer := range writers {
		running.Go(func() {
			name := fmt.Sprint("writer", writer)
			if err := os.Mkdir(filepath.Join(u.dir, name), 0o700); err != nil {
				u.t.Error(err)
			}
			window := u.run("window", "start", "--workspace", name).Data.Window.ID
			for round := range rounds {
				u.chat(name, "synced")
				u.run("sync")
				u.wantTotal(round+1, "search", "synced session:"+name)
				id := fmt.Sprint("brought", writer, "-", round)
				u.addTurn(filepath.Join(u.dir, id+".jsonl"), id, "imported")
				u.run("import", id+".jsonl")
				u.run("tag", "shared/1", id)
			}
			u.run("window", "close", window)
		})
	}
	running.Wait()
	u.wantSound(map[string]int{"synced": writers * rounds, "imported": writers * rounds})
	for writer := range writers {
		for round := range rounds {
			u.wantTotal(1, "moments", fmt.Sprint("brought", writer, "-", round))
		}
	}
}
