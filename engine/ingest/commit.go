package ingest

import (
	"context"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/store"
)

// commit stores a batch in the journal, then merges what it touched into the
// catalog. It adds the titles of the sessions that changed to changed, and
// returns the jobs that another writer overtook.
func (p *Pipeline) commit(ctx context.Context, batch []ReadResult, changed map[string]string, report *result.Sync) (again []Job, err error) {
	err = p.Store.Deriving.Do(ctx, func() error {
		entries, err := p.admitted(ctx, batch)
		if err == nil && len(entries) > 0 {
			err = p.Journal.Locked(ctx, func() error { return p.Journal.Frames.Commit(entries) })
		}
		if err != nil {
			return err
		}
		d := &derivation{service: p, readings: store.Readings{}, files: map[string]catalog.File{}, rewritten: map[string]bool{}, copied: map[string]bool{}}
		var folders []string
		for _, in := range batch {
			if slices.ContainsFunc(in.entries, func(entry *journal.Entry) bool { return entry.Again }) {
				again, in.file, in.problem = append(again, in.again), catalog.File{}, result.Problem{}
			} else if in.problem.Path == "" {
				report.Good++
			}
			folders = append(folders, d.add(in)...)
			if in.warning.Path != "" {
				report.Warnings = append(report.Warnings, in.warning)
			}
			if in.problem.Path != "" && in.file.Archive == "" {
				report.Errors = append(report.Errors, in.problem)
			}
		}
		return d.run(ctx, folders, changed, report)
	})
	return again, err
}

// admitted returns the entries of a batch that may be stored, and marks the rest
// as skipped: those of forgotten sessions, and titles of sessions not stored.
func (p *Pipeline) admitted(ctx context.Context, batch []ReadResult) ([]*journal.Entry, error) {
	refused, err := p.Store.Refused(ctx)
	if err != nil {
		return nil, err
	}
	var entries []*journal.Entry
	for i := range batch {
		in := &batch[i]
		for _, entry := range in.entries {
			switch folder := chat.FileName(entry.Session); {
			case refused[folder]:
				entry.Event, in.file.Archive, in.file.Problem, in.file.Unfinished, in.problem = "", "", "", "", result.Problem{}
				if entry.Imported && entry.Machine == "" && !entry.Embedded {
					in.problem = result.Problem{Path: entry.Path, Message: "this session was forgotten, so it is not stored again"}
				}
			case entry.Event == journal.TitleEvent && !in.titlesMayWait && !p.Journal.Archives.Has(folder):
				entry.Event = ""
			default:
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// add takes over what an intake has read, and returns the folders that it touched.
func (d *derivation) add(in ReadResult) []string {
	maps.Copy(d.readings, in.reread)
	if in.file.Path != "" {
		d.files[in.file.Path] = in.file
	}
	if in.imported != "" {
		d.imported = append(d.imported, in.imported)
	}
	folders := in.folders
	for _, entry := range in.entries {
		if entry.Event == "" || entry.Stale {
			continue
		}
		folder := chat.FileName(entry.Session)
		folders = append(folders, folder)
		d.rewritten[folder] = d.rewritten[folder] || (entry.Event == journal.FrameEvent && entry.From == 0)
		d.copied[folder] = d.copied[folder] || entry.Machine != ""
		d.grown = d.grown || entry.From > 0
		if reading, ok := in.parsed[entry]; ok {
			d.readings[store.ReadingKey{Folder: folder, File: entry.File, End: entry.End}] = store.Parsed{Reading: reading}
		}
	}
	return folders
}
