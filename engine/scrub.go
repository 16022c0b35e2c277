package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cce/engine/capture"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/result"
)

// Scrub lists the stored sessions that hold what today's rules keep out: private text, or a
// folder that is excluded. Once confirmed, it redacts the first kind and forgets the second.
// With ids it takes only those sessions.
func (e *Engine) Scrub(ctx context.Context, ids []string, confirmed bool) (report result.Scrub, err error) {
	var sessions []*chat.SessionSummary
	for _, id := range ids {
		session, err := e.session(ctx, id)
		if err != nil {
			return report, err
		}
		sessions = append(sessions, session)
	}
	if report.Sessions, err = e.scrubbable(ctx, sessions); err != nil {
		return report, err
	}
	if report.Removed = confirmed; confirmed {
		for _, found := range report.Sessions {
			citing, err := e.scrub(context.WithoutCancel(ctx), found)
			if err != nil {
				return report, err
			}
			report.CitedBy = append(report.CitedBy, citing...)
		}
		err = e.finishPurges(ctx)
	}
	return report, errors.Join(err, e.putOff(ctx, e.journal.Notes().Remove(scrubNote)))
}

func everyGeneration(journal.Generation) bool { return true }

// scrubbable looks through some sessions, or all.
func (e *Engine) scrubbable(ctx context.Context, sessions []*chat.SessionSummary) (found []result.Scrubbable, err error) {
	policy, err := e.importPolicy(ctx)
	if err != nil {
		return nil, err
	}
	if sessions == nil {
		overview, err := e.catalog.Overview(ctx)
		if err != nil {
			return nil, err
		}
		sessions = overview.Sessions
	}
	marks, err := e.journal.Marks()
	if err != nil {
		return nil, err
	}
	noted := map[string]bool{}
	for _, mark := range marks {
		noted[mark.Session] = noted[mark.Session] || redactMark(&mark)
	}
	for _, session := range sessions {
		next, err := e.inspectForScrub(ctx, policy, session, noted[session.ID])
		if err != nil {
			return nil, err
		}
		if next.Private || next.Excluded {
			found = append(found, next)
		}
	}
	return found, nil
}

func (e *Engine) inspectForScrub(ctx context.Context, policy policy, session *chat.SessionSummary, noted bool) (result.Scrubbable, error) {
	found := result.Scrubbable{ID: session.ID, Title: session.Title}
	for _, folder := range archivesOf(session.Stored) {
		archive, err := e.journal.Archive(folder)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return found, err
		}
		known := capture.Hidden(archive, everyGeneration)
		found.Private = found.Private || repeatsIn(archive.Titles, known)
		for _, generation := range archive.Generations {
			found.Private = found.Private || e.affects(folder, generation, func(journal.Generation) journal.Filter { return capture.Redaction(known) })
			found.Excluded = found.Excluded || e.isExcluded(policy, archive, generation)
		}
	}
	switch {
	case found.Excluded:
		found.Goes = []string{fmt.Sprintf("the whole session, with its %s and its marks: it is from %s",
			result.Count(session.TurnCount, "turn"), cmp.Or(session.Workspace.Path, session.Workspace.Name))}
		return found, nil
	case found.Private:
		whole, err := e.withTurns(ctx, session, session.Turns)
		if found.Goes = unclosedIn(whole); err != nil {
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
		if kept := strings.TrimSuffix(private.Typed(turn.Prompt), private.Placeholder); len(kept)+len(private.Placeholder) < len(turn.Prompt) {
			goes = append(goes, fmt.Sprintf("turn %d: the last %s of the prompt, from <private> on", turn.Number, result.Count(len([]rune(turn.Prompt))-len([]rune(kept)), "character")))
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
func (e *Engine) isExcluded(policy policy, archive journal.Archive, generation journal.Generation) bool {
	if !policy.restricts || e.isOwnChat(generation.Path) {
		return false
	}
	var reading chat.Reading
	// Only an editor's workspace says all about where a chat was.
	if generation.Workspace.Editor == "" || policy.needsContent(generation.Workspace) {
		reading = readings{}.of(e, archive.Folder, generation).reading
	}
	excluded, _ := policy.exclusion.ExcludesReading(generation.Workspace, reading) // a chat in doubt is not removed
	return excluded
}

// scrub returns what the user made of the session, which stays.
func (e *Engine) scrub(ctx context.Context, found result.Scrubbable) ([]result.Citing, error) {
	session, err := e.session(ctx, found.ID)
	if err != nil {
		return nil, err
	}
	ids := append([]string{session.ID}, session.Stored.Aliases...)
	if found.Excluded {
		citing, _, err := e.forget(ctx, ids)
		return citing, err
	}
	citing, err := e.extension.Forget(ctx, ids)
	if err != nil {
		return nil, err
	}
	return citing, e.exclusively(ctx, func() error {
		folders := archivesOf(session.Stored)
		err := e.journal.BeginPurge(folders)
		for _, folder := range folders {
			archive, readErr := e.journal.Archive(folder)
			if err = cmp.Or(err, readErr); err == nil {
				err = e.redact(archive, capture.Hidden(archive, everyGeneration), everyGeneration)
			}
		}
		if err != nil {
			return err
		}
		err = e.journal.ReviseMarks(func(mark *chat.Mark) bool { return slices.Contains(ids, mark.Session) && redactMark(mark) })
		return errors.Join(err, e.reloadMarks(ctx), e.journal.RemoveKept(ids))
	})
}

// scrubNote is there from an upgrade until the user has seen what Scrub finds.
const scrubNote = "scrub.json"

type scrubOffer struct {
	// Sessions is 0 until they have been counted.
	Sessions int `json:"sessions"`
}

// offerScrub counts, once after an upgrade, the sessions that Scrub would list, and returns the reminder.
func (e *Engine) offerScrub(ctx context.Context) ([]result.Problem, error) {
	notes := e.journal.Notes()
	if offered := e.scrubOffered(); offered != nil || !notes.Has(scrubNote) {
		return offered, nil
	}
	found, err := e.scrubbable(ctx, nil)
	switch {
	case err != nil:
	case len(found) == 0:
		err = notes.Remove(scrubNote)
	default:
		err = notes.WriteJSON(scrubNote, scrubOffer{len(found)})
	}
	return e.scrubOffered(), e.putOff(ctx, err)
}

func (e *Engine) scrubOffered() []result.Problem {
	var offer scrubOffer
	if e.journal.Notes().ReadJSON(scrubNote, &offer) != nil || offer.Sessions == 0 {
		return nil
	}
	return []result.Problem{{Path: e.JournalPath(), Message: "Private text or an excluded folder's chats were stored before the upgrade, in " +
		result.Count(offer.Sessions, "session") + ". Run cce scrub to see what, and to decide whether it goes."}}
}

// archivesOf returns the folders that a session was merged from.
func archivesOf(session chat.Session) (folders []string) {
	for _, from := range session.Sources {
		if !slices.Contains(folders, from.Archive) {
			folders = append(folders, from.Archive)
		}
	}
	return folders
}
