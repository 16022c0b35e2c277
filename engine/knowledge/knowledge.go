// Package knowledge turns chats into cards and learnings, and hands them back to
// Copilot. All of it works with no model; a model adds background tasks.
//
// What the user keeps is in files under journals/knowledge. What is only proposed
// is worked out from the turns when it is asked for.
package knowledge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/store"
	"cce/engine/window"
)

// Base is one process's handle on a journal's knowledge. It is safe for concurrent use.
type Base struct {
	Cards     *Cards
	Queue     *Queue
	Learnings *Learnings
	Contexts  *Contexts
	Tasks     *Tasks
	Sharing   *Sharing

	home      *home.Home
	journal   *journal.Journal
	files     *cardFiles
	publisher *publisher
	dir       journal.Dir
	// lock keeps the knowledge's writers apart. It is taken before any other.
	lock *journal.Lock
	// mu guards failure, which is that of the last Refresh.
	mu      sync.Mutex
	failure result.Problem
}

// Services are those that the knowledge draws on.
type Services struct {
	Home     *home.Home
	Activity *activity.Tracker
	Journal  *journal.Journal
	Store    *store.Store
	Projects *query.Projects
	Sessions *query.Sessions
	Files    *query.Files
	Windows  *window.Service
	Marks    *marks.Service
	Rules    *ingest.Rules
}

// Open returns the knowledge of a journal.
func Open(s Services) *Base {
	dir, lock := s.Journal.Knowledge(), s.Journal.NewLock("knowledge")
	projects := projectFinder{s.Projects, s.Marks}
	files := &cardFiles{home: s.Home, dir: dir}
	out := &publisher{home: s.Home, activity: s.Activity, projects: projects, lock: lock, dir: dir, files: files}
	cards := &Cards{home: s.Home, store: s.Store, sessions: s.Sessions, projects: projects, publisher: out, dir: dir, files: files}
	learnings := &Learnings{
		home: s.Home, sessions: s.Sessions, projects: projects, publisher: out, dir: dir, lock: lock, cards: cards,
		lessons: map[turnKey][]result.Learning{},
	}
	queue := &Queue{
		home: s.Home, sessions: s.Sessions, projects: projects, publisher: out, dir: dir, files: files, cards: cards, learnings: learnings,
	}
	tasks := &Tasks{
		home: s.Home, activity: s.Activity, journal: s.Journal, sessions: s.Sessions, history: s.Files, windows: s.Windows,
		publisher: out, files: files, dir: dir, lock: lock, cards: cards, queue: queue, learnings: learnings,
	}
	out.cards, cards.queue = cards, queue
	return &Base{
		Cards: cards, Queue: queue, Learnings: learnings, Tasks: tasks, Sharing: &Sharing{out, s.Rules},
		Contexts: &Contexts{home: s.Home, projects: projects, dir: dir, cards: cards, publisher: out},
		home:     s.Home, journal: s.Journal, files: files, publisher: out, dir: dir, lock: lock,
	}
}

// Refresh follows a sync, or a change to the projects. It reads what was edited by hand.
func (b *Base) Refresh(ctx context.Context, events []chat.HookEvent) (warnings []result.Problem) {
	var err error
	if b.dir.Has("") {
		err = b.lock.Do(ctx, func() error { return b.publisher.refresh(ctx) })
	}
	var failure result.Problem
	if err = errors.Join(err, b.Tasks.extractOnCompact(ctx, events)); err != nil {
		failure = result.Problem{Path: b.dir.Path(""), Message: err.Error()}
		warnings = append(warnings, failure)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A server comes here every few seconds, so a lasting fault is logged once.
	if err != nil && failure != b.failure {
		b.home.Log.Write(ctx, slog.LevelError, logs.Knowledge, "the knowledge could not be refreshed", "error", err)
	}
	b.failure = failure
	problems := b.publisher.last().problems
	for _, key := range slices.Sorted(maps.Keys(problems)) {
		warnings = append(warnings, problems[key]...)
	}
	return warnings
}

// Watched lists the files and folders whose change calls for a Refresh.
func (b *Base) Watched() []string {
	return append([]string{b.dir.Path(""), b.dir.Path(cardsDir)}, b.publisher.last().watched...)
}

func citationOf(turn query.Observed) chat.Citation {
	return chat.Citation{SessionID: turn.Session.ID, TurnID: turn.Turn.ID}
}

// digest returns a short id that depends on texts alone.
func digest(texts ...string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))
}

// union returns the items of both lists, once each.
func union[T comparable](a, b []T) (all []T) {
	seen := map[T]bool{}
	for _, item := range slices.Concat(a, b) {
		if !seen[item] {
			seen[item], all = true, append(all, item)
		}
	}
	return all
}
