package forget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/query"
	"cce/engine/recent"
	"cce/engine/result"
	"cce/engine/store"
)

// Scrubber removes from the archive the text that should not have been stored.
type Scrubber struct {
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Store     *store.Store
	Archives  *store.Archives
	Sessions  *query.Sessions
	Rules     *ingest.Rules
	OwnChats  *ingest.OwnChats
	Forget    *Service
	Knowledge Knowledge
	Checked   *recent.Cache[*checkedFrames]
}

// Run lists the stored sessions that hold what today's rules keep out: private text, or a
// folder that is excluded. Once confirmed, it redacts the first kind and forgets the second.
// With ids it looks only at those sessions.
func (s *Scrubber) Run(ctx context.Context, ids []string, confirmed bool) (report result.Scrub, err error) {
	var sessions []*chat.SessionSummary
	for _, id := range ids {
		session, err := s.Sessions.Find(ctx, id)
		if err != nil {
			return report, err
		}
		sessions = append(sessions, session)
	}
	if report.Sessions, err = s.scrubbable(ctx, sessions); err != nil {
		return report, err
	}
	report.Removed = confirmed
	if confirmed {
		for _, found := range report.Sessions {
			citing, err := s.scrub(context.WithoutCancel(ctx), found)
			if err != nil {
				return report, err
			}
			report.CitedBy = append(report.CitedBy, citing...)
		}
		err = s.Forget.FinishPurges(ctx)
	}
	return report, errors.Join(err, s.Store.RetryLater(ctx, s.Journal.Notes().Remove(scrubNote)))
}

func everyGeneration(journal.Generation) bool { return true }

// scrubbable looks through some sessions, or all.
func (s *Scrubber) scrubbable(ctx context.Context, sessions []*chat.SessionSummary) (found []result.Scrubbable, err error) {
	policy, err := s.Rules.ImportPolicy(ctx)
	if err != nil {
		return nil, err
	}
	if sessions == nil {
		overview, err := s.Catalog.Overview(ctx)
		if err != nil {
			return nil, err
		}
		sessions = overview.Sessions
	}
	marks, err := s.Journal.Marks.All()
	if err != nil {
		return nil, err
	}
	noted := map[string]bool{}
	for _, mark := range marks {
		noted[mark.Session] = noted[mark.Session] || redactMark(&mark)
	}
	for _, session := range sessions {
		next, err := s.inspect(ctx, policy, session, noted[session.ID])
		if err != nil {
			return nil, err
		}
		if next.Private || next.Excluded {
			found = append(found, next)
		}
	}
	return found, nil
}

func (s *Scrubber) inspect(ctx context.Context, policy ingest.Policy, session *chat.SessionSummary, noted bool) (result.Scrubbable, error) {
	found := result.Scrubbable{ID: session.ID, Title: session.Title}
	for _, folder := range store.ArchivesOf(session.Stored) {
		archive, err := s.Journal.Archives.Get(folder)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return found, err
		}
		known := capture.Hidden(ctx, archive, everyGeneration)
		found.Private = found.Private || repeatsIn(archive.Titles, known)
		redaction := func(journal.Generation) journal.Filter { return capture.Redaction(known) }
		for _, generation := range archive.Generations {
			found.Private = found.Private || s.Archives.Affects(folder, generation, redaction)
			found.Excluded = found.Excluded || s.isExcluded(policy, archive, generation)
		}
	}
	switch {
	case found.Excluded:
		found.Goes = []string{fmt.Sprintf("the whole session, with its %s and its marks: it is from %s",
			result.Count(session.TurnCount, "turn"), cmp.Or(session.Workspace.Path, session.Workspace.Name))}
		return found, nil
	case found.Private:
		whole, err := s.Store.WithTurns(ctx, session, session.Turns)
		found.Goes = unclosedIn(whole)
		if err != nil {
			return found, err
		}
		found.Goes = append(found.Goes, "the copies and repeats of what its prompts hid")
	}
	if noted {
		found.Private, found.Goes = true, append(found.Goes, "what follows an unclosed <private> in a note of yours")
	}
	return found, nil
}

func unclosedIn(session chat.Session) (goes []string) {
	for _, turn := range session.AllTurns() {
		kept := strings.TrimSuffix(private.Typed(turn.Prompt), private.Placeholder)
		if len(kept)+len(private.Placeholder) < len(turn.Prompt) {
			lost := result.Count(len([]rune(turn.Prompt))-len([]rune(kept)), "character")
			goes = append(goes, fmt.Sprintf("turn %d: the last %s of the prompt, from <private> on", turn.Number, lost))
		}
	}
	return goes
}

// redactMark reports whether a mark had private text.
func redactMark(mark *chat.Mark) (changed bool) {
	texts := []*string{&mark.Note}
	if mark.Action != nil {
		texts = append(texts, &mark.Action.Details)
	}
	for _, text := range texts {
		if clean := private.Typed(*text); clean != *text {
			*text, changed = clean, true
		}
	}
	return changed
}

// isExcluded goes by what is stored alone, as a session may have moved to an excluded folder since.
func (s *Scrubber) isExcluded(policy ingest.Policy, archive journal.Archive, generation journal.Generation) bool {
	if !policy.Restricts || s.OwnChats.Owns(generation.Path) {
		return false
	}
	read := func(use func(io.Reader) error) error { return s.Journal.Frames.Read(archive.Folder, generation, use) }
	excluded, _ := policy.ExcludesStored("", generation.Origin, read) // a chat in doubt is not removed
	return excluded
}

// scrub returns what the user made of the session, which stays.
func (s *Scrubber) scrub(ctx context.Context, found result.Scrubbable) ([]result.Citing, error) {
	session, err := s.Sessions.Find(ctx, found.ID)
	if err != nil {
		return nil, err
	}
	ids := append([]string{session.ID}, session.Stored.Aliases...)
	if found.Excluded {
		citing, _, err := s.Forget.forget(ctx, ids, true, nil)
		return citing, err
	}
	citing, err := s.Knowledge.Forget(ctx, ids)
	if err != nil {
		return nil, err
	}
	return citing, s.Store.Exclusively(ctx, func() error {
		folders := store.ArchivesOf(session.Stored)
		err := s.Journal.Cache.BeginPurge(folders)
		for _, folder := range folders {
			archive, readErr := s.Journal.Archives.Get(folder)
			if err = cmp.Or(err, readErr); err == nil {
				err = s.redact(archive, capture.Hidden(ctx, archive, everyGeneration), everyGeneration)
			}
		}
		if err != nil {
			return err
		}
		err = s.Journal.Marks.Revise(func(mark *chat.Mark) bool { return slices.Contains(ids, mark.Session) && redactMark(mark) })
		return errors.Join(err, s.Store.ReloadMarks(ctx), s.Journal.Checksums.RemoveKept(ids))
	})
}
