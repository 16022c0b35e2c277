package ingest

import (
	"context"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// commit stores a batch in the journal, then merges what it touched into the
// catalog. It adds the titles of the sessions that changed to changed, and
// returns the jobs that another writer overtook.
func (p *Pipeline) commit(ctx context.Context, batch []ReadResult,
	changed map[string]string, report *result.Sync) (again []Job, err error) {
	err = p.Store.Deriving.Do(ctx, func() error {
		entries, err := p.admitted(ctx, batch)
		if err == nil && len(entries) > 0 {
			err = p.Journal.Locked(ctx, func() error { return p.Journal.Frames.Commit(entries) })
		}
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if report.Agents != nil && entry.Event == journal.FrameEvent {
				report.Agents[entry.Agent] = true
			}
		}
		d := &derivation{
			service: p, readings: store.Readings{}, files: map[string]catalog.File{},
			rewritten: map[string]bool{}, copied: map[string]bool{}, replays: map[store.ReadingKey]source.Continuation{},
		}
		var folders []string
		for _, res := range batch {
			if slices.ContainsFunc(res.entries, func(entry *journal.Entry) bool { return entry.Again }) {
				again, res.file, res.problem = append(again, res.again), catalog.File{}, result.Problem{}
			} else if res.problem.Path == "" {
				report.Good++
			}
			folders = append(folders, d.add(res)...)
			if res.warning.Path != "" {
				report.Warnings = append(report.Warnings, res.warning)
			}
			if res.problem.Path != "" && res.file.Archive == "" {
				report.Errors = append(report.Errors, res.problem)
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
		res := &batch[i]
		for _, entry := range res.entries {
			switch folder := chat.FileName(entry.Session); {
			case refused[folder]:
				entry.Event, res.file.Archive, res.file.Problem, res.file.Unfinished, res.problem = "", "", "", "", result.Problem{}
				if entry.Imported && entry.Machine == "" && !entry.Embedded {
					res.problem = result.Problem{Path: entry.Path, Message: "this session was forgotten, so it is not stored again"}
				}
			case entry.Event == journal.TitleEvent && !res.titlesMayWait && !p.Journal.Archives.Has(folder):
				entry.Event = ""
			default:
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// add keeps what a job has read, and returns the folders that it touched.
func (d *derivation) add(res ReadResult) []string {
	maps.Copy(d.readings, res.reread)
	if res.file.Path != "" {
		d.files[res.file.Path] = res.file
	}
	if res.imported != "" {
		d.imported = append(d.imported, res.imported)
	}
	folders := res.folders
	for _, entry := range res.entries {
		if entry.Event == "" || entry.Stale {
			continue
		}
		folder := chat.FileName(entry.Session)
		folders = append(folders, folder)
		d.rewritten[folder] = d.rewritten[folder] || (entry.Event == journal.FrameEvent && entry.From == 0)
		d.copied[folder] = d.copied[folder] || entry.Machine != ""
		d.grown = d.grown || entry.From > 0
		if reading, ok := res.parsed[entry]; ok {
			key := store.ReadingKey{Folder: folder, File: entry.File, End: entry.End}
			d.readings[key], d.replays[key] = store.Parsed{Reading: reading}, res.replay
		}
	}
	return folders
}
