package knowledge

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"cce/engine/activity"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/window"
)

// Tasks runs the jobs that need a model.
type Tasks struct {
	home      *home.Home
	activity  *activity.Tracker
	journal   *journal.Journal
	sessions  *query.Sessions
	history   *query.Files
	windows   *window.Service
	publisher *publisher
	files     *cardFiles
	dir       journal.Dir
	lock      *journal.Lock
	cards     *Cards
	queue     *Queue
	learnings *Learnings

	list taskList
}

// keptTasks is how many tasks are listed, and so the most that can wait.
const keptTasks = 50

// taskList holds this process's tasks, which run one at a time and in order. What
// a task has done is stored as it goes, so the list itself is not.
type taskList struct {
	mu      sync.Mutex
	tasks   []*task
	running sync.WaitGroup
	// idle is closed when the last task so far has ended.
	idle chan struct{}
}

type task struct {
	result.Task
	// job is what was asked for, so that it can be asked again.
	job    Job
	cancel context.CancelCauseFunc
}

var errCancelled = reply.Errorf(reply.Cancelled, "The task was cancelled. What it had finished is kept.")

// step is one request of a task. It returns Markdown for the task's result.
type step func(context.Context) (string, error)

// start queues a task, which outlives ctx.
func (s *Tasks) start(ctx context.Context, job Job, title string, turns []query.Observed, steps []step) (result.TaskChange, error) {
	l := &s.list
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.tasks) == keptTasks {
		if l.tasks[0].Active() {
			return result.TaskChange{}, reply.Errorf(reply.BadRequest,
				"%d tasks are already waiting. Cancel some, or let them finish.", keptTasks)
		}
		l.tasks = l.tasks[1:]
	}
	t := &task{job: job, Task: result.Task{
		ID: journal.NewID()[:cardIDLength], Kind: job.Kind, Title: title, State: result.TaskQueued,
		Started: s.home.Now(), Total: len(steps), Turns: query.RefsOf(turns),
	}}
	ctx, t.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	before, ended := l.idle, make(chan struct{})
	l.tasks, l.idle = append(l.tasks, t), ended
	l.running.Go(func() {
		defer close(ended)
		defer t.cancel(nil)
		if before != nil {
			<-before
		}
		s.run(ctx, t, steps)
	})
	s.activity.Touch()
	return result.TaskChange{Task: t.Task, Message: "Started: " + title + "."}, nil
}

func (s *Tasks) run(ctx context.Context, t *task, steps []step) {
	update := func(change func()) {
		defer s.activity.Touch()
		s.list.mu.Lock()
		defer s.list.mu.Unlock()
		change()
	}
	var unusable error
	err := context.Cause(ctx)
	for i := 0; i < len(steps) && err == nil; i++ {
		update(func() { t.State = result.TaskRunning })
		var text string
		if text, err = steps[i](ctx); err == nil {
			update(func() { t.Done, t.Result = t.Done+1, t.Result+text })
		} else if errors.Is(err, errMalformed) {
			unusable, err = cmp.Or(unusable, err), context.Cause(ctx)
		}
	}
	err = cmp.Or(err, unusable)
	update(func() {
		t.State = result.TaskDone
		switch {
		case err != nil && errors.Is(context.Cause(ctx), errCancelled):
			t.State = result.TaskCancelled
		case err != nil:
			t.State, t.Error = result.TaskFailed, err.Error()
			s.home.Log.Write(ctx, slog.LevelWarn, logs.Knowledge, "a task failed", "task_id", t.ID, "code", string(reply.CodeOf(err)))
		}
	})
}

// drop cancels the tasks that match, and takes them off the list.
func (l *taskList) drop(match func(result.Task) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tasks = slices.DeleteFunc(l.tasks, func(t *task) bool {
		if !match(t.Task) {
			return false
		}
		t.cancel(errCancelled)
		return true
	})
}

// List lists this process's tasks.
func (s *Tasks) List(ctx context.Context) (list result.Tasks, err error) {
	// Another process may have forgotten a session that a result quotes.
	sessions, err := s.sessions.List(ctx, query.SessionFilter{}, query.Page{})
	if err != nil {
		return list, err
	}
	kept := make(map[string]bool, len(sessions.Sessions))
	for _, session := range sessions.Sessions {
		kept[session.ID] = true
	}
	s.list.drop(func(t result.Task) bool {
		return !t.Active() && slices.ContainsFunc(t.Turns, func(turn result.TurnRef) bool { return !kept[turn.SessionID] })
	})
	s.list.mu.Lock()
	defer s.list.mu.Unlock()
	for _, t := range slices.Backward(s.list.tasks) {
		list.Tasks = append(list.Tasks, t.Task)
	}
	return list, nil
}

// Cancel stops a task that is waiting or running.
func (s *Tasks) Cancel(id string) (result.TaskChange, error) {
	defer s.activity.Touch()
	s.list.mu.Lock()
	defer s.list.mu.Unlock()
	at, err := input.ByPrefix("Task", id, s.list.tasks, func(t *task) string { return t.ID })
	if err != nil {
		return result.TaskChange{}, err
	}
	t := s.list.tasks[at]
	if !t.Active() {
		return result.TaskChange{Task: t.Task, Message: "The task had already ended."}, nil
	}
	t.cancel(errCancelled)
	t.State = result.TaskCancelled
	return result.TaskChange{Task: t.Task, Message: errCancelled.Error()}, nil
}

// Retry starts anew what a task was asked to do, with the model that is set now, and takes that task off the list.
func (s *Tasks) Retry(ctx context.Context, id string) (result.TaskChange, error) {
	s.list.mu.Lock()
	at, err := input.ByPrefix("Task", id, s.list.tasks, func(t *task) string { return t.ID })
	var earlier task
	if err == nil {
		earlier = *s.list.tasks[at]
	}
	s.list.mu.Unlock()
	if err == nil && earlier.Active() {
		err = reply.Errorf(reply.BadRequest, "The task has not ended yet.")
	}
	if err != nil {
		return result.TaskChange{}, err
	}
	started, err := s.Start(ctx, earlier.job)
	if err == nil {
		s.list.drop(func(t result.Task) bool { return t.ID == earlier.ID })
	}
	return started, err
}

// Finish waits for the tasks to end. Once ctx has ended it cancels them first.
func (s *Tasks) Finish(ctx context.Context) {
	stop := context.AfterFunc(ctx, func() { s.list.drop(result.Task.Active) })
	defer stop()
	s.list.running.Wait()
}
