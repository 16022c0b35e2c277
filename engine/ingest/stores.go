package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync/atomic"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/source/agent"
	"cce/engine/textfile"
)

// DocumentsIn returns those of the known files that are documents, by their store's path and then in order.
func DocumentsIn(known map[string]catalog.File) map[string][]catalog.File {
	documents := map[string][]catalog.File{}
	for path, file := range known {
		if store, _, isDocument := discover.SplitDocument(path); isDocument {
			documents[store] = append(documents[store], file)
		}
	}
	for _, files := range documents {
		slices.SortFunc(files, func(a, b catalog.File) int { return cmp.Compare(a.Path, b.Path) })
	}
	return documents
}

// listing is the documents of a store, as files.
type listing struct {
	store     agent.Store
	documents []document
	// fault says why some or all are missing.
	fault error
	// unread counts the jobs that have yet to read from the store.
	unread atomic.Int64
}

// document is one chat of a store. Its size is the version that the store gives it.
type document struct {
	sourceFile
	listed agent.Document
}

// list lists a store, and leaves it closed, as there may be hundreds. Known holds its documents as they were last read.
func list(ctx context.Context, src sourceFile, known map[string]catalog.File) *listing {
	store, err := source.OpenStore(ctx, src.Path)
	if err != nil {
		return &listing{fault: whyNoStore(src, err)}
	}
	return listOpened(ctx, store, src, known)
}

func listOpened(ctx context.Context, store agent.Store, src sourceFile, known map[string]catalog.File) *listing {
	l := &listing{store: store}
	all, err := l.store.List(ctx)
	l.fault = errors.Join(err, l.store.Close())
	for _, listed := range all {
		d := document{sourceFile: src, listed: listed}
		d.File = discover.File{Path: discover.DocumentPath(src.Path, listed.Key), Root: src.Root}
		// Where the store lies may place its chats.
		d.listed.Folder, d.listed.Remote = cmp.Or(listed.Folder, src.Workspace.Path), cmp.Or(listed.Remote, src.Workspace.Remote)
		d.before, d.Size, d.ModTime = known[d.Path], listed.Version, int64(listed.Modified)*1e6
		switch {
		case listed.Modified.Known():
		case d.before.Path != "" && d.before.Size == d.Size:
			d.ModTime = d.before.ModTime
		default:
			d.ModTime = src.ModTime
		}
		l.documents = append(l.documents, d)
	}
	slices.SortStableFunc(l.documents, func(a, b document) int { return cmp.Compare(b.ModTime, a.ModTime) })
	return l
}

// whyNoStore is nil for a store that its agent has only just made.
func whyNoStore(src sourceFile, err error) error {
	if errors.Is(err, agent.ErrEmptyStore) || src.Size == 0 {
		return nil
	}
	file, unopened := textfile.Open(src.Path)
	if unopened != nil {
		return unopened
	}
	return errors.Join(err, file.Close())
}

// isTransient reports whether a file that could not be read may be readable without changing.
func isTransient(err error) bool {
	_, unopened := errors.AsType[*fs.PathError](err)
	return unopened || errors.Is(err, agent.ErrBusy)
}

// jobFor returns the job of reading a document. The last one closes the store.
func (l *listing) jobFor(r *Reader, d document) Job {
	l.unread.Add(1)
	return func(ctx context.Context) (ReadResult, error) {
		res, err := r.readDocument(ctx, l.store, d)
		if l.unread.Add(-1) <= 0 {
			err = errors.Join(err, l.store.Close())
		}
		return res, err
	}
}

// closeAll closes the stores whose jobs did not all run.
func closeAll(listings []*listing) (err error) {
	for _, l := range listings {
		if l.store != nil {
			err = errors.Join(err, l.store.Close())
		}
	}
	return err
}

// storeSync is the work that a sync has with the stores.
type storeSync struct {
	*Syncer
	known  map[string]catalog.File
	policy Policy
	// excluded holds the workspaces of the sessions whose other files the scan left out, by id.
	excluded map[string]chat.Workspace
	report   *result.Sync

	listings []*listing
	jobs     []Job
	// listed holds the stores as they were listed, and gone the documents that they no longer have.
	listed []catalog.File
	gone   []string
}

// syncStores reads the documents that have changed in the wanted stores. It counts them, and the known ones whose store is there.
func (s *Syncer) syncStores(ctx context.Context, scan discover.Scan, known map[string]catalog.File,
	policy Policy, wanted func(discover.File) bool, report *result.Sync) (read, stillThere int, err error) {
	stores := map[string]discover.File{}
	for i := range scan.Files {
		if file := &scan.Files[i]; file.Store {
			stores[file.Path] = *file
		}
	}
	if len(stores) == 0 {
		return 0, 0, nil
	}
	work, documents := &storeSync{Syncer: s, known: known, policy: policy, excluded: scan.Excluded, report: report}, DocumentsIn(known)
	for _, file := range slices.SortedFunc(maps.Values(stores), func(a, b discover.File) int { return cmp.Compare(b.ModTime, a.ModTime) }) {
		stillThere += len(documents[file.Path])
		if work.upToDate(file, documents[file.Path]) {
			reportUnchanged(known[file.Path], report)
			work.leave(documents[file.Path]...)
		} else if wanted(file) {
			work.plan(ctx, file, documents[file.Path])
		}
	}
	err = errors.Join(s.Pipeline.Run(ctx, activity.TaskReading, work.jobs, report), closeAll(work.listings), ctx.Err())
	if err != nil || len(work.listed) == 0 {
		return len(work.jobs), stillThere, err
	}
	// A store is recorded last, so that it is listed again after a sync that was cut short.
	return len(work.jobs), stillThere, s.Store.Update(ctx, func(tx *catalog.Tx) {
		for _, file := range work.listed {
			tx.PutFile(file)
		}
		if work.gone != nil {
			tx.RemoveFiles(work.gone)
		}
	})
}

func (w *storeSync) upToDate(store discover.File, documents []catalog.File) bool {
	return w.policy.UpToDate(w.known[store.Path], store) && !slices.ContainsFunc(documents, func(last catalog.File) bool {
		return !w.policy.UpToDate(last, discover.File{Stamp: StampOf(last)})
	})
}

// leave reports documents as they were last found.
func (w *storeSync) leave(documents ...catalog.File) {
	w.report.Files += len(documents)
	for _, last := range documents {
		reportUnchanged(last, w.report)
	}
}

// plan lists a store that had some documents before.
func (w *storeSync) plan(ctx context.Context, store discover.File, before []catalog.File) {
	l := list(ctx, sourceFile{File: store, policy: w.policy}, w.known)
	w.listings = append(w.listings, l)
	has := map[string]bool{}
	for _, d := range l.documents {
		d.listed.Folder = cmp.Or(d.listed.Folder, w.excluded[d.listed.Key].Path)
		if has[d.Path] = true; w.policy.UpToDate(d.before, d.File) {
			w.leave(d.before)
		} else {
			w.jobs, w.report.Files = append(w.jobs, l.jobFor(w.Reader, d)), w.report.Files+1
		}
	}
	for _, last := range before {
		if !has[last.Path] && l.fault == nil {
			w.gone = append(w.gone, last.Path)
		}
	}
	listed := catalog.File{Path: store.Path, Size: store.Size, ModTime: store.ModTime, Workspace: store.Workspace.Key}
	if l.fault != nil && !errors.Is(l.fault, fs.ErrNotExist) {
		listed.Problem = result.ProblemOf(store.Path, l.fault).Message
	}
	if isTransient(l.fault) {
		listed.Status = catalog.Unsure
	}
	w.listed = append(w.listed, listed)
	reportUnchanged(listed, w.report)
}
