package ingest

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/result"
	"cce/engine/source"
)

// processHookQueue acts on hook events that were queued before a scan, whose files have
// since been read. What is left is their transcripts that lie under no root, and their folders.
// It removes the events of excluded sessions from backlog.
func (s *Syncer) processHookQueue(ctx context.Context, backlog *journal.Backlog, scan discover.Scan, report *result.Sync) error {
	if backlog.Unreadable > 0 {
		s.Home.Log.Write(ctx, slog.LevelWarn, logs.Hook,
			"passed over lines of the hook queue that are no events", "lines", backlog.Unreadable)
	}
	if len(backlog.Events) > 0 {
		settings, err := s.Rules.CaptureSettings(ctx)
		if err == nil {
			backlog.Events = slices.DeleteFunc(backlog.Events, func(event chat.HookEvent) bool {
				return isExcluded(event, scan, settings.Exclusion)
			})
			err = cmp.Or(s.readHookFiles(ctx, backlog.Events, scan, settings, report), s.Rules.saveExclusion(ctx, settings.Exclusion))
		}
		if err == nil {
			err = s.placeHookSessions(ctx, backlog.Events)
		}
		if err != nil {
			return err
		}
	}
	return s.Journal.HookQueue.MarkProcessed(ctx, *backlog)
}

// excludeHookSessions keeps out the sessions that a hook has seen at work in an excluded folder,
// which their own files may not name.
func (s *Syncer) excludeHookSessions(ctx context.Context, settings Settings) error {
	if len(settings.Exclude) == 0 {
		return nil
	}
	backlog, err := s.Journal.HookQueue.Backlog(ctx)
	for _, event := range backlog.Events {
		folder := s.hookWorkspace(event).Path
		settings.Exclusion.remember(event.Session, folder)
		if event.Transcript != "" {
			settings.Exclusion.remember(source.SessionIDOf(event.Transcript), folder)
		}
	}
	return err
}

func isExcluded(event chat.HookEvent, scan discover.Scan, x *Exclusion) bool {
	_, inExcludedWorkspace := scan.Excluded[event.Session]
	return inExcludedWorkspace || x.KeepsOut(event.Session, chat.Workspace{})
}

// hookWorkspace has no key if the event names no folder. With none open, VS Code gives the user's home.
func (s *Syncer) hookWorkspace(event chat.HookEvent) (workspace chat.Workspace) {
	if filepath.IsAbs(event.Folder) && chat.NormalPath(event.Folder) != chat.NormalPath(s.Home.Config.Env.Home()) {
		// A fault in the folder's own settings leaves it its usual key.
		workspace, _ = s.Scanner.WorkspaceAt(filepath.Clean(event.Folder))
	}
	return workspace
}

func (s *Syncer) readHookFiles(ctx context.Context, events []chat.HookEvent,
	scan discover.Scan, settings Settings, report *result.Sync) error {
	known, err := s.Catalog.Files.All(ctx)
	if err != nil {
		return err
	}
	policy, err := s.Rules.CapturePolicy(ctx, settings)
	if err != nil {
		return err
	}
	// Windows spells one path with a drive letter in either case.
	listed := make(map[string]bool, len(scan.Files))
	for _, file := range scan.Files {
		listed[chat.NormalPath(file.Path)] = true
	}
	var jobs []Job
	for _, event := range slices.Backward(events) {
		file := discover.File{Path: filepath.Clean(event.Transcript), Workspace: s.hookWorkspace(event)}
		if listed[chat.NormalPath(file.Path)] || !filepath.IsAbs(file.Path) || !discover.IsChatName(file.Path) {
			continue
		}
		listed[chat.NormalPath(file.Path)] = true
		if stored, inStorage := source.WorkspaceOfFile(s.Scanner, file.Path); inStorage {
			file.Workspace = stored
		}
		// A transcript may not have been written yet, or may have been rotated away.
		if file.Stamp, err = discover.StampOf(file.Path); err == nil && !policy.UpToDate(known[file.Path], file) {
			jobs = append(jobs, s.Reader.jobFor(sourceFile{File: file, before: known[file.Path], policy: policy, fromHook: true}))
		}
	}
	report.Files += len(jobs)
	return s.Pipeline.Run(ctx, activity.TaskReading, jobs, report)
}

// placeHookSessions gives a folder to the sessions whose own files name none.
func (s *Syncer) placeHookSessions(ctx context.Context, events []chat.HookEvent) error {
	var marks []chat.Mark
	seen := map[string]bool{}
	for _, event := range events {
		workspace := s.hookWorkspace(event)
		if workspace.Key == "" || seen[event.Session] {
			continue
		}
		seen[event.Session] = true
		session, err := s.Catalog.Sessions.Summary(ctx, event.Session)
		if err != nil {
			return err
		}
		if session != nil && session.Workspace.Path == "" {
			marks = append(marks, chat.Mark{Kind: chat.FolderMark, Session: session.ID, Workspaces: []chat.Workspace{workspace}})
		}
	}
	if marks == nil {
		return nil
	}
	return s.Store.AddMarks(ctx, marks)
}
