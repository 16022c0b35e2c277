// Package ingest is the way in, from a changed source to committed turns: sync, watch and import.
// Every file goes down one line, which Syncer.SyncFiles begins:
//
//	find            Syncer.Scan          find.go
//	unchanged?      Syncer.changedFiles  sync.go
//	excluded?       Exclusion.decide     exclusion.go; asked again when parsing has told the folder
//	copy and parse  Reader.read          read.go; in one pass, on several cores, with no lock
//	                Reader.readDocument  read_document.go; for each changed chat that a database lists (stores.go)
//	commit          Pipeline.commit      commit.go; a batch at a time, to the journal
//	merge           derivation.run       merge.go; from the archive into the catalog
package ingest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/indexer"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// Syncer finds the files that have changed, and has them read.
type Syncer struct {
	Home     *home.Home
	Activity *activity.Tracker
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Scanner  *discover.Scanner
	Store    *store.Store
	Server   *store.Server
	Indexer  *indexer.Indexer
	Rules    *Rules
	Reader   *Reader
	Pipeline *Pipeline
	// The services above it are called through these.
	Forget interface {
		MarkForkedTurns(context.Context, []discover.File) error
		WithholdForkedTurns(context.Context) error
		FinishPurges(context.Context) error
	}
	Scrubber interface {
		RemoveRepeats(context.Context) error
		Remind(context.Context) ([]result.Problem, error)
	}
	Redactions interface{ Apply(context.Context) error }
	Updater    interface{ UpdateAll(context.Context) error }
	Identities interface {
		Note(ctx context.Context, chatsChanged bool) error
	}
	Knowledge interface {
		// Refresh follows a sync, with the hook events that it processed. What goes wrong in it is a warning.
		Refresh(context.Context, []chat.HookEvent) []result.Problem
		// Watched lists the files and folders whose change calls for a Refresh.
		Watched() []string
	}

	mu       sync.Mutex
	lastScan *discover.Scan
	unopened map[string]string
}

// Sync reads the chat files that are new or have changed. It returns once their
// turns are durable and searchable. A file that cannot be read is reported in
// the result, and costs no other.
func (s *Syncer) Sync(ctx context.Context) (result.Sync, error) {
	report, err := s.sync(ctx, EveryFile)
	if err == nil {
		err = s.reportUnfinished(ctx, &report)
	}
	if err == nil {
		report.Warnings, err = s.AddFaults(ctx, report.Warnings, report.Errors)
	}
	return report, err
}

// SyncAndTell is Sync for a caller that shows the result to the user, who then knows of its new agents.
func (s *Syncer) SyncAndTell(ctx context.Context) (result.Sync, error) {
	report, err := s.Sync(ctx)
	if err == nil {
		report.NewAgents, err = s.NewAgents().Tell(ctx)
	}
	return report, err
}

// sync is Sync for those of the changed files that are wanted.
func (s *Syncer) sync(ctx context.Context, wanted func(discover.File) bool) (result.Sync, error) {
	if err := s.Store.CatchUpIfDue(ctx); err != nil {
		return result.Sync{}, err
	}
	backlog, err := s.Journal.HookQueue.Backlog(ctx)
	if err != nil {
		return result.Sync{}, err
	}
	report, scan, err := s.SyncFiles(ctx, wanted)
	if err == nil {
		err = s.processHookQueue(ctx, &backlog, scan, &report)
	}
	if err != nil {
		return report, err
	}
	s.mu.Lock()
	s.unopened = map[string]string{}
	for _, problem := range report.Errors {
		s.unopened[problem.Path] = problem.Message
	}
	s.mu.Unlock()
	if err := s.Store.RetryLater(ctx, s.Forget.MarkForkedTurns(ctx, scan.Files)); err != nil {
		return report, err
	}
	if err := s.FinishReading(ctx, &report); err != nil {
		return report, err
	}
	if err := s.Identities.Note(ctx, len(report.Sessions) > 0); err != nil {
		return report, err
	}
	notice, err := s.Scrubber.Remind(ctx)
	report.Warnings = append(report.Warnings, notice...)
	if err != nil {
		return report, err
	}
	report.Warnings = append(report.Warnings, s.Knowledge.Refresh(ctx, backlog.Events)...)
	return report, nil
}

// FinishReading amends the windows, and makes what changed searchable.
func (s *Syncer) FinishReading(ctx context.Context, report *result.Sync) error {
	if err := s.Store.RetryLater(ctx,
		errors.Join(s.Scrubber.RemoveRepeats(ctx), s.Forget.WithholdForkedTurns(ctx), s.Redactions.Apply(ctx), s.Forget.FinishPurges(ctx)),
	); err != nil {
		return err
	}
	updateErr := s.Updater.UpdateAll(ctx)
	if err := s.Store.RetryLater(ctx, updateErr); err != nil {
		return err
	}
	if updateErr != nil {
		report.Warnings = append(report.Warnings,
			result.Problem{Path: s.Store.JournalPath(), Message: "a window could not be amended yet: " + updateErr.Error()})
	}
	if len(report.Sessions) == 0 {
		return nil
	}
	return s.Indexer.Refresh(ctx)
}

// EveryFile wants every file.
func EveryFile(discover.File) bool { return true }

// SyncFiles scans, and reads those of the changed files that are wanted.
func (s *Syncer) SyncFiles(ctx context.Context, wanted func(discover.File) bool) (report result.Sync, scan discover.Scan, err error) {
	settings, err := s.Rules.CaptureSettings(ctx)
	if err != nil {
		return report, scan, err
	}
	defer func() { err = cmp.Or(err, s.Rules.saveExclusion(ctx, settings.Exclusion)) }()
	if err := s.excludeHookSessions(ctx, settings); err != nil {
		return report, scan, err
	}
	scan = s.Scan(ctx, settings)
	known, err := s.Catalog.Files.All(ctx)
	if err != nil {
		return report, scan, err
	}
	policy, err := s.Rules.CapturePolicy(ctx, settings)
	if err != nil {
		return report, scan, err
	}
	report.Files, report.Errors, report.Unreadable = len(scan.Files), slices.Clone(scan.Problems), slices.Clone(scan.Unreadable)
	chats, bundles, stillThere := s.changedFiles(scan, known, policy, wanted, &report)
	noteAgents, err := s.NewAgents().watch(ctx)
	if err != nil {
		return report, scan, err
	}
	report.Agents = map[string]bool{}
	defer func() { err = cmp.Or(err, noteAgents(report.Agents)) }()
	// Titles follow their sessions, since where those went decides what becomes of them.
	for _, jobs := range [][]Job{chats, bundles} {
		if err := s.Pipeline.Run(ctx, activity.TaskReading, jobs, &report); err != nil {
			return report, scan, err
		}
	}
	read, documents, err := s.syncStores(ctx, scan, known, policy, wanted, &report)
	if err != nil {
		return report, scan, err
	}
	read, stillThere = read+len(chats)+len(bundles), stillThere+documents
	if read > 0 {
		if err := s.mendArchives(ctx, scan, policy, &report); err != nil {
			return report, scan, err
		}
	}
	if len(report.Sessions) > 0 {
		s.Home.Log.Write(ctx, slog.LevelInfo, logs.Sync, "synced",
			"files_read", read, "sessions_changed", len(report.Sessions), "errors", len(report.Errors))
	}
	if stillThere < len(known) {
		err = s.noteGone(ctx, known, scan)
	}
	return report, scan, err
}

// changedFiles returns the jobs of reading the wanted files that have changed, and reports
// the unchanged ones as they were last found. It also counts the known files that the scan has.
func (s *Syncer) changedFiles(
	scan discover.Scan, known map[string]catalog.File, policy Policy, wanted func(discover.File) bool, report *result.Sync,
) (chats, bundles []Job, stillThere int) {
	var stores []sourceFile
	for i := range scan.Files {
		file := &scan.Files[i]
		last, isKnown := known[file.Path]
		// Roots that overlap list a file twice, side by side.
		if isKnown && (i == 0 || scan.Files[i-1].Path != file.Path) {
			stillThere++
		}
		switch {
		case file.Store:
		case !policy.UpToDate(last, *file) && source.IsBundle(file.Path):
			stores = append(stores, sourceFile{File: *file, before: last, policy: policy})
		case !policy.UpToDate(last, *file):
			if wanted(*file) {
				chats = append(chats, s.Reader.jobFor(sourceFile{File: *file, before: last, policy: policy}))
			}
		default:
			reportUnchanged(last, report)
		}
	}
	// Whether a store is wanted can depend on the chats that were.
	for _, file := range stores {
		if wanted(file.File) {
			bundles = append(bundles, s.Reader.jobFor(file))
		}
	}
	return chats, bundles, stillThere
}

// reportUnchanged reports a file as it was last found.
func reportUnchanged(last catalog.File, report *result.Sync) {
	if last.Problem != "" {
		report.Errors = append(report.Errors, result.Problem{Path: last.Path, Message: last.Problem})
	} else {
		report.Good, report.Warnings = report.Good+1, append(report.Warnings, WarningsOf(last)...)
	}
}

// mendArchives reads afresh the files whose archived copy has turned out to be
// damaged. Their sessions would be missing until the next sync, and lost if the
// editor dropped the file before then.
func (s *Syncer) mendArchives(ctx context.Context, scan discover.Scan, policy Policy, report *result.Sync) error {
	if found, err := s.Catalog.Files.AnyBroken(ctx); !found {
		return err
	}
	known, err := s.Catalog.Files.All(ctx)
	if err != nil {
		return err
	}
	broken := map[string]bool{}
	for path, file := range known {
		if file.Status == catalog.Broken {
			broken[discover.FileOf(path)] = true
		}
	}
	var jobs []Job
	var listings []*listing
	for _, file := range scan.Files {
		src := sourceFile{File: file, before: known[file.Path], policy: policy}
		switch {
		case !broken[file.Path]:
		case !file.Store:
			jobs = append(jobs, s.Reader.jobFor(src))
		default:
			l := list(ctx, src, known)
			listings = append(listings, l)
			for _, d := range l.documents {
				if d.before.Status == catalog.Broken {
					jobs = append(jobs, l.jobFor(s.Reader, d))
				}
			}
		}
	}
	return errors.Join(s.Pipeline.Run(ctx, activity.TaskReading, jobs, report), closeAll(listings))
}

// StampOf returns the stamp that a file had when it was last read.
func StampOf(file catalog.File) discover.Stamp {
	return discover.Stamp{Size: file.Size, ModTime: file.ModTime}
}

// Unopened returns the errors of the last sync, by path. Those of files that could not be opened are stored nowhere else.
func (s *Syncer) Unopened() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unopened
}
