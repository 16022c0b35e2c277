package engine

import (
	"context"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/index"
)

// Extension lets an optional feature take part in the engine's operations, though
// the engine imports none. The engine holds no lock while it calls one.
type Extension interface {
	// Refresh follows a sync, with the hook events that it worked off, and a change to the
	// projects. What goes wrong in it is a warning, and fails neither.
	Refresh(ctx context.Context, cues []chat.Cue) []result.Problem
	// Watched lists the files and folders whose change calls for a Refresh.
	Watched() []string
	FindCards(ctx context.Context, query *index.Query) ([]result.CardHit, error)
	// Forget drops what was derived from sessions, and lists what the user made of them.
	Forget(ctx context.Context, sessionIDs []string) ([]result.Citing, error)
	// Import adds what another journal has, and reports the cards that were new and the files that it could not read.
	Import(ctx context.Context, other *journal.Journal, report *result.Sync) error
	Verify(ctx context.Context) ([]result.Problem, error)
}

// Extend sets the engine's extension. Call it before any operation.
func (e *Engine) Extend(extension Extension) { e.extension = extension }

type noExtension struct{}

func (noExtension) Refresh(context.Context, []chat.Cue) []result.Problem { return nil }
func (noExtension) Watched() []string                                    { return nil }
func (noExtension) FindCards(context.Context, *index.Query) ([]result.CardHit, error) {
	return nil, nil
}
func (noExtension) Forget(context.Context, []string) ([]result.Citing, error)    { return nil, nil }
func (noExtension) Import(context.Context, *journal.Journal, *result.Sync) error { return nil }
func (noExtension) Verify(context.Context) ([]result.Problem, error)             { return nil, nil }
