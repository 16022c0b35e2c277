package ingest

import (
	"context"
	"io"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/textfile"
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
			var reading chat.Reading
			// Only an editor's workspace says all about where a chat was.
			if generation.Workspace.Editor == "" || policy.NeedsContent(generation.Workspace) {
				_ = other.Frames.Read(folder, generation, func(stored io.Reader) (err error) {
					reading, err = source.Read(textfile.Decode(stored), source.Options{Path: generation.Path})
					return err
				})
			}
			return policy.Exclusion.keepsOut(archive.Session, generation.Workspace, reading)
		})
		if excluded[folder] {
			report.Warnings = append(report.Warnings, excludedNote(other.Path(journal.ArchivePath(folder))))
		}
	}
	return excluded, ctx.Err()
}
