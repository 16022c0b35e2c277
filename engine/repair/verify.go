package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/store"
)

// Verify checks that every file of the journal is there and has its checksum, and that
// every manifest and mark names sessions and turns that are there.
func (s *Service) Verify(ctx context.Context) (result.Verify, error) {
	if s.Catalog.Check(ctx) != nil {
		if err := s.Store.CatchUp(ctx); err != nil {
			return result.Verify{}, err
		}
	}
	return s.verify(ctx, ctx.Err)
}

// verifiedNote holds the result of the last check.
const verifiedNote = "verified.json"

// verify calls between after each file.
func (s *Service) verify(ctx context.Context, between func() error) (report result.Verify, err error) {
	if err := cmp.Or(s.Forget.FinishForgets(ctx), s.Forget.FinishPurges(ctx)); store.OnFilesAlone(err) {
		report.Damage = append(report.Damage,
			result.Problem{Path: s.Journal.Path(), Message: "a session is forgotten but still stored: " + err.Error()})
	} else if err != nil {
		return report, err
	}
	exclusive := func(check func() error) error { return s.Store.Exclusively(ctx, check) }
	verifier := journal.Verifier{Between: between, Exclusive: exclusive}
	audit, err := s.Journal.Verify(verifier)
	if err != nil {
		return report, err
	}
	report.Archives = audit.Archives
	report.Frames = audit.Frames
	report.Windows = audit.Windows
	report.Marks = audit.Marks
	report.At = s.Home.Now()
	accepted, _ := s.Journal.AcceptedLosses() // the audit names a list that cannot be read
	for _, damage := range audit.Damage {
		if !slices.Contains(accepted, s.lossKey(damage.Path, damage.Message)) {
			report.Damage = append(report.Damage,
				result.Problem{Path: damage.Path, Message: damage.Message + s.whoseFile(ctx, damage.Path)})
		}
	}
	slices.SortStableFunc(report.Damage, func(a, b result.Problem) int { return cmp.Compare(a.Path, b.Path) })
	dangling, err := s.danglingReferences(ctx)
	if err == nil && len(dangling) > 0 {
		// Whoever writes a mark or a manifest changes the catalog before it lets go.
		state := func() string { return fmt.Sprint(s.Catalog.State(ctx)) }
		err = verifier.Settle(state, func() (err error) {
			dangling, err = s.danglingReferences(ctx)
			return err
		})
	}
	for _, reference := range dangling {
		report.Damage = append(report.Damage, reference.Problem)
	}
	more, moreErr := s.Knowledge.Verify(ctx)
	if err = errors.Join(err, moreErr); err != nil {
		return report, err
	}
	for _, problem := range more {
		if !slices.ContainsFunc(report.Damage, func(known result.Problem) bool { return known.Path == problem.Path }) {
			report.Damage = append(report.Damage, problem)
		}
	}
	if !slices.Equal(report.Damage, s.LastVerified().Damage) {
		defer s.Activity.Touch()
	}
	return report, s.Store.RetryLater(ctx,
		errors.Join(s.Journal.Notes().WriteJSON(verifiedNote, report), s.Journal.Checksums.RefreshSpares()))
}

// lossKey names a file's damage among the accepted losses. Further damage has another message.
func (s *Service) lossKey(path, message string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, s.Journal.Path()+string(filepath.Separator))) + ": " + message
}

// whoseFile names the chat that a file of the archive belongs to.
func (s *Service) whoseFile(ctx context.Context, path string) string {
	folder := filepath.Base(filepath.Dir(path))
	if filepath.Dir(path) != s.Journal.Path(journal.ArchivePath(folder)) {
		return ""
	}
	archive, _ := s.Journal.Archives.Get(folder) // without it, the chat goes unnamed
	if session, _ := s.Catalog.Sessions.Summary(ctx, cmp.Or(archive.Session, folder)); session != nil {
		return fmt.Sprintf(" (the chat “%s”, which shows %s)", session.Title, result.Count(session.TurnCount, "turn"))
	}
	return ""
}

// Damaged reports whether the last check found damage.
func (s *Service) Damaged() bool { return len(s.LastVerified().Damage) > 0 }

// LastVerified returns the result of the last check by any process. It has no time if there was none.
func (s *Service) LastVerified() (report result.Verify) {
	_ = s.Journal.Notes().ReadJSON(verifiedNote, &report) // a note may be lost
	return report
}

// A lasting process verifies for a tenth of the time, and then rests for restFactor times what that took.
const (
	firstVerify = 3 * time.Second
	pauseFactor = 9
	leastPause  = 20 * time.Millisecond
	restFactor  = 5000
	leastRest   = time.Minute
	longestRest = 24 * time.Hour
)

// VerifySlowly checks the journal over and over until ctx ends, so that damage is found while a backup still has the file.
func (s *Service) VerifySlowly(ctx context.Context) {
	for rest := firstVerify; sleep(ctx, rest) == nil; {
		var busy time.Duration
		resumed := time.Now()
		_, err := s.verify(ctx, func() error {
			worked := time.Since(resumed)
			if worked*pauseFactor < leastPause {
				return ctx.Err()
			}
			defer func() { busy, resumed = busy+worked, time.Now() }()
			return sleep(ctx, min(worked*pauseFactor, leastRest))
		})
		s.Home.LogFault(ctx, err)
		rest = min(max(busy*restFactor, leastRest), longestRest)
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
