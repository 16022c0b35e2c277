//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cce returns a command on the journal called name, for the chats of home.
func (b *bench) cce(ctx context.Context, home, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, b.path("cce"), append([]string{"--home", b.path(name)}, args...)...)
	command.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	return command
}

// time runs a command, and returns its wall time and its peak memory in MB.
func (b *bench) time(command *exec.Cmd) (took time.Duration, peakMB int64) {
	began := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.check(fmt.Errorf("%s: %w: %s", command, err, output))
		return 0, 0
	}
	return time.Since(began), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6
}

func (b *bench) measureYardstick(ctx context.Context) {
	const script = `find "$0/.config" -path '*chatSessions/*' -type f -print0 | xargs -0 -P2 -n 100 jq empty`
	b.time(exec.CommandContext(ctx, "sh", "-c", `find "$0/.config" -type f -exec cat {} + >/dev/null`, b.home))
	b.yardstick, _ = b.time(exec.CommandContext(ctx, "sh", "-c", script, b.home))
}

// measureSync pairs each first sync with a J of its own, since a machine's speed drifts.
func (b *bench) measureSync(ctx context.Context) {
	var ratios []float64
	var peaks []int64
	for range 3 {
		b.check(os.RemoveAll(b.path("full")))
		b.measureYardstick(ctx)
		command := b.cce(ctx, b.home, "full", "sync")
		took, peak := b.time(command)
		if b.err != nil {
			return
		}
		b.report("First sync, one run", "%s, processor %.1f s, peak %d MB, J %.2f s", b.inJ(ctx, took),
			(command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), peak, b.yardstick.Seconds())
		ratios, peaks = append(ratios, took.Seconds()/b.yardstick.Seconds()), append(peaks, peak)
	}
	slices.Sort(ratios)
	slices.Sort(peaks)
	b.report("First sync, median of three", "%.2f J, peak %d MB", ratios[1], peaks[1])
	again, _ := percentiles(11, func(int) time.Duration {
		took, _ := b.time(b.cce(ctx, b.home, "full", "sync"))
		return took
	})
	b.report("Sync with nothing changed", "%s", b.inJ(ctx, again))
	sources, journal := sizeOf(b.filesIn(filepath.Join(b.home, ".config"))), sizeOf(b.filesIn(b.path("full")))
	b.report("Journal with cache", "%d MB, %.0f%% of the sources' %d MB", journal/1e6, 100*float64(journal)/float64(sources), sources/1e6)
}

// measureAppend adds a turn to a copy of the largest log.
func (b *bench) measureAppend(ctx context.Context) {
	logs := b.logs()
	if b.err != nil {
		return
	}
	largest := logs[len(logs)-1]
	copied := b.copyInto(b.path("one", ".config", "Code", "User", "workspaceStorage", "w"), largest.path)
	b.time(b.cce(ctx, b.path("one"), "appended", "sync"))
	before := sizeOf(b.filesIn(b.path("appended", "journals", "archive")))
	b.appendTurn(copied)
	took, peak := b.time(b.cce(ctx, b.path("one"), "appended", "sync"))
	b.report(fmt.Sprintf("One turn appended to a %d MB log", largest.size/1e6), "%s, peak %d MB, %d bytes archived",
		b.inJ(ctx, took), peak, sizeOf(b.filesIn(b.path("appended", "journals", "archive")))-before)
}

type file struct {
	path string
	size int64
}

func (b *bench) filesIn(dir string) (files []file) {
	b.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, file{path, info.Size()})
		}
		return err
	}))
	return files
}

func sizeOf(files []file) (size int64) {
	for _, f := range files {
		size += f.size
	}
	return size
}

// logs returns the home's mutation logs that have turns, the smallest first.
func (b *bench) logs() []file {
	logs := slices.DeleteFunc(b.filesIn(filepath.Join(b.home, ".config")), func(f file) bool {
		return filepath.Base(filepath.Dir(f.path)) != "chatSessions" || !strings.HasSuffix(f.path, ".jsonl") || f.size < 2000
	})
	slices.SortFunc(logs, func(a, b file) int { return cmp.Compare(a.size, b.size) })
	if len(logs) == 0 {
		b.check(errors.New("the home has no chat log under .config"))
	}
	return logs
}

// copyInto copies a log into a workspace's storage folder.
func (b *bench) copyInto(storage, path string) string {
	target := filepath.Join(storage, "chatSessions", filepath.Base(path))
	b.check(os.MkdirAll(filepath.Dir(target), 0o700))
	from, fromErr := os.Open(path)
	to, toErr := os.Create(target)
	b.check(errors.Join(fromErr, toErr))
	if b.err == nil {
		_, err := io.Copy(to, from)
		b.check(errors.Join(err, from.Close(), to.Sync(), to.Close()))
	}
	return target
}

func (b *bench) appendTurn(path string) {
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	b.check(err)
	if err == nil {
		now := time.Now()
		_, err = fmt.Fprintf(log,
			`{"kind":2,"k":["requests"],"v":[{"requestId":"request_%d","timestamp":%d,"message":{"text":"One more question"},`+
				`"response":[{"value":"One more answer."}],"modelState":{"value":1}}]}`+"\n", now.UnixNano(), now.UnixMilli())
		b.check(errors.Join(err, log.Close()))
	}
}
