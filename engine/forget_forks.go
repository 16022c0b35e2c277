package engine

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
	"cce/engine/textfile"
)

// A fork writes its turns to its original's transcript too. Forgetting it leaves marks that
// name those turns, and they are taken out of that transcript whenever it is stored.

// forkMarks returns the marks for the turns that inputs have in other sessions' transcripts, and that none names yet.
func (e *Engine) forkMarks(ctx context.Context, ids []string, inputs []merge.Input) ([]chat.Mark, error) {
	var conversations []string
	for _, in := range inputs {
		conversations = append(conversations, in.Conversations...)
	}
	conversations = slices.DeleteFunc(conversations, func(id string) bool { return slices.Contains(ids, id) })
	others, err := e.inputsOfSessions(conversations)
	known, knownErr := e.withheldTurns(ctx)
	if err = errors.Join(err, knownErr); err != nil || len(others) == 0 {
		return nil, err
	}
	var marks []chat.Mark
	traces := merge.Traces(append(others, inputs...), ids)
	for _, transcript := range slices.Sorted(maps.Keys(traces)) {
		if turns := slices.DeleteFunc(traces[transcript], func(id string) bool { return slices.Contains(known[transcript], id) }); len(turns) > 0 {
			marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: ids[0], Transcript: transcript, Turns: turns})
		}
	}
	return marks, nil
}

// inputsOfSessions reads what is archived under some ids.
func (e *Engine) inputsOfSessions(ids []string) (inputs []merge.Input, err error) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		archive, readErr := e.journal.Archive(chat.FileName(id))
		err = errors.Join(err, readErr)
		for i, generation := range archive.Generations {
			inputs = append(inputs, inputOf(archive, i, readings{}.of(e, archive.Folder, generation)))
		}
	}
	return inputs, err
}

// withheldTurns returns the ids of the turns that forgotten forks wrote, by the transcript's session.
func (e *Engine) withheldTurns(ctx context.Context) (map[string][]string, error) {
	marks, err := e.catalog.Marks(ctx, chat.ForgetMark)
	turns := map[string][]string{}
	for _, mark := range marks {
		if mark.Transcript != "" {
			turns[mark.Transcript] = append(turns[mark.Transcript], mark.Turns...)
		}
	}
	return turns, err
}

// markForkedTurns looks for new turns in the files of forgotten sessions, as a fork may go on.
func (e *Engine) markForkedTurns(ctx context.Context, files []discover.File) error {
	forgotten, err := e.forgotten(ctx)
	if err != nil || len(forgotten) == 0 {
		return err
	}
	ids := map[string]bool{}
	for _, id := range forgotten {
		ids[id] = true
	}
	stamps, paths := map[string]string{}, map[string]discover.File{}
	for _, file := range files {
		if ids[discover.SessionIDOf(file.Path)] {
			stamps[file.Path], paths[file.Path] = fmt.Sprint(file.Stamp), file
		}
	}
	return e.forEachChanged("forks.json", stamps, func(path string) error {
		id := discover.SessionIDOf(path)
		reading, unreadable := readSource(path)
		if unreadable != nil {
			return nil //nolint:nilerr // it is forgotten, so its faults are no one's concern
		}
		marks, err := e.forkMarks(ctx, []string{id}, []merge.Input{{Reading: reading, Session: id, Path: path, Generation: 1, Modified: paths[path].Modified()}})
		if err != nil || len(marks) == 0 {
			return err
		}
		return e.storeMarks(ctx, marks)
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

// withholdForkedTurns takes the marked turns out of their transcripts. The caller calls finishPurges afterwards.
func (e *Engine) withholdForkedTurns(ctx context.Context) error {
	turns, err := e.withheldTurns(ctx)
	if err != nil || len(turns) == 0 {
		return err
	}
	stamps := map[string]string{}
	for id := range turns {
		stamps[id] = fmt.Sprint(e.journal.Revision(chat.FileName(id)), len(turns[id]))
	}
	return e.forEachChanged("transcripts.json", stamps, func(id string) error { return e.withhold(ctx, id, turns[id]) })
}

func (e *Engine) withhold(ctx context.Context, id string, turnIDs []string) error {
	session, err := e.catalog.Summary(ctx, id)
	if err != nil {
		return err
	}
	ids := []string{id}
	if session != nil && slices.ContainsFunc(session.Turns, func(turn chat.TurnSummary) bool { return slices.Contains(turnIDs, turn.ID) }) {
		// They have been shown as this session's, so something may have been learned from them.
		ids = []string{session.ID, id}
		if _, err := e.extension.Forget(ctx, ids); err != nil {
			return err
		}
	}
	return e.exclusively(ctx, func() error {
		archive, err := e.journal.Archive(chat.FileName(id))
		if err = errors.Join(err, e.purgeWindows(ids, turnIDs), e.journal.RemoveMarks(func(mark chat.Mark) bool {
			return slices.Contains(ids, mark.Session) && slices.Contains(turnIDs, mark.Turn)
		})); err != nil {
			return err
		}
		parsed := readings{}
		err = e.revise(archive, func(generation journal.Generation) journal.Filter {
			return source.Withhold(parsed.of(e, archive.Folder, generation).reading, turnIDs)
		})
		return cmp.Or(err, e.reloadMarks(ctx))
	})
}

// forEachChanged calls do for each key whose stamp is not the one in a note, and then notes them all.
func (e *Engine) forEachChanged(note string, stamps map[string]string, do func(key string) error) error {
	var noted map[string]string
	_ = e.journal.Notes().ReadJSON(note, &noted) // without the note, everything is done again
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
	return e.journal.Notes().WriteJSON(note, stamps)
}
