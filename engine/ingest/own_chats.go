package ingest

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source/raven"
)

// OwnChats writes the chats that CCE itself holds, and has them read like any other.
type OwnChats struct {
	Home     *home.Home
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Reader   *Reader
	Pipeline *Pipeline
	Syncer   *Syncer
}

// Record durably appends events to one of CCE's own chats, which it begins if need be.
func (c *OwnChats) Record(ctx context.Context, id string, workspace chat.Workspace, events ...raven.Event) error {
	return c.Journal.Locked(context.WithoutCancel(ctx), func() error {
		_, before, err := c.Journal.Chats.Get(id)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(bytes.TrimSpace(before)) == 0 {
			events = append([]raven.Event{raven.SessionStart()}, events...)
		}
		lines, err := raven.Encode(before, id, workspace, c.Home.Now(), events)
		if err != nil {
			return err
		}
		return journal.AppendChat(c.Journal, id, lines)
	})
}

// RecordHealth keeps a day's health events in one file among CCE's own chats. With no turns, it is no session.
func (c *OwnChats) RecordHealth(ctx context.Context, checks raven.Checks) error {
	return c.Record(ctx, raven.SessionID(c.Home.Now(), [4]byte{}), chat.Workspace{}, raven.HealthEvent(checks))
}

// Read brings one of CCE's own chats into the catalog and the index, without looking at any other file.
func (c *OwnChats) Read(ctx context.Context, id string) error {
	path, _, err := c.Journal.Chats.Get(id)
	if err != nil {
		return err
	}
	known, err := c.Catalog.Files.All(ctx)
	if err != nil {
		return err
	}
	var report result.Sync
	err = c.Pipeline.Run(ctx, activity.TaskReading,
		[]Job{c.Reader.jobFor(sourceFile{File: discover.File{Path: path}, before: known[path]})}, &report)
	if err != nil {
		return err
	}
	return c.Syncer.FinishReading(ctx, &report)
}

// Owns reports whether path is one of CCE's own chats.
func (c *OwnChats) Owns(path string) bool { return strings.HasPrefix(path, c.Journal.Chats.Path()) }
