package remote

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/redact"
	"cce/engine/remote/pack"
)

// purge is the part of a round that removes from the remote what was forgotten or redacted. It is all that ever deletes an object:
// a pack that holds such a thing is sent again without it, and only then deleted. Any machine does so, for any machine's packs.
type purge struct{ *round }

// unwanted holds the ids of the items and the pieces that have to go, besides those of forgotten sessions.
type unwanted map[string]bool

func (p purge) run(ctx context.Context, sessions map[string]int64) error {
	gone := unwanted{}
	for session := range sessions {
		if err := p.addOutdated(gone, session); err != nil {
			return err
		}
	}
	redactor, err := p.Journal.Redactor()
	if err != nil {
		return err
	}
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
// the earlier generations of its file that were pruned, since no machine is left to revise those.
func (p purge) addOutdated(gone unwanted, session string) error {
	items := p.index.bySession[session]
	if len(items) < 2 {
		return nil
	}
	c, err := archives(p).compare(session)
	if err != nil {
		return err
	}
	revised, needed := map[string]int64{}, map[string]bool{}
	for _, it := range items {
		if it.Kind == pack.Frame && (it.Revision > 0 || c.had[it.Key] > 0) {
			revised[it.Group] = max(revised[it.Group], it.Order)
		}
	}
	pruned := map[string]bool{}
	for _, chain := range c.theirs {
		end := last(chain)
		for _, frame := range chain {
			if c.covered[end.Key] && chain[0].Order <= revised[end.Group] {
				pruned[frame.Key] = true
			} else {
				needed[frame.Key] = true
			}
		}
	}
	goes := func(it *item) bool {
		return p.index.has(it.Key, it.Revision+1) || (pruned[it.Key] && !needed[it.Key])
	}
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
