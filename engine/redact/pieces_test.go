package redact_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"cce/engine/redact"
)

// withoutPieces redacts a stored text, knowing the values that its source has.
func withoutPieces(t *testing.T, r *redact.Redactor, source, stored string) string {
	t.Helper()
	values := r.Values()
	if err := values.Learn(strings.NewReader(source)); err != nil {
		t.Fatal(err)
	}
	pieces, err := values.PiecesIn(strings.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	var clean strings.Builder
	filter := pieces.Filter(r)
	for frame := range strings.Lines(stored) {
		if _, err := filter(&clean, strings.NewReader(frame)); err != nil {
			t.Fatal(err)
		}
	}
	return clean.String()
}

func streamed(texts ...string) (log string) {
	for _, text := range texts {
		log += `{"delta":` + quoted(text) + "}\n"
	}
	return log
}

func TestNoPieceOfAStreamedValueStays(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	long := "eyJ"
	for range 1500 {
		long += string(rune('a' + random.IntN(26)))
	}
	r := redactorOf(token, "hunter2", long)
	for i := range 150 {
		value := []string{token, "hunter2", long}[i%3]
		// The first piece is long enough to be told from the end of another text.
		first := redact.MinSize + random.IntN(len(value)-redact.MinSize)
		texts := []string{"It is\n" + value[:first]}
		for rest := value[first:] + ", you see"; rest != ""; {
			size := min(len(rest), 1+random.IntN(1+len(value)/5))
			texts, rest = append(texts, rest[:size]), rest[size:]
		}
		source := streamed(texts...)
		var captured strings.Builder
		if _, err := r.Filter()(&captured, strings.NewReader(source)); err != nil {
			t.Fatal(err)
		}
		for _, stored := range []string{source, captured.String()} {
			got := ""
			for line := range strings.Lines(withoutPieces(t, r, source, stored)) {
				var piece struct{ Delta string }
				if err := json.Unmarshal([]byte(line), &piece); err != nil {
					t.Fatal(err)
				}
				got += piece.Delta
			}
			// Two ends that were each redacted as they came cannot be told from two whole values.
			if strings.Replace(got, "][REDACTED]", "]", 1) != "It is\n[REDACTED], you see" {
				t.Fatalf("%s became %q", stored, got)
			}
		}
	}
}

func TestOnlyAValuesOwnPiecesGo(t *testing.T) {
	t.Parallel()
	r := redactorOf(token, "postgres4711x", "hunter2")
	for stored, want := range map[string]string{
		streamed("Use "+token[:12], "Use "+token+"."):  streamed("Use [REDACTED]", "Use [REDACTED]."),
		streamed("Use "+token[:12]+" or", token):       streamed("Use "+token[:12]+" or", "[REDACTED]"),
		streamed("try it", token):                      streamed("try it", "[REDACTED]"),
		streamed("run postgres", "with postgres4711x"): streamed("run postgres", "with [REDACTED]"),
		streamed("hunter2 ", "myhun", "ter2"):          streamed("[REDACTED] ", "myhun", "ter2"),
	} {
		if got := withoutPieces(t, r, stored, stored); got != want {
			t.Errorf("%s became %s, want %s", stored, got, want)
		}
	}
}
