package ingest

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/indexer"
	"cce/engine/journal"
	"cce/engine/recent"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// Pipeline commits what was read to the journal, and merges it into the catalog.
type Pipeline struct {
	Activity *activity.Tracker
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Store    *store.Store
	Archives *store.Archives
	Indexer  *indexer.Indexer
	Linked   *recent.Cache[linkedArchive]
}

// Job reads one file or archive. Its error is the journal's; a fault of the file
// itself goes in the result.
type Job func(context.Context) (ReadResult, error)

// ReadResult is what a job made ready, without any lock.
type ReadResult struct {
	// file is the source as read. It has no path if the source is not to be remembered.
	file catalog.File
	// imported is the path of a source that the user brought.
	imported string
	entries  []*journal.Entry
	// parsed holds the readings of new generations, and reread those of stored ones.
	parsed map[*journal.Entry]chat.Reading
	reread store.Readings
	// replay is that of the one entry, if it is a large log.
	replay source.Continuation
	// folders lists archives to merge again, besides those of the entries.
	folders []string
	problem result.Problem
	// warning says why the source was not stored, or only in part, through no fault of its reading.
	warning result.Problem
	// titlesMayWait lets a title be stored before its session, which is safe only
	// where no setting can keep that session out.
	titlesMayWait bool
	// size is the weight of the result, in source bytes.
	size int64
	// again is the job to run if another writer turns out to have been first.
	again Job
	// moves counts how often other writers have moved the file's archive on since the first try.
	moves int
	// leaveRoom is set while the result is the one large one.
	leaveRoom func()
	// freeFile is set while it keeps other jobs from its source.
	freeFile func()
}

// largeSize is the size from which sources are read one at a time, in bytes.
const largeSize = 32 << 20

// roomForLarge is held by the large source that this process has in memory.
var roomForLarge = make(chan struct{}, 1)

// waitForRoom waits, if the result is large, until any other has been discarded.
func (res *ReadResult) waitForRoom() {
	if res.size >= largeSize {
		roomForLarge <- struct{}{}
		res.leaveRoom = sync.OnceFunc(func() { <-roomForLarge })
	}
}

// partWeight is about the source text that needs as much memory as a turn or a part does.
const partWeight = 1 << 10

// weight is size, or more for a small source that gave a great deal.
func (res ReadResult) weight() int64 {
	var parts int64
	count := func(reading chat.Reading) {
		for i := range reading.Turns {
			parts += 1 + int64(len(reading.Turns[i].Parts))
		}
	}
	for _, reading := range res.parsed {
		count(reading)
	}
	for _, read := range res.reread {
		count(read.Reading)
	}
	return max(res.size, parts*partWeight)
}

func (res ReadResult) discard() (err error) {
	if res.leaveRoom != nil {
		res.leaveRoom()
	}
	if res.freeFile != nil {
		res.freeFile()
	}
	for _, entry := range res.entries {
		err = errors.Join(err, entry.Staged.Discard())
	}
	return err
}

// A batch is committed under one lock and one round of fsyncs. Its limits bound
// the memory in use and the time that the lock is held.
const (
	batchBytes  = 12 << 20
	batchFiles  = 48
	batchLinger = 40 * time.Millisecond

	maxWorkers = 4
	// FollowedJobs is the least work that the index keeps pace with. After less it
	// catches up when it is next needed, which spares a window's close the wait.
	FollowedJobs = 16
	// maxRounds is how often a file is read while its copy keeps being lost, as to a cache that is deleted.
	maxRounds = 50
)

// Run runs jobs as a pipeline, in order: workers read and compress, one
// goroutine commits and merges, and another keeps the index up with the catalog.
func (p *Pipeline) Run(ctx context.Context, task string, jobs []Job, report *result.Sync) error {
	if len(jobs) == 0 {
		return nil
	}
	advance, end := p.Activity.Begin(task, len(jobs))
	defer end()
	changed := map[string]string{}
	for _, earlier := range report.Sessions {
		changed[earlier.ID] = earlier.Title
	}
	committed := make(chan struct{}, 1)
	var indexing errgroup.Group
	if len(jobs) >= FollowedJobs {
		indexing.Go(func() error { return p.Indexer.Follow(ctx, committed) })
	}

	var err error
	for round := 0; len(jobs) > 0 && err == nil && round < maxRounds; round++ {
		var again []Job
		err = runPipeline(ctx, jobs, func(batch []ReadResult) error {
			stale, err := p.commit(ctx, batch, changed, report)
			again = append(again, stale...)
			advance(len(batch) - len(stale))
			select {
			case committed <- struct{}{}:
			default:
			}
			return err
		})
		jobs = again
	}
	close(committed)
	report.Sessions = nil
	for id, title := range changed {
		report.Sessions = append(report.Sessions, result.SessionRef{ID: id, Title: title})
	}
	slices.SortFunc(report.Sessions, func(a, b result.SessionRef) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(report.Errors, func(a, b result.Problem) int { return cmp.Compare(a.Path, b.Path) })
	if err == nil && len(jobs) > 0 {
		err = errors.New("the journal changed under each of many tries to store the same files")
	}
	return cmp.Or(err, indexing.Wait())
}

// runPipeline runs jobs on all cores and passes their results to commit in batches.
func runPipeline(ctx context.Context, jobs []Job, commit func([]ReadResult) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ready, batches := make(chan ReadResult), make(chan []ReadResult)
	go func() {
		defer close(ready)
		if err := runJobs(ctx, jobs, ready); err != nil {
			stop(err)
		}
	}()
	go gather(ready, batches)
	for batch := range batches {
		var err error
		if ctx.Err() == nil {
			err = commit(batch)
		}
		for _, res := range batch {
			err = errors.Join(err, res.discard())
		}
		if err != nil {
			stop(err)
		}
	}
	return context.Cause(ctx)
}

// runJobs starts jobs in order, a few at a time, until one fails.
func runJobs(ctx context.Context, jobs []Job, ready chan<- ReadResult) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	for _, job := range jobs {
		workers.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			res, err := job(ctx)
			if err != nil {
				return errors.Join(err, res.discard())
			}
			res.again = res.retry(job)
			ready <- res
			return nil
		})
	}
	return workers.Wait()
}

// gather lets a batch grow while the one before is being committed.
func gather(ready <-chan ReadResult, batches chan<- []ReadResult) {
	defer close(batches)
	for first := range ready {
		batch, size := []ReadResult{first}, first.weight()
		var out chan<- []ReadResult
		for more, linger := ready, time.After(batchLinger); batch != nil; {
			if size >= batchBytes || len(batch) >= batchFiles {
				more, out = nil, batches
			}
			select {
			case res, open := <-more:
				if open {
					batch, size = append(batch, res), size+res.weight()
				} else {
					more, out = nil, batches
				}
			case <-linger:
				out = batches
			case out <- batch:
				batch = nil
			}
		}
	}
}
