package private

import (
	"bytes"
	"encoding/json"
	"testing"
)

var lines = map[string]string{
	`{"text":"a <PRIVATE>x\n\"y</private> b"}`:                           `{"text":"a [REDACTED] b"}`,
	`{"text":"\u003cprivate\u003ex\u003C\/private\u003e"}`:               `{"text":"[REDACTED]"}`,
	`{"text":"\\\u003cprivate>x</private>"}`:                             `{"text":"\\[REDACTED]"}`,
	`{"arguments":"{\"a\":\"\\u003cprivate\\u003ex\\u003c/private>\"}"}`: `{"arguments":"{\"a\":\"[REDACTED]\"}"}`,
	`["<private>x","y</private>"]`:                                       `["<private>x","y</private>"]`,
	`{"inputText":"a <private>x","b":1}`:                                 `{"inputText":"a [REDACTED]","b":1}`,
	`{"kind":1,"k":["customTitle"],"v":"a <private>x"}`:                  `{"kind":1,"k":["customTitle"],"v":"a [REDACTED]"}`,
	`{"text":"torn <private>x` + "\n":                                    `{"text":"torn [REDACTED]` + "\n",
}

func TestJSONLine(t *testing.T) {
	for line, want := range lines {
		if got, changed := JSONLine([]byte(line)); string(got) != want || changed != (line != want) {
			t.Errorf("%s: got %s, %v; want %s", line, got, changed, want)
		}
	}
}

func TestUnclosedTagHidesOnlyInTitles(t *testing.T) {
	const text = "<private>x</private> a <private>y"
	if plain, title := Text(text), Title(text); plain != "[REDACTED] a <private>y" || title != "[REDACTED] a [REDACTED]" {
		t.Errorf("text %q, title %q", plain, title)
	}
}

func FuzzJSONLine(f *testing.F) {
	for line := range lines {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		got, changed := JSONLine(line)
		if changed == bytes.Equal(got, line) || (json.Valid(line) && !json.Valid(got)) {
			t.Fatalf("%q became %q, changed %v", line, got, changed)
		}
	})
}
