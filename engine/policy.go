package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/discover"
)

// lateSave is how long after a close the editor may still save the window's
// turns. It saves about once a minute.
const lateSave = 2 * time.Minute

// policy is what the user's settings let CCE store. The zero policy stores everything.
type policy struct {
	excludes func(chat.Workspace) bool
	// exclusion is the setting behind excludes, as one text.
	exclusion string
	// onlyWindows limits storing to the sessions that are active in windows.
	onlyWindows bool
	windows     []catalog.Window
	// restricts means that some sessions may be kept out.
	restricts bool
}

func (e *Engine) capturePolicy(ctx context.Context, settings config.Settings) (p policy, err error) {
	p = policy{excludes: e.excludes(settings), exclusion: strings.Join(settings.Exclude, "\n"), onlyWindows: settings.Capture == config.CaptureWindows}
	if p.restricts = p.onlyWindows || len(settings.Exclude) > 0; p.onlyWindows {
		p.windows, err = e.catalog.Windows(ctx)
	}
	return p, err
}

// upToDate reports whether reading a file again would store nothing.
func (p policy) upToDate(last catalog.File, file discover.File) bool {
	stillOut := p.onlyWindows || (last.Exclusion != "" && last.Exclusion == p.exclusion)
	read := last.Status == "" || (last.Status == catalog.Passed && stillOut)
	return read && stampOf(last) == file.Stamp && (file.Workspace.Key == "" || file.Workspace.Key == last.Workspace)
}

func (p policy) keepsOut(workspace chat.Workspace) bool {
	return workspace.Key != "" && p.excludes != nil && p.excludes(workspace)
}

// admits reports whether a file may be stored, going by what is known so far: its
// workspace may have no key yet, and its turns may not have been read.
func (p policy) admits(file discover.File, before catalog.File, turns []chat.Turn) bool {
	placed := file.Workspace.Key != ""
	if p.keepsOut(file.Workspace) {
		return false
	}
	return !p.onlyWindows || slices.ContainsFunc(p.windows, func(w catalog.Window) bool {
		changed := file.Modified() > w.Started || (w.Open() && before.Status == catalog.Passed && before.Size != file.Size)
		switch {
		case !changed || (placed && !w.Covers(file.Workspace)):
			return false
		case w.Open():
			return true
		case turns == nil:
			return file.Modified() <= w.Closed.Add(lateSave) || isClosing(w)
		}
		return isClosing(w) || slices.ContainsFunc(turns, func(turn chat.Turn) bool { return w.Spans(turn.Time) })
	})
}
