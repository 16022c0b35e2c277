package engine

import (
	"context"
	"errors"
)

// Lag counts the chat files that have changed since they were read, and the turns
// that the search index has yet to take in, up to one batch of them.
func (e *Engine) Lag(ctx context.Context) (files, turns int, err error) {
	settings, settingsErr := e.Settings()
	known, knownErr := e.catalog.Files(ctx)
	state, stateErr := e.catalog.State(ctx)
	policy, policyErr := e.capturePolicy(ctx, settings)
	if err := errors.Join(settingsErr, knownErr, stateErr, policyErr); err != nil {
		return 0, 0, err
	}
	for _, file := range e.scan(ctx, settings).Files {
		if !policy.upToDate(known[file.Path], file) && !e.isOwnChat(file.Path) {
			files++
		}
	}
	opened, err := e.acquireIndex(ctx)
	if errors.Is(err, errServerHasIndex) {
		return files, 0, e.RefreshIndex(ctx)
	}
	if err != nil {
		return files, 0, err
	}
	at := opened.Position()
	if at.Epoch != state.Epoch {
		at.Seq = 0
	}
	docs, err := e.catalog.ChangedDocs(ctx, at.Seq, indexBatchBytes)
	return files, len(docs), errors.Join(err, e.releaseIndex())
}
