package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"

	"cce/engine/catalog"
	"cce/engine/discover"
	"cce/engine/logs"
	"cce/engine/result"
	"cce/engine/source"
)

// Sync reads the chat files that are new or have changed. It returns once their
// turns are durable and searchable. A file that cannot be read is reported in
// the result, and costs no other.
func (e *Engine) Sync(ctx context.Context) (result.Sync, error) {
	report, err := e.sync(ctx, everyFile)
	if err == nil {
		err = e.reportUnfinished(ctx, &report)
	}
	if err == nil {
		report.Warnings, err = e.addFaults(ctx, report.Warnings, report.Errors)
	}
	return report, err
}

// sync is Sync for those of the changed files that are wanted.
func (e *Engine) sync(ctx context.Context, wanted func(discover.File) bool) (result.Sync, error) {
	if err := e.catchUpIfDue(ctx); err != nil {
		return result.Sync{}, err
	}
	backlog, err := e.journal.Backlog(ctx)
	if err != nil {
		return result.Sync{}, err
	}
	report, scan, err := e.syncFiles(ctx, wanted)
	if err == nil {
		err = e.workOff(ctx, &backlog, scan, &report)
	}
	if err != nil {
		return report, err
	}
	e.mu.Lock()
	e.unopened = map[string]string{}
	for _, problem := range report.Errors {
		e.unopened[problem.Path] = problem.Message
	}
	e.mu.Unlock()
	if err := e.putOff(ctx, e.markForkedTurns(ctx, scan.Files)); err != nil {
		return report, err
	}
	if err := e.finishReading(ctx, &report); err != nil {
		return report, err
	}
	offer, err := e.offerScrub(ctx)
	if report.Warnings = append(report.Warnings, offer...); err != nil {
		return report, err
	}
	report.Warnings = append(report.Warnings, e.extension.Refresh(ctx, backlog.Cues)...)
	return report, nil
}

// finishReading amends the windows, and makes what changed searchable.
func (e *Engine) finishReading(ctx context.Context, report *result.Sync) error {
	if err := e.putOff(ctx, errors.Join(e.removeRepeats(ctx), e.withholdForkedTurns(ctx), e.finishPurges(ctx))); err != nil {
		return err
	}
	unsettled := e.settleWindows(ctx)
	if err := e.putOff(ctx, unsettled); err != nil {
		return err
	}
	if unsettled != nil {
		report.Warnings = append(report.Warnings, result.Problem{Path: e.JournalPath(), Message: "a window could not be amended yet: " + unsettled.Error()})
	}
	if len(report.Sessions) == 0 {
		return nil
	}
	return e.RefreshIndex(ctx)
}

func everyFile(discover.File) bool { return true }

// syncFiles scans, and reads those of the changed files that are wanted.
func (e *Engine) syncFiles(ctx context.Context, wanted func(discover.File) bool) (report result.Sync, scan discover.Scan, err error) {
	settings, err := e.captureSettings(ctx)
	if err != nil {
		return report, scan, err
	}
	defer func() { err = cmp.Or(err, e.saveExclusion(ctx, settings.exclusion)) }()
	if err := e.excludeCued(ctx, settings); err != nil {
		return report, scan, err
	}
	scan = e.scan(ctx, settings)
	known, err := e.catalog.Files(ctx)
	if err != nil {
		return report, scan, err
	}
	policy, err := e.capturePolicy(ctx, settings)
	if err != nil {
		return report, scan, err
	}
	report.Files, report.Errors, report.Unreadable = len(scan.Files), problems(scan.Problems), problems(scan.Unreadable)
	var jobs, titleJobs []job
	var bundles []offer
	stillThere := 0
	for i := range scan.Files {
		file := &scan.Files[i]
		last, isKnown := known[file.Path]
		// Roots that overlap list a file twice, side by side.
		if isKnown && (i == 0 || scan.Files[i-1].Path != file.Path) {
			stillThere++
		}
		switch {
		case !policy.upToDate(last, *file) && source.IsBundle(file.Path):
			bundles = append(bundles, offer{File: *file, before: last, policy: policy})
		case !policy.upToDate(last, *file):
			if wanted(*file) {
				jobs = append(jobs, e.takeJob(offer{File: *file, before: last, policy: policy}))
			}
		case last.Problem != "":
			report.Errors = append(report.Errors, result.Problem{Path: file.Path, Message: last.Problem})
		default:
			report.Good, report.Warnings = report.Good+1, append(report.Warnings, warningsOf(last)...)
		}
	}
	// Titles follow their sessions, since where those went decides what becomes of them.
	for _, bundle := range bundles {
		if wanted(bundle.File) {
			titleJobs = append(titleJobs, e.takeJob(bundle))
		}
	}
	for _, round := range [][]job{jobs, titleJobs} {
		if err := e.ingest(ctx, taskReading, round, &report); err != nil {
			return report, scan, err
		}
	}
	if len(jobs)+len(titleJobs) > 0 {
		if err := e.mendArchives(ctx, scan, policy, &report); err != nil {
			return report, scan, err
		}
	}
	if len(report.Sessions) > 0 {
		e.log.Write(ctx, slog.LevelInfo, logs.Sync, "synced", "files_read", len(jobs)+len(titleJobs), "sessions_changed", len(report.Sessions), "errors", len(report.Errors))
	}
	if stillThere < len(known) {
		err = e.noteGone(ctx, known, scan)
	}
	return report, scan, err
}

// takeJob returns the job of reading one file.
func (e *Engine) takeJob(o offer) job {
	return func(ctx context.Context) (intake, error) { return e.take(ctx, o) }
}

// mendArchives reads afresh the files whose archived copy has turned out to be
// damaged. Their sessions would be missing until the next sync, and lost if the
// editor dropped the file before then.
func (e *Engine) mendArchives(ctx context.Context, scan discover.Scan, policy policy, report *result.Sync) error {
	known, err := e.catalog.Files(ctx)
	if err != nil {
		return err
	}
	broken := map[string]catalog.File{}
	for path, file := range known {
		if file.Status == catalog.Broken {
			broken[path] = file
		}
	}
	var jobs []job
	for _, file := range scan.Files {
		if last, isBroken := broken[file.Path]; isBroken {
			jobs = append(jobs, e.takeJob(offer{File: file, before: last, policy: policy}))
		}
	}
	return e.ingest(ctx, taskReading, jobs, report)
}

func stampOf(file catalog.File) discover.Stamp {
	return discover.Stamp{Size: file.Size, ModTime: file.ModTime}
}

// scan looks under every root, and remembers what it found for the watcher and pages.
func (e *Engine) scan(ctx context.Context, settings captureSettings) discover.Scan {
	var roots []string
	for _, root := range slices.Concat(e.config.Roots, settings.Roots) {
		roots = append(roots, e.absolute(root))
	}
	scan := e.scanAdmitted(roots, settings.exclusion)
	e.mu.Lock()
	before := e.lastScan
	e.lastScan = &scan
	e.mu.Unlock()
	if before == nil || len(before.Candidates) != len(scan.Candidates) {
		chosen := ""
		if ranked := discover.Rank(scan.Candidates, e.config.Dir, e.Now()); len(ranked) > 0 {
			chosen = ranked[0].Storage
		}
		e.log.Write(ctx, slog.LevelDebug, logs.Discovery, "discovered", "candidates_found", len(scan.Candidates), "chosen_path", chosen)
	}
	return scan
}

// recentScan returns the watcher's last scan, or a new one if there has been none.
func (e *Engine) recentScan(ctx context.Context) (discover.Scan, error) {
	e.mu.Lock()
	last := e.lastScan
	e.mu.Unlock()
	if last != nil {
		return *last, nil
	}
	settings, err := e.captureSettings(ctx)
	if err != nil {
		return discover.Scan{}, err
	}
	return e.scan(ctx, settings), nil
}

// noteGone records which files no longer exist. One that the scan missed may
// still be there: an import, or a file under a root that was not named this time.
func (e *Engine) noteGone(ctx context.Context, known map[string]catalog.File, scan discover.Scan) error {
	scanned := make(map[string]bool, len(scan.Files))
	for _, file := range scan.Files {
		scanned[file.Path] = true
	}
	var gone []string
	for path := range known {
		if !scanned[path] {
			if _, err := discover.StampOf(path); errors.Is(err, fs.ErrNotExist) {
				gone = append(gone, path)
			}
		}
	}
	if gone == nil {
		return nil
	}
	return e.update(ctx, func(tx *catalog.Tx) { tx.RemoveFiles(gone) })
}

func problems(found []discover.Problem) []result.Problem {
	converted := make([]result.Problem, len(found))
	for i, problem := range found {
		converted[i] = result.Problem(problem)
	}
	return converted
}
