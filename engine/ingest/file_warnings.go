package ingest

import (
	"context"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/result"
	"cce/engine/source"
)

// restTime is how long a file must stay empty or cut off before that is no longer taken for a save in progress.
const restTime = time.Second

// untilRest is how long it is until a file has been at rest. A time far ahead is another clock's, and says nothing.
func (s *Syncer) untilRest(file catalog.File) time.Duration {
	age := s.Home.Config.Now().Sub(time.Unix(0, file.ModTime))
	if age.Abs() >= restTime {
		return 0
	}
	return restTime - age
}

// WarningsOf returns the warnings that a file got when it was last read.
func WarningsOf(file catalog.File) (warnings []result.Problem) {
	for line := range strings.Lines(file.Warnings) {
		warnings = append(warnings, result.Problem{Path: file.Path, Message: strings.TrimSuffix(line, "\n")})
	}
	return warnings
}

// unfinished returns the files that were empty or cut off when they were read, and have not changed since.
func (s *Syncer) unfinished(ctx context.Context, known map[string]catalog.File) (files []catalog.File, err error) {
	for _, file := range known {
		if file.Unfinished != "" && file.Status == "" && file.Problem == "" {
			if stamp, err := discover.StampOf(file.Path); err == nil && stamp == StampOf(file) {
				files = append(files, file)
			}
		}
	}
	if files == nil {
		return nil, nil
	}
	slices.SortFunc(files, func(a, b catalog.File) int { return strings.Compare(a.Path, b.Path) })
	forgotten, err := s.Store.Forgotten(ctx)
	return slices.DeleteFunc(files, func(file catalog.File) bool {
		return forgotten[chat.FileName(source.SessionIDOf(file.Path))] != ""
	}), err
}

// UnfinishedWarnings names the unfinished files that are at rest.
func (s *Syncer) UnfinishedWarnings(ctx context.Context, known map[string]catalog.File) (warnings []result.Problem, err error) {
	files, err := s.unfinished(ctx, known)
	for _, file := range files {
		if s.untilRest(file) == 0 {
			warnings = append(warnings, result.Problem{Path: file.Path, Message: file.Unfinished})
		}
	}
	return warnings, err
}

// reportUnfinished adds the unfinished files to a report. It waits to see whether those just written go on.
func (s *Syncer) reportUnfinished(ctx context.Context, report *result.Sync) error {
	known, err := s.Catalog.Files.All(ctx)
	if err != nil {
		return err
	}
	files, err := s.unfinished(ctx, known)
	if err != nil || files == nil {
		return err
	}
	var wait time.Duration
	for _, file := range files {
		wait = max(wait, s.untilRest(file))
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
		return ctx.Err()
	}
	warnings, err := s.UnfinishedWarnings(ctx, known)
	report.Warnings = append(report.Warnings, warnings...)
	return err
}

// AddFaults adds to warnings the faults of the archives, but for those of files that failed already.
func (s *Syncer) AddFaults(ctx context.Context, warnings, failed []result.Problem) ([]result.Problem, error) {
	faults, err := s.Catalog.Files.Faults(ctx)
	named := map[string]bool{}
	for _, problem := range failed {
		named[problem.Path] = true
	}
	for _, fault := range faults {
		if !named[fault.Path] {
			warnings = append(warnings, fault)
		}
	}
	return warnings, err
}
