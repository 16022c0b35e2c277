// Package credentials lists the secrets that the stored chats hold, so that the user can rotate, dismiss or redact them.
// A sync does nothing for it: chats are looked through when the list is asked for, and only once until they change.
package credentials

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/forget"
	"cce/engine/journal"
	"cce/engine/redact"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
)

// Service finds credentials, and records what the user decides about them.
type Service struct {
	Activity   *activity.Tracker
	Journal    *journal.Journal
	Catalog    *catalog.Catalog
	Store      *store.Store
	Redactions *forget.Redactions

	// scanning keeps two requests from doing the same work.
	scanning sync.Mutex
}

// List returns one finding for each value.
func (s *Service) List(ctx context.Context) (result.Secrets, error) {
	found, err := s.findAll(ctx)
	if err != nil {
		return result.Secrets{}, err
	}
	redactions, err := s.Catalog.Marks.OfKind(ctx, chat.RedactMark)
	listed := result.Secrets{Redacted: len(redactions)}
	for _, f := range found {
		if f.Dismissal == "" {
			listed.Findings = append(listed.Findings, f.Finding)
		} else {
			listed.Dismissed = append(listed.Dismissed, f.Finding)
		}
	}
	return listed, err
}

// Redact removes the values of some findings from all that is stored, and ever will be. It cannot be undone, so it has to be confirmed.
func (s *Service) Redact(ctx context.Context, ids []string, confirmed bool) (result.Redacted, error) {
	chosen, err := s.choose(ctx, ids)
	if err != nil {
		return result.Redacted{}, err
	}
	if !confirmed {
		return result.Redacted{}, reply.Errorf(reply.Unconfirmed, "Redacting %s cannot be undone. Confirm it with --yes.",
			result.Count(len(chosen), "secret"))
	}
	var redacted result.Redacted
	var marks []chat.Mark
	for _, f := range chosen {
		if err := s.checkNamesNothing(ctx, f); err != nil {
			return result.Redacted{}, err
		}
		marks = append(marks, chat.Mark{Kind: chat.RedactMark, Name: f.Kind, Redaction: &f.redaction})
		redacted.IDs = append(redacted.IDs, f.ID)
		for _, place := range f.Places {
			redacted.Sessions = append(redacted.Sessions, place.SessionID)
		}
	}
	// The marks go first: from then on a crash only delays the rest.
	if err := s.Store.AddMarks(ctx, marks); err != nil {
		return result.Redacted{}, err
	}
	reply.NoteWrite(ctx)
	changed, err := s.Redactions.ApplyAndCount(context.WithoutCancel(ctx))
	if disk.Refuses(err) {
		err = reply.Errorf(reply.SystemFailed,
			"The secret is marked as redacted, and the first command that has room removes it: %w", s.Store.Explain(err))
	}
	redacted.Sessions = slices.Compact(slices.Sorted(slices.Values(append(redacted.Sessions, changed...))))
	return redacted, err
}

// checkNamesNothing refuses a value that a session, a turn or a folder is known by, as those would be lost with it.
func (s *Service) checkNamesNothing(ctx context.Context, f finding) error {
	overview, err := s.Catalog.Overview(ctx)
	if err != nil {
		return err
	}
	redactor := redact.Of(f.redaction)
	for _, session := range overview.Sessions {
		names := append([]string{session.ID, session.Workspace.Key, session.Workspace.Path}, session.Stored.Aliases...)
		for _, source := range session.Stored.Sources {
			names = append(names, source.Path)
		}
		for i := range session.Turns {
			names = append(names, session.Turns[i].ID)
		}
		if slices.ContainsFunc(names, func(name string) bool { return redactor.Text(name) != name }) {
			return reply.Errorf(reply.BadRequest, "%s cannot be redacted: it is also in the id or the path of a session or a turn. "+
				"Dismiss it, or forget the sessions that have it.", f.ID)
		}
	}
	return nil
}

// Dismiss takes findings off the list, as result.Rotated or result.NotSecret. An empty reason puts them back.
func (s *Service) Dismiss(ctx context.Context, ids []string, reason string) (result.Dismissed, error) {
	if !slices.Contains([]string{"", result.Rotated, result.NotSecret}, reason) {
		return result.Dismissed{}, reply.Errorf(reply.BadRequest, "The reason is %s or %s, not %q.",
			result.Rotated, result.NotSecret, reason)
	}
	chosen, err := s.choose(ctx, ids)
	if err != nil {
		return result.Dismissed{}, err
	}
	dismissed := result.Dismissed{Reason: reason}
	var marks []chat.Mark
	for _, f := range chosen {
		dismissed.IDs = append(dismissed.IDs, f.ID)
		if f.Dismissal != reason {
			// It is known by its digest, which is the same on every machine.
			known := redact.Describe(f.digest)
			known.Pieces = known.Pieces[:1]
			marks = append(marks, chat.Mark{Kind: chat.DismissMark, Name: reason, Off: reason == "", Redaction: &known})
		}
	}
	if len(marks) == 0 {
		return dismissed, nil
	}
	return dismissed, s.Store.AddMarks(ctx, marks)
}

// Dismissals returns the ids of some findings by the reason that each is dismissed for, which is empty if it is not.
func (s *Service) Dismissals(ctx context.Context, ids []string) (map[string][]string, error) {
	chosen, err := s.choose(ctx, ids)
	byReason := map[string][]string{}
	for _, f := range chosen {
		byReason[f.Dismissal] = append(byReason[f.Dismissal], f.ID)
	}
	return byReason, err
}

func (s *Service) choose(ctx context.Context, ids []string) (chosen []finding, err error) {
	if len(ids) == 0 {
		return nil, reply.Errorf(reply.BadRequest, "Name a finding by its id, which cce secrets lists.")
	}
	found, err := s.findAll(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		at := slices.IndexFunc(found, func(f finding) bool { return f.ID == id })
		if at < 0 {
			// The id is not repeated, as it may be the secret itself.
			return nil, reply.Errorf(reply.NotFound, "No finding has that id. Give it whole, as cce secrets lists it; a redacted one is gone.")
		}
		chosen = append(chosen, found[at])
	}
	return chosen, nil
}

// idOf depends on the journal's id too, so that no guess at a value can be checked against a listing.
func (s *Service) idOf(digest string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(s.Journal.ID()+"\x00"+digest)))
}
