package index

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/index/scorch/mergeplan"
	bleveindex "github.com/blevesearch/bleve_index_api"
)

const (
	purgeStep = 10 * time.Millisecond
	// purgeSteps is how long one segment's merge may take, and old files may stay for the searches that are reading them.
	purgeSteps = 3000
)

// Purge takes the terms of removed and replaced docs out of the files, where bleve only notes them as deleted.
// It rewrites just the segments that have such docs. Searches go on meanwhile, and so do changes but for a last look,
// for which it takes their lock. If it reports false, the index has to be Reset instead. One call may run at a time.
func (x *Index) Purge(ctx context.Context, writing sync.Locker) (purged bool, err error) {
	x.open.RLock()
	engine, _ := x.inner.(*scorch.Scorch)
	hasFiles := engine != nil && x.medium == inFiles
	x.open.RUnlock()
	lastLook := func() bool {
		writing.Lock()
		defer writing.Unlock()
		if !x.rewriteOutdated(ctx, engine) {
			return false
		}
		_, outdated, err := x.segmentFiles(engine)
		return err == nil && !outdated
	}
	return hasFiles && x.rewriteOutdated(ctx, engine) && lastLook() && x.awaitRemoval(ctx, engine), ctx.Err()
}

// segmentFiles returns the files that the index now consists of, and whether any has deleted docs.
func (x *Index) segmentFiles(engine *scorch.Scorch) (files map[string]bool, outdated bool, err error) {
	files = map[string]bool{}
	err = x.useStill(engine, func() error {
		reader, err := engine.Reader()
		if err != nil {
			return err
		}
		for _, segment := range reader.(*scorch.IndexSnapshot).Segments() {
			outdated = outdated || segment.LiveSize() < segment.FullSize()
			if stored, ok := segment.Segment().(interface{ Path() string }); ok {
				files[filepath.Base(stored.Path())] = true
			}
		}
		return reader.Close()
	})
	return files, outdated, err
}

// useStill is use, unless the index has been Reset since it had this engine.
func (x *Index) useStill(engine *scorch.Scorch, work func() error) error {
	return x.use(func() error {
		if x.inner != bleveindex.Index(engine) {
			return ErrDamaged
		}
		return work()
	})
}

// rewriteOutdated merges each segment with no other. bleve leaves alone those that this would not shrink, and an only one.
func (x *Index) rewriteOutdated(ctx context.Context, engine *scorch.Scorch) bool {
	stats, ok := engine.Stats().(*scorch.Stats)
	if _, outdated, err := x.segmentFiles(engine); err != nil || !ok || !outdated {
		return err == nil && ok
	}
	options := mergeplan.DefaultMergePlanOptions
	options.SegmentsPerMergeTask, options.MaxSegmentSize = 1, mergeplan.MaxSegmentSizeLimit
	options.CalcBudget = func(int64, int64, *mergeplan.MergePlanOptions) int { return 0 }
	failures, merged := atomic.LoadUint64(&stats.TotFileMergeLoopErr), make(chan error, 1)
	go func() { merged <- engine.ForceMerge(ctx, &options) }()
	// Until bleve is closed, it keeps trying a merge that fails, as on a full disk, and never ends one that panics.
	var done uint64
	for steps := 0; steps < purgeSteps && atomic.LoadUint64(&stats.TotFileMergeLoopErr) == failures; steps++ {
		select {
		case err := <-merged:
			return err == nil
		case <-time.After(purgeStep):
		}
		if now := atomic.LoadUint64(&stats.TotFileMergeZapEnd); now != done {
			done, steps = now, 0
		}
	}
	return false
}

// awaitRemoval reports whether the files that the index no longer consists of have gone.
func (x *Index) awaitRemoval(ctx context.Context, engine *scorch.Scorch) bool {
	dir := filepath.Join(x.dir, "store")
	left, err := os.ReadDir(dir)
	for steps := 0; steps < purgeSteps && err == nil && ctx.Err() == nil; steps++ {
		var live map[string]bool
		live, _, err = x.segmentFiles(engine)
		left = slices.DeleteFunc(left, func(entry os.DirEntry) bool {
			_, err := os.Lstat(filepath.Join(dir, entry.Name()))
			return filepath.Ext(entry.Name()) != ".zap" || live[entry.Name()] || errors.Is(err, os.ErrNotExist)
		})
		if err != nil || len(left) == 0 {
			return err == nil
		}
		// bleve removes files only after a write.
		err = x.useStill(engine, func() error { return engine.Batch(bleveindex.NewBatch()) })
		time.Sleep(purgeStep)
	}
	return false
}
