package store_test

import (
	"testing"
	"time"

	"cce/engine/catalog"
	. "cce/engine/enginetest"
)

func TestALongChangeLetsAWaitingWriterInAfterOneStep(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	var order []any
	transactions, written := map[*catalog.Tx]bool{}, make(chan error)
	w.OK(w.Store.UpdateInSteps(t.Context(), 4, func(tx *catalog.Tx, step int) {
		if order, transactions[tx] = append(order, step), true; step == 1 {
			go func() { written <- w.Store.Update(t.Context(), func(*catalog.Tx) { order = append(order, "other") }) }()
			for w.Catalog.Waiting() == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	}))
	w.OK(<-written)
	w.Equal("order", order, []any{0, 1, "other", 2, 3})
	w.Equal("transactions", len(transactions), 2)
}
