package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"cce/engine/journal"
	"cce/engine/redact"
	"cce/engine/remote/pack"
)

// sweep searches for what was redacted in the frames that this journal does not revise and send: those of excluded chats,
// those that wait for an earlier one, and pruned ones. It keeps none of their text, and searches a pack once for a set of redactions.
type sweep struct {
	*round
	redactor *redact.Redactor
	// states holds the packs to search, each with its state.
	states map[*knownPack]string
	// spoiled holds the groups of the files that have a secret in a pruned generation.
	spoiled map[string]bool
}

// run sends a revision of each frame that has a secret and is still needed, and returns the sessions that it looked at.
func (s *sweep) run(ctx context.Context) (sessions map[string]bool, err error) {
	sessions, s.states = map[string]bool{}, map[*knownPack]string{}
	for _, p := range s.ledger.packs {
		if s.redactor == nil || !p.sound() || p.Swept == s.redactor.Version() || p.Swept == s.state(p) {
			continue
		}
		s.states[p] = s.state(p)
		for _, it := range p.Contents.Items {
			if it.Kind == pack.Frame && !s.admission.forgotten[it.Session] {
				sessions[it.Session] = true
			}
		}
	}
	for _, session := range slices.Sorted(maps.Keys(sessions)) {
		if err := s.search(ctx, session); err != nil {
			return nil, err
		}
	}
	if s.outbox.writer == nil {
		return sessions, nil
	}
	return sessions, s.outbox.flush(ctx)
}

// state changes with the redactions, and when a frame of the pack that lacked a piece can be read.
func (s *sweep) state(p *knownPack) string {
	var waiting []string
	for _, it := range p.Contents.Items {
		if slices.ContainsFunc(it.Pieces, func(id string) bool { return s.index.pieces[id] == nil }) {
			waiting = append(waiting, it.ID())
		}
	}
	if waiting == nil {
		return s.redactor.Version()
	}
	return fmt.Sprint(s.redactor.Version(), " ", pack.Hash(waiting...))
}

// finish notes the packs as searched, once what was found has left the remote.
func (s *sweep) finish() {
	for p, state := range s.states {
		if p.sound() && len(s.downloads.faults) == 0 {
			p.Swept = state
			s.ledger.put(p)
		}
	}
}

func (s *sweep) search(ctx context.Context, session string) error {
	c, err := archives{s.round}.compare(session)
	if err != nil {
		return err
	}
	shared, err := s.admission.shares(ctx, session)
	if err != nil {
		return err
	}
	find := &finder{texts: &texts{round: s.round, comparison: c}, filter: s.redactor.Filter(), clean: map[seam]bool{}}
	needed, pruned := s.doubtful(c, shared, find)
	revised := map[string]bool{}
	for _, frame := range needed {
		found, err := find.holds(ctx, frame)
		if found && !revised[frame.Key] {
			revised[frame.Key], err = s.revise(ctx, frame, find.texts)
		}
		if err = errors.Join(unlessUnavailable(err), context.Cause(ctx)); err != nil {
			return err
		}
	}
	for _, frame := range pruned {
		if s.spoiled[frame.Group] {
			continue
		}
		if s.spoiled[frame.Group], err = find.holds(ctx, frame); err == nil && !s.spoiled[frame.Group] {
			find.trust(frame)
		}
		if err = errors.Join(unlessUnavailable(err), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// doubtful returns the frames of a session to search, oldest first, and tells find of the others.
func (s *sweep) doubtful(c *comparison, shared bool, find *finder) (needed, pruned []*item) {
	// The journal has been through the redactions, so a frame that it has as it first was is clean.
	intact := map[string]bool{}
	for _, generation := range c.sound {
		for _, frame := range generation.Frames {
			intact[c.keyOf(frame)] = shared && frame.Revision == 0
		}
	}
	isPruned := c.pruned(func([]*item) bool { return true })
	for _, it := range s.index.bySession[c.session] {
		due := slices.ContainsFunc(it.in, func(p *knownPack) bool { return s.states[p] != "" })
		switch {
		case it.Kind != pack.Frame || !it.whole || s.index.has(it.Key, it.Revision+1):
		case !due || (intact[it.Key] && it.Revision == 0):
			find.trust(it)
		case isPruned[it.Key]:
			pruned = append(pruned, it)
		default:
			needed = append(needed, it)
		}
	}
	slices.SortStableFunc(needed, func(x, y *item) int { return cmp.Or(cmp.Compare(x.Group, y.Group), cmp.Compare(x.Order, y.Order)) })
	return needed, pruned
}

// revise sends the next revision of a frame, made from the one that counts. It reports whether that was called for.
func (s *sweep) revise(ctx context.Context, found *item, texts *texts) (bool, error) {
	best, filter := s.index.best[found.Key], s.redactor.Filter()
	var text bytes.Buffer
	changed := false
	// A secret that was streamed may begin in the frame before.
	for _, frame := range []*item{s.index.best[best.After], best} {
		if text.Reset(); frame == nil {
			continue
		}
		err := texts.read(ctx, frame, func(from io.Reader) (err error) {
			changed, err = filter(&text, from)
			return err
		})
		if err != nil {
			return false, err
		}
	}
	if !changed && found == best {
		return false, nil
	}
	body, err := bodyOf[recordBody](ctx, s.downloads, best)
	if err != nil {
		return false, err
	}
	it, piece := best.Item, pack.Piece{Session: best.Session, Dir: piecesDir(body.Record.Session)}
	if isSplit(body.Record) {
		it.Pieces, err = s.outbox.addSplit(piece, &text)
	} else {
		it.Pieces = make([]string, 1)
		it.Pieces[0], err = s.outbox.addText(piece, text.Bytes())
	}
	body.Record.Revision = body.Record.NextRevision()
	it.Revision, it.Version = int64(body.Record.Revision), pack.Hash(it.Pieces...)
	if err = errors.Join(err, add(s.outbox, it, body), s.outbox.addList(it, body)); err == nil && s.outbox.full(packBytes) {
		err = s.outbox.send(ctx)
	}
	return true, err
}

// finder looks for secrets in the frames of one session. The versions of a file share most pieces, so it reads only those that are new.
type finder struct {
	texts  *texts
	filter journal.Filter
	clean  map[seam]bool
}

// seam is a piece with the one before it, since a secret may lie across the two.
type seam struct{ before, piece string }

func seamAt(pieces []string, i int) seam {
	if i == 0 {
		return seam{piece: pieces[0]}
	}
	return seam{pieces[i-1], pieces[i]}
}

// trust notes that a frame has no secret.
func (f *finder) trust(frame *item) {
	for i := range frame.Pieces {
		f.clean[seamAt(frame.Pieces, i)] = true
	}
}

func (f *finder) holds(ctx context.Context, frame *item) (found bool, err error) {
	var unread item
	for i, id := range frame.Pieces {
		if !f.clean[seamAt(frame.Pieces, i)] || (i+1 < len(frame.Pieces) && !f.clean[seamAt(frame.Pieces, i+1)]) {
			unread.Pieces = append(unread.Pieces, id)
		}
	}
	err = f.texts.read(ctx, &unread, func(text io.Reader) (err error) {
		found, err = f.filter(io.Discard, text)
		return err
	})
	return found, err
}
