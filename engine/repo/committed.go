package repo

import (
	"context"
	"path/filepath"
	"slices"

	"cce/engine/chat"
)

// Committed returns the text that git had for a file at each of some times. One that it has no record of is empty.
func (s *Service) Committed(ctx context.Context, file string, times []chat.Time) ([]string, error) {
	texts := make([]string, len(times))
	if s.Home.Config.Confined || len(times) == 0 {
		return texts, nil
	}
	full := resolved(s.Home.Absolute(file))
	c, err := s.open(ctx, filepath.Dir(full))
	defer c.close()
	if err != nil || c.git == nil {
		return texts, err
	}
	within, _ := below(c.top, full)
	commits, err := c.git.Touching(ctx, slices.Min(times), []string{within})
	for i := 0; i < len(times) && err == nil; i++ {
		name := "HEAD:" + within
		for _, commit := range commits {
			if len(commit.Changes) > 0 && commit.Committed.Add(gitTick) > times[i] {
				name = commit.Changes[0].OldBlob
			}
		}
		texts[i], err = c.blobs.Text(name)
	}
	return texts, err
}
