package engine

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source/raven"
)

// RecordChat durably appends events to one of CCE's own chats, which it begins if need be.
func (e *Engine) RecordChat(ctx context.Context, id string, workspace chat.Workspace, events ...raven.Event) error {
	return e.journal.Locked(context.WithoutCancel(ctx), func() error {
		_, before, err := e.journal.Chat(id)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(bytes.TrimSpace(before)) == 0 {
			events = append([]raven.Event{raven.SessionStart()}, events...)
		}
		lines, err := raven.Encode(before, id, workspace, e.Now(), events)
		if err != nil {
			return err
		}
		return journal.AppendChat(e.journal, id, lines)
	})
}

// RecordHealth keeps a day's health events in one file among CCE's own chats. With no turns, it is no session.
func (e *Engine) RecordHealth(ctx context.Context, checks raven.Checks) error {
	return e.RecordChat(ctx, raven.SessionID(e.Now(), [4]byte{}), chat.Workspace{}, raven.HealthEvent(checks))
}

// ReadChat brings one of CCE's own chats into the catalog and the index, without looking at any other file.
func (e *Engine) ReadChat(ctx context.Context, id string) error {
	path, _, err := e.journal.Chat(id)
	if err != nil {
		return err
	}
	known, err := e.catalog.Files(ctx)
	if err != nil {
		return err
	}
	var report result.Sync
	err = e.ingest(ctx, taskReading, []job{e.takeJob(offer{File: discover.File{Path: path}, before: known[path]})}, &report)
	if err != nil {
		return err
	}
	return e.finishReading(ctx, &report)
}

func (e *Engine) isOwnChat(path string) bool { return strings.HasPrefix(path, e.journal.ChatsPath()) }

// echoMarks also writes a new tag or action on one of CCE's own chats into that
// chat's file, so that the file is whole to its other readers.
func (e *Engine) echoMarks(ctx context.Context, marks []chat.Mark) error {
	for _, mark := range marks {
		event, wanted := raven.EventOf(mark)
		if !wanted {
			continue
		}
		_, _, err := e.journal.Chat(mark.Session)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		session, summaryErr := e.catalog.Summary(ctx, mark.Session)
		if err = errors.Join(err, summaryErr); err == nil && session != nil {
			err = e.RecordChat(ctx, mark.Session, session.Workspace, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
