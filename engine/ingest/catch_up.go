package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/result"
	"cce/engine/store"
)

// CatchUpArchives reads the archives that changed without the catalog.
func (p *Pipeline) CatchUpArchives(ctx context.Context) error {
	state, stateErr := p.Catalog.State(ctx)
	known, knownErr := p.Catalog.Files.Revisions(ctx)
	stored, storedErr := p.Journal.Archives.Revisions(known)
	if err := errors.Join(stateErr, knownErr, storedErr); err != nil {
		return err
	}
	forgotten, err := p.Store.Forgotten(ctx)
	if err != nil {
		return err
	}
	either := maps.Clone(stored)
	maps.Copy(either, known)
	var jobs []Job
	for _, folder := range slices.Sorted(maps.Keys(either)) {
		if known[folder] != stored[folder] && forgotten[folder] == "" {
			jobs = append(jobs, func(context.Context) (ReadResult, error) { return p.reread(folder) })
		}
	}
	if err := p.Run(ctx, activity.TaskRebuilding, jobs, &result.Sync{}); err != nil || state.Complete {
		return err
	}
	if err := p.Store.RetryLater(ctx, p.Journal.Checksums.RefreshSpares()); err != nil {
		return err
	}
	return p.Store.Update(ctx, (*catalog.Tx).Complete)
}

// Rederive merges archives into the catalog again.
func (p *Pipeline) Rederive(ctx context.Context, folders []string) error {
	var jobs []Job
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		jobs = append(jobs, func(context.Context) (ReadResult, error) { return p.reread(folder) })
	}
	return p.Run(ctx, activity.TaskRebuilding, jobs, &result.Sync{})
}

// reread is the job of reading an archive that the catalog lacks.
func (p *Pipeline) reread(folder string) (ReadResult, error) {
	archive, err := p.Journal.Archives.Get(folder)
	res := ReadResult{folders: []string{folder}, reread: store.Readings{}}
	for _, generation := range archive.Generations {
		res.size += generation.Last().To
	}
	res.waitForRoom()
	for _, generation := range archive.Generations {
		res.reread.Of(p.Archives, folder, generation)
	}
	return res, err
}
