package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/result"
)

// longestPause is the most that lies between two prompts of one stretch. It
// has room for an agent's long run or a coffee, and not for lunch or a meeting.
const longestPause = 45 * time.Minute

// Stretch is a run of one project's turns that are in no window, with no long pause between them.
type Stretch struct {
	// ID stays the same as long as its first turn does.
	ID      string
	Project *result.Project
	// Started and Ended are the times of its first and its last turn.
	Started, Ended chat.Time
	// Parts has one item for each session, in the order begun.
	Parts []SessionTurns
}

// MainSession returns the session that has the most of its turns.
func (s *Stretch) MainSession() *chat.SessionSummary {
	return slices.MaxFunc(s.Parts, func(a, b SessionTurns) int { return len(a.Turns) - len(b.Turns) }).Session
}

// Described returns the stretch without its turns.
func (s *Stretch) Described() result.Stretch {
	described := result.Stretch{ID: s.ID, Name: s.MainSession().Title, Workspace: s.Project.Workspace, Started: s.Started, Ended: s.Ended}
	for _, part := range s.Parts {
		described.SessionIDs, described.TurnCount = append(described.SessionIDs, part.Session.ID), described.TurnCount+len(part.Turns)
	}
	return described
}

// join adds a run of one session that starts no earlier.
func (s *Stretch) join(run *Stretch) {
	s.Ended = max(s.Ended, run.Ended)
	at := slices.IndexFunc(s.Parts, func(part SessionTurns) bool { return part.Session == run.Parts[0].Session })
	if at < 0 {
		s.Parts = append(s.Parts, run.Parts[0])
	} else {
		s.Parts[at].Turns = append(s.Parts[at].Turns, run.Parts[0].Turns...)
	}
}

// runsOf returns the stretches that a session would have on its own.
func runsOf(session *chat.SessionSummary) (runs []*Stretch) {
	var run *Stretch
	for i := range session.Conversation() {
		turn := &session.Turns[i]
		if turn.IsCopy() || len(turn.Windows) > 0 {
			continue
		}
		at := session.When(turn)
		if run == nil || at < run.Started || at > run.Ended.Add(longestPause) {
			run = &Stretch{Started: at, Parts: []SessionTurns{{Session: session}}}
			runs = append(runs, run)
		}
		run.Ended, run.Parts[0].Turns = max(run.Ended, at), append(run.Parts[0].Turns, turn)
	}
	return runs
}

func (s *Snapshot) findStretches() map[*result.Project][]*Stretch {
	byProject := map[*result.Project][]*Stretch{}
	for _, session := range s.Sessions {
		if project := s.ProjectOf(session); !session.Hidden {
			byProject[project] = append(byProject[project], runsOf(session)...)
		}
	}
	for project, runs := range byProject {
		slices.SortStableFunc(runs, func(a, b *Stretch) int {
			return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.Parts[0].Session.ID, b.Parts[0].Session.ID))
		})
		var joined []*Stretch
		for _, run := range runs {
			if last := len(joined) - 1; last >= 0 && run.Started <= joined[last].Ended.Add(longestPause) {
				joined[last].join(run)
				continue
			}
			first := run.Parts[0]
			run.Project, run.ID = project, fmt.Sprintf("%012x", xxhash.Sum64String(first.Session.ID+"/"+first.Turns[0].ID)>>16)
			joined = append(joined, run)
		}
		byProject[project] = joined
	}
	return byProject
}

// stretchOf returns the stretch of a turn that is in no window, and is no copy, nor superseded or hidden.
func (s *Snapshot) stretchOf(session *chat.SessionSummary, turn *chat.TurnSummary) *Stretch {
	stretches := s.stretches()[s.ProjectOf(session)]
	at, _ := slices.BinarySearchFunc(stretches, session.When(turn), func(s *Stretch, t chat.Time) int { return cmp.Compare(s.Ended, t) })
	return stretches[at]
}

func (s *Snapshot) stretchesNewestFirst() (all []*Stretch) {
	for _, stretches := range s.stretches() {
		all = append(all, stretches...)
	}
	slices.SortFunc(all, func(a, b *Stretch) int { return cmp.Or(cmp.Compare(b.Ended, a.Ended), cmp.Compare(a.ID, b.ID)) })
	return all
}

// Stretch finds a stretch by its id, a unique prefix of that, or Last.
func (s *Snapshot) Stretch(id string) (*Stretch, error) {
	all := s.stretchesNewestFirst()
	if id == Last && len(all) > 0 {
		return all[0], nil
	}
	at, err := input.ByPrefix("Stretch", id, all, func(stretch *Stretch) string { return stretch.ID })
	if err != nil {
		return nil, err
	}
	return all[at], nil
}

// Stretches lists the stretches that have a turn in a scope, the latest to end first.
func (t *Timeline) Stretches(ctx context.Context, scope Scope, page Page) (result.Stretches, error) {
	snapshot, err := t.Snapshots.Current(ctx)
	if err != nil {
		return result.Stretches{}, err
	}
	wanted, err := snapshot.test(scope)
	if err != nil {
		return result.Stretches{}, err
	}
	all := slices.DeleteFunc(snapshot.stretchesNewestFirst(), func(s *Stretch) bool { return len(wanted.narrowed(s.Parts)) == 0 })
	list := result.Stretches{Total: len(all)}
	for _, stretch := range PageOf(all, page) {
		list.Stretches = append(list.Stretches, stretch.Described())
	}
	return list, nil
}
