package forget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/merge"
	"cce/engine/source"
	"cce/engine/store"
	"cce/engine/textfile"
)

// A fork writes its turns to its original's transcript too. Forgetting it leaves marks that
// name those turns, and they are removed from that transcript whenever it is stored.

// forkMarks returns the marks for the turns that inputs have in other sessions' transcripts, and that none names yet.
func (s *Service) forkMarks(ctx context.Context, ids []string, inputs []merge.Input) ([]chat.Mark, error) {
	var conversations []string
	for _, in := range inputs {
		conversations = append(conversations, in.Conversations...)
	}
	conversations = slices.DeleteFunc(conversations, func(id string) bool { return slices.Contains(ids, id) })
	others, err := s.Archives.InputsOfSessions(conversations)
	known, knownErr := s.withheldTurns(ctx)
	if err = errors.Join(err, knownErr); err != nil || len(others) == 0 {
		return nil, err
	}
	var marks []chat.Mark
	traces := merge.Traces(append(others, inputs...), ids)
	for _, transcript := range slices.Sorted(maps.Keys(traces)) {
		turns := slices.DeleteFunc(traces[transcript], func(id string) bool { return slices.Contains(known[transcript], id) })
		if len(turns) > 0 {
			marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: ids[0], Transcript: transcript, Turns: turns})
		}
	}
	return marks, nil
}

// withheldTurns returns the ids of the turns that forgotten forks wrote, by the transcript's session.
func (s *Service) withheldTurns(ctx context.Context) (map[string][]string, error) {
	marks, err := s.Catalog.Marks.OfKind(ctx, chat.ForgetMark)
	turns := map[string][]string{}
	for _, mark := range marks {
		if mark.Transcript != "" {
			turns[mark.Transcript] = append(turns[mark.Transcript], mark.Turns...)
		}
	}
	return turns, err
}

// MarkForkedTurns looks for new turns in the files of forgotten sessions, as a fork may go on.
func (s *Service) MarkForkedTurns(ctx context.Context, files []discover.File) error {
	forgotten, err := s.Store.Forgotten(ctx)
	if err != nil || len(forgotten) == 0 {
		return err
	}
	ids := map[string]bool{}
	for _, id := range forgotten {
		ids[id] = true
	}
	stamps, paths := map[string]string{}, map[string]discover.File{}
	for _, file := range files {
		if ids[source.SessionIDOf(file.Path)] {
			stamps[file.Path], paths[file.Path] = fmt.Sprint(file.Stamp), file
		}
	}
	return s.forEachChanged("forks.json", stamps, func(path string) error {
		id := source.SessionIDOf(path)
		reading, unreadable := readSource(path)
		if unreadable != nil {
			return nil //nolint:nilerr // it is forgotten, so its faults are no one's concern
		}
		in := merge.Input{Reading: reading, Session: id, Path: path, Generation: 1, Modified: paths[path].Modified()}
		in.Traits = source.Describe(reading.Format).Traits
		marks, err := s.forkMarks(ctx, []string{id}, []merge.Input{in})
		if err != nil || len(marks) == 0 {
			return err
		}
		return s.Store.AddMarks(ctx, marks)
	})
}

func readSource(path string) (reading chat.Reading, err error) {
	file, err := textfile.Open(path)
	if err != nil {
		return reading, err
	}
	reading, err = source.Read(textfile.Decode(file), source.Options{Path: path})
	return reading, errors.Join(err, file.Close())
}

// WithholdForkedTurns removes the marked turns from their transcripts. The caller calls FinishPurges afterwards.
func (s *Service) WithholdForkedTurns(ctx context.Context) error {
	turns, err := s.withheldTurns(ctx)
	if err != nil || len(turns) == 0 {
		return err
	}
	stamps := map[string]string{}
	for id := range turns {
		stamps[id] = fmt.Sprint(s.Journal.Archives.Revision(chat.FileName(id)), len(turns[id]))
	}
	return s.forEachChanged("transcripts.json", stamps, func(id string) error { return s.withhold(ctx, id, turns[id]) })
}

func (s *Service) withhold(ctx context.Context, id string, turnIDs []string) error {
	session, err := s.Catalog.Sessions.Summary(ctx, id)
	if err != nil {
		return err
	}
	ids := []string{id}
	if session != nil && slices.ContainsFunc(session.Turns, func(turn chat.TurnSummary) bool { return slices.Contains(turnIDs, turn.ID) }) {
		// They have been shown as this session's, so something may have been learned from them.
		ids = []string{session.ID, id}
		if _, err := s.Knowledge.Forget(ctx, ids); err != nil {
			return err
		}
	}
	return s.Store.Exclusively(ctx, func() error {
		archive, err := s.Journal.Archives.Get(chat.FileName(id))
		if err = errors.Join(err, s.PurgeWindows(ids, turnIDs), s.Journal.Marks.Remove(func(mark chat.Mark) bool {
			return slices.Contains(ids, mark.Session) && slices.Contains(turnIDs, mark.Turn)
		})); err != nil {
			return err
		}
		parsed := store.Readings{}
		err = s.Archives.Revise(archive, func(generation journal.Generation) journal.Filter {
			return source.Withhold(parsed.Of(s.Archives, archive.Folder, generation).Reading, turnIDs)
		})
		return cmp.Or(err, s.Store.ReloadMarks(ctx))
	})
}

// forEachChanged calls do for each key whose stamp is not the one in a note, and then notes them all.
func (s *Service) forEachChanged(note string, stamps map[string]string, do func(key string) error) error {
	var noted map[string]string
	_ = s.Journal.Notes().ReadJSON(note, &noted) // without the note, everything is done again
	if maps.Equal(noted, stamps) {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(stamps)) {
		if noted[key] != stamps[key] {
			if err := do(key); err != nil {
				return err
			}
		}
	}
	return s.Journal.Notes().WriteJSON(note, stamps)
}
