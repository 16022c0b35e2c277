package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// The jobs that a model can do.
const (
	JobDistil  = "distil"
	JobExtract = "extract"
	JobMerge   = "merge"
	JobExplain = "explain"
)

// Job asks for a task. Distil and extract take turns, a window or, with neither, a
// project's queue and its latest turns. Merge takes cards, and explain a turn or a file.
type Job struct {
	Kind string `json:"kind" form:"kind"`
	// From lists turns, each as SESSION/TURN.
	From    []string `json:"from" form:"from"`
	Window  string   `json:"window" form:"window"`
	Project string   `json:"project" form:"project"`
	Cards   []string `json:"cards" form:"cards"`
	File    string   `json:"file" form:"file"`
}

const (
	// turnsOfRequest keeps a request within the context of a small local model.
	turnsOfRequest = 3
	// latestTurns is how many turns are read of a project, of a session that is compacted, or of a file's history.
	latestTurns = 12
	maxJobTurns = 300
	// extractEvery is the least time between two extractions that hooks start in one project.
	extractEvery = 30 * time.Minute
)

// Start queues a job as a background task.
func (s *Tasks) Start(ctx context.Context, job Job) (started result.TaskChange, err error) {
	if job.Kind, err = input.OneOf("kind of task", job.Kind, []string{JobDistil, JobExtract, JobMerge, JobExplain}); err != nil {
		return started, err
	}
	client, err := s.home.Model()
	if err != nil {
		return started, err
	}
	w := writer{s, client}
	if job.Kind == JobMerge {
		return w.startMerge(ctx, job.Cards)
	}
	turns, err := s.turnsOfJob(ctx, job)
	switch {
	case err != nil:
		return started, err
	case len(turns) == 0:
		return started, reply.Errorf(reply.BadRequest, "There are no turns to %s.", job.Kind)
	case len(turns) > maxJobTurns:
		return started, reply.Errorf(reply.BadRequest, "That is %d turns; the limit for one task is %d.", len(turns), maxJobTurns)
	}
	count := result.Count(len(turns), "turn")
	switch job.Kind {
	case JobDistil:
		return s.start(ctx, job, "Distil "+count+" into cards", turns, inBatches(turns, w.distil))
	case JobExtract:
		return s.start(ctx, job, "Extract learnings from "+count, turns, inBatches(turns, w.extract))
	}
	title, instruction := "Explain “"+chat.Excerpt(turns[0].Turn.Headline, draftTitleRunes)+"”", explainTurn
	turns = turns[:min(len(turns), latestTurns)]
	if job.File != "" {
		title, instruction = "Explain the history of "+chat.BaseName(job.File), fmt.Sprintf(explainFile, chat.BaseName(job.File))
		slices.Reverse(turns)
	}
	return s.start(ctx, job, title, turns, []step{func(ctx context.Context) (string, error) {
		return w.explain(ctx, instruction, turns)
	}})
}

func (s *Tasks) turnsOfJob(ctx context.Context, job Job) ([]query.Observed, error) {
	var refs []result.TurnRef
	switch {
	case len(job.From) > 0:
		return s.cards.turnsNamed(ctx, job.From)
	case job.Window != "":
		log, err := s.windows.WorkLog(ctx, job.Window)
		if err != nil || log.Window.IsOpen {
			return nil, cmp.Or(err, reply.Errorf(reply.BadRequest, "Close the window first."))
		}
		for _, session := range log.Sessions {
			refs = append(refs, session.Turns...)
		}
	case job.File != "":
		why, err := s.history.Why(ctx, job.File)
		refs = why.Hits
		if err != nil {
			return nil, err
		}
	case job.Kind == JobDistil:
		queue, err := s.queue.List(ctx, job.Project)
		if err != nil {
			return nil, err
		}
		for _, proposal := range queue.Proposals {
			if len(proposal.Sources) == 1 && proposal.ID == proposalID(proposal.Sources[0]) {
				refs = append(refs, proposal.Turns...)
			}
		}
	case job.Kind == JobExtract:
		turns, err := s.learnings.turnsOf(ctx, job.Project)
		return turns[:min(len(turns), latestTurns)], err
	}
	var sources []chat.Citation
	for _, ref := range refs {
		// A turn that was edited away goes to a model only if the user names it.
		if !ref.Superseded {
			sources = append(sources, chat.Citation{SessionID: ref.SessionID, TurnID: ref.TurnID})
		}
	}
	return s.sessions.ObserveCited(ctx, sources)
}

// inBatches makes a step of each few turns of one project.
func inBatches(turns []query.Observed, work func(context.Context, []query.Observed) (string, error)) (steps []step) {
	turns = slices.SortedStableFunc(slices.Values(turns), func(a, b query.Observed) int {
		return cmp.Compare(a.Project.Key, b.Project.Key)
	})
	for len(turns) > 0 {
		size := 1
		for size < min(len(turns), turnsOfRequest) && turns[size].Project.Key == turns[0].Project.Key {
			size++
		}
		batch := turns[:size]
		steps, turns = append(steps, func(ctx context.Context) (string, error) { return work(ctx, batch) }), turns[size:]
	}
	return steps
}

// extractOnCompact sets a model to work on a session whose details Copilot is about to summarise away.
func (s *Tasks) extractOnCompact(ctx context.Context, events []chat.HookEvent) error {
	for _, event := range events {
		if event.Event != chat.PreCompact || s.home.Now().Sub(event.At) > extractEvery {
			continue
		}
		settings, err := s.home.Settings()
		if _, noModel := s.home.Model(); err != nil || reply.CodeOf(noModel) == reply.NoModel || !settings.Knowledge.ExtractOnCompact {
			return err
		}
		last, err := s.sessions.ObserveCited(ctx, []chat.Citation{{SessionID: event.Session}})
		if err == nil && len(last) > 0 {
			err = s.extractIfDue(ctx, last[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Tasks) extractIfDue(ctx context.Context, last query.Observed) error {
	job := Job{Kind: JobExtract}
	err := s.lock.Do(ctx, func() error {
		return learningsFile.change(s.dir, func(state *learningState) error {
			if s.home.Now().Sub(state.Extracted[last.Project.Key]) >= extractEvery || !state.Extracted[last.Project.Key].Known() {
				put(&state.Extracted, last.Project.Key, s.home.Now())
				for _, turn := range last.Session.Conversation()[max(last.Session.TurnCount-latestTurns, 0):] {
					job.From = append(job.From, fmt.Sprintf("%s/%d", last.Session.ID, turn.Number))
				}
			}
			return nil
		})
	})
	if err == nil && job.From != nil {
		_, err = s.Start(ctx, job)
	}
	return err
}
