package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cce/engine/enginetest/thorough"
)

// smallDisk is a file system of a few megabytes that holds a user's CCE home.
type smallDisk struct {
	user
	home string
}

func newSmallDisk(t *testing.T) smallDisk {
	t.Helper()
	u := newUser(t)
	d := smallDisk{u, filepath.Join(u.dir, "cce")}
	u.check(os.Mkdir(d.home, 0o700))
	if err := syscall.Mount("tmpfs", d.home, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip("no file system can be mounted here:", err)
	}
	t.Cleanup(func() { u.check(syscall.Unmount(d.home, syscall.MNT_DETACH)) })
	return d
}

// fillUpTo leaves so many bytes free.
func (d smallDisk) fillUpTo(free int) {
	d.t.Helper()
	d.makeRoom()
	var stat syscall.Statfs_t
	d.check(syscall.Statfs(d.home, &stat))
	d.check(os.WriteFile(filepath.Join(d.home, "filler"), make([]byte, int(stat.Bavail)*int(stat.Bsize)-free), 0o600))
}

func (d smallDisk) makeRoom() {
	d.check(syscall.Mount("", d.home, "", syscall.MS_REMOUNT, ""))
	d.check(os.RemoveAll(filepath.Join(d.home, "filler")))
}

func (d smallDisk) remove(patterns ...string) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(d.home, pattern))
		d.check(err)
		for _, path := range paths {
			d.check(os.RemoveAll(path))
		}
	}
}

// obstacles are the ways to stop a disk from taking writes, by the words that CCE should have for them.
var obstacles = map[string]func(smallDisk){
	"the disk is full": func(d smallDisk) { d.fillUpTo(0) },
	"it is read-only":  func(d smallDisk) { d.check(syscall.Mount("", d.home, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "")) },
}

func TestAFullOrReadOnlyDiskCanBeRead(t *testing.T) {
	t.Parallel()
	caches := map[string]func(smallDisk){
		"current":  func(smallDisk) {},
		"missing":  func(d smallDisk) { d.remove("journals/cache", "journals/.*.lock", "logs") },
		"no index": func(d smallDisk) { d.remove("journals/cache/*/index") },
		"damaged": func(d smallDisk) {
			paths, err := filepath.Glob(filepath.Join(d.home, "journals/cache/*/catalog.db"))
			d.check(err)
			d.check(os.WriteFile(paths[0], []byte(strings.Repeat("no database ", 999)), 0o600))
		},
		"behind": func(d smallDisk) {
			cache, saved := filepath.Join(d.home, "journals", "cache"), filepath.Join(d.dir, "saved")
			d.check(os.CopyFS(saved, os.DirFS(cache)))
			d.run("tag", "s/1", "later")
			d.remove("journals/cache")
			d.check(os.CopyFS(cache, os.DirFS(saved)))
		},
		"a killed server's": func(d smallDisk) {
			server := d.serve()
			d.run("tag", "s/1", "later")
			server.await("/search?q=tag:later", `"total":1`)
			_ = server.stop(os.Kill) // the error is that it was killed
		},
	}
	for cause, obstruct := range obstacles {
		for name, prepare := range caches {
			t.Run(cause+", cache "+name, func(t *testing.T) {
				if name != "current" {
					thorough.Only(t)
				}
				t.Parallel()
				d := newSmallDisk(t)
				d.storeSamples()
				prepare(d)
				obstruct(d)
				d.wantSamplesRead(d.command)
				if name == "behind" || name == "a killed server's" {
					d.wantTotal(1, "search", "tag:later")
				}
				// Opening may have freed the room of a cache that was of no use.
				obstruct(d)
				d.chat("unsaved", "cherry")
				d.wantWords(d.command("search", "banana"), `"total":1`, cause)
				d.wantWords(d.command("sync"), cause)
				d.wantWords(d.command("doctor"), cause)
				copilot := d.mcp("")
				copilot.journal("search", `{"query":"banana"}`, "JRN-ACC-S-001", "banana")
				copilot.journal("read", `{"session_id":"s"}`, "JRN-ACC-S-001", "apple")

				d.makeRoom()
				d.wantTotal(1, "search", "cherry")
				d.wantSound(map[string]int{"tag:ripe": 1, "window:harvest": 1, "cherry": 1})
			})
		}
	}
}

func TestAServerSaysThatItCannotSaveAndRecovers(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	for cause, obstruct := range obstacles {
		for _, fromTheStart := range []bool{true, false} {
			if !fromTheStart && cause == "it is read-only" {
				continue // a file system with files open for writing cannot be remounted so
			}
			t.Run(fmt.Sprint(cause, " ", fromTheStart), func(t *testing.T) {
				t.Parallel()
				d := newSmallDisk(t)
				d.storeSamples()
				if fromTheStart {
					d.remove("journals/.*.lock")
					obstruct(d)
				}
				server := d.serve()
				server.await("/search?q=banana", `"total":1`)
				if !fromTheStart {
					obstruct(d)
				}
				d.chat("unsaved", "cherry")
				server.await("/status", cause)
				server.awaitPage("/sources", cause)
				server.awaitPage("/sessions/s", "banana")
				server.await("/search?q=banana", `"total":1`)
				d.wantSamplesRead(d.command)

				d.makeRoom()
				server.await("/search?q=cherry", `"total":1`)
				server.await("/status", `"errors":[]`)
				d.wantTotal(1, "search", "cherry")
				address, _, _ := strings.Cut(server.url, "/?")
				d.wantWords(d.command("status"), address)
				d.check(server.stop(os.Interrupt))
				d.wantSound(map[string]int{"cherry": 1})
			})
		}
	}
}

func TestAWriteOnAFillingDiskIsDoneOrNotAsReported(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	d := newSmallDisk(t)
	d.storeSamples()
	outcomes := map[bool]int{}
	for _, pages := range []int{0, 1, 2, 3, 5, 9, 12, 20, 40} {
		name := fmt.Sprint("at", pages, "pages")
		for _, write := range []struct{ args, list []string }{
			{[]string{"tag", "s/1", name}, []string{"moments"}},
			{[]string{"bookmark", "s/1", "--note", name + strings.Repeat(" long", 900)}, []string{"bookmarks"}},
			{[]string{"action", "add", "s/1", name}, []string{"action", "list"}},
			{[]string{"card", "add", name, "--from", "s/1"}, []string{"card", "list"}},
			{[]string{"window", "add", name + "-past", "--from", "1d"}, []string{"window", "list"}},
			{[]string{"window", "start", name + "-open", "--all"}, []string{"window", "list"}},
			{[]string{"window", "close"}, []string{"window", "list"}},
		} {
			if write.args[1] == "close" && !strings.Contains(d.data(write.list...), `"open":true`) {
				continue
			}
			before := d.data(write.list...)
			d.fillUpTo(pages * os.Getpagesize())
			out, err := d.command(write.args...).Output()
			d.makeRoom()
			outcomes[err == nil]++
			if err != nil && !strings.Contains(string(out), "the disk is full") {
				t.Errorf("%.40v with %d pages free does not name the cause: %s", write.args, pages, out)
			}
			if applied := d.data(write.list...) != before; applied != (err == nil) {
				t.Errorf("%.40v with %d pages free: applied is %t, after %.300s", write.args, pages, applied, out)
			}
		}
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("%d writes were done and %d refused; want some of each", outcomes[true], outcomes[false])
	}
	d.wantSound(map[string]int{"tag:ripe": 1})
}

func TestABackupOfTheFirstReleaseOpensOnAReadOnlyDisk(t *testing.T) {
	t.Parallel()
	d, writable := newSmallDisk(t), newUser(t)
	for _, u := range []user{d.user, writable} {
		u.check(os.CopyFS(filepath.Join(u.dir, "cce"), os.DirFS(filepath.Join("..", "..", "testdata", "format1"))))
	}
	obstacles["it is read-only"](d)
	for _, args := range [][]string{{"moments"}, {"window", "list"}, {"bookmarks"}, {"export", "refunds"}} {
		if got, want := d.data(args...), writable.data(args...); got != want || !strings.Contains(got, `":`) {
			t.Errorf("%v gives\n%s\nand on a disk that takes writes\n%s", args, got, want)
		}
	}
	d.wantTotal(5, "sessions")
	d.wantTotal(3, "search", "refund")
	d.run("verify")
}

func TestForgettingOnAFillingDiskSaysHowFarItGot(t *testing.T) {
	thorough.Only(t)
	t.Parallel()
	for _, pages := range []int{0, 6, 12, 24, 48} {
		d := newSmallDisk(t)
		d.storeSamples()
		d.fillUpTo(pages * os.Getpagesize())
		out, err := d.command("forget", "s", "--yes").Output()
		if held := d.filesHolding("banana"); err == nil && held != nil {
			t.Errorf("forgotten with %d pages free, but still in %v", pages, held)
		}
		d.makeRoom()
		turns := 1
		if err == nil || strings.Contains(string(out), "marked as forgotten") {
			turns = 0
		}
		d.wantSound(map[string]int{"apple": turns})
	}
}

func (d smallDisk) filesHolding(text string) (names []string) {
	home := os.DirFS(d.home)
	d.check(fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(home, name)
		if strings.Contains(string(content), text) {
			names = append(names, name)
		}
		return err
	}))
	return names
}
