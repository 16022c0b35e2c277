package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

func typedTag(name string) (string, error) {
	name, err := Typed("tag", name, maxTag)
	if name = chat.TagName(name); err == nil && name == "" {
		err = reply.Errorf(reply.BadRequest, "A tag needs a name.")
	}
	return name, err
}

// Tag adds a tag to a session or turn or, if off, removes it.
func (e *Engine) Tag(ctx context.Context, ref Ref, name string, off bool) (result.Mark, error) {
	name, err := typedTag(name)
	if err != nil {
		return result.Mark{}, err
	}
	verb := map[bool]string{false: "Added", true: "Removed"}[off]
	return e.mark(ctx, ref.latestTurn(), chat.Mark{Kind: chat.TagMark, Name: name, Off: off}, fmt.Sprintf("%s the tag “%s”", verb, name))
}

// Bookmark bookmarks a session or turn or, if off, removes the bookmark. A nil
// note keeps the last one, so that a removal can be undone.
func (e *Engine) Bookmark(ctx context.Context, ref Ref, note *string, off bool) (result.Mark, error) {
	session, turn, err := e.resolve(ctx, ref)
	if err != nil {
		return result.Mark{}, err
	}
	mark := chat.Mark{Kind: chat.BookmarkMark, Off: off}
	if off {
		return e.mark(ctx, ref, mark, "Removed the bookmark")
	}
	last := session.LastNote
	if turn != nil {
		last = turn.LastNote
	}
	if mark.Note, err = Typed("note", *cmp.Or(note, &last), maxNote); err != nil {
		return result.Mark{}, err
	}
	return e.mark(ctx, ref, mark, "Set a bookmark")
}

// Rename gives a session a title of the user's; an empty one restores the editor's.
func (e *Engine) Rename(ctx context.Context, id, title string) (result.Mark, error) {
	title, err := Typed("title", title, maxTitle)
	if err != nil {
		return result.Mark{}, err
	}
	marked, err := e.mark(ctx, Ref{Session: id}, chat.Mark{Kind: chat.TitleMark, Name: title}, "")
	marked.Message = fmt.Sprintf("The session is now called “%s”.", marked.Title)
	return marked, err
}

// RenameTag renames a tag everywhere, merging it into the other if that exists.
// The old name, when written in a later chat, gives the new one too.
func (e *Engine) RenameTag(ctx context.Context, from, to string) (result.Done, error) {
	to, err := typedTag(to)
	if err != nil {
		return result.Done{}, err
	}
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Done{}, err
	}
	if from = chat.TagName(from); !slices.ContainsFunc(book.totals.Tags, func(tag result.Tally) bool { return tag.Value == from }) {
		return result.Done{}, reply.Errorf(reply.NotFound, "There is no tag “%s”.", from)
	}
	did := "Renamed the tag “%s” to “%s”."
	if slices.ContainsFunc(book.totals.Tags, func(tag result.Tally) bool { return tag.Value == to }) {
		did = "Merged the tag “%s” into “%s”."
	}
	err = e.addMarks(ctx, chat.Mark{Kind: chat.TagRenameMark, Name: from, To: to})
	return result.Done{Code: reply.Marked, Message: fmt.Sprintf(did, from, to)}, err
}

func (e *Engine) mark(ctx context.Context, ref Ref, mark chat.Mark, did string) (result.Mark, error) {
	session, turn, err := e.resolve(ctx, ref)
	if err != nil {
		return result.Mark{}, err
	}
	mark.Session, ref = session.ID, Ref{Session: session.ID}
	where := fmt.Sprintf("“%s”", session.Title)
	if turn != nil {
		mark.Turn, mark.Version, ref.Turn = turn.RequestID(), turn.Version, turn.ID
		where = fmt.Sprintf("turn %d of %s", turn.Number, where)
	}
	if mark.Kind == chat.TagMark && mark.Off && !slices.Contains(markOf(session, turn).Tags, mark.Name) {
		return result.Mark{}, reply.Errorf(reply.NotFound, "There is no tag “%s” on %s.", mark.Name, where)
	}
	if err := e.addMarks(ctx, mark); err != nil {
		return result.Mark{}, err
	}
	if session, turn, err = e.resolve(ctx, ref); err != nil {
		return result.Mark{}, err
	}
	marked := markOf(session, turn)
	marked.Message = did + " on " + where + "."
	return marked, nil
}

func markOf(session *chat.SessionSummary, turn *chat.TurnSummary) result.Mark {
	if turn == nil {
		return result.Mark{SessionID: session.ID, Title: session.Title, Tags: session.Tags, Bookmarked: session.Bookmarked, Note: session.Note}
	}
	return result.Mark{SessionID: session.ID, TurnID: turn.ID, Title: session.Title, Tags: turn.TagNames(), Bookmarked: turn.Bookmarked(), Note: turn.Note}
}

// addMarks stores marks, and amends the windows that they bear on. Once they
// are stored they apply, so a disk that takes no more fails nothing.
func (e *Engine) addMarks(ctx context.Context, marks ...chat.Mark) error {
	if err := e.storeMarks(ctx, marks); err != nil {
		return err
	}
	return errors.Join(unlessRefused(e.echoMarks(ctx, marks)), e.putOff(ctx, e.settleWindows(ctx)))
}

func (e *Engine) storeMarks(ctx context.Context, marks []chat.Mark) error {
	return e.journal.Locked(ctx, func() error {
		if err := e.reloadMarks(ctx); err != nil {
			return err
		}
		// Marks apply in order of time, so a clock that went back must not hide one.
		latest, err := e.catalog.LastMarkTime(ctx)
		if err != nil {
			return err
		}
		for i := range marks {
			latest = max(e.Now(), latest+1)
			marks[i].ID, marks[i].At = journal.NewID(), latest
		}
		if err := e.journal.AddMarks(chat.FileName(strings.ToLower(cmp.Or(e.config.Machine, "local"))), marks...); err != nil {
			return err
		}
		if slices.ContainsFunc(marks, addsOrRemoves) {
			reply.NoteWrite(ctx)
		}
		revision, err := e.journal.MarksRevision()
		if err != nil {
			return err
		}
		return e.update(ctx, func(tx *catalog.Tx) { tx.AddMarks(revision, marks) })
	})
}

// addsOrRemoves is false of a mark that only sets a value, which is safe to do again.
func addsOrRemoves(mark chat.Mark) bool {
	return mark.Off || slices.Contains([]chat.MarkKind{chat.ActionMark, chat.ForgetMark, chat.TagRenameMark}, mark.Kind)
}

func (e *Engine) marksChanged(ctx context.Context) (revision string, changed bool, err error) {
	state, err := e.catalog.State(ctx)
	if err == nil {
		revision, err = e.journal.MarksRevision()
	}
	return revision, err == nil && revision != state.Marks, err
}

func (e *Engine) catchUpMarks(ctx context.Context) error {
	if _, changed, err := e.marksChanged(ctx); !changed {
		return err
	}
	return e.journal.Locked(ctx, func() error { return e.reloadMarks(ctx) })
}

// reloadMarks reads the marks files if they changed without the catalog. The
// caller holds the journal's lock.
func (e *Engine) reloadMarks(ctx context.Context) error {
	revision, changed, err := e.marksChanged(ctx)
	if !changed {
		return err
	}
	marks, err := e.journal.Marks()
	if err != nil {
		return err
	}
	return e.update(ctx, func(tx *catalog.Tx) { tx.SetMarks(revision, marks) })
}
