package remote

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/journal"
	"cce/engine/redact"
	"cce/engine/remote/pack"
)

// purge is the part of a round that removes from the remote what was forgotten or redacted. It is all that ever deletes an object:
// a pack that holds such a thing is sent again without it, and only then deleted. Any machine does so, for any machine's packs.
type purge struct{ *round }

// unwanted holds the ids of the items and the pieces that have to go, besides those of forgotten sessions.
type unwanted map[string]bool

func (p purge) run(ctx context.Context, unsettled map[string]int64) error {
	redactor, err := p.Journal.Redactor()
	if err != nil {
		return err
	}
	s := &sweep{round: p.round, redactor: redactor, spoiled: map[string]bool{}}
	sessions, err := s.run(ctx)
	if err != nil {
		return err
	}
	for session := range unsettled {
		sessions[session] = true
	}
	gone := unwanted{}
	for session := range sessions {
		if err := p.addOutdated(gone, session, s.spoiled); err != nil {
			return err
		}
	}
	if err := p.replaceTainted(ctx, gone, redactor); err != nil {
		return err
	}
	s.finish()
	return nil
}

func (p purge) replaceTainted(ctx context.Context, gone unwanted, redactor *redact.Redactor) error {
	var pending []*knownPack
	replaced := p.ledger.replaced()
	for _, known := range p.ledger.sorted() {
		tainted, err := p.tainted(ctx, known, gone, redactor)
		switch {
		case !tainted || err != nil:
		case known.sound() && p.ledger.packs[known.Copy] != nil && p.ledger.packs[known.Copy].sound(), !known.sound() && replaced[known.Name]:
			err = p.remove(ctx, known)
		case known.sound():
			if err = p.copyRest(ctx, known, gone, redactor); err == nil {
				pending = append(pending, known)
			}
		}
		if err == nil && p.outbox.full(packBytes) {
			err, pending = p.finish(ctx, pending), nil
		}
		if err != nil && !isPackFault(err) {
			return err
		}
	}
	if err := p.finish(ctx, pending); err != nil {
		return err
	}
	if p.report.Removed > 0 {
		p.index = newIndex(p.ledger)
	}
	return nil
}

// addOutdated adds the frames and titles of which there is a revision with less in it. With a frame go
// the earlier generations of its file that were pruned, since no machine is left to revise those. So do those of a spoiled file.
func (p purge) addOutdated(gone unwanted, session string, spoiled map[string]bool) error {
	items := p.index.bySession[session]
	if len(items) < 2 {
		return nil
	}
	c, err := archives(p).compare(session)
	if err != nil {
		return err
	}
	revised := map[string]int64{}
	for _, it := range items {
		if it.Kind == pack.Frame && it.Revision > 0 {
			revised[it.Group] = max(revised[it.Group], it.Order)
		}
	}
	// A frame may have been revised and pruned before it was ever sent.
	for id, revision := range c.archive.History() {
		if id.Event == journal.FrameEvent && revision > 0 {
			group := c.groupOf(id.SourceID)
			revised[group] = max(revised[group], int64(id.Order))
		}
	}
	pruned := c.pruned(func(chain []*item) bool { return chain[0].Order <= revised[chain[0].Group] || spoiled[chain[0].Group] })
	goes := func(it *item) bool { return p.outranked(it.Item) || pruned[it.Key] }
	for _, it := range items {
		if goes(it) {
			gone[it.ID()] = true
			for _, id := range it.Pieces {
				gone[id] = true
			}
		}
	}
	for _, it := range items {
		if !goes(it) {
			for _, id := range it.Pieces {
				delete(gone, id)
			}
		}
	}
	return nil
}

func (p purge) goes(it pack.Item, gone unwanted) bool {
	return p.admission.forgotten[it.Session] || p.admission.withheld[it.Group] || (len(gone) > 0 && gone[it.ID()])
}

func (p purge) pieceGoes(piece pack.Piece, gone unwanted) bool {
	return p.admission.forgotten[piece.Session] || gone[piece.ID]
}

// outranked reports whether the remote has a frame or a title with more removed from it.
func (p purge) outranked(it pack.Item) bool {
	return inArchive(it.Kind) && p.index.has(it.Key, it.Revision+1)
}

// hasText reports whether an item's body may hold a secret that no revision takes care of.
func hasText(it pack.Item) bool {
	return it.Kind != pack.Members && it.Kind != pack.Frame && it.Kind != pack.Move && it.Group != machinesGroup
}

// tainted reports whether a pack holds something that has to go. After a redaction it reads the bodies once more.
func (p purge) tainted(ctx context.Context, known *knownPack, gone unwanted, redactor *redact.Redactor) (bool, error) {
	contents := known.Contents
	switch {
	case known.Gone:
		return false, nil
	case contents.Format == 0:
		// Age and zstd may read much of a damaged pack, and there is no telling what that is.
		return strings.HasPrefix(known.Fault, pack.ErrDamaged.Error()) && (len(p.admission.forgotten) > 0 || redactor != nil), nil
	case slices.ContainsFunc(contents.Items, func(it pack.Item) bool { return p.goes(it, gone) }),
		slices.ContainsFunc(contents.Pieces, func(piece pack.Piece) bool { return p.pieceGoes(piece, gone) }):
		return true, nil
	case !known.sound() && slices.ContainsFunc(contents.Items, p.outranked):
		return true, nil
	case known.Checked == redactor.Version() || !slices.ContainsFunc(contents.Items, hasText):
		return false, nil
	case !known.sound():
		return true, nil
	}
	opened, err := p.downloads.open(ctx, known)
	if err != nil {
		return false, err
	}
	for _, it := range opened.Contents.Items {
		if _, changed := redactor.JSON(it.Body); changed && hasText(it) {
			return true, nil
		}
	}
	known.Checked = redactor.Version()
	p.ledger.put(known)
	return false, nil
}

// copyRest adds to the outbox all of a pack that stays, also what this machine excludes.
func (p purge) copyRest(ctx context.Context, known *knownPack, gone unwanted, redactor *redact.Redactor) error {
	opened, err := p.downloads.open(ctx, known)
	if err != nil {
		return err
	}
	text, err := opened.Decrypt()
	if err != nil {
		return err
	}
	writer, err := p.outbox.open()
	for _, piece := range opened.Contents.Pieces {
		if err == nil && !p.pieceGoes(piece, gone) {
			err = p.outbox.addPiece(piece, text.Frames(piece))
		}
	}
	for _, it := range opened.Contents.Items {
		if err != nil || p.goes(it, gone) {
			continue
		}
		if clean, changed := redactor.JSON(it.Body); changed && it.Kind == pack.Knowledge {
			continue // its key is a hash of its text, and the redaction has made a successor
		} else if hasText(it) {
			it.Body = clean
		}
		writer.Contents.Items = append(writer.Contents.Items, it)
		var body recordBody
		if it.Kind == pack.Frame {
			if err = json.Unmarshal(it.Body, &body, pack.Encoding); err == nil {
				err = p.outbox.addList(it, body)
			}
		}
	}
	return err
}

// finish sends the pack that replaces some, and deletes those.
func (p purge) finish(ctx context.Context, replaced []*knownPack) error {
	if len(replaced) == 0 {
		return nil
	}
	err := p.outbox.replace(replaced)
	if err == nil {
		err = p.outbox.send(ctx)
	}
	if err != nil {
		return err
	}
	for _, known := range replaced {
		known.Copy = p.outbox.own().Name
		p.ledger.put(known)
	}
	for _, known := range replaced {
		if err := p.remove(ctx, known); err != nil {
			return err
		}
	}
	return nil
}

func (p purge) remove(ctx context.Context, known *knownPack) error {
	if err := p.store.Delete(ctx, pack.Dir+"/"+known.Name); err != nil {
		return err
	}
	known.Gone, p.report.Removed = true, p.report.Removed+1
	p.ledger.put(known)
	return nil
}
