package journal

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/textfile"
)

// HookQueue keeps the hooks' events until a sync has processed them.
type HookQueue struct {
	journal   *Journal
	root      textfile.Root
	reader    *fileReader
	writer    *Checksums
	queueLock *Lock
}

// The hook queue has a lock of its own, which its methods take themselves, so that
// a hook never waits for a sync.
const (
	queueFile      = "hook-queue.jsonl"
	queueStateFile = "hook-queue.json"
	// trimQueueAt is the size past which what has been processed is cut away.
	trimQueueAt = 64 << 10
)

type queueState struct {
	// Offset is how many bytes of the queue have been processed.
	Offset   int       `json:"offset"`
	LastSeen chat.Time `json:"last_seen"`
}

// Backlog is the events that have yet to be processed.
type Backlog struct {
	Events []chat.HookEvent
	// Unreadable counts the lines that were no event.
	Unreadable int
	// LastSeen is the time of the latest event ever queued.
	LastSeen chat.Time

	from  int
	lines []byte
}

// Path returns the path of the hook queue.
func (s *HookQueue) Path() string { return s.journal.Path(queueFile) }

// Enqueue durably appends an event to the hook queue.
func (s *HookQueue) Enqueue(ctx context.Context, event chat.HookEvent) error {
	return s.queueLock.Do(ctx, func() error { return appendLines(s.journal, queueFile, []chat.HookEvent{event}) })
}

// readQueue starts over if the offset is damaged or does not fit: processing an event twice does no harm.
func (s *HookQueue) readQueue() (queue []byte, state queueState, err error) {
	if queue, err = s.reader.readFile(queueFile); err == nil || errors.Is(err, fs.ErrNotExist) {
		queue, err = decode(queue)
	}
	if s.reader.readJSON(queueStateFile, &state) != nil || state.Offset <= 0 || state.Offset > len(queue) || queue[state.Offset-1] != '\n' {
		state.Offset = 0
	}
	return queue, state, err
}

// Backlog returns the whole lines of the queue that follow the committed offset.
func (s *HookQueue) Backlog(ctx context.Context) (backlog Backlog, err error) {
	err = s.queueLock.Do(ctx, func() error {
		backlog, err = s.backlog()
		return err
	})
	return backlog, err
}

func (s *HookQueue) backlog() (Backlog, error) {
	queue, state, err := s.readQueue()
	rest := queue[state.Offset:]
	backlog := Backlog{LastSeen: state.LastSeen, from: state.Offset, lines: rest[:bytes.LastIndexByte(rest, '\n')+1]}
	for line := range bytes.Lines(backlog.lines) {
		var event chat.HookEvent
		if json.Unmarshal(line, &event, encoding) == nil && event.Event != "" {
			backlog.Events, backlog.LastSeen = append(backlog.Events, event), max(backlog.LastSeen, event.At)
		} else if len(bytes.TrimSpace(line)) > 0 {
			backlog.Unreadable++
		}
	}
	return backlog, err
}

// MarkProcessed moves the offset past a backlog, unless another process already has, and trims the queue.
func (s *HookQueue) MarkProcessed(ctx context.Context, backlog Backlog) error {
	if len(backlog.lines) == 0 {
		return nil
	}
	return s.queueLock.Do(ctx, func() error {
		queue, state, err := s.readQueue()
		if err != nil || state.Offset != backlog.from || !bytes.HasPrefix(queue[state.Offset:], backlog.lines) {
			return err
		}
		end := state.Offset + len(backlog.lines)
		if end < trimQueueAt {
			return s.writer.writeJSON(queueStateFile, queueState{end, backlog.LastSeen})
		}
		// The offset goes first, so that a crash repeats events rather than skips them.
		if err := s.writer.writeJSON(queueStateFile, queueState{0, backlog.LastSeen}); err != nil {
			return err
		}
		return s.writer.writeFiles(map[string][]byte{queueFile: append([]byte{}, queue[end:]...)})
	})
}

const (
	// startingFile is there from when a hook decides to start a worker until that ends.
	startingFile = cacheDir + "/worker-starting"
	// startPatience is how long a worker gets to take its lock.
	startPatience = 20 * time.Second
)

// WantsWorker reports whether the caller should start a process that calls Work:
// no server or worker is running, and no other caller has just been told so.
func (s *HookQueue) WantsWorker(ctx context.Context) (wanted bool, err error) {
	err = s.queueLock.Do(ctx, func() error {
		if info, err := s.root.Stat(startingFile); err == nil && time.Since(info.ModTime()).Abs() < startPatience {
			return nil
		}
		for _, name := range []string{ServerLock, workerLock} {
			if held, err := s.journal.NewLock(name).Held(); held || err != nil {
				return err
			}
		}
		wanted = true
		return s.root.WriteFile(startingFile, []byte(time.Now().String()), fileMode)
	})
	return wanted, err
}

// Work calls sync until no event is left in the queue, as the journal's one worker.
func (s *HookQueue) Work(ctx context.Context, sync func() error) error {
	worker, working := s.journal.NewLock(workerLock), false
	err := s.queueLock.Do(ctx, func() (err error) {
		working, err = worker.Try()
		return err
	})
	for working {
		syncErr := sync()
		// Leaving under the queue's lock means that a later event starts another worker.
		err = s.queueLock.Do(context.WithoutCancel(ctx), func() error {
			backlog, err := s.backlog()
			if err == nil && syncErr == nil && len(backlog.lines) > 0 {
				return nil
			}
			working = false
			return errors.Join(syncErr, err, s.root.RemoveAll(startingFile), worker.Release())
		})
		if err != nil && working {
			return errors.Join(err, worker.Release())
		}
	}
	return err
}
