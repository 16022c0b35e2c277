package engine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/diff"
	"cce/engine/discover"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/textfile"
)

// placePattern takes FILE:LINE, and the :COLUMN that compilers add.
var placePattern = regexp.MustCompile(`^(.+?):(\d{1,9})(?::\d+)?:?$`)

// Why finds the turns that edited a file or, given FILE:LINE, those whose edits
// wrote what that line now says, wherever it has since moved.
func (e *Engine) Why(ctx context.Context, place string) (result.Why, error) {
	why := result.Why{Path: strings.TrimSpace(place)}
	if match := placePattern.FindStringSubmatch(why.Path); match != nil {
		why.Path = match[1]
		if why.Line, _ = strconv.Atoi(match[2]); why.Line == 0 {
			return why, reply.Errorf(reply.BadRequest, "Lines count from 1.")
		}
	}
	if why.Path == "" {
		return why, reply.Errorf(reply.BadRequest, "Name a file, as FILE or FILE:LINE.")
	}
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return why, err
	}
	touches, err := e.touchesOf(ctx, overview, why.Path)
	if err != nil {
		return why, err
	}
	if why.Line > 0 {
		return e.whyLine(ctx, overview, why, touches)
	}
	for _, touch := range touches {
		at := overview.At(touch.Row)
		if touch.Edited {
			why.Hits = append(why.Hits, result.RefOf(at.Session, at.Turn))
		} else {
			why.Reads = append(why.Reads, result.RefOf(at.Session, at.Turn))
		}
	}
	return why, nil
}

// touchesOf returns the touches of a file, the latest first. Besides its full
// path, it goes by its path within a workspace, so that a folder that was moved
// or cloned keeps its history.
func (e *Engine) touchesOf(ctx context.Context, overview *catalog.Overview, path string) ([]catalog.Touch, error) {
	touches, err := e.catalog.Touches(ctx, chat.BaseName(path))
	full, given := chat.NormalPath(e.absolute(path)), chat.NormalPath(path)
	closeness := func(touch catalog.Touch) int {
		at, known := overview.At(touch.Row), chat.NormalPath(touch.Path)
		switch {
		case at.Turn == nil:
			return 0
		case known == full || known == given:
			return 2
		case strings.HasSuffix(known, "/"+given) || strings.HasSuffix(full, "/"+chat.NormalPath(at.Session.Workspace.Relative(touch.Path))):
			return 1
		}
		return 0
	}
	// Another project's main.go is no part of this one's history, if this one has any.
	least := 1
	if slices.ContainsFunc(touches, func(touch catalog.Touch) bool { return touch.Edited && closeness(touch) == 2 }) {
		least = 2
	}
	touches = slices.DeleteFunc(touches, func(touch catalog.Touch) bool { return closeness(touch) < least })
	slices.SortStableFunc(touches, func(a, b catalog.Touch) int {
		x, y := overview.At(a.Row), overview.At(b.Row)
		return cmp.Or(cmp.Compare(y.Session.When(y.Turn), x.Session.When(x.Turn)), cmp.Compare(b.Row, a.Row))
	})
	return touches, err
}

func (e *Engine) whyLine(ctx context.Context, overview *catalog.Overview, why result.Why, touches []catalog.Touch) (result.Why, error) {
	if err := e.Confine(why.Path); err != nil {
		return why, err
	}
	path := e.absolute(why.Path)
	stamp, err := discover.StampOf(path)
	if err == nil && stamp.Size > maxCodeFile {
		return why, reply.Errorf(reply.BadRequest, "%s is larger than the limit of 64 MiB.", path)
	}
	var text []byte
	if err == nil {
		text, err = textfile.Read(path)
	}
	if err != nil {
		return why, reply.Errorf(reply.NotFound, "Cannot read line %d of %s: %s.", why.Line, path, discover.ProblemOf(path, err).Message)
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	if why.Line > len(lines) {
		return why, reply.Errorf(reply.BadRequest, "%s has only %s.", path, result.Count(len(lines), "line"))
	}
	var rows []int64
	paths := map[string]bool{}
	for _, touch := range touches {
		if touch.Edited {
			rows, paths[touch.Path] = append(rows, touch.Row), true
		}
	}
	if rows != nil {
		why.Text = strings.TrimSpace(lines[why.Line-1])
	}
	fits := map[int64]int{}
	err = e.catalog.EachTurn(ctx, rows, func(row int64, turn chat.Turn) {
		for part := range turn.AllParts() {
			if part.Type == chat.EditPart && paths[part.Path] {
				fits[row] = max(fits[row], diff.Wrote(*part, lines, why.Line-1))
			}
		}
	})
	rows = slices.DeleteFunc(slices.Compact(rows), func(row int64) bool { return fits[row] == 0 })
	slices.SortStableFunc(rows, func(a, b int64) int { return cmp.Compare(fits[b], fits[a]) })
	for _, row := range rows {
		why.Hits = append(why.Hits, result.RefOf(overview.At(row).Session, overview.At(row).Turn))
	}
	return why, err
}

const maxCodeFile = 64 << 20
