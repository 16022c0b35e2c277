package meaning

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/store"
)

const (
	// batchTurns are stored together, and are the most that a kill loses.
	batchTurns = 16
	// roundTurns are embedded before the catalog is asked again, so that a new turn does not wait for a year of old ones.
	roundTurns = 8 * batchTurns
	// lookAgain is how often a sync or another process's embedding is checked for its end.
	lookAgain = 200 * time.Millisecond
)

// Embedder keeps the vectors up with the catalog.
type Embedder struct {
	Home     *home.Home
	Activity *activity.Tracker
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Models   *Models
	// Lock is held by the one process that is embedding. It spares work; the vectors are right without it.
	Lock *journal.Lock
}

// errOff ends the work when the user turns search by meaning off.
var errOff = errors.New("search by meaning was turned off")

// path returns that of the database. Opening it meets a failure to make the folder.
func (e *Embedder) path() string {
	dir, _ := e.Journal.Cache.DerivedDir(store.CacheVersion)
	return filepath.Join(dir, "vectors.db")
}

// model returns the model that the settings name.
func (e *Embedder) model() (*model, error) {
	settings, err := e.Home.Settings()
	if err != nil {
		return nil, err
	}
	if !settings.Meaning.On {
		return nil, errOff
	}
	return e.Models.load(settings.Meaning.Folder)
}

// withVectors runs use on a database that is of this model and this catalog.
func (e *Embedder) withVectors(ctx context.Context, m *model, use func(*database) error) error {
	return e.withRetries(ctx, func(d *database) error {
		at, err := e.Catalog.State(ctx)
		if err == nil {
			err = d.useModel(ctx, m.digest)
		}
		if err == nil && (d.epoch != at.Epoch || d.level > at.Seq) {
			err = e.relink(ctx, d, false)
		}
		if err != nil {
			return err
		}
		return use(d)
	})
}

// withRetries runs use again whenever another process has started the vectors over under it.
func (e *Embedder) withRetries(ctx context.Context, use func(*database) error) error {
	for {
		if err := withDatabase(ctx, e.path(), use); !errors.Is(err, errOutdated) {
			return err
		}
	}
}

// relink finds, for the turns of a catalog that was made afresh, the vectors that their outlines already have.
func (e *Embedder) relink(ctx context.Context, d *database, dropRest bool) error {
	at, err := e.Catalog.State(ctx)
	if err != nil {
		return err
	}
	var links []link
	if d.epoch != "" {
		changes, err := e.Catalog.Docs.TurnChanges(ctx, 0)
		if err == nil {
			err = e.eachOutline(ctx, changes, func(l link, _ Outline) { links = append(links, l) })
		}
		if err != nil {
			return err
		}
	}
	return d.update(ctx, func(exec func(string, ...any)) error {
		exec(restartTurns)
		exec(`UPDATE state SET epoch = ?`, at.Epoch)
		for _, l := range links {
			exec(linkTurn, l.Row, l.Seq, l.key)
		}
		if dropRest {
			exec(dropUnused)
		}
		now, err := e.Catalog.State(ctx)
		if err == nil && now.Epoch != at.Epoch {
			return errOutdated
		}
		return err
	})
}

func (e *Embedder) eachOutline(ctx context.Context, changes []catalog.Change, visit func(link, Outline)) error {
	rows := make([]int64, len(changes))
	for i, change := range changes {
		rows[i] = change.Row
	}
	return e.Catalog.Docs.EachDoc(ctx, rows, func(doc chat.Doc) {
		outline := OutlineOf(doc)
		visit(link{Change: catalog.Change{Row: doc.Row, Seq: doc.Seq}, key: outline.key(), hasError: outline.HasError}, outline)
	})
}

// Purge removes from the disk the vectors of all text that the catalog no longer has. It needs no model.
func (e *Embedder) Purge(ctx context.Context) error {
	if !exists(e.path()) {
		return nil
	}
	if err := e.withRetries(ctx, func(d *database) error { return e.relink(ctx, d, true) }); err != nil {
		// Removing the file needs neither room on the disk nor a sound catalog.
		e.Home.LogFault(ctx, err)
		return removeDatabase(e.path())
	}
	return nil
}

// missing returns the turns that lack their vectors, the newest first.
func (e *Embedder) missing(ctx context.Context, d *database) ([]catalog.Change, error) {
	changes, changesErr := e.Catalog.Docs.TurnChanges(ctx, d.level)
	done, err := d.followed(ctx)
	return slices.DeleteFunc(changes, func(change catalog.Change) bool { return done[change] }), errors.Join(err, changesErr)
}

// pending is missing for one who is about to embed. If no turn is, it notes that the database is level.
func (e *Embedder) pending(ctx context.Context, d *database) ([]catalog.Change, error) {
	at, err := e.Catalog.State(ctx)
	if err != nil || at.Seq == d.level {
		return nil, err
	}
	if changes, err := e.missing(ctx, d); err != nil || len(changes) > 0 {
		return changes, err
	}
	removed, err := e.Catalog.Docs.Removed(ctx, d.level)
	if err != nil {
		return nil, err
	}
	return nil, d.update(ctx, func(exec func(string, ...any)) error {
		for _, row := range removed {
			exec(`DELETE FROM turns WHERE row = ?`, row)
		}
		// A catalog that is being rebuilt will have turns for more of the outlines.
		if at.Complete {
			exec(dropUnused)
		}
		exec(`UPDATE state SET level = ?`, at.Seq)
		return nil
	})
}

// counts returns how many turns there are, and how many of them lack their vectors.
func (e *Embedder) counts(ctx context.Context) (turns, pending int, err error) {
	at, stateErr := e.Catalog.State(ctx)
	turns, err = e.Catalog.Docs.CountTurns(ctx)
	if err = errors.Join(err, stateErr); err != nil || !exists(e.path()) {
		return turns, turns, err
	}
	err = withDatabase(ctx, e.path(), func(d *database) error {
		if pending = turns; d.epoch != at.Epoch {
			return nil
		}
		var linked int
		if err := d.QueryRowContext(ctx, `SELECT count(*) FROM turns`).Scan(&linked); err != nil || linked+roundTurns < turns {
			// This leaves out the few turns that have changed since, and spares listing thousands.
			pending -= linked
			return err
		}
		changes, err := e.missing(ctx, d)
		pending = min(len(changes), turns)
		return err
	})
	return turns, pending, err
}

// catchUp embeds the turns that lack their vectors, on so many cores. It reports false at once if another is doing so.
func (e *Embedder) catchUp(ctx context.Context, cores int) (done bool, err error) {
	if free, err := e.Lock.Try(); !free {
		return false, err
	}
	defer func() { err = errors.Join(err, e.Lock.Release()) }()
	for more := true; more && err == nil; {
		more, err = e.round(ctx, cores)
	}
	return true, err
}

func (e *Embedder) round(ctx context.Context, cores int) (more bool, err error) {
	m, err := e.model()
	if err != nil {
		return false, err
	}
	var changes []catalog.Change
	err = e.withVectors(ctx, m, func(d *database) (err error) {
		changes, err = e.pending(ctx, d)
		return err
	})
	for batch := range slices.Chunk(changes[:min(len(changes), roundTurns)], batchTurns) {
		if err == nil {
			err = e.waitForSync(ctx)
		}
		if err == nil {
			m, err = e.model()
		}
		if err == nil {
			err = e.withVectors(ctx, m, func(d *database) error { return e.embed(ctx, d, m, batch, cores) })
		}
	}
	return len(changes) > 0, err
}

// embed makes and stores the vectors of some turns, as they are now.
func (e *Embedder) embed(ctx context.Context, d *database, m *model, changes []catalog.Change, cores int) error {
	var links []link
	var outlines []Outline
	err := e.eachOutline(ctx, changes, func(l link, outline Outline) { links, outlines = append(links, l), append(outlines, outline) })
	var group errgroup.Group
	group.SetLimit(cores)
	for i := 0; i < len(links) && err == nil; i++ {
		var known bool
		if known, err = d.hasOutline(ctx, links[i].key); known || err != nil {
			continue
		}
		group.Go(func() error {
			vectors, err := m.Embed(ctx, outlines[i].texts()...)
			links[i].vectors = quantise(withWhole(vectors)...)
			return err
		})
	}
	if failure := group.Wait(); err != nil || failure != nil {
		return errors.Join(err, failure)
	}
	return d.put(ctx, links)
}

// waitForSync leaves the processor to a sync or a rebuild of this process.
func (e *Embedder) waitForSync(ctx context.Context) error {
	for {
		if task, _ := e.Activity.Progress(); task.Task != activity.TaskReading && task.Task != activity.TaskRebuilding {
			return nil
		}
		if err := sleep(ctx, lookAgain); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}

// withWhole puts, after the vector of an outline's opening, that of all its passages together.
func withWhole(vectors [][]float32) [][]float32 {
	if len(vectors) == 0 {
		return nil
	}
	whole := make([]float32, len(vectors[0]))
	for i := range whole {
		for _, passage := range vectors[1:] {
			whole[i] += passage[i]
		}
	}
	return slices.Insert(vectors, wholeVector, normalise(whole))
}

// normalise scales a vector to a length of one, and returns it.
func normalise(vector []float32) []float32 {
	squares := 0.0
	for _, value := range vector {
		squares += float64(value * value)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

// scaleOf returns what the values of a vector of length one are multiplied by, so that a signed byte holds seven times the usual value.
func scaleOf(width int) float64 { return math.MaxInt8 * math.Sqrt(float64(width)) / 7 }

// quantise returns vectors one after another, with a byte for each value. It never returns nil.
func quantise(vectors ...[]float32) []byte {
	bytes := []byte{}
	for _, vector := range vectors {
		scale := scaleOf(len(vector))
		for _, value := range vector {
			signed := int8(min(max(math.Round(float64(value)*scale), -math.MaxInt8), math.MaxInt8))
			bytes = append(bytes, byte(signed)) //nolint:gosec // the bytes are read as signed
		}
	}
	return bytes
}
