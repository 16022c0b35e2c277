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
	Chats   []Chat
	Windows []struct {
		Name, Project, Note string
		// Ago is when it started. With no length it is still open.
		Ago, For time.Duration
	}
	Marks    []struct{ Chat, Turn, Tag, Note, Action, Priority string }
	Cards    []knowledge.CardChange
	Contexts map[string]knowledge.ContextChange
}

// Open makes the sample in dir, and returns an engine that sees nothing else, with its knowledge.
// The version and the renderer come from base.
func Open(ctx context.Context, dir string, base home.Config) (*engine.Engine, *knowledge.Base, error) {
	var sample script
	if err := yaml.Unmarshal(chatsYAML, &sample); err != nil {
		return nil, nil, fmt.Errorf("read the sample chats: %w", err)
	}
	// The clock can be turned back, to start a window in the past.
	var back atomic.Int64
	variables := map[string]string{"HOME": dir}
	eng, err := engine.Open(ctx, home.Config{
		Home: filepath.Join(dir, ".ck3raven"), Dir: dir, Machine: "demo",
		Confined: true, Version: base.Version, RenderHTML: base.RenderHTML,
		Env: discover.Env{OS: "linux", Top: dir, Getenv: func(name string) string { return variables[name] }},
		Now: func() time.Time { return time.Now().Add(-time.Duration(back.Load())) },
	})
	if err != nil {
		return nil, nil, err
	}
	known := eng.Knowledge
	if err = sample.play(ctx, eng, dir, &back); err == nil {
		err = sample.keep(ctx, known)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("make the demo: %w", err), eng.Close())
	}
	return eng, known, nil
}

func (s script) play(ctx context.Context, eng *engine.Engine, user string, back *atomic.Int64) error {
	now := time.Now()
	var deleted []string
	for _, chat := range s.Chats {
		path, err := chat.writeUnder(user, now)
		if err != nil {
			return err
		}
		if chat.Deleted {
			deleted = append(deleted, path)
		}
	}
	back.Store(int64(oldest))
	_, err := eng.Syncer.Sync(ctx)
	for _, path := range deleted {
		err = errors.Join(err, os.Remove(path))
	}
	for _, planned := range s.Windows {
		back.Store(int64(planned.Ago))
		started, startErr := eng.Windows.Start(ctx, planned.Name, planned.Project)
		if err = errors.Join(err, startErr); err == nil {
			_, err = eng.Windows.Edit(ctx, started.Window.ID, window.Changes{Note: &planned.Note})
		}
		back.Store(int64(planned.Ago - planned.For))
		if err == nil && planned.For > 0 {
			_, err = eng.Windows.Close(ctx, started.Window.ID)
		}
	}
	back.Store(0)
	return errors.Join(err, s.mark(ctx, eng))
}

// oldest is before every sample window, so that the chats count as history.
const oldest = 400 * 24 * time.Hour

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
