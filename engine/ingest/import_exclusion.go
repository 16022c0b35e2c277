package ingest

import (
	"context"
	"io"
	"slices"

	"cce/engine/journal"
	"cce/engine/result"
)

// excludedIn returns those of another journal's archive folders that are kept out of this one, and reports them.
func (im *Importer) excludedIn(ctx context.Context, other *journal.Journal,
	folders []string, report *result.Sync) (map[string]bool, error) {
	policy, err := im.Rules.ImportPolicy(ctx)
	if err != nil || !policy.Restricts {
		return nil, err
	}
	excluded := map[string]bool{}
	for _, folder := range folders {
		archive, _ := other.Archives.Get(folder) // a fault is reported when the archive is copied
		excluded[folder] = slices.ContainsFunc(archive.Generations, func(generation journal.Generation) bool {
			return policy.KeepsOutStored(archive.Session, generation.Origin, func(use func(io.Reader) error) error {
				return other.Frames.Read(folder, generation, use)
			})
		})
		if excluded[folder] {
			report.Warnings = append(report.Warnings, excludedNote(other.Path(journal.ArchivePath(folder))))
		}
	}
	return excluded, ctx.Err()
}
