package repair

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/textfile"
)

// fromWindows recovers from the exports of the closed windows the turns and the marks that the journal has lost.
func (r *repairing) fromWindows(ctx context.Context) error {
	dangling, danglingErr := r.danglingReferences(ctx)
	windows, err := r.Catalog.Windows.All(ctx)
	if err = errors.Join(err, danglingErr); err != nil {
		return err
	}
	marksIntact := r.Journal.Marks.Intact()
	for _, window := range windows {
		ref := journal.RefOf(window.Window)
		manifest, _ := r.Journal.Windows.Manifest(ref) // the check names one that cannot be read
		for _, export := range manifest.Exports {
			lacksTurns := slices.ContainsFunc(dangling, func(lost danglingReference) bool {
				return lost.session == export.SessionID && lost.Path == r.Journal.Windows.ManifestPath(ref)
			})
			if !lacksTurns && marksIntact {
				continue
			}
			path := filepath.Join(filepath.Dir(r.Journal.Windows.ManifestPath(ref)), filepath.Base(export.FileName))
			var session chat.Session
			if text, _ := textfile.Read(path); journal.Sum(text) != export.SHA256 || json.Unmarshal(text, &session) != nil {
				continue
			}
			if lacksTurns {
				r.note(path, "its turns were imported, as the archive had lost some")
				_, err = r.Importer.Import(ctx, []string{path}, false)
			}
			if err == nil && !marksIntact {
				err = r.restoreMarks(ctx, session, path)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// restoreMarks gives a session the tags and bookmarks that an export of it shows.
func (r *repairing) restoreMarks(ctx context.Context, exported chat.Session, path string) error {
	session, err := r.Catalog.Sessions.Summary(ctx, exported.ID)
	if err != nil || session == nil {
		return err
	}
	var marks []chat.Mark
	restore := func(on chat.Mark, had, has result.Mark) {
		for _, tag := range had.Tags {
			if !slices.Contains(has.Tags, tag) {
				marks = append(marks, chat.Mark{Kind: chat.TagMark, Session: on.Session, Turn: on.Turn, Name: tag})
			}
		}
		if had.Bookmarked && !has.Bookmarked {
			marks = append(marks, chat.Mark{Kind: chat.BookmarkMark, Session: on.Session, Turn: on.Turn, Note: had.Note})
		}
	}
	restore(chat.Mark{Session: session.ID}, result.Mark{Tags: exported.Tags, Bookmarked: exported.Bookmarked, Note: exported.Note},
		query.MarkOf(session, nil))
	find := session.TurnFinder()
	for _, had := range exported.AllTurns() {
		if turn := find(had.ID, ""); turn != nil {
			restore(chat.Mark{Session: session.ID, Turn: turn.ID},
				result.Mark{Tags: had.Tags, Bookmarked: had.Bookmarked, Note: had.Note}, query.MarkOf(session, turn))
		}
	}
	if len(marks) == 0 {
		return nil
	}
	r.note(path, result.Count(len(marks), "mark")+" restored from it")
	return r.Store.AddMarks(ctx, marks)
}
