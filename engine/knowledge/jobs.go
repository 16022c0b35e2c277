package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"cce/engine"
	"cce/engine/chat"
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
func (b *Base) Start(ctx context.Context, job Job) (started result.TaskChange, err error) {
	if job.Kind, err = engine.OneOf("kind of task", job.Kind, []string{JobDistil, JobExtract, JobMerge, JobExplain}); err != nil {
		return started, err
	}
	client, err := b.engine.Model()
	if err != nil {
		return started, err
	}
	w := writer{b, client}
	if job.Kind == JobMerge {
		return w.startMerge(ctx, job.Cards)
	}
	turns, err := b.turnsOfJob(ctx, job)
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
		return b.start(ctx, job.Kind, "Distil "+count+" into cards", turns, inBatches(turns, w.distil))
	case JobExtract:
		return b.start(ctx, job.Kind, "Extract learnings from "+count, turns, inBatches(turns, w.extract))
	}
	title, instruction := "Explain “"+chat.Excerpt(turns[0].Turn.Headline, draftTitleRunes)+"”", explainTurn
	if turns = turns[:min(len(turns), latestTurns)]; job.File != "" {
		title, instruction = "Explain the history of "+chat.BaseName(job.File), fmt.Sprintf(explainFile, chat.BaseName(job.File))
		slices.Reverse(turns)
	}
	return b.start(ctx, job.Kind, title, turns, []step{func(ctx context.Context) (string, error) { return w.explain(ctx, instruction, turns) }})
}

func (b *Base) turnsOfJob(ctx context.Context, job Job) ([]engine.Observed, error) {
	var refs []result.TurnRef
	switch {
	case len(job.From) > 0:
		return b.turnsNamed(ctx, job.From)
	case job.Window != "":
		log, err := b.engine.WorkLog(ctx, job.Window)
		if err != nil || log.Window.IsOpen {
			return nil, cmp.Or(err, reply.Errorf(reply.BadRequest, "Close the window first."))
		}
		for _, share := range log.Sessions {
			refs = append(refs, share.Turns...)
		}
	case job.File != "":
		why, err := b.engine.Why(ctx, job.File)
		if refs = why.Hits; err != nil {
			return nil, err
		}
	case job.Kind == JobDistil:
		queue, err := b.Queue(ctx, job.Project)
		if err != nil {
			return nil, err
		}
		for _, proposal := range queue.Proposals {
			if len(proposal.Sources) == 1 && proposal.ID == proposalID(proposal.Sources[0]) {
				refs = append(refs, proposal.Turns...)
			}
		}
	case job.Kind == JobExtract:
		turns, err := b.turnsOf(ctx, job.Project)
		return turns[:min(len(turns), latestTurns)], err
	}
	var sources []chat.Citation
	for _, ref := range refs {
		// A turn that was edited away goes to a model only if the user names it.
		if !ref.Superseded {
			sources = append(sources, chat.Citation{SessionID: ref.SessionID, TurnID: ref.TurnID})
		}
	}
	return b.engine.ObserveCited(ctx, sources)
}

// inBatches makes a step of each few turns of one project.
func inBatches(turns []engine.Observed, work func(context.Context, []engine.Observed) (string, error)) (steps []step) {
	turns = slices.SortedStableFunc(slices.Values(turns), func(a, b engine.Observed) int { return cmp.Compare(a.Project.Key, b.Project.Key) })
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
func (b *Base) extractOnCompact(ctx context.Context, cues []chat.Cue) error {
	for _, cue := range cues {
		if cue.Event != chat.PreCompact || b.engine.Now().Sub(cue.At) > extractEvery {
			continue
		}
		settings, err := b.engine.Settings()
		if _, noModel := b.engine.Model(); err != nil || reply.CodeOf(noModel) == reply.NoModel || !settings.Knowledge.ExtractOnCompact {
			return err
		}
		last, err := b.engine.ObserveCited(ctx, []chat.Citation{{SessionID: cue.Session}})
		if err == nil && len(last) > 0 {
			err = b.extractIfDue(ctx, last[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Base) extractIfDue(ctx context.Context, last engine.Observed) error {
	job := Job{Kind: JobExtract}
	err := b.lock.Do(ctx, func() error {
		return learningsFile.change(b.shelf, func(state *learningState) error {
			if b.engine.Now().Sub(state.Extracted[last.Project.Key]) >= extractEvery || !state.Extracted[last.Project.Key].Known() {
				put(&state.Extracted, last.Project.Key, b.engine.Now())
				for _, turn := range last.Session.Conversation()[max(last.Session.TurnCount-latestTurns, 0):] {
					job.From = append(job.From, fmt.Sprintf("%s/%d", last.Session.ID, turn.Number))
				}
			}
			return nil
		})
	})
	if err == nil && job.From != nil {
		_, err = b.Start(ctx, job)
	}
	return err
}
