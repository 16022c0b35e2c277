// Package hook is what an agent runs at the events of a chat. The chat waits for
// it, so it opens neither the catalog nor the index: it appends one line to the
// queue and, at the start of a session, prints context that was prepared before.
package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source/protocol"
)

// Call is one run of the hook.
type Call struct {
	Home string
	// Protocol is that of the agent that the hook was installed for.
	Protocol protocol.Protocol
	// Event and Dir stand in for what stdin leaves out.
	Event, Dir string
	Stdin      io.Reader
	Stdout     io.Writer
	// StartSync starts a detached process that works the queue off.
	StartSync func() error
}

// Run handles one event. It writes one JSON object or nothing. Its error is only
// for the log: a hook that fails would get in the way of the chat.
func Run(ctx context.Context, call Call) (err error) {
	event, own, err := readEvent(call)
	if !own {
		return err
	}
	event.At, event.Folder = chat.TimeOf(time.Now()), cmp.Or(event.Folder, call.Dir)
	store, err := journal.Open(ctx, filepath.Join(call.Home, "journals"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	// The context goes first: a full disk is no reason to hold it back.
	if event.Event == chat.SessionStart {
		err = brief(store, event.Folder, call)
	}
	err = errors.Join(err, store.HookQueue.Enqueue(ctx, event))
	if event.Event != chat.Stop {
		return err
	}
	wanted, wantedErr := store.HookQueue.WantsWorker(ctx)
	if wanted {
		err = errors.Join(err, call.StartSync())
	}
	return errors.Join(err, wantedErr)
}

func brief(store *journal.Journal, folder string, call Call) error {
	var prepared result.Briefings
	text, err := store.Knowledge().Read(result.BriefingsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(text, &prepared)
	}
	briefing := prepared.For(folder)
	if err != nil || briefing == "" {
		return err
	}
	if text, err = call.Protocol.Answer(briefing); err == nil {
		_, err = call.Stdout.Write(append(text, '\n'))
	}
	return err
}
