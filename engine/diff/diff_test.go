package diff

import (
	"testing"

	"cce/engine/chat"
)

func TestDiffAndAuthorship(t *testing.T) {
	edit := chat.Part{Changes: []chat.Change{{Old: "func run() {\r\nsend()\r\n}", New: "func run() {\nretry(send)\n}"}, {New: "// end"}}}
	if got, want := Text(Of(edit)), " func run() {\n-send()\n+retry(send)\n }\n@@\n+// end\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if added, removed := Sizes(edit); added != 2 || removed != 1 {
		t.Errorf("the sizes are +%d −%d", added, removed)
	}
	file := []string{"package up", "func run() {", "\tretry(send)", "}"}
	for index, want := range []int{0, 0, 3, 0} {
		if got := Wrote(edit, file, index); got != want {
			t.Errorf("%q scores %d, want %d", file[index], got, want)
		}
	}
}
