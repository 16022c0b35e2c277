package versions

import (
	"cmp"
	"context"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/source"
)

// restoreLineEnds mends the versions of an agent that records CRLF as LF, where git shows that the file had CRLF before the turn.
// The file itself cannot, once the agent has written over it.
// A text that git does not have stays as it is, and is not exact.
func (s *Service) restoreLineEnds(ctx context.Context, path string, turns []catalog.Place,
	versions []result.Version, onDisk *string) error {
	folds := map[string]bool{}
	for _, place := range turns {
		folds[place.Session.ID] = source.Describe(place.Session.Format).FoldsLineEnds
	}
	var folded []*result.Version
	var times []chat.Time
	for i := range versions {
		if v := &versions[i]; folds[v.SessionID] && onlyLF(v.Text) && (!v.After || !v.Current) {
			folded, times = append(folded, v), append(times, v.Time)
		}
	}
	committed, err := s.Repo.Committed(ctx, path, times)
	if err != nil {
		return err
	}
	for i, v := range folded {
		switch text := committed[i]; {
		case !strings.Contains(text, "\r\n"):
		case !v.After && strings.ReplaceAll(text, "\r\n", "\n") == v.Text:
			v.Text, v.Doubt, v.Exact, v.Current = text, "", true, onDisk != nil && *onDisk == text
		case !v.Current:
			v.Doubt, v.Exact = cmp.Or(v.Doubt, doubtLineEnds), false
		}
	}
	return nil
}

func onlyLF(text string) bool { return strings.Contains(text, "\n") && !strings.Contains(text, "\r\n") }
