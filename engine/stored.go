package engine

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// MarksOn returns the title, tags, bookmark and note of a session or turn.
func (e *Engine) MarksOn(ctx context.Context, ref Ref) (result.Mark, error) {
	session, turn, err := e.resolve(ctx, ref)
	if err != nil {
		return result.Mark{}, err
	}
	return markOf(session, turn), nil
}

// BoundTo returns the key of the project that the user put a session in, if any.
func (e *Engine) BoundTo(ctx context.Context, id string) (string, error) {
	session, err := e.session(ctx, id)
	if err != nil {
		return "", err
	}
	return session.BoundTo, nil
}

// Window returns a window without what it holds.
func (e *Engine) Window(ctx context.Context, id string) (chat.Window, error) {
	window, err := e.window(ctx, id)
	return window.Window, err
}

// Forgotten returns those of some sessions' ids that have been forgotten.
func (e *Engine) Forgotten(ctx context.Context, ids []string) ([]string, error) {
	if err := e.catchUpMarks(ctx); err != nil {
		return nil, err
	}
	forgotten, err := e.forgotten(ctx)
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return forgotten[chat.FileName(id)] == "" }), err
}
