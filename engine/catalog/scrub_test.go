package catalog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Rows of many sizes in a random order make SQLite rearrange its pages.
func TestScrubLeavesNoCopyOfADeletedRow(t *testing.T) {
	t.Parallel()
	c, random := openIn(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	const rows = 3000
	check(t, c.Update(t.Context(), func(tx *Tx) {
		for i := range rows {
			word := []string{"kept", "regretword"}[i%2]
			tx.exec(`INSERT INTO names VALUES (?, ?)`, fmt.Sprint(random.Uint64(), strings.Repeat(word, 1+random.IntN(random.IntN(150)+1))), word)
		}
	}))
	check(t, c.Update(t.Context(), func(tx *Tx) { tx.exec(`DELETE FROM names WHERE session = 'regretword'`) }))
	copies := func() int {
		check(t, c.Close())
		stored, err := os.ReadFile(c.path)
		check(t, err)
		check(t, c.Open(t.Context(), false))
		return len(regexp.MustCompile(`regretword`).FindAll(stored, -1))
	}
	if copies() == 0 {
		t.Error("SQLite left no copy to clear")
	}
	check(t, c.Scrub(t.Context()))
	if log := c.stamps()[1]; log.size > 0 {
		t.Errorf("the log has %d bytes", log.size)
	}
	if left := copies(); left > 0 {
		t.Errorf("%d copies are left", left)
	}
	var verdict string
	var kept int
	check(t, c.db().QueryRowContext(t.Context(), `SELECT *, (SELECT count(*) FROM names) FROM pragma_integrity_check`).Scan(&verdict, &kept))
	if verdict != "ok" || kept != rows/2 {
		t.Errorf("%d rows are kept, and SQLite says %s", kept, verdict)
	}
}
