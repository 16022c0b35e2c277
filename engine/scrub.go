package engine

import (
	"context"
	"errors"
	"slices"

	"cce/engine/capture"
	"cce/engine/chat"
	"cce/engine/journal"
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
			if err := e.scrub(context.WithoutCancel(ctx), found); err != nil {
				return report, err
			}
		}
		err = e.finishPurges(ctx)
	}
	return report, errors.Join(err, e.putOff(ctx, e.journal.Notes().Remove(scrubNote)))
}

func redaction(generation journal.Generation) journal.Filter {
	return capture.Redaction(generation, false)
}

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
	for _, session := range sessions {
		next := result.Scrubbable{ID: session.ID, Title: session.Title}
		for _, folder := range archivesOf(session.Stored) {
			archive, err := e.journal.Archive(folder)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			for _, generation := range archive.Generations {
				next.Private = next.Private || e.affects(folder, generation, redaction)
				next.Excluded = next.Excluded || e.isExcluded(policy, archive, generation)
			}
		}
		if next.Private || next.Excluded {
			found = append(found, next)
		}
	}
	return found, nil
}

func (e *Engine) isExcluded(policy policy, archive journal.Archive, generation journal.Generation) bool {
	if !policy.restricts || e.isOwnChat(generation.Path) {
		return false
	}
	var reading chat.Reading
	// Only an editor's workspace says all about where a chat was.
	if generation.Workspace.Editor == "" || policy.needsContent(generation.Workspace) {
		reading = readings{}.of(e, archive.Folder, generation).reading
	}
	excluded, _ := policy.excludes(archive.Session, generation.Workspace, reading) // a chat in doubt is not removed
	return excluded
}

func (e *Engine) scrub(ctx context.Context, found result.Scrubbable) error {
	session, err := e.session(ctx, found.ID)
	if err != nil {
		return err
	}
	ids := append([]string{session.ID}, session.Stored.Aliases...)
	if found.Excluded {
		_, _, err := e.forget(ctx, ids)
		return err
	}
	if _, err := e.extension.Forget(ctx, ids); err != nil {
		return err
	}
	return e.exclusively(ctx, func() error {
		for _, folder := range archivesOf(session.Stored) {
			archive, err := e.journal.Archive(folder)
			if err == nil {
				err = e.revise(archive, redaction)
			}
			if err != nil {
				return err
			}
		}
		return e.journal.RemoveKept(ids)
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
	return []result.Problem{{Path: e.JournalPath(), Message: "an earlier release stored " + result.Count(offer.Sessions, "session") +
		" with private text or from an excluded folder, which this one keeps out; cce scrub lists them, and offers to remove that"}}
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
