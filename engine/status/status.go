// Package status reports on the journal and its sources.
package status

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/forget"
	"cce/engine/home"
	"cce/engine/indexer"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/login"
	"cce/engine/repair"
	"cce/engine/result"
	"cce/engine/store"
)

// Service tells what the journal holds, and how far it is behind its sources.
type Service struct {
	Home     *home.Home
	Activity *activity.Tracker
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Store    *store.Store
	Server   *store.Server
	Indexer  *indexer.Indexer
	Rules    *ingest.Rules
	Syncer   *ingest.Syncer
	OwnChats *ingest.OwnChats
	Scrubber *forget.Scrubber
	Repair   *repair.Service
}

// Get tells what the journal holds, where chats were looked for, and which
// files cannot be read. It reads no chat file.
func (s *Service) Get(ctx context.Context) (result.Status, error) {
	status := result.Status{Version: s.Home.Config.Version, Journal: s.Journal.Path()}
	settings, settingsErr := s.Rules.CaptureSettings(ctx)
	windows, windowsErr := s.Catalog.Windows.All(ctx)
	known, knownErr := s.Catalog.Files.All(ctx)
	var err error
	status.Sessions, status.Turns, err = s.Catalog.Sessions.Counts(ctx)
	if err = cmp.Or(settingsErr, errors.Join(windowsErr, knownErr, err)); err != nil {
		return status, err
	}
	status.Capture, status.Windows = settings.Capture, len(windows)
	for _, window := range windows {
		if window.Open() {
			status.Open = append(status.Open, window.Window)
		}
	}
	status.Progress, _ = s.Activity.Progress()
	status.Server = s.Server.URL()
	if entry := login.Of(s.Home.Config.Env); entry.Has("--home", s.Home.Config.Home) {
		status.Login = entry.Path
	}
	checked := s.Repair.LastVerified()
	status.Damage, status.Verified = checked.Damage, checked.At

	scan := s.Syncer.Scan(ctx, settings)
	status.Errors, status.Unreadable = slices.Clone(scan.Problems), slices.Clone(scan.Unreadable)
	if status.Failure = s.savingFailure(); status.Failure != "" {
		status.Errors = slices.Insert(status.Errors, 0, result.Problem{Path: status.Journal, Message: status.Failure})
	}
	for _, root := range scan.Roots {
		status.Roots = append(status.Roots,
			result.Root{Path: root.Path, Label: root.Label, Found: root.Found, Files: root.Files, Problem: root.Problem})
	}
	if status.Agents, err = s.agents(ctx, settings.Settings, scan.Roots); err != nil {
		return status, err
	}
	missing, err := s.missingChats(ctx, scan, known, settings.Exclusion)
	if err != nil {
		return status, err
	}
	status.Unreadable = append(status.Unreadable, missing...)
	if status.Warnings, err = s.Syncer.UnfinishedWarnings(ctx, known); err != nil {
		return status, err
	}
	unopened, documents := s.Syncer.Unopened(), ingest.DocumentsIn(known)
	for _, file := range scan.Files {
		for _, document := range documents[file.Path] {
			if document.Problem != "" {
				status.Errors = append(status.Errors, result.Problem{Path: document.Path, Message: document.Problem})
			}
			status.Warnings = append(status.Warnings, ingest.WarningsOf(document)...)
		}
		if problem := cmp.Or(unopened[file.Path], known[file.Path].Problem); problem != "" {
			status.Errors = append(status.Errors, result.Problem{Path: file.Path, Message: problem})
		} else if last := known[file.Path]; ingest.StampOf(last) == file.Stamp {
			status.Warnings = append(status.Warnings, ingest.WarningsOf(last)...)
		}
	}
	status.Warnings, err = s.Syncer.AddFaults(ctx, status.Warnings, status.Errors)
	for _, reminder := range s.Scrubber.Reminder() {
		status.ScrubReminder = reminder.Message
	}
	return status, err
}

// savingFailure says why chats are not being saved, if they are not.
func (s *Service) savingFailure() string {
	if err := s.Store.CheckSaving(); err != nil {
		return err.Error()
	}
	_, failure := s.Activity.Progress()
	return failure
}
