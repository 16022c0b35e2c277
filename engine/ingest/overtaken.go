package ingest

import "context"

// retry returns the job to run if another writer stores the result's file first.
//
// A writer stores a file only if the archive is still as it was when that writer began to read. So once
// the archive has moved twice, the second writer read the file after the first try began, and nothing is left to do.
func (res ReadResult) retry(job Job) Job {
	if res.moves >= 2 {
		return func(context.Context) (ReadResult, error) { return ReadResult{}, nil }
	}
	head, moves := res.head(), res.moves
	return func(ctx context.Context) (ReadResult, error) {
		next, err := job(ctx)
		if next.head() != head {
			moves++
		}
		next.moves = moves
		return next, err
	}
}

// head names what the archive had of a watched file when it was read.
func (res ReadResult) head() (hashes string) {
	for _, entry := range res.entries {
		hashes += entry.After
	}
	return hashes
}
