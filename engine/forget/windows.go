package forget

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"cce/engine/journal"
)

// windowPurge removes sessions from the windows' files, or only some of their turns. The next update writes the rest anew.
type windowPurge struct {
	windows         *journal.Windows
	ids, turnIDs    []string
	gone, fileNames map[string]bool
}

func (s *Service) newWindowPurge(ids, turnIDs []string) windowPurge {
	return windowPurge{s.Journal.Windows, ids, turnIDs, setOf(ids), journal.FileNames(ids)}
}

// PurgeWindows removes sessions from every window, or only some of their turns. The caller keeps writers out.
func (s *Service) PurgeWindows(ids, turnIDs []string) error {
	purge := s.newWindowPurge(ids, turnIDs)
	windows, err := s.Journal.Windows.Revisions()
	for ref := range windows {
		err = errors.Join(err, purge.apply(ref))
	}
	return err
}

// purgeEachWindow is PurgeWindows for sessions that the catalog lacks. It takes the locks for each window that has something of them.
func (s *Service) purgeEachWindow(ctx context.Context, ids []string) error {
	purge := s.newWindowPurge(ids, nil)
	windows, err := s.Journal.Windows.Revisions()
	for ref := range windows {
		if purge.bearsOn(ref) {
			err = errors.Join(err, s.Store.Exclusively(ctx, func() error { return purge.apply(ref) }))
		}
	}
	return err
}

// bearsOn is true in any doubt.
func (p windowPurge) bearsOn(ref journal.WindowRef) bool {
	manifest, readErr := p.windows.Manifest(ref)
	files, listErr := p.windows.ExportsOf(ref, p.fileNames)
	return readErr != nil || listErr != nil || len(files) > 0 || manifest.Forget(p.isGone) ||
		slices.ContainsFunc(manifest.Exports, func(export journal.Export) bool { return p.gone[export.SessionID] })
}

func (p windowPurge) isGone(id string) bool { return p.gone[id] }

func (p windowPurge) apply(ref journal.WindowRef) (err error) {
	manifest, readErr := p.windows.Manifest(ref)
	if _, unopened := errors.AsType[*fs.PathError](readErr); unopened && !errors.Is(readErr, fs.ErrNotExist) {
		err = readErr
	}
	whole, listed := p.turnIDs == nil, false
	var exports []journal.Export
	for _, export := range manifest.Exports {
		if p.gone[export.SessionID] {
			count := len(export.TurnIDs)
			export.TurnIDs = slices.DeleteFunc(export.TurnIDs, func(id string) bool { return whole || slices.Contains(p.turnIDs, id) })
			if listed = listed || whole || len(export.TurnIDs) < count; listed {
				export.Title, export.Tags, export.SHA256, export.MDSHA256 = "", nil, "", ""
			}
		}
		if len(export.TurnIDs) > 0 || !p.gone[export.SessionID] {
			exports = append(exports, export)
		}
	}
	// A damaged manifest cannot be rewritten. Verify names it.
	damaged := readErr != nil && !errors.Is(readErr, journal.ErrForeign)
	if damaged {
		err = errors.Join(err, p.windows.CutDamagedManifest(ref, p.ids))
	}
	if listed || damaged || whole {
		err = errors.Join(err, p.windows.RemoveExports(ref, p.fileNames))
	}
	if listed || (damaged && journal.HasManifest(p.windows.Revision(ref))) {
		err = errors.Join(err, p.windows.RemoveTagsOf(ref, p.ids))
	}
	manifest.Exports = exports
	if named := whole && manifest.Forget(p.isGone); listed || named {
		err = errors.Join(err, p.windows.SaveManifest(manifest))
	}
	return err
}
