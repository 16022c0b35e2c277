package forget

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/redact"
	"cce/engine/store"
)

// Redactions removes the secrets that marks redact from what is already stored. The journal keeps them out of what comes later.
type Redactions struct {
	Home      *home.Home
	Activity  *activity.Tracker
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Store     *store.Store
	Forget    *Service
	Knowledge interface {
		Redact(ctx context.Context, redactor *redact.Redactor, redactFiles func() error) error
	}
}

// appliedNote lists the marks that have been applied. Without it, they are applied again.
const appliedNote = "redactions.json"

// Apply applies the marks that have not been yet, whoever made them. It is called with no lock held.
func (s *Redactions) Apply(ctx context.Context) error {
	_, err := s.ApplyAndCount(ctx)
	return err
}

// ApplyAgain applies every mark, for when files have come back from a backup.
func (s *Redactions) ApplyAgain(ctx context.Context) error {
	if err := s.Journal.Notes().Remove(appliedNote); err != nil {
		return err
	}
	return s.Apply(ctx)
}

// ApplyAndCount is Apply that returns the ids of the sessions whose archives it changed.
func (s *Redactions) ApplyAndCount(ctx context.Context) (sessions []string, err error) {
	if _, pending, err := s.pending(ctx); err != nil || len(pending) == 0 {
		return nil, err
	}
	err = s.Journal.NewLock("redact").Do(ctx, func() error {
		applied, pending, err := s.pending(ctx)
		if err != nil || len(pending) == 0 {
			return err
		}
		var added []chat.Mark
		if redactor := redact.New(pending); redactor != nil {
			if sessions, added, err = s.redactAll(ctx, redactor); err != nil {
				return err
			}
		}
		if err := s.renameTurns(ctx, slices.Concat(pending, added)); err != nil {
			return err
		}
		for _, mark := range slices.Concat(pending, added) {
			applied = append(applied, mark.ID)
		}
		return s.Journal.Notes().WriteJSON(appliedNote, applied)
	})
	if err != nil {
		return sessions, err
	}
	// This may ask the server, which may be waiting for the lock.
	return sessions, s.Forget.FinishPurges(ctx)
}

func (s *Redactions) pending(ctx context.Context) (applied []string, pending []chat.Mark, err error) {
	marks, err := s.Catalog.Marks.OfKind(ctx, chat.RedactMark)
	if err != nil || len(marks) == 0 {
		return nil, nil, err
	}
	renames, err := s.Catalog.Marks.OfKind(ctx, chat.TurnIDsMark)
	_ = s.Journal.Notes().ReadJSON(appliedNote, &applied) // a note may be lost
	isApplied := func(mark chat.Mark) bool { return slices.Contains(applied, mark.ID) }
	return applied, slices.DeleteFunc(append(marks, renames...), isApplied), err
}

// redactAll returns the sessions that it changed, and the marks that keep their turns' ids.
func (s *Redactions) redactAll(ctx context.Context, redactor *redact.Redactor) (ids []string, added []chat.Mark, err error) {
	folders, err := s.foldersHolding(ctx, redactor)
	if err != nil {
		return nil, nil, err
	}
	overview, err := s.Catalog.Overview(ctx)
	if err != nil {
		return nil, nil, err
	}
	sessions := slices.DeleteFunc(slices.Clone(overview.Sessions), func(session *chat.SessionSummary) bool {
		return !slices.ContainsFunc(store.ArchivesOf(session.Stored), func(folder string) bool { return slices.Contains(folders, folder) })
	})
	for _, session := range sessions {
		ids = append(ids, session.ID)
	}
	if added, err = s.keepIDs(ctx, sessions, redactor); err != nil {
		return nil, nil, err
	}
	return ids, added, s.Knowledge.Redact(ctx, redactor, func() error {
		return s.Store.Exclusively(ctx, func() error {
			// A session whose archive is damaged may have the secret only in its rescued copy.
			for _, session := range overview.Sessions {
				if session.Stored.Damaged() || s.Journal.Beside(session.Stored.Sources[0].Archive).Has(store.RescuedJSON) {
					folders = append(folders, store.ArchivesOf(session.Stored)...)
				}
			}
			err := s.Journal.Cache.BeginPurge(folders)
			for _, folder := range folders {
				if err == nil {
					err = s.Journal.Frames.Redact(folder, redactor, s.Home.Now())
				}
			}
			if err != nil {
				return err
			}
			// The catalog has to let go of the old marks and windows before its free pages are cleared.
			return errors.Join(s.Journal.RedactFiles(ctx, redactor), s.Store.ReloadMarks(ctx), s.Store.ReloadWindows(ctx),
				logs.Rewrite(s.Home.Config.Home, redactor.JSON))
		})
	})
}

// foldersHolding needs no lock, since what is stored after a mark has already been through it.
func (s *Redactions) foldersHolding(ctx context.Context, redactor *redact.Redactor) (holding []string, err error) {
	folders, err := s.Journal.Archives.Folders()
	if err != nil {
		return nil, err
	}
	advance, end := s.Activity.Begin(activity.TaskRedacting, len(folders))
	defer end()
	holds := make([]bool, len(folders))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, folder := range folders {
		workers.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				holds[i], err = s.Journal.Frames.Holds(folder, redactor)
			}
			advance(1)
			return err
		})
	}
	err = workers.Wait()
	for i, folder := range folders {
		if holds[i] {
			holding = append(holding, folder)
		}
	}
	return holding, err
}

// keepIDs marks the ids that are made from text which is about to change, so that bookmarks, windows and cards keep their turns.
func (s *Redactions) keepIDs(ctx context.Context, sessions []*chat.SessionSummary, redactor *redact.Redactor) ([]chat.Mark, error) {
	known, err := s.Catalog.Marks.OfKind(ctx, chat.TurnIDsMark)
	if err != nil {
		return nil, err
	}
	var marks []chat.Mark
	for _, session := range sessions {
		before, err := s.Catalog.Sessions.Turns(ctx, session.Turns)
		if err != nil {
			return nil, err
		}
		after := slices.Clone(before)
		for i := range after {
			turn := &after[i]
			turn.Prompt, turn.Answer = redactor.Text(turn.Prompt), redactor.Text(turn.Answer)
			turn.Attachments = slices.Clone(turn.Attachments)
			for j := range turn.Attachments {
				turn.Attachments[j].URI = redactor.Text(turn.Attachments[j].URI)
			}
		}
		mark := chat.Mark{Kind: chat.TurnIDsMark, Session: session.ID, FormerIDs: chat.FormerIDs(before, after)}
		isSame := func(other chat.Mark) bool {
			return other.Session == mark.Session && maps.Equal(other.FormerIDs, mark.FormerIDs)
		}
		if len(mark.FormerIDs) > 0 && !slices.ContainsFunc(known, isSame) {
			marks = append(marks, mark)
		}
	}
	if len(marks) == 0 {
		return nil, nil
	}
	return marks, s.Store.AddMarks(ctx, marks)
}

// renameTurns merges again the sessions whose ids marks keep, as such a mark can come from another machine after its session.
func (s *Redactions) renameTurns(ctx context.Context, marks []chat.Mark) error {
	var folders []string
	for _, mark := range marks {
		if folder := chat.FileName(mark.Session); mark.Kind == chat.TurnIDsMark && s.Journal.Archives.Has(folder) {
			folders = append(folders, folder)
		}
	}
	return s.Forget.Pipeline.Rederive(ctx, folders)
}
