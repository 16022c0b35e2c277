package window

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/source"
)

// baseline is what there was when a window started.
type baseline struct {
	started chat.Time
	roots   []string
	// stored is by session id, and files by path.
	stored journal.Baseline
	files  map[string]journal.BaselineFile
}

// baseline returns, with an error, one by which every file has changed and no
// turn has appeared.
func (u *Updater) baseline(window chat.Window) (*baseline, error) {
	u.mu.Lock()
	remembered := u.baselines[window.ID]
	u.mu.Unlock()
	if remembered != nil {
		return remembered, nil
	}
	open, openErr := u.Journal.Windows.OpenWindow(journal.RefOf(window))
	files, err := u.Journal.Windows.Baseline(journal.RefOf(window))
	if err = errors.Join(openErr, err); err != nil {
		return &baseline{started: window.Started}, err
	}
	return u.rememberBaseline(open, files), nil
}

// maxBaselines is more windows than anyone has open at once.
const maxBaselines = 8

func (u *Updater) rememberBaseline(window journal.OpenWindow, files journal.Baseline) *baseline {
	b := &baseline{
		started: cmp.Or(window.BaselineAt, window.Started), roots: window.Roots,
		stored: files, files: make(map[string]journal.BaselineFile, len(files)),
	}
	for _, file := range files {
		b.files[file.Path] = file
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.baselines == nil || len(u.baselines) >= maxBaselines {
		u.baselines = map[string]*baseline{}
	}
	u.baselines[window.ID] = b
	return b
}

// changed reports whether a file is new, newer than the start or of another size.
func (b *baseline) changed(path string, now discover.Stamp) bool {
	then, listed := b.files[path]
	if source.IsBundle(path) || discover.IsDocument(path) {
		return now.Modified() > b.started
	}
	return !listed || now.Size != then.Size || (now.Modified() > b.started && int64(now.Modified()) != then.ModTime)
}

// witnessed returns the time of the latest change to a session's files since the
// baseline. It is false if there is none, or if the baseline cannot vouch for
// what the files held before.
func (b *baseline) witnessed(session *chat.SessionSummary, files map[string]catalog.File) (latest chat.Time, changed bool) {
	for _, from := range session.Stored.Sources {
		if b.files[from.Path].Unread || b.files[discover.FileOf(from.Path)].Unread {
			return 0, false
		}
		watched := slices.ContainsFunc(b.roots, func(root string) bool {
			return strings.HasPrefix(from.Path, root+string(filepath.Separator))
		})
		// A file that has since been deleted has no stamp, which differs too.
		if stamp := ingest.StampOf(files[from.Path]); watched && !source.IsBundle(from.Path) && b.changed(from.Path, stamp) {
			latest, changed = max(latest, stamp.Modified()), true
		}
	}
	return latest, changed
}
