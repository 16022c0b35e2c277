package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"cce/engine/catalog"
	"cce/engine/logs"
	"cce/engine/reply"
)

// Retry runs operation, and once more on a rebuilt cache if it met one that was
// damaged, unfinished or replaced under it, unless it has noted a write that must not be repeated.
// Its error has been through Explain.
func (s *Store) Retry(ctx context.Context, operation func() error) error {
	opened, writes := s.Catalog.Openings(), reply.Writes(ctx)
	err := operation()
	if err != nil && (!s.Catalog.Usable() || s.Catalog.Openings() != opened || errors.Is(err, catalog.ErrRebuilding)) {
		switch failure := s.CatchUp(ctx); {
		case reply.Writes(ctx) > writes:
			const advice = "the cache failed while the change was being stored; see whether it is there before you make it again"
			err = errors.Join(fmt.Errorf("%s: %w", advice, err), failure)
		case failure != nil:
			err = failure
		default:
			err = operation()
		}
	}
	return s.Explain(err)
}

// RetryLater logs the failure of upkeep on a file, which the next catch-up tries again, and returns any other.
// A file that another program holds open must keep no chat from being read or stored.
func (s *Store) RetryLater(ctx context.Context, err error) error {
	if !OnFilesAlone(err) {
		return err
	}
	s.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "a file could not be brought up to date; it will be tried again", "error", err)
	return nil
}

// OnFilesAlone reports whether there is an error, and every one joined in it is about a file.
func OnFilesAlone(err error) bool {
	switch err := err.(type) { //nolint:errorlint // errors.As would match one of several
	case *fs.PathError, *os.LinkError:
		return true
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(joined error) bool { return !OnFilesAlone(joined) })
	}
	return err != nil && OnFilesAlone(errors.Unwrap(err))
}
