package window

import (
	"cmp"
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/journal"
	"cce/engine/result"
)

// WorkLog returns what was done in a window.
func (s *Service) WorkLog(ctx context.Context, id string) (result.WorkLog, error) {
	stored, err := s.Find(ctx, id)
	if err != nil {
		return result.WorkLog{}, err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return result.WorkLog{}, err
	}
	window, err := s.Timeline.WithSessions(ctx, snapshot.Window(stored), snapshot.InWindow[stored.ID])
	if err != nil {
		return result.WorkLog{}, err
	}
	log := result.WorkLog{Window: window, Sessions: window.Parts, Edited: window.Edited}
	log.Cost, err = s.Usage.Sum(snapshot, func(_ *chat.SessionSummary, turn *chat.TurnSummary) bool {
		return slices.Contains(turn.Windows, stored.ID)
	})
	if err != nil {
		return result.WorkLog{}, err
	}
	log.Usage = log.Cost.Usage
	var rows []int64
	for _, part := range snapshot.InWindow[stored.ID] {
		for _, turn := range part.Turns {
			if !turn.Superseded {
				rows = append(rows, turn.Row)
			}
		}
	}
	var moments []*result.TurnRef
	for _, part := range log.Sessions {
		moments = append(moments, result.Refs(part.Moments)...)
	}
	if err := s.Timeline.Sessions.AddOutcomes(ctx, moments); err != nil {
		return result.WorkLog{}, err
	}
	excerpts := export.Excerpts{}
	err = s.Catalog.Sessions.EachTurn(ctx, rows, func(row int64, turn chat.Turn) {
		place := snapshot.At(row)
		excerpts.Add(place.Session.ID, turn)
		for part := range turn.AllParts() {
			if part.Command != "" && part.Failed() {
				log.Failed = append(log.Failed,
					result.FailedCommand{TurnRef: result.RefOf(place.Session, place.Turn), Command: part.Command, ExitCode: part.ExitCode})
			}
		}
	})
	slices.SortStableFunc(log.Failed, func(a, b result.FailedCommand) int { return cmp.Compare(a.Time, b.Time) })
	unnoted := log
	unnoted.Window.Note = ""
	log.Markdown, log.Clipboard = export.WorkLog(log, excerpts), export.WorkLog(unnoted, excerpts)
	if err != nil || !journal.HasManifest(stored.Revision) {
		return log, err
	}
	ref := journal.RefOf(stored.Window)
	manifest, err := s.Journal.Windows.Manifest(ref)
	if err != nil {
		return log, err
	}
	text, err := s.Journal.Windows.ManifestText(ref)
	log.ManifestPath, log.Manifest, log.Errors = s.Journal.Windows.ManifestPath(ref), string(text), manifestProblems(manifest)
	return log, err
}
