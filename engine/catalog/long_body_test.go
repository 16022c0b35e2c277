package catalog_test

import (
	"strings"
	"testing"

	. "cce/engine/enginetest"
)

func TestALongTurnIsStoredInPiecesAndLeavesNone(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	// Its characters are of every width, so that the pieces are cut among them.
	output := strings.Repeat("a\"é€😀\n", 9<<20/12)
	call := Obj{"kind": "toolInvocationSerialized", "toolId": "fetch", "resultDetails": Obj{"output": output}}
	long := With(w.Turn("banana"), "response", []Obj{call, {"value": strings.Repeat("Done. ", 300) + "Lastword"}})
	path := w.Write(w.LogPath("s"), Opening("s", w.Turn("apple"), long, w.Turn("cherry")))
	w.Sync()
	w.Extend(path, Set(1, "requests", 1, "vote"))
	w.Sync()
	turns := w.Show("s").Turns
	w.Equal("prompts", Prompts(turns), []string{"apple", "banana", "cherry"})
	w.Equal("the long turn", []any{turns[1].Parts[0].Output == output, len(turns[1].Answer), turns[1].Labels},
		[]any{true, 1808, []string{"liked"}})

	Must(w.Forget.Session(t.Context(), "s", true))
	w.WantNowhere("Lastword")
}
