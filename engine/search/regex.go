package search

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"cce/engine/activity"
	"cce/engine/chat"
	"cce/engine/reply"
	"cce/index"
)

// scanChunk is how many turns are scanned between two looks at whether to stop.
const scanChunk = 64

// shortScan is the most turns that are scanned with no report of progress, which would move the page under the reader's Find.
const shortScan = 1000

// scan tries the query's regular expression on all the text of every turn that
// passes the filters, including what the index leaves out.
func (s *searching) scan(ctx context.Context) error {
	rows := s.acceptedRows()
	advance, end := func(int) {}, func() {}
	if len(rows) > shortScan {
		advance, end = s.service.Activity.Begin(activity.TaskScanning, len(rows))
	}
	defer end()
	group, scanning := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var adding sync.Mutex
	for chunk := range slices.Chunk(rows, scanChunk) {
		group.Go(func() error {
			defer advance(len(chunk))
			if err := s.refusal(); err != nil {
				return err
			}
			return s.eachWholeDoc(scanning, chunk, func(doc chat.Doc) {
				match := index.Match{Row: doc.Row, Share: 1}
				for field := range chat.FieldCount {
					if s.query.Fields.Has(field) && doc.Text[field] != "" && s.query.MatchesRegex(scanning, doc.Text[field]) {
						match.Fields |= 1 << field
					}
				}
				if match.Fields != 0 {
					match.Alone = match.Fields
					adding.Lock()
					defer adding.Unlock()
					s.matches = append(s.matches, match)
				}
			})
		})
	}
	return cmp.Or(group.Wait(), ctx.Err(), s.refusal())
}

func (s *searching) refusal() error {
	if why := s.query.Refusal(); why != nil {
		return reply.Errorf(reply.BadQuery,
			"The regular expression was refused: %w. Use smaller counts in {…}, or add a word or a filter.", why)
	}
	return nil
}

// eachWholeDoc is EachDoc with nothing left out.
func (s *searching) eachWholeDoc(ctx context.Context, rows []int64, visit func(chat.Doc)) error {
	return s.service.Catalog.Sessions.EachTurn(ctx, rows, func(row int64, turn chat.Turn) {
		doc, session := chat.Doc{Row: row, Text: turn.Texts(true)}, s.snapshot.At(row).Session
		at := turn.Number - 1
		if at < 0 || at >= len(session.Turns) || session.Turns[at].Row != row {
			at = slices.IndexFunc(session.Turns, func(other chat.TurnSummary) bool { return other.Row == row })
		}
		doc.Text[chat.FieldTitle], doc.Text[chat.FieldTag], doc.Text[chat.FieldNote] = session.MarkedTexts(at)
		visit(doc)
	})
}
