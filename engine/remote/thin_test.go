package remote_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "cce/engine/enginetest"
)

func TestThinGenerationsTravelWhole(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	first := laptop.longTurn("first", 0)
	for i := range uint64(3) {
		last := laptop.longTurn(fmt.Sprint("retry", i), i+1)
		laptop.saveJSON("j", first, last)
		laptop.Write(laptop.LogPath("s"), Opening("s", first, last))
		laptop.Sync()
		laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn(fmt.Sprint("more", i))))
		if laptop.Sync(); i == 0 {
			settle(laptop, desktop)
		}
	}
	settle(laptop, desktop)
	wantEqual(laptop, desktop)
	for _, m := range []*machine{laptop, desktop} {
		files := strings.Join(Each(append(m.Generations("j"), m.Generations("s")...), filepath.Base), " ")
		m.Equal("thin generations in "+files, strings.Count(files, "minus"), 4)
		m.Equal("replaced turns", []int{len(m.Show("j").Superseded), len(m.Show("s").Superseded)}, []int{2, 4})
	}
}
