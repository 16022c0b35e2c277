package engine

import (
	"context"
	"errors"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
)

// Lag counts the chat files that have changed since they were read, and the turns
// that the search index has yet to take in, up to one batch of them.
func (e *Engine) Lag(ctx context.Context) (files, turns int, err error) {
	unread, unreadErr := e.unread(ctx)
	state, stateErr := e.catalog.State(ctx)
	if err := errors.Join(unreadErr, stateErr); err != nil {
		return 0, 0, err
	}
	files = len(unread)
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

func (e *Engine) unread(ctx context.Context) ([]discover.File, error) {
	settings, settingsErr := e.captureSettings(ctx)
	known, knownErr := e.catalog.Files(ctx)
	policy, policyErr := e.capturePolicy(ctx, settings)
	forgotten, forgottenErr := e.forgotten(ctx)
	if err := errors.Join(settingsErr, knownErr, policyErr, forgottenErr); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(e.scan(ctx, settings).Files), func(file discover.File) bool {
		// An editor's database changes all the time, and seldom for a chat.
		return discover.IsDatabase(file.Path) || policy.upToDate(known[file.Path], file) || e.isOwnChat(file.Path) || forgotten[chat.FileName(discover.SessionIDOf(file.Path))] != ""
	}), nil
}
