// Package knowledge turns chats into cards and learnings, and hands them back to
// Copilot. All of it works with no model; a model adds background tasks.
//
// What the user keeps is in files under journals/knowledge. What is only proposed
// is worked out from the turns when it is asked for.
package knowledge

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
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

	services  Services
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
}

// Open returns the knowledge of a journal.
func Open(services Services) *Base {
	b := &Base{
		Cards: new(Cards), Queue: new(Queue), Learnings: new(Learnings), Contexts: new(Contexts), Tasks: new(Tasks),
		files: new(cardFiles), publisher: new(publisher),
		services: services, dir: services.Journal.Knowledge(), lock: services.Journal.NewLock("knowledge"),
	}
	*b.files = cardFiles{services: services, dir: b.dir}
	*b.Cards = Cards{base: b, services: services, dir: b.dir, files: b.files, queue: b.Queue}
	*b.Queue = Queue{base: b, services: services, dir: b.dir, files: b.files, cards: b.Cards, learnings: b.Learnings}
	*b.Learnings = Learnings{base: b, services: services, dir: b.dir, lock: b.lock, cards: b.Cards}
	*b.Contexts = Contexts{base: b, services: services, dir: b.dir, cards: b.Cards, publisher: b.publisher}
	*b.Tasks = Tasks{
		base: b, services: services, dir: b.dir, lock: b.lock, cards: b.Cards, queue: b.Queue, learnings: b.Learnings,
	}
	*b.publisher = publisher{base: b, services: services, dir: b.dir, files: b.files, cards: b.Cards}
	b.Learnings.lessons = map[turnKey][]result.Learning{}
	return b
}

// write makes a change under the lock, then brings what Copilot is given up to date.
func (b *Base) write(ctx context.Context, change func() error) error {
	defer b.services.Activity.Touch()
	return b.lock.Do(ctx, func() error {
		if err := change(); err != nil {
			return err
		}
		reply.NoteWrite(ctx)
		// The next sync publishes what a full disk kept back, and warns while it cannot.
		if err := b.publisher.publish(ctx); err != nil && !disk.IsFull(err) {
			return fmt.Errorf("the change is saved, but could not be handed on to Copilot: %w", err)
		}
		return nil
	})
}

// Refresh follows a sync, or a change to the projects. It takes in what was edited by hand.
func (b *Base) Refresh(ctx context.Context, events []chat.HookEvent) (warnings []result.Problem) {
	var err error
	if b.dir.Has("") {
		err = b.lock.Do(ctx, func() error { return b.publisher.publish(ctx) })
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
		b.services.Home.Log.Write(ctx, slog.LevelError, logs.Knowledge, "the knowledge could not be refreshed", "error", err)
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

// document is a JSON file on the shelf. A missing or blank one is the zero value.
type document[T any] string

func (d document[T]) load(dir journal.Dir) (value T, err error) {
	text, err := dir.Read(string(d))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bytes.TrimSpace(text)) == 0) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, &fs.PathError{Op: "read", Path: dir.Path(string(d)), Err: fmt.Errorf("it is damaged (%w); mend it, or restore it from a backup", err)}
	}
	return value, nil
}

// change stores what apply makes of the value, if that differs. The caller holds the lock.
func (d document[T]) change(dir journal.Dir, apply func(*T) error) error {
	encode := func(value T) ([]byte, error) {
		return json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	}
	value, err := d.load(dir)
	if err != nil {
		return err
	}
	before, err := encode(value)
	if err == nil {
		err = apply(&value)
	}
	if err != nil {
		return err
	}
	after, err := encode(value)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	return dir.Write(string(d), append(after, '\n'))
}

// project finds the project that text names. An empty text gives the zero project, which stands for all.
func (b *Base) project(ctx context.Context, text string) (result.Project, error) {
	if strings.TrimSpace(text) == "" {
		return result.Project{}, nil
	}
	return b.services.Projects.Find(ctx, text)
}

// home is project for something that is about to be stored, and needs the project to last.
func (b *Base) home(ctx context.Context, text string) (result.Project, error) {
	project, err := b.project(ctx, text)
	if err != nil || project.Key == "" || project.Unassigned() {
		return result.Project{}, err
	}
	return project, b.services.Marks.SaveProject(ctx, project)
}

// belongs reports whether an item's project is this one. A hand may have written a name or a folder for a key.
func belongs(project result.Project, of string) bool {
	return project.Key == "" || strings.EqualFold(project.Name, of) ||
		slices.ContainsFunc(project.Workspaces, func(w chat.Workspace) bool {
			return w.Key == of || (of != "" && chat.NormalPath(w.Path) == chat.NormalPath(of))
		})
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
