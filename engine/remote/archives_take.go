package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/remote/pack"
	"cce/engine/result"
)

// wants is what the journal lacks of a session.
type wants struct {
	runs []wantedRun
	// records lists titles and moves.
	records []wantedRecord
}

func (w wants) none() bool { return len(w.runs)+len(w.records) == 0 }

// wantedRun is some frames, and the generation that they continue, if any.
type wantedRun struct {
	base   journal.Generation
	frames []*item
}

type wantedRecord struct {
	*item
	// file is the generation that a move is about.
	file string
}

func (c *comparison) wants() (w wants) {
	// This machine's own generations stand for its sources, so none is continued from outside.
	copies := slices.DeleteFunc(slices.Clone(c.sound), func(g journal.Generation) bool { return g.Machine == "" })
	for _, generation := range copies {
		var latest *item
		for _, it := range c.others {
			if it.Kind == pack.Move && it.After == c.keyOf(generation.Last()) && it.Order > int64(generation.Moved) &&
				(latest == nil || it.Order > latest.Order) {
				latest = it
			}
		}
		if latest != nil {
			w.records = append(w.records, wantedRecord{latest, generation.File})
		}
	}
	for _, chain := range c.theirs {
		if c.hasHad(last(chain).Key) || c.covered[last(chain).Key] {
			continue
		}
		run := wantedRun{frames: chain}
		at := slices.IndexFunc(copies, func(g journal.Generation) bool {
			return len(g.Frames) < len(chain) && c.keyOf(g.Last()) == chain[len(g.Frames)-1].Key
		})
		if at >= 0 {
			run = wantedRun{copies[at], chain[len(copies[at].Frames):]}
			copies = slices.Delete(copies, at, at+1)
		}
		w.runs = append(w.runs, run)
	}
	for _, it := range c.others {
		if it.Kind == pack.Title && !c.hasHad(it.Key) && len(w.runs)+len(c.archive.Generations) > 0 {
			w.records = append(w.records, wantedRecord{item: it})
		}
	}
	return w
}

// take stores what the journal lacks of the remote's sessions, the latest first. A move waits for its generation, so there are two passes.
func (a archives) take(ctx context.Context) error {
	var sessions []string
	a.began = map[string]string{}
	for session, revision := range a.unsettled() {
		a.began[session] = a.stamp(session, revision)
		if a.index.bySession[session] != nil && !a.admission.refused[session] {
			sessions = append(sessions, session)
		}
	}
	latest := map[string]int64{}
	for _, session := range sessions {
		for _, it := range a.index.bySession[session] {
			latest[session] = max(latest[session], it.Order)
		}
	}
	slices.SortFunc(sessions, func(x, y string) int { return cmp.Or(cmp.Compare(latest[y], latest[x]), cmp.Compare(x, y)) })
	if err := a.takeAll(ctx, sessions); err != nil {
		return err
	}
	moved := slices.DeleteFunc(sessions, func(session string) bool {
		return !slices.ContainsFunc(a.index.bySession[session], func(it *item) bool { return it.Kind == pack.Move })
	})
	if len(moved) == 0 {
		return nil
	}
	if err := a.admission.refresh(ctx); err != nil {
		return err
	}
	return a.takeAll(ctx, moved)
}

func (a archives) takeAll(ctx context.Context, sessions []string) error {
	var jobs []ingest.Job
	for _, session := range sessions {
		excluded, err := a.admission.excludesStored(ctx, session)
		if err != nil {
			return err
		}
		if excluded {
			continue
		}
		c, err := a.compare(session)
		if err == nil {
			err = errors.Join(unlessUnavailable(a.restore(ctx, c)), unlessUnavailable(a.takeRevisions(ctx, c)))
		}
		if err != nil {
			return err
		}
		if !c.wants().none() {
			a.admission.outdate()
			jobs = append(jobs, func(ctx context.Context) (ingest.ReadResult, error) { return a.stage(ctx, session) })
		}
	}
	report := result.Sync{Sessions: a.report.Sessions}
	err := a.Pipeline.Run(ctx, activity.TaskFetching, jobs, &report)
	a.report.Sessions = report.Sessions
	return err
}

// stage makes ready all that the journal lacks of a session, or nothing if it is excluded or a pack cannot be read.
func (a archives) stage(ctx context.Context, session string) (_ ingest.ReadResult, err error) {
	var entries []*journal.Entry
	var size int64
	giveUp := func(err error) (ingest.ReadResult, error) {
		for _, entry := range entries {
			err = errors.Join(err, entry.Staged.Discard())
		}
		return ingest.ReadResult{}, unlessUnavailable(err)
	}
	c, err := a.compare(session)
	if err != nil {
		return giveUp(err)
	}
	w, texts := c.wants(), &texts{round: a.round, comparison: c}
	for _, run := range w.runs {
		entry, length, err := a.stageRun(ctx, run, texts)
		if entry == nil {
			return giveUp(err)
		}
		entries, size = append(entries, entry), size+length
	}
	for _, wanted := range w.records {
		body, err := bodyOf[recordBody](ctx, a.downloads, wanted.item)
		if err != nil {
			return giveUp(err)
		}
		body.Record.File = wanted.file
		entries = append(entries, &journal.Entry{Record: body.Record})
	}
	return ingest.Copied(entries, size), nil
}

// stageRun returns no entry for a session that is excluded.
func (a archives) stageRun(ctx context.Context, wanted wantedRun, texts *texts) (entry *journal.Entry, length int64, err error) {
	records := make([]journal.Record, len(wanted.frames))
	for i, frame := range wanted.frames {
		body, err := bodyOf[recordBody](ctx, a.downloads, frame)
		if err != nil {
			return nil, 0, err
		}
		records[i] = body.Record
	}
	end := records[len(records)-1]
	if excluded, err := a.admission.excludesWorkspace(ctx, end.Workspace); excluded || err != nil {
		return nil, 0, err
	}
	run, err := a.Journal.StageRun(chat.FileName(end.Session), wanted.base)
	if err != nil {
		return nil, 0, err
	}
	for i, frame := range wanted.frames {
		if err == nil {
			err = texts.read(ctx, frame, func(text io.Reader) error { return run.Add(records[i], text) })
		}
	}
	excluded := false
	if err == nil {
		excluded, err = a.admission.excludesText(ctx, end.Session, end.Origin, run.Read)
	}
	if excluded || err != nil {
		return nil, 0, errors.Join(err, run.Discard())
	}
	return run.Entry(), end.To, nil
}

// takeRevisions replaces the frames and titles from which another machine has removed more.
func (a archives) takeRevisions(ctx context.Context, c *comparison) error {
	texts := &texts{round: a.round, comparison: c}
	for _, generation := range c.sound {
		replacements := map[int]journal.Replacement{}
		for i, frame := range generation.Frames {
			later, text, err := a.laterText(ctx, c, frame, texts)
			if err != nil {
				return err
			}
			if later != nil {
				replacements[i] = journal.Replacement{Revision: int(later.Revision), Text: text}
			}
		}
		if len(replacements) == 0 {
			continue
		}
		err := a.revise(ctx, c, func() error {
			return a.Journal.Frames.Replace(c.archive.Folder, generation, replacements, a.Home.Now())
		})
		if err != nil {
			return err
		}
	}
	for _, title := range c.archive.Titles {
		later := a.index.best[c.keyOf(title)]
		if title.Machine == "" || later == nil || later.Revision <= int64(title.Revision) {
			continue
		}
		body, err := bodyOf[recordBody](ctx, a.downloads, later)
		if err == nil {
			err = a.revise(ctx, c, func() error { return a.Journal.Frames.ReplaceTitle(c.archive.Folder, body.Record) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// laterText returns the item that is to take a frame's place, if there is one, with its text. One of the same revision does if it
// still has something to redact: two machines have then each removed a secret, and this makes the revision that lacks both.
func (a archives) laterText(ctx context.Context, c *comparison, frame journal.Record, texts *texts) (*item, []byte, error) {
	key := c.keyOf(frame)
	best := a.index.best[key]
	if frame.Machine == "" || best == nil || best.Revision == 0 || best.Revision < int64(frame.Revision) {
		return nil, nil, nil
	}
	redactor, err := a.Journal.Redactor()
	if err != nil {
		return nil, nil, err
	}
	for _, it := range a.index.bySession[c.session] {
		later := it == best && it.Revision > int64(frame.Revision)
		if !later && (it.Key != key || !it.whole || it.Revision != int64(frame.Revision) || it.Revision < best.Revision ||
			a.notes.Handled[it.ID()] == redactor.Version()) {
			continue
		}
		text, err := texts.all(ctx, it)
		if err != nil {
			return nil, nil, err
		}
		if changed, err := redactor.Filter()(io.Discard, bytes.NewReader(text)); later || changed || err != nil {
			return it, text, err
		}
		a.notes.Handled[it.ID()] = redactor.Version()
	}
	return nil, nil, nil
}

// revise changes stored text, and sees that it leaves the cache too.
func (a archives) revise(ctx context.Context, c *comparison, change func() error) error {
	a.admission.outdate()
	return a.Store.Exclusively(ctx, func() error {
		if err := a.Journal.Cache.BeginPurge([]string{c.archive.Folder}); err != nil {
			return err
		}
		return change()
	})
}
