package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cce/engine/result"
)

// Status tells what the journal holds, where chats were looked for, and which
// files cannot be read. It reads no chat file.
func (e *Engine) Status(ctx context.Context) (result.Status, error) {
	status := result.Status{Version: e.config.Version, Journal: e.journal.Path()}
	settings, settingsErr := e.captureSettings(ctx)
	windows, windowsErr := e.catalog.Windows(ctx)
	known, knownErr := e.catalog.Files(ctx)
	var err error
	status.Sessions, status.Turns, err = e.catalog.Counts(ctx)
	if err = cmp.Or(settingsErr, errors.Join(windowsErr, knownErr, err)); err != nil {
		return status, err
	}
	status.Capture, status.Windows = settings.Capture, len(windows)
	for _, window := range windows {
		if window.Open() {
			status.Open = append(status.Open, window.Window)
		}
	}
	status.Progress, _ = e.Progress()
	status.Server = e.ServerURL()
	checked := e.lastVerified()
	status.Damage, status.Verified = checked.Damage, checked.At

	scan := e.scan(ctx, settings)
	status.Errors, status.Unreadable = problems(scan.Problems), problems(scan.Unreadable)
	if status.Failure = e.savingFailure(); status.Failure != "" {
		status.Errors = slices.Insert(status.Errors, 0, result.Problem{Path: status.Journal, Message: status.Failure})
	}
	for _, root := range scan.Roots {
		status.Roots = append(status.Roots, result.Root{Path: root.Path, Label: root.Label, Found: root.Found, Files: root.Files, Problem: root.Problem})
	}
	missing, err := e.missingChats(ctx, scan, known, settings.exclusion)
	if err != nil {
		return status, err
	}
	status.Unreadable = append(status.Unreadable, missing...)
	if status.Warnings, err = e.unfinishedWarnings(ctx, known); err != nil {
		return status, err
	}
	e.mu.Lock()
	unopened := e.unopened
	e.mu.Unlock()
	for _, file := range scan.Files {
		if problem := cmp.Or(unopened[file.Path], known[file.Path].Problem); problem != "" {
			status.Errors = append(status.Errors, result.Problem{Path: file.Path, Message: problem})
		} else if last := known[file.Path]; stampOf(last) == file.Stamp {
			status.Warnings = append(status.Warnings, warningsOf(last)...)
		}
	}
	status.Warnings, err = e.addFaults(ctx, status.Warnings, status.Errors)
	for _, offer := range e.scrubOffered() {
		status.Offer = offer.Message
	}
	return status, err
}

// JournalPath returns the journal's folder.
func (e *Engine) JournalPath() string { return e.journal.Path() }
