package repo

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/gitrepo"
	"cce/engine/linematch"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/textfile"
)

// Blame says which turn wrote each line of a file.
// Project is needed only for a file that is not on this machine, if several remotes have it.
func (s *Service) Blame(ctx context.Context, file, project string) (result.Blame, error) {
	blame := result.Blame{Path: strings.TrimSpace(file)}
	if blame.Path == "" {
		return blame, reply.Errorf(reply.BadRequest, "Name a file.")
	}
	if err := s.Home.Confine(blame.Path); err != nil {
		return blame, err
	}
	full := resolved(s.Home.Absolute(blame.Path))
	raw, err := textfile.Read(full)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.blameReplayed(ctx, blame, project)
	case err != nil:
		return blame, reply.Errorf(reply.BadRequest, "Cannot read %s: %s.", full, result.ProblemOf(full, err).Message)
	case bytes.IndexByte(raw, 0) >= 0:
		return blame, reply.Errorf(reply.BadRequest, "%s is not a text file.", full)
	case bytes.Count(raw, []byte("\n")) > maxLines:
		return blame, reply.Errorf(reply.BadRequest, "%s has more than the limit of %s.", full, result.Count(maxLines, "line"))
	}
	c, err := s.open(ctx, filepath.Dir(full))
	defer c.close()
	if err != nil {
		return blame, err
	}
	within, _ := below(c.top, full)
	text := linematch.Parse(string(raw))
	c.files[within] = text
	ev, t, err := s.gatherFile(ctx, c, within, text)
	if err != nil {
		return blame, err
	}
	edits, older := ev.credit(t, text, 0)
	blame.Notes = historyNotes(c)
	return filled(blame, text, edits, older), nil
}

const maxLines = 500_000

// gatherFile finds the edits of one file. If git fails, it does without.
func (s *Service) gatherFile(ctx context.Context, c *checkout, within string, text *linematch.Text) (*evidence, target, error) {
	t := target{paths: []string{within}, keys: text.Keys(nil)}
	ev, err := s.gatherRenamed(ctx, c, &t)
	if err != nil && c.git != nil && ctx.Err() == nil {
		c.git, c.noGit = nil, err
		ev, err = s.gatherRenamed(ctx, c, &t)
	}
	return ev, t, err
}

// gatherRenamed is gather for a file, to which it adds the names that git knows it to have had.
func (s *Service) gatherRenamed(ctx context.Context, c *checkout, t *target) (*evidence, error) {
	if c.git != nil {
		since, err := s.Catalog.Sessions.FirstTime(ctx)
		if err != nil {
			return nil, err
		}
		former, err := c.git.FormerNames(ctx, since, t.paths[0])
		if err != nil {
			return nil, err
		}
		t.paths = append(t.paths, former...)
	}
	return s.gather(ctx, c, []target{*t}, 0)
}

func historyNotes(c *checkout) []string {
	const risk = ", so a line that a chat only wrote again may be credited to it."
	switch {
	case errors.Is(c.noGit, gitrepo.ErrNoRepository):
		return []string{"The file is not in a git repository" + risk}
	case c.git == nil:
		return []string{"The history could not be read (" + c.noGit.Error() + ")" + risk}
	case c.git.Shallow:
		return []string{"This is a shallow clone" + risk + " git fetch --unshallow gets its history."}
	}
	return nil
}

func filled(blame result.Blame, text *linematch.Text, edits []*edit, older []bool) result.Blame {
	turns, substantial := shares{}, text.Substantial()
	blame.Lines = make([]result.BlameLine, len(text.Lines))
	for i, e := range edits {
		blame.Lines[i] = result.BlameLine{Line: i + 1, Text: text.Lines[i], Plain: !substantial[i], Older: older[i]}
		if e != nil {
			blame.Lines[i].SessionID, blame.Lines[i].TurnID = e.turn.Session.ID, e.turn.Turn.ID
			turns.of(e.turn).Lines++
		}
	}
	blame.Turns = turns.sorted()
	return blame
}

// blameReplayed answers for a file that is not on this machine, as far as its edits show its text.
func (s *Service) blameReplayed(ctx context.Context, blame result.Blame, project string) (result.Blame, error) {
	known, err := s.Versions.List(ctx, blame.Path, project)
	if err != nil {
		return blame, err
	}
	replay, err := s.Files.Replay(ctx, blame.Path, project)
	if err == nil && len(replay.Turns) == 0 && len(known.Versions) > 0 {
		replay, err = s.Files.Replay(ctx, known.Path, project)
	}
	if err != nil {
		return blame, err
	}
	note := "Its text is worked out from the stored edits, and may be incomplete."
	if last, found := lastVersion(known.Versions, replay); found {
		if replay.Lines = linematch.Parse(last.Text).Lines; last.Exact {
			note = "This is its last version in the chats."
		}
	}
	if len(replay.Lines) == 0 {
		return blame, reply.Errorf(reply.NotFound, "There is no file %s, and no chat shows its text.", s.Home.Absolute(blame.Path))
	}
	var all []*edit
	var rows []int64
	for _, place := range replay.Turns {
		rows = append(rows, place.Turn.Row)
	}
	err = s.Catalog.Sessions.EachTurn(ctx, rows, func(row int64, body chat.Turn) {
		place := replay.Turns[slices.Index(rows, row)]
		all = append(all, newTurn(place, body, nil, func(used string) location {
			if replay.Is(place.Session.Workspace, used) {
				return location{blame.Path, trusted}
			}
			return location{}
		}).edits...)
	})
	for _, e := range all {
		at := slices.IndexFunc(known.Versions, func(v result.Version) bool { return v.After && isOf(v, e.turn.Place) })
		if at > 0 {
			e.read = append(slices.Clip(e.read), known.Versions[at-1].Text)
		}
	}
	ev := &evidence{edits: map[string][]*edit{pathKey(blame.Path): all}}
	if err == nil {
		err = ev.compareFile(all, nil)
	}
	text := linematch.Parse(strings.Join(replay.Lines, "\n"))
	edits, older := ev.credit(target{paths: []string{blame.Path}}, text, 0)
	blame.Replayed = true
	blame.Notes = []string{"The file is not on this machine. " + note}
	return filled(blame, text, edits, older), err
}

func isOf(v result.Version, place catalog.Place) bool {
	return v.SessionID == place.Session.ID && v.TurnID == place.Turn.ID
}

// lastVersion returns a file's last version, unless that was undone or the edits show a later text.
func lastVersion(versions []result.Version, replay query.Replayed) (last result.Version, found bool) {
	if len(versions) == 0 || len(replay.Turns) == 0 {
		return last, false
	}
	last = versions[len(versions)-1]
	return last, len(replay.Lines) == 0 || (last.After && !last.Superseded && isOf(last, replay.Turns[len(replay.Turns)-1]))
}

// Why is Files.WhyIn, which for a line also follows it through renames and formatting, and knows what is older than the chats.
func (s *Service) Why(ctx context.Context, place, project string) (result.Why, error) {
	why, err := s.Files.WhyIn(ctx, place, project)
	if err != nil || why.Line == 0 {
		return why, err
	}
	blame, err := s.Blame(ctx, why.Path, project)
	if why.Replayed && reply.CodeOf(err) == reply.NotFound {
		return why, nil
	}
	// What blame refuses, such as a binary file, has been answered as far as it can be.
	if reply.CodeOf(err).Type() == reply.Invalid || (err == nil && why.Line > len(blame.Lines)) {
		return why, nil
	}
	if err != nil {
		return why, err
	}
	line := blame.Lines[why.Line-1]
	if why.Replayed && why.Text != strings.TrimSpace(line.Text) {
		why.Text, why.Hits = "", nil
	}
	if line.Older {
		why.Hits = nil
	}
	wrote := func(turn result.TurnRef) bool { return turn.SessionID == line.SessionID && turn.TurnID == line.TurnID }
	for _, turn := range blame.Turns {
		if wrote(turn.TurnRef) {
			why.Text, why.Hits = strings.TrimSpace(line.Text), append([]result.TurnRef{turn.TurnRef}, slices.DeleteFunc(why.Hits, wrote)...)
		}
	}
	return why, nil
}
