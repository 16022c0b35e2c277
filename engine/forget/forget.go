// Package forget removes sessions and private text from all that CCE keeps.
package forget

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/indexer"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/merge"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
	"cce/engine/window"
)

// Service removes sessions for good.
type Service struct {
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Store     *store.Store
	Archives  *store.Archives
	Indexer   *indexer.Indexer
	Sessions  *query.Sessions
	Pipeline  *ingest.Pipeline
	Updater   *window.Updater
	Knowledge Knowledge
	// AfterPurge has the steps by which other caches drop what has left the archive. They are run again after a crash.
	AfterPurge []store.Step
}

// Session removes a session's text for good from everything that CCE keeps, and
// sees that no sync or import stores it again. It cannot be undone, so it has to
// be confirmed.
func (s *Service) Session(ctx context.Context, id string, confirmed bool) (result.Forget, error) {
	session, err := s.Sessions.Find(ctx, id)
	// A file that cannot be parsed is archived too, though it makes no session.
	absent := session == nil && ctx.Err() == nil && s.Catalog.Usable() && !errors.Is(err, catalog.ErrRebuilding)
	if absent && s.Journal.Archives.Has(chat.FileName(id)) {
		session, err = &chat.SessionSummary{ID: id}, nil
	}
	if err != nil {
		return result.Forget{}, err
	}
	if !confirmed {
		return result.Forget{}, reply.Errorf(reply.Unconfirmed, "Forgetting session %s (%s) cannot be undone. Confirm it with --yes.",
			session.ID, result.Count(session.TurnCount, "turn"))
	}
	forgot, err := s.remove(ctx, session)
	forgot.SessionID = session.ID
	if err != nil {
		return forgot, err
	}
	return forgot, s.FinishPurges(context.WithoutCancel(ctx))
}

// sessionsAtOnce bounds the memory, as their archives are read to find what forks wrote elsewhere.
const sessionsAtOnce = 50

// remove forgets sessions, and returns what is left of them. The caller calls FinishPurges afterwards.
func (s *Service) remove(ctx context.Context, sessions ...*chat.SessionSummary) (forgot result.Forget, err error) {
	var ids []string
	for batch := range slices.Chunk(sessions, sessionsAtOnce) {
		marked := len(ids)
		for _, session := range batch {
			ids = append(append(ids, session.ID), session.Stored.Aliases...)
			for _, source := range session.Stored.Sources {
				if !strings.HasPrefix(source.Path, s.Journal.Path()) {
					forgot.Sources = append(forgot.Sources, source.Path)
				}
			}
		}
		var transcripts []string
		if transcripts, err = s.mark(ctx, ids[marked:], setOf(ids), false, nil); err != nil {
			ids = ids[:marked]
			break
		}
		forgot.SharedWith = append(forgot.SharedWith, transcripts...)
	}
	// Those that are marked go, whatever became of the rest.
	if len(ids) > 0 {
		var purgeErr error
		forgot.CitedBy, purgeErr = s.purgeMarked(ctx, ids)
		err = errors.Join(err, purgeErr)
	}
	if err != nil {
		return forgot, err
	}
	chats, err := s.Journal.Chats.Mentioning(ids)
	for _, id := range chats {
		forgot.CitedBy = append(forgot.CitedBy, result.Citing{Kind: "chat", ID: id})
	}
	return forgot, err
}

// exportMarks returns the marks for the ids that an export of a session would get if it were imported.
func (s *Service) exportMarks(ctx context.Context, gone map[string]bool, inputs []merge.Input) (marks []chat.Mark, err error) {
	overview, err := s.Catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	// A fork begins as its original does, so their exports get one id.
	shared := map[string]bool{}
	for _, other := range overview.Sessions {
		if !gone[other.ID] {
			shared[other.Turns[0].ID] = true
		}
	}
	for _, in := range inputs {
		if len(in.Turns) == 0 || shared[in.Turns[0].ID] {
			continue
		}
		id := chat.DerivedID(in.Turns[0])
		if !s.Journal.Archives.Has(id) && !slices.ContainsFunc(marks, func(mark chat.Mark) bool { return mark.To == id }) {
			marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: in.Session, To: id})
		}
	}
	return marks, nil
}

// ForgetAll returns what the user made of the sessions, which stays, and the other sessions whose
// transcripts they had written to. The caller calls FinishPurges afterwards.
func (s *Service) ForgetAll(ctx context.Context, ids []string,
	more ...chat.Mark) (citing []result.Citing, transcripts []string, err error) {
	return s.forget(ctx, ids, false, more)
}

// forget is ForgetAll, which if it is local reaches no other machine.
func (s *Service) forget(ctx context.Context, ids []string, local bool,
	more []chat.Mark) (citing []result.Citing, transcripts []string, err error) {
	if transcripts, err = s.mark(ctx, ids, setOf(ids), local, more); err != nil {
		return nil, nil, err
	}
	citing, err = s.purgeMarked(ctx, ids)
	return citing, transcripts, err
}

// mark marks sessions as forgotten: from then on a crash only delays the rest. Gone has them, and any that await their purge.
func (s *Service) mark(ctx context.Context, ids []string, gone map[string]bool, local bool,
	more []chat.Mark) (transcripts []string, err error) {
	var marks []chat.Mark
	for _, id := range ids {
		marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: id})
	}
	inputs, inputsErr := s.Archives.InputsOfSessions(ids)
	exports, exportsErr := s.exportMarks(ctx, gone, inputs)
	forks, err := s.forkMarks(ctx, ids, inputs)
	if err = errors.Join(err, inputsErr, exportsErr); err != nil {
		return nil, err
	}
	for _, mark := range forks {
		transcripts = append(transcripts, mark.Transcript)
	}
	// That of a fork's turns leads, as any one of them is enough to remove its archive.
	marks = slices.Concat(forks, marks, exports, more)
	for i := range marks {
		marks[i].Local = local
	}
	return transcripts, s.Store.AddMarks(ctx, marks)
}

func (s *Service) purgeMarked(ctx context.Context, ids []string) (citing []result.Citing, err error) {
	ctx = context.WithoutCancel(ctx)
	if citing, err = s.purge(ctx, ids); err == nil {
		err = s.WithholdForkedTurns(ctx)
	}
	if disk.Refuses(err) {
		err = reply.Errorf(reply.SystemFailed,
			"The session is marked as forgotten, and the first command that has room removes it: %w", s.Store.Explain(err))
	}
	return citing, err
}

// FinishForgets purges the forgotten sessions that a crash left in the archive or the catalog.
// The caller calls FinishPurges afterwards.
func (s *Service) FinishForgets(ctx context.Context) error {
	forgotten, err := s.Store.Forgotten(ctx)
	if err != nil || len(forgotten) == 0 {
		return err
	}
	merged, err := s.Catalog.Files.Revisions(ctx)
	var left []string
	for folder, id := range forgotten {
		if merged[folder] > 0 || s.Journal.Archives.HasFolder(folder) {
			left = append(left, id)
		}
	}
	if err != nil || len(left) == 0 {
		return err
	}
	_, err = s.purge(ctx, left)
	return err
}

// Knowledge drops what was derived from sessions, and lists what the user made of them. It is called with no lock held.
type Knowledge interface {
	Forget(ctx context.Context, sessionIDs []string) ([]result.Citing, error)
}
