package ingest

import (
	"context"
	"strings"
	"testing"

	"cce/engine/journal"
)

func TestAFileIsReadAgainUntilItsArchiveHasMovedTwice(t *testing.T) {
	t.Parallel()
	// Each word is the archive's head at one read, and each read is overtaken.
	for heads, want := range map[string]int{"a b c d e": 3, "a a a b b c d": 6, "a a a a a": 5} {
		left, reads := strings.Fields(heads), 0
		read := func(context.Context) (ReadResult, error) {
			reads++
			return ReadResult{entries: []*journal.Entry{{After: left[reads-1]}}}, nil
		}
		for job := Job(read); reads < len(left); {
			res, err := job(t.Context())
			if err != nil || len(res.entries) == 0 {
				break
			}
			job = res.retry(read)
		}
		if reads != want {
			t.Errorf("with the heads %s it was read %d times, want %d", heads, reads, want)
		}
	}
}
