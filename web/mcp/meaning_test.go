package mcp_test

import (
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
)

func TestAHitByMeaningHasItsPassageMasked(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	answer := strings.Repeat("This is of no interest to anyone at all. ", 8) +
		"\nThe spinner waits on ghp_" + strings.Repeat("a", 30) + " for ever."
	c.Chat("s", "shop", time.Hour, Said("Why is it slow?", answer))
	c.MeaningOn()
	c.journal("search", `{"query":"throbber","all":true}`, read, "The spinner waits on [MASKED] for ever.", `"by_meaning":true`)
}
