package overlap_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cce/engine/journal/internal/overlap"
)

func item(random *rand.Rand) any {
	text := func() string { return strings.Repeat(fmt.Sprintf("%x \"]}\\\n", random.Uint32()), random.IntN(90)) }
	return map[string]any{"id": random.Uint64(), "prompt": text(), "parts": []any{text(), 1, map[string]any{text(): text()}}}
}

var spellings = map[string]func(items []any) []byte{
	"compact": func(items []any) []byte {
		text, _ := json.Marshal(map[string]any{"count": len(items), "items": items})
		return text
	},
	"indented": func(items []any) []byte {
		text, _ := json.MarshalIndent(items, "", "  ")
		return text
	},
	"lines": func(items []any) (text []byte) {
		for _, one := range items {
			line, _ := json.Marshal(one)
			text = append(append(text, line...), '\n')
		}
		return text
	},
}

// thinned returns a text without what a later one has, and checks that both ways of reading give it back.
func thinned(t *testing.T, text, later []byte) []byte {
	t.Helper()
	runs := overlap.Find(text, later)
	thin := bytes.Join(overlap.Thin(text, runs), nil)
	pieces, found := overlap.Omitted(later, runs)
	filled, err := io.ReadAll(overlap.Fill(bytes.NewReader(thin), runs, pieces))
	if !found || err != nil || !bytes.Equal(filled, text) {
		t.Fatalf("the text did not come back: %v, %v", found, err)
	}
	var located []byte
	from, size := int64(len(text)/3), int64(len(text)/2)
	for _, place := range overlap.Locate(runs, from, size) {
		holder := map[bool][]byte{false: thin, true: later}[place.Later]
		located = append(located, holder[place.Offset:place.Offset+place.Size]...)
	}
	if !bytes.Equal(located, text[from:from+size]) {
		t.Fatal("the middle of the text was not located")
	}
	return thin
}

func TestAThinTextIsValidAndHasOnlyWhatIsGone(t *testing.T) {
	for name, spell := range spellings {
		for seed := range uint64(20) {
			random, items := rand.New(rand.NewPCG(seed, 1)), []any{}
			for range 30 {
				items = append(items, item(random))
			}
			at := random.IntN(len(items))
			later := append(slices.Delete(slices.Clone(items), at, at+1), item(random))
			text, gone := spell(items), spell(items[at:at+1])
			thin := thinned(t, text, spell(later))
			if len(thin) > len(gone)+1200 {
				t.Errorf("%s %d: %d bytes are kept for %d that are gone", name, seed, len(thin), len(gone))
			}
			for decoder := json.NewDecoder(bytes.NewReader(thin)); decoder.More(); {
				if err := decoder.Decode(new(any)); err != nil {
					t.Fatalf("%s %d: %v", name, seed, err)
				}
			}
			if torn := thinned(t, text[:len(text)*2/3], text); len(torn) > len(text)/5 {
				t.Errorf("%s %d: %d bytes are kept of a torn copy", name, seed, len(torn))
			}
			for range 20 {
				text[random.IntN(len(text))] = "\"\\{}[]\n,"[random.IntN(8)]
			}
			thinned(t, text, spell(later))
			thinned(t, spell(later), text)
		}
	}
}

func TestTheRunsOfATextAreBounded(t *testing.T) {
	var items, later []any
	for i := range 2 * overlap.MaxRuns {
		shared := strings.Repeat(fmt.Sprintf("%04d", i), 150+150*(i%4/3))
		items, later = append(items, []any{shared, "a"}), append(later, []any{shared, "b"})
	}
	if runs := overlap.Find(spellings["compact"](items), spellings["compact"](later)); len(runs) != overlap.MaxRuns/2 {
		t.Errorf("%d runs, want the %d long ones", len(runs), overlap.MaxRuns/2)
	}
}
