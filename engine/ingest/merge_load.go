package ingest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cce/engine/catalog"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/merge"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

type loadedArchive struct {
	journal.Archive
	inputs []merge.Input
	// heads holds the sources as the archive last saw them.
	heads []catalog.File
	// faults names the files whose newest copy is sound, yet cannot be read.
	faults []result.Problem
	// related lists the folders that it has to be merged with.
	related []string
	// provided and sought are the keys that it finds them by.
	provided, sought []string
}

// loadRelated loads folders, and every folder that one of them is linked to.
func (d *derivation) loadRelated(ctx context.Context, folders []string) error {
	d.loaded = map[string]*loadedArchive{}
	for len(folders) > 0 {
		if err := d.readAhead(ctx, folders); err != nil {
			return err
		}
		var fresh []*loadedArchive
		for _, folder := range folders {
			if d.loaded[folder] == nil {
				archive, err := d.load(ctx, folder)
				if err != nil {
					return err
				}
				d.loaded[folder], fresh = archive, append(fresh, archive)
				if err := d.findLinks(ctx, archive); err != nil {
					return err
				}
			}
		}
		folders = nil
		err := d.service.Catalog.Update(ctx, func(tx *catalog.Tx) {
			for _, archive := range fresh {
				archive.related = tx.Link(archive.Folder, archive.provided, archive.sought)
				folders = append(folders, archive.related...)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readAhead parses, on all cores, the generations of folders that no worker has:
// those of logs that grew, and of related sessions.
func (d *derivation) readAhead(ctx context.Context, folders []string) error {
	var parsing errgroup.Group
	parsing.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	found := map[string]store.Readings{}
	for _, folder := range folders {
		if found[folder] != nil || d.loaded[folder] != nil || d.rewritten[folder] {
			continue
		}
		own := store.Readings{}
		found[folder] = own
		parsing.Go(func() error {
			archive, err := d.service.Journal.Archives.Get(folder)
			for _, generation := range slices.DeleteFunc(archive.Generations, store.ReadFromBase) {
				key := store.KeyOf(folder, generation)
				if _, known := d.readings[key]; !known && d.grown {
					own[key] = d.readRecent(ctx, folder, generation)
				} else if !known && !d.canGoOn(folder, generation) {
					own.Of(d.service.Archives, folder, generation)
				}
			}
			return err
		})
	}
	err := parsing.Wait()
	for _, own := range found {
		maps.Copy(d.readings, own)
	}
	return err
}

func (d *derivation) load(ctx context.Context, folder string) (*loadedArchive, error) {
	archive, err := d.service.Journal.Archives.Get(folder)
	if err == nil && d.rewritten[folder] {
		// Only what has been read counts as new, and no worker has read a copy.
		for _, generation := range archive.Generations {
			if d.copied[folder] && generation.Machine != "" {
				d.readings.Of(d.service.Archives, folder, generation)
			}
		}
		archive, err = d.service.Archives.Prune(ctx, archive, d.readings)
	}
	for _, generation := range archive.Generations {
		key := store.KeyOf(folder, generation)
		if _, known := d.readings[key]; !known && d.canGoOn(folder, generation) {
			d.readings[key], d.grown = d.readRecent(ctx, folder, generation), true
		}
	}
	if err == nil && (d.copied[folder] || len(d.files)+len(d.imported) > 0) {
		archive, err = d.service.Archives.Thin(ctx, archive, d.readings)
	}
	if err == nil {
		err = d.service.Archives.KeepReadings(archive, d.readings)
	}
	loaded := &loadedArchive{Archive: archive}
	for i, generation := range archive.Generations {
		read := d.readings.Of(d.service.Archives, folder, generation)
		if replay := d.replays[store.KeyOf(folder, generation)]; source.CanSave(replay) {
			d.noteUnsaved(ctx, d.service.Archives.Recent.SaveCheckpoint(folder, generation, replay))
		}
		newest := !slices.ContainsFunc(archive.Generations[i+1:], generation.SameFile)
		_, broken := errors.AsType[*journal.BrokenError](read.Err)
		if newest && generation.Machine == "" {
			loaded.heads = append(loaded.heads, headFile(folder, generation, read, broken))
		}
		if newest && read.Err != nil && !broken {
			loaded.faults = append(loaded.faults, result.Problem{Path: generation.Path, Message: read.Err.Error()})
		}
		if read.Err != nil && !newest && !broken {
			continue // a file that was caught half written
		}
		if broken {
			// The fault may pass, as when a restore is still copying, so the folder is read again when any of its files changes.
			loaded.Revision = d.service.Journal.Archives.DamagedRevision(folder)
			if err == nil {
				err = d.service.Store.RetryLater(ctx, d.service.Archives.SaveRescue(ctx, archive.Session, folder))
			}
			loaded.inputs = append(loaded.inputs, d.service.Archives.Salvage(archive, i, read.Err)...)
		} else {
			loaded.inputs = append(loaded.inputs, store.InputOf(archive, i, read))
		}
	}
	for _, damage := range archive.Damage {
		if len(loaded.inputs) > 0 {
			last := &loaded.inputs[len(loaded.inputs)-1]
			last.Warnings = append(slices.Clip(last.Warnings), fmt.Sprintf("%s is damaged: %s", damage.Path, damage.Message))
		}
	}
	if err == nil && len(d.files)+len(d.imported) > 0 {
		err = d.service.Store.RetryLater(ctx, d.service.Archives.NoteRepeats(archive))
	}
	return loaded, err
}

// canGoOn reports whether a log need not be replayed for a change to a file beside it, such as a title. A rebuild replays all.
func (d *derivation) canGoOn(folder string, generation journal.Generation) bool {
	return len(d.files) > 0 && !store.ReadFromBase(generation) && d.service.Archives.Recent.Has(folder, generation)
}

func (d *derivation) readRecent(ctx context.Context, folder string, generation journal.Generation) store.Parsed {
	read, unsaved := d.service.Archives.Recent.Parse(folder, generation)
	d.noteUnsaved(ctx, unsaved)
	return read
}

// noteUnsaved logs the failure to save a checkpoint, without which a log is only replayed again.
func (d *derivation) noteUnsaved(ctx context.Context, err error) {
	if err != nil {
		d.service.Store.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "a checkpoint could not be saved", "error", err)
	}
}
