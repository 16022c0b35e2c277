package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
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
	exclusion *exclusion
	// excludeText is the setting behind exclusion, as one text.
	excludeText string
	// onlyWindows limits storing to the sessions that are active in windows.
	onlyWindows bool
	windows     []catalog.Window
	// restricts means that some sessions may be kept out.
	restricts bool
	// forgotten holds the ids of the forgotten sessions, by archive folder.
	forgotten map[string]string
	// claims holds, by session id, the first Copilot CLI log to ask for an id that is not its folder's name.
	claims *sync.Map
}

func (e *Engine) capturePolicy(ctx context.Context, settings captureSettings) (p policy, err error) {
	p = policy{exclusion: settings.exclusion, excludeText: strings.Join(settings.Exclude, "\n"), onlyWindows: settings.Capture == config.CaptureWindows, claims: &sync.Map{}}
	p.restricts = p.onlyWindows || len(settings.Exclude) > 0
	p.forgotten, err = e.forgotten(ctx)
	if err == nil && p.onlyWindows {
		p.windows, err = e.catalog.Windows(ctx)
	}
	return p, err
}

// importPolicy is that of what the user brings, which needs no window.
func (e *Engine) importPolicy(ctx context.Context) (policy, error) {
	settings, err := e.captureSettings(ctx)
	if err != nil {
		return policy{}, err
	}
	settings.Capture = config.CaptureAll
	return e.capturePolicy(ctx, settings)
}

// upToDate reports whether reading a file again would store nothing.
func (p policy) upToDate(last catalog.File, file discover.File) bool {
	stillOut := p.onlyWindows || (last.Exclusion != "" && last.Exclusion == p.excludeText)
	read := last.Status == "" || (last.Status == catalog.Passed && stillOut)
	return read && stampOf(last) == file.Stamp && (file.Workspace.Key == "" || file.Workspace.Key == last.Workspace)
}

// excludes decides for all that is stored. With an error, the session is to be held back.
func (p policy) excludes(id string, workspace chat.Workspace, reading chat.Reading) (bool, error) {
	if p.exclusion == nil {
		return false, nil
	}
	p.exclusion.remember(id, reading.Folders...)
	known, knownDoubt := p.exclusion.judge(id, workspace)
	read, doubt := p.exclusion.ExcludesReading(workspace, reading)
	if known || read {
		return true, nil
	}
	return false, cmp.Or(knownDoubt, doubt)
}

// keepsOut is excludes for what is left out in silence.
func (p policy) keepsOut(id string, workspace chat.Workspace, reading chat.Reading) bool {
	excluded, doubt := p.excludes(id, workspace, reading)
	return excluded || doubt != nil
}

func (p policy) needsContent(workspace chat.Workspace) bool {
	return p.exclusion != nil && p.exclusion.NeedsContent(workspace)
}

// admits reports whether the capture setting lets a file in, going by what is known so far: its
// workspace may have no key yet, and its turns may not have been read.
func (p policy) admits(file discover.File, before catalog.File, turns []chat.Turn) bool {
	placed := file.Workspace.Key != ""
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
