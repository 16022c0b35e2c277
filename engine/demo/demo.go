// Package demo fills a temporary journal with sample chats. It writes them as
// their agents would, so that they come in the way that real ones do.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"go.yaml.in/yaml/v3"

	"cce/engine"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/window"
)

//go:embed chats.yaml
var chatsYAML []byte

// script is the content of chats.yaml.
type script struct {
	Chats []Chat
	// Windows are closed, and Open is still running.
	Windows  []Window
	Open     Window
	Marks    []struct{ Chat, Turn, Tag, Note, Action, Priority string }
	Cards    []knowledge.CardChange
	Contexts map[string]knowledge.ContextChange
}

// Window is a made-up window, which started Ago and lasted For.
type Window struct {
	Name, Project, Note string
	Ago, For            time.Duration
}

// Sample is a demo in the making.
type Sample struct {
	// Engine sees the sample and nothing else.
	Engine *engine.Engine
	// Next is the window that the finished demo has open.
	Next Window

	script script
	dir    string
	now    time.Time
	// back is how far the engine's clock is turned back.
	back atomic.Int64
}

// Open makes the whole sample in dir, and returns its engine and its knowledge.
// The version and the renderer come from base.
func Open(ctx context.Context, dir string, base home.Config) (*engine.Engine, *knowledge.Base, error) {
	s, err := Begin(ctx, dir, base)
	if err != nil {
		return nil, nil, err
	}
	if _, err = s.Engine.Windows.Start(ctx, s.Next.Name, s.Next.Project); err == nil {
		err = s.Finish(ctx)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("make the demo: %w", err), s.Engine.Close())
	}
	return s.Engine, s.Engine.Knowledge, nil
}

// Begin makes the sample up to the start of its open window, and leaves the clock there.
// The caller starts that window, and then calls Finish.
func Begin(ctx context.Context, dir string, base home.Config) (_ *Sample, err error) {
	s := &Sample{dir: dir, now: time.Now()}
	if err := yaml.Unmarshal(chatsYAML, &s.script); err != nil {
		return nil, fmt.Errorf("read the sample chats: %w", err)
	}
	s.Next = s.script.Open
	variables := map[string]string{"HOME": dir}
	s.Engine, err = engine.Open(ctx, home.Config{
		Home: filepath.Join(dir, ".ck3raven"), Dir: dir, Machine: "demo",
		Confined: true, Version: base.Version, RenderHTML: base.RenderHTML,
		Env: discover.Env{OS: "linux", Top: dir, Getenv: func(name string) string { return variables[name] }},
		Now: func() time.Time { return time.Now().Add(-time.Duration(s.back.Load())) },
	})
	if err != nil {
		return nil, err
	}
	if err := s.playHistory(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("make the demo: %w", err), s.Engine.Close())
	}
	return s, nil
}

// oldest is before every sample window, so that the chats count as history.
const oldest = 400 * 24 * time.Hour

func (s *Sample) playHistory(ctx context.Context) error {
	s.back.Store(int64(oldest))
	if err := s.saveChats(ctx, func(chat Chat) bool { return chat.Ago > s.Next.Ago }); err != nil {
		return err
	}
	windows := s.Engine.Windows
	for _, planned := range s.script.Windows {
		s.back.Store(int64(planned.Ago))
		started, err := windows.Start(ctx, planned.Name, planned.Project)
		if err != nil {
			return err
		}
		if _, err := windows.Edit(ctx, started.Window.ID, window.Changes{Note: &planned.Note}); err != nil {
			return err
		}
		s.back.Store(int64(planned.Ago - planned.For))
		if _, err := windows.Close(ctx, started.Window.ID); err != nil {
			return err
		}
	}
	s.back.Store(int64(s.Next.Ago))
	return nil
}

// Finish brings the clock to the present, and adds the chats of the open window, the marks and the cards.
func (s *Sample) Finish(ctx context.Context) error {
	s.back.Store(0)
	if err := s.saveChats(ctx, func(chat Chat) bool { return chat.Ago <= s.Next.Ago }); err != nil {
		return err
	}
	if err := s.script.mark(ctx, s.Engine); err != nil {
		return err
	}
	return s.script.keep(ctx, s.Engine.Knowledge)
}

// saveChats writes the chats that are due, syncs, and removes those that their agent is to have deleted.
func (s *Sample) saveChats(ctx context.Context, due func(Chat) bool) error {
	var deleted []string
	for _, chat := range s.script.Chats {
		if !due(chat) {
			continue
		}
		path, err := chat.writeUnder(s.dir, s.now)
		if err != nil {
			return err
		}
		if chat.Deleted {
			deleted = append(deleted, path)
		}
	}
	_, err := s.Engine.Syncer.Sync(ctx)
	for _, path := range deleted {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

func (s script) mark(ctx context.Context, eng *engine.Engine) (err error) {
	for _, mark := range s.Marks {
		switch ref := (query.Ref{Session: mark.Chat, Turn: mark.Turn}); {
		case mark.Tag != "":
			_, err = eng.Marks.Tag(ctx, ref, mark.Tag, false)
		case mark.Action != "":
			_, err = eng.Marks.AddAction(ctx, ref, marks.ActionChange{Title: &mark.Action, Priority: &mark.Priority})
		default:
			_, err = eng.Marks.Bookmark(ctx, ref, &mark.Note, false)
		}
		if err != nil {
			return err
		}
	}
	_, err = eng.Syncer.Sync(ctx)
	return err
}

func (s script) keep(ctx context.Context, known *knowledge.Base) (err error) {
	for _, card := range s.Cards {
		_, addErr := known.Cards.Add(ctx, card)
		err = errors.Join(err, addErr)
	}
	for project, change := range s.Contexts {
		_, setErr := known.Contexts.Set(ctx, project, change)
		err = errors.Join(err, setErr)
	}
	return err
}
