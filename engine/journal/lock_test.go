package journal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type lockTest struct {
	*testing.T
	dir string
}

func newLockTest(t *testing.T) lockTest {
	t.Parallel()
	return lockTest{t, t.TempDir()}
}

func (t lockTest) ok(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lock returns the lock as another process would have it.
func (t lockTest) lock() *Lock {
	j, err := Open(t.Context(), t.dir)
	t.ok(err)
	t.Cleanup(func() { t.ok(j.Close()) })
	return j.NewLock("test")
}

func (t lockTest) held() *Lock {
	lock := t.lock()
	t.ok(lock.Take(t.Context()))
	return lock
}

func (t lockTest) awaitQueue(lock *Lock, length int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); lock.Waiting() != length; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d are waiting, want %d", lock.Waiting(), length)
		}
	}
}

// serve returns work that adds a name to those that were served.
func (t lockTest) serve(name string) func() error {
	return func() error {
		served, err := os.ReadFile(filepath.Join(t.dir, "served"))
		if errors.Is(err, os.ErrNotExist) {
			err = nil
		}
		return errors.Join(err, os.WriteFile(filepath.Join(t.dir, "served"), append(served, name+" "...), fileMode))
	}
}

func (t lockTest) wantServed(want ...string) {
	t.Helper()
	served, err := os.ReadFile(filepath.Join(t.dir, "served"))
	if got := strings.Fields(string(served)); err != nil || !slices.Equal(got, want) {
		t.Errorf("served %v (%v), want %v", got, err, want)
	}
}

// start has a goroutine wait for a lock, and returns its result.
func (t lockTest) start(ctx context.Context, lock *Lock, name string) <-chan error {
	result, before := make(chan error, 1), lock.Waiting()
	go func() { result <- lock.Do(ctx, t.serve(name)) }()
	t.awaitQueue(lock, before+1)
	return result
}

// process starts a process that takes the lock, says so, and keeps it until its input ends.
func (t lockTest) process(name string, input io.Reader) (*exec.Cmd, *bufio.Reader) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWaitersAreServedInOrder$")
	cmd.Env, cmd.Stdin = append(os.Environ(), "LOCK_TEST_DIR="+t.dir, "LOCK_TEST_NAME="+name), input
	output, err := cmd.StdoutPipe()
	t.ok(errors.Join(err, cmd.Start()))
	return cmd, bufio.NewReader(output)
}

func (t lockTest) kill(cmd *exec.Cmd) {
	t.ok(cmd.Process.Kill())
	_ = cmd.Wait() // the error is that it was killed
}

func TestWaitersAreServedInOrder(tt *testing.T) {
	if t := (lockTest{tt, os.Getenv("LOCK_TEST_DIR")}); t.dir != "" {
		t.ok(t.lock().Do(t.Context(), func() error {
			fmt.Println("taken")
			_, err := io.Copy(io.Discard, os.Stdin)
			return errors.Join(err, t.serve(os.Getenv("LOCK_TEST_NAME"))())
		}))
		return
	}
	t := newLockTest(tt)
	holder, other := t.held(), t.lock()
	var want []string
	var ends []func() error
	for i := range 12 {
		name := fmt.Sprint(i)
		if want = append(want, name); i%3 == 2 {
			cmd, _ := t.process(name, nil)
			t.awaitQueue(holder, i+1)
			ends = append(ends, cmd.Wait)
			continue
		}
		result := t.start(t.Context(), []*Lock{holder, other}[i%3], name)
		ends = append(ends, func() error { return <-result })
	}
	// One that comes straight back goes to the end.
	t.ok(holder.Release())
	t.ok(holder.Do(t.Context(), t.serve("again")))
	for _, end := range ends {
		t.ok(end())
	}
	t.wantServed(append(want, "again")...)
	if left := holder.queue.tickets(); len(left) > 0 {
		t.Error("tickets are left:", left)
	}
}

func TestKilledAndCancelledWaitersLeaveTheRestInOrder(tt *testing.T) {
	t := newLockTest(tt)
	input, open, err := os.Pipe()
	t.ok(err)
	defer func() { t.ok(errors.Join(input.Close(), open.Close())) }()
	holder, says := t.process("holder", input)
	_, err = says.ReadString('\n')
	t.ok(err)
	lock := t.lock()
	ctx, cancel := context.WithCancel(t.Context())
	front := t.start(ctx, lock, "cancelled at the front")
	first := t.start(t.Context(), lock, "first")
	waiter, _ := t.process("killed", nil)
	t.awaitQueue(lock, 3)
	behind := t.start(ctx, t.lock(), "cancelled behind")
	second := t.start(t.Context(), t.lock(), "second")

	cancel()
	if a, b := <-front, <-behind; !errors.Is(a, context.Canceled) || !errors.Is(b, context.Canceled) {
		t.Errorf("the cancelled waiters got %v and %v", a, b)
	}
	t.kill(waiter)
	t.awaitQueue(lock, 2)
	t.kill(holder)
	t.ok(errors.Join(<-first, <-second))
	t.wantServed("first", "second")
}

func TestALockExcludesWhileItsQueueIsDeleted(tt *testing.T) {
	t := newLockTest(tt)
	var running sync.WaitGroup
	for range 4 {
		lock := t.lock()
		running.Go(func() {
			for range 25 {
				if err := lock.Do(t.Context(), t.serve("x")); err != nil {
					t.Error(err)
				}
				_ = os.RemoveAll(filepath.Join(t.dir, queuesDir)) // it fails if a ticket comes meanwhile
			}
		})
	}
	running.Wait()
	t.wantServed(slices.Repeat([]string{"x"}, 100)...)
}

func TestASuspendedWaiterIsPassed(tt *testing.T) {
	t := newLockTest(tt)
	lock := t.lock()
	lock.tick = time.Millisecond
	for range 2 {
		_, leave := lock.queue.join()
		defer leave()
	}
	if taken, err := lock.Try(); taken || err != nil {
		t.Fatalf("Try passed the queue: %t, %v", taken, err)
	}
	t.ok(lock.Do(t.Context(), t.serve("later")))
	t.wantServed("later")
}

func TestAWaiterGivesUpOnlyOnAHolderThatDoesNotRun(tt *testing.T) {
	t := newLockTest(tt)
	holder, waiter := t.lock(), t.lock()
	holder.tick, waiter.tick = 200*time.Microsecond, 3*time.Millisecond
	t.ok(holder.Take(t.Context()))
	result := t.start(t.Context(), waiter, "patient")

	// Meanwhile a waiter with twice the patience runs out of it, on a lock whose holder shows no life.
	impatient := holder.journal.NewLock("other")
	impatient.tick = 2 * waiter.tick
	suspended := lockFile(impatient.path, os.O_CREATE)
	t.ok(suspended.Lock())
	if _, gaveUp := errors.AsType[*LockedError](impatient.Take(t.Context())); !gaveUp {
		t.Error("it did not give up")
	}
	t.ok(errors.Join(suspended.Unlock(), holder.Release(), <-result))
	t.wantServed("patient")
}
