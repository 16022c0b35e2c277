package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/merge"
	"cce/engine/reply"
	"cce/engine/result"
)

// Forget removes a session's text for good from everything that CCE keeps, and
// sees that no sync or import stores it again. It cannot be undone, so it has to
// be confirmed.
func (e *Engine) Forget(ctx context.Context, id string, confirmed bool) (result.Forget, error) {
	session, err := e.session(ctx, id)
	// A file that cannot be parsed is archived too, though it makes no session.
	if session == nil && ctx.Err() == nil && e.catalog.Usable() && e.journal.HasArchive(chat.FileName(id)) {
		session, err = &chat.SessionSummary{ID: id}, nil
	}
	if err != nil {
		return result.Forget{}, err
	}
	if !confirmed {
		return result.Forget{}, reply.Errorf(reply.Unconfirmed, "Forgetting session %s (%s) cannot be undone. Confirm it with --yes.",
			session.ID, result.Count(session.TurnCount, "turn"))
	}
	forgot := result.Forget{SessionID: session.ID}
	for _, source := range session.Stored.Sources {
		if !strings.HasPrefix(source.Path, e.JournalPath()) {
			forgot.Sources = append(forgot.Sources, source.Path)
		}
	}
	ids := append([]string{session.ID}, session.Stored.Aliases...)
	if forgot.CitedBy, forgot.SharedWith, err = e.forget(ctx, ids); err != nil {
		return forgot, err
	}
	chats, err := e.journal.ChatsMentioning(ids)
	for _, id := range chats {
		forgot.CitedBy = append(forgot.CitedBy, result.Citing{Kind: "chat", ID: id})
	}
	return forgot, errors.Join(err, e.finishPurges(context.WithoutCancel(ctx)))
}

// exportMarks returns the marks for the ids that an export of a session would get if it were imported.
func (e *Engine) exportMarks(ctx context.Context, ids []string, inputs []merge.Input) (marks []chat.Mark, err error) {
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	for _, in := range inputs {
		if len(in.Turns) == 0 {
			continue
		}
		// A fork begins as its original does, so their exports get one id.
		shared := slices.ContainsFunc(overview.Sessions, func(other *chat.SessionSummary) bool {
			return !slices.Contains(ids, other.ID) && other.Turns[0].ID == in.Turns[0].ID
		})
		id := chat.DerivedID(in.Turns[0])
		if !shared && !e.journal.HasArchive(id) && !slices.ContainsFunc(marks, func(mark chat.Mark) bool { return mark.To == id }) {
			marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: in.Session, To: id})
		}
	}
	return marks, nil
}

// forget returns what the user made of the sessions, which stays, and the other sessions whose
// transcripts they had written to. The caller calls finishPurges afterwards.
func (e *Engine) forget(ctx context.Context, ids []string, more ...chat.Mark) (citing []result.Citing, transcripts []string, err error) {
	var marks []chat.Mark
	for _, id := range ids {
		marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: id})
	}
	inputs, inputsErr := e.inputsOfSessions(ids)
	exports, exportsErr := e.exportMarks(ctx, ids, inputs)
	forks, err := e.forkMarks(ctx, ids, inputs)
	if err = errors.Join(err, inputsErr, exportsErr); err != nil {
		return nil, nil, err
	}
	for _, mark := range forks {
		transcripts = append(transcripts, mark.Transcript)
	}
	// The marks go first: from then on a crash only delays the rest. That of a
	// fork's turns leads, as any one of them is enough to remove its archive.
	if err := e.storeMarks(ctx, slices.Concat(forks, marks, exports, more)); err != nil {
		return nil, nil, err
	}
	ctx = context.WithoutCancel(ctx)
	if citing, err = e.purge(ctx, ids); err == nil {
		err = e.withholdForkedTurns(ctx)
	}
	if disk.Refuses(err) {
		err = reply.Errorf(reply.SystemFailed, "The session is marked as forgotten, and the first command that has room removes it: %w", e.Explain(err))
	}
	return citing, transcripts, err
}

// forgotten returns the ids of the forgotten sessions, by archive folder.
func (e *Engine) forgotten(ctx context.Context) (map[string]string, error) {
	marks, err := e.catalog.Marks(ctx, chat.ForgetMark)
	ids := make(map[string]string, len(marks))
	for _, mark := range marks {
		ids[chat.FileName(mark.Session)] = mark.Session
	}
	return ids, err
}

// refused returns the archive folders in which nothing is stored: those of the
// forgotten sessions, and those that their exports would get.
func (e *Engine) refused(ctx context.Context) (map[string]bool, error) {
	marks, err := e.catalog.Marks(ctx, chat.ForgetMark)
	folders := map[string]bool{}
	for _, mark := range marks {
		if folders[chat.FileName(mark.Session)] = true; mark.To != "" {
			folders[chat.FileName(mark.To)] = true
		}
	}
	return folders, err
}

// finishForgets purges the forgotten sessions that a crash left in the archive or in the given
// revisions, and takes them out of those. The caller calls finishPurges afterwards.
func (e *Engine) finishForgets(ctx context.Context, revisions ...map[string]int64) error {
	forgotten, err := e.forgotten(ctx)
	var left []string
	for folder, id := range forgotten {
		there := e.journal.HasFolder(folder)
		for _, byFolder := range revisions {
			there = there || byFolder[folder] > 0
			delete(byFolder, folder)
		}
		if there {
			left = append(left, id)
		}
	}
	if err != nil || len(left) == 0 {
		return err
	}
	_, err = e.purge(ctx, left)
	return err
}
