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

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/reply"
	"cce/engine/result"
)

// Base is one process's handle on a journal's knowledge. It is safe for concurrent use.
type Base struct {
	engine *engine.Engine
	shelf  journal.Shelf
	// lock keeps the shelf's writers apart. It is taken before any of the engine's.
	lock  *journal.Lock
	tasks taskList

	// mu guards what is remembered between calls.
	mu     sync.Mutex
	parsed map[string]parsedFile
	// lessons holds what the rules made of each turn that they have read.
	lessons map[turnKey][]result.Learning
	// published is the outcome of the last publish, and failure that of the last Refresh.
	published publication
	failure   result.Problem
}

// Open returns the knowledge of an engine's journal, and makes it that engine's extension.
func Open(eng *engine.Engine) *Base {
	b := &Base{engine: eng, shelf: eng.Journal().Knowledge(), lock: eng.Journal().NewLock("knowledge"), lessons: map[turnKey][]result.Learning{}}
	eng.Extend(b)
	return b
}

// write makes a change under the lock, then brings what Copilot is given up to date.
func (b *Base) write(ctx context.Context, change func() error) error {
	defer b.engine.Touch()
	return b.lock.Do(ctx, func() error {
		if err := change(); err != nil {
			return err
		}
		reply.NoteWrite(ctx)
		// The next sync publishes what a full disk kept back, and warns while it cannot.
		if err := b.publish(ctx); err != nil && !disk.IsFull(err) {
			return fmt.Errorf("the change is saved, but could not be handed on to Copilot: %w", err)
		}
		return nil
	})
}

// Refresh implements engine.Extension. It takes in what was edited by hand.
func (b *Base) Refresh(ctx context.Context, cues []chat.Cue) (warnings []result.Problem) {
	var err error
	if b.shelf.Has("") {
		err = b.lock.Do(ctx, func() error { return b.publish(ctx) })
	}
	var failure result.Problem
	if err = errors.Join(err, b.extractOnCompact(ctx, cues)); err != nil {
		failure = result.Problem{Path: b.shelf.Path(""), Message: err.Error()}
		warnings = append(warnings, failure)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A server comes here every few seconds, so a lasting fault is logged once.
	if err != nil && failure != b.failure {
		b.engine.Log().Write(ctx, slog.LevelError, logs.Knowledge, "the knowledge could not be refreshed", "error", err)
	}
	b.failure = failure
	for _, key := range slices.Sorted(maps.Keys(b.published.problems)) {
		warnings = append(warnings, b.published.problems[key]...)
	}
	return warnings
}

// Watched implements engine.Extension.
func (b *Base) Watched() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return append([]string{b.shelf.Path(""), b.shelf.Path(cardsDir)}, b.published.watched...)
}

// document is a JSON file on the shelf. A missing or blank one is the zero value.
type document[T any] string

func (d document[T]) load(shelf journal.Shelf) (value T, err error) {
	text, err := shelf.Read(string(d))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bytes.TrimSpace(text)) == 0) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, &fs.PathError{Op: "read", Path: shelf.Path(string(d)), Err: fmt.Errorf("it is damaged (%w); mend it, or restore it from a backup", err)}
	}
	return value, nil
}

// change stores what apply makes of the value, if that differs. The caller holds the lock.
func (d document[T]) change(shelf journal.Shelf, apply func(*T) error) error {
	encode := func(value T) ([]byte, error) {
		return json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	}
	value, err := d.load(shelf)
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
	return shelf.Write(string(d), append(after, '\n'))
}

// project finds the project that text names. An empty text gives the zero project, which stands for all.
func (b *Base) project(ctx context.Context, text string) (result.Project, error) {
	if strings.TrimSpace(text) == "" {
		return result.Project{}, nil
	}
	return b.engine.Project(ctx, text)
}

// home is project for something that is about to be stored, and needs the project to last.
func (b *Base) home(ctx context.Context, text string) (result.Project, error) {
	project, err := b.project(ctx, text)
	if err != nil || project.Key == "" || project.Unassigned() {
		return result.Project{}, err
	}
	return project, b.engine.SaveProject(ctx, project)
}

// belongs reports whether an item's project is this one. A hand may have written a name or a folder for a key.
func belongs(project result.Project, of string) bool {
	return project.Key == "" || strings.EqualFold(project.Name, of) ||
		slices.ContainsFunc(project.Workspaces, func(w chat.Workspace) bool {
			return w.Key == of || (of != "" && chat.NormalPath(w.Path) == chat.NormalPath(of))
		})
}

func citationOf(turn engine.Observed) chat.Citation {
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
