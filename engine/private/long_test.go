package private_test

import (
	"strings"
	"testing"

	"cce/engine/private"
)

func TestRepeatsAreFoundAcrossThePiecesOfALongString(t *testing.T) {
	const piece, repeat = 1 << 20, `\ud83d\ude00 open%20sesame&amp;7 \u00e9`
	for before := 2; before < len(repeat); before += 4 {
		var redactor private.Redactor
		redactor.Line([]byte(`{"message":{"text":"<private>open sesame&7</private>"}}` + "\n"))
		filler := strings.Repeat(".", piece-before)
		clean, _ := redactor.Line([]byte(`{"value":"` + filler + repeat + `"}`))
		if got, want := strings.Replace(string(clean), filler, "", 1), `{"value":"😀 [REDACTED] é"}`; got != want {
			t.Errorf("%d bytes before the cut: %.80s, want %s", before, got, want)
		}
	}
}
