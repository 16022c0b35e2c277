package credentials_test

import (
	"testing"
	"time"

	. "cce/engine/enginetest"
)

func TestTheFirstPieceOfAStreamedSecretGoesToo(t *testing.T) {
	t.Parallel()
	response := []any{"requests", 0, "response"}
	for name, rest := range map[string]Obj{
		"continued": {"kind": 2, "k": response, "v": []Obj{{"value": token[14:] + "."}}},
		"repeated":  {"kind": 2, "k": response, "i": 0, "v": []Obj{{"value": "It is " + token + "."}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stream := func(w *World, id string) {
				w.Write(w.LogPath(id), Opening(id, With(Answered(w.Turn(id), "It is "+token[:14]), "modelState", Obj{"value": 0})))
				w.Sync()
				w.Extend(w.LogPath(id), Line(rest))
				w.Sync()
			}
			w, other := New(t, nil), New(t, nil)
			stream(w, "before")
			redactAll(w)
			w.WantNowhere(token[4:14])
			stream(w, "after")
			stream(other, "imported")
			Must(w.Importer.Import(t.Context(), []string{other.HomeDir}, false))
			wantGone(w, token[4:14], token[14:])
			for _, id := range []string{"before", "after", "imported"} {
				w.Equal(id, w.Show(id).Turns[0].Answer, "It is [REDACTED].")
			}
		})
	}
}

func TestASecretGoesFromAnEarlierSaveThatBrokeOffInIt(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	turn := w.Turn("apple")
	for _, answer := range []string{"Or is it " + token[:14], "It is " + token} {
		w.Write(w.LogPath("s"), Opening("s", Answered(turn, answer)))
		w.Pass(time.Minute)
		w.Sync()
	}
	w.Equal("generations", len(w.Generations("s")), 2)
	redactAll(w)
	wantGone(w, token[4:14])
}
