package engine

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/result"
)

// workOff acts on hook events that were queued before a scan, whose files have
// since been read. What is left is their transcripts that lie under no root, and their folders.
// It takes the events of excluded sessions out of backlog.
func (e *Engine) workOff(ctx context.Context, backlog *journal.Backlog, scan discover.Scan, report *result.Sync) error {
	if backlog.Unreadable > 0 {
		e.log.Write(ctx, slog.LevelWarn, logs.Hook, "passed over lines of the hook queue that are no events", "lines", backlog.Unreadable)
	}
	if len(backlog.Cues) > 0 {
		settings, err := e.captureSettings(ctx)
		if err == nil {
			backlog.Cues = slices.DeleteFunc(backlog.Cues, func(cue chat.Cue) bool { return isExcluded(cue, scan, settings.exclusion) })
			err = cmp.Or(e.readCued(ctx, backlog.Cues, scan, settings, report), e.saveExclusion(ctx, settings.exclusion))
		}
		if err == nil {
			err = e.placeCued(ctx, backlog.Cues)
		}
		if err != nil {
			return err
		}
	}
	return e.journal.WorkedOff(ctx, *backlog)
}

// excludeCued keeps out the sessions that a hook has seen at work in an excluded folder,
// which their own files may not name.
func (e *Engine) excludeCued(ctx context.Context, settings captureSettings) error {
	if len(settings.Exclude) == 0 {
		return nil
	}
	backlog, err := e.journal.Backlog(ctx)
	for _, cue := range backlog.Cues {
		folder := e.cuedWorkspace(cue).Path
		settings.exclusion.remember(cue.Session, folder)
		if cue.Transcript != "" {
			settings.exclusion.remember(discover.SessionIDOf(cue.Transcript), folder)
		}
	}
	return err
}

func isExcluded(cue chat.Cue, scan discover.Scan, x *exclusion) bool {
	_, inExcludedWorkspace := scan.Excluded[cue.Session]
	return inExcludedWorkspace || x.keepsOut(cue.Session, chat.Workspace{})
}

// cuedWorkspace has no key if the event names no folder. With none open, VS Code gives the user's home.
func (e *Engine) cuedWorkspace(cue chat.Cue) (workspace chat.Workspace) {
	if filepath.IsAbs(cue.Folder) && chat.NormalPath(cue.Folder) != chat.NormalPath(e.config.Env.Home()) {
		// A fault in the folder's own settings leaves it its usual key.
		workspace, _ = e.scanner.WorkspaceAt(filepath.Clean(cue.Folder))
	}
	return workspace
}

func (e *Engine) readCued(ctx context.Context, cues []chat.Cue, scan discover.Scan, settings captureSettings, report *result.Sync) error {
	known, err := e.catalog.Files(ctx)
	if err != nil {
		return err
	}
	policy, err := e.capturePolicy(ctx, settings)
	if err != nil {
		return err
	}
	// Windows spells one path with a drive letter in either case.
	offered := make(map[string]bool, len(scan.Files))
	for _, file := range scan.Files {
		offered[chat.NormalPath(file.Path)] = true
	}
	var jobs []job
	for _, cue := range slices.Backward(cues) {
		file := discover.File{Path: filepath.Clean(cue.Transcript), Workspace: e.cuedWorkspace(cue)}
		if offered[chat.NormalPath(file.Path)] || !filepath.IsAbs(file.Path) || !discover.IsChatName(file.Path) {
			continue
		}
		offered[chat.NormalPath(file.Path)] = true
		if stored, inStorage := e.scanner.WorkspaceOfFile(file.Path); inStorage {
			file.Workspace = stored
		}
		// A transcript may not have been written yet, or may have been rotated away.
		if file.Stamp, err = discover.StampOf(file.Path); err == nil && !policy.upToDate(known[file.Path], file) {
			jobs = append(jobs, e.takeJob(offer{File: file, before: known[file.Path], policy: policy, cued: true}))
		}
	}
	report.Files += len(jobs)
	return e.ingest(ctx, taskReading, jobs, report)
}

// placeCued gives a folder to the sessions whose own files name none.
func (e *Engine) placeCued(ctx context.Context, cues []chat.Cue) error {
	var marks []chat.Mark
	seen := map[string]bool{}
	for _, cue := range cues {
		workspace := e.cuedWorkspace(cue)
		if workspace.Key == "" || seen[cue.Session] {
			continue
		}
		seen[cue.Session] = true
		session, err := e.catalog.Summary(ctx, cue.Session)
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
	return e.addMarks(ctx, marks...)
}
