package ingest

import (
	"context"

	"cce/engine/merge"
	"cce/engine/recent"
)

// linkedArchive is an archive as it was when the catalog last got its links.
type linkedArchive struct {
	revision int64
	inputs   []merge.Input
}

// maxLinked is how many archives are remembered so.
const maxLinked = 8

// NewLinked returns a cache for the archives that are being worked in, so that only a new turn's links are made.
func NewLinked() *recent.Cache[linkedArchive] { return recent.New[linkedArchive](maxLinked) }

// DropRecent drops all that is kept of the sessions being worked in, once text has left the archive.
func (p *Pipeline) DropRecent(context.Context) error {
	p.Catalog.DropActive()
	p.Linked.Clear()
	p.Archives.Redactors.Clear()
	return p.Archives.Recent.Clear()
}

// findLinks works out the links of an archive that the catalog may lack.
func (d *derivation) findLinks(ctx context.Context, archive *loadedArchive) error {
	before := d.service.Linked.Get(archive.Folder)
	if before.inputs != nil {
		stored, err := d.service.Catalog.Files.Revision(ctx, archive.Folder)
		if err != nil {
			return err
		}
		if stored != before.revision {
			before.inputs = nil
		}
	}
	return d.withoutPanics(archive.inputs, func(inputs []merge.Input) error {
		archive.provided, archive.sought = merge.Links(merge.Gained(before.inputs, inputs))
		return nil
	})
}

// rememberLinks is called once the catalog has all that was loaded.
func (d *derivation) rememberLinks() {
	for folder, archive := range d.loaded {
		if d.grown && archive.Revision > 0 {
			d.service.Linked.Put(folder, linkedArchive{archive.Revision, archive.inputs}, 1)
		}
	}
}
