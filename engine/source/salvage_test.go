package source

import (
	"reflect"
	"strings"
	"testing"

	"cce/engine/chat"
)

// soundLogs have three records each. The second has nested objects, and a text
// with line feeds, braces, quotes and backslashes.
var soundLogs = func() map[string][3]string {
	const text = `"one \n  {\n{\"type\": \"a.b\"}\n\n}\\\n{"`
	return map[string][3]string{
		"mutations": {
			strings.TrimSpace(followedOpening),
			`{"kind":2,"k":["requests"],"v":[{"requestId":"a","message":{"text":` + text + `},"response":[{"kind":"thinking","value":"T"},{"value":"A"}]}]}`,
			`{"kind":1,"k":["customTitle"],"v":"Named"}`,
		},
		"events": {
			`{"type":"session.start","data":{"sessionId":"s"}}`,
			`{"type":"user.message","data":{"content":` + text + `,"attachments":[{"type":"file","path":"/a"}]},"id":"a"}`,
			`{"type":"assistant.message","data":{"content":"A"}}`,
		},
		"ck3raven": {
			`{"event_type":"session_start","session_id":"s"}`,
			`{"event_type":"turn","turn_id":"a","user":{"text":` + text + `},"extra":{"title":"Inner"},"assistant":{"text":"A"}}`,
			`{"event_type":"tag","turn_id":"a","tags":["x"]}`,
		},
	}
}()

// content is a reading without what depends on the layout of its file.
func content(t *testing.T, text string) (reading chat.Reading, warnings int) {
	t.Helper()
	reading, err := Read(strings.NewReader(text), Options{Path: "s.jsonl"})
	if err != nil || len(reading.Turns) != 1 {
		t.Fatalf("%q: %d turns, %v", text, len(reading.Turns), err)
	}
	warnings, reading.Warnings, reading.Turns[0].Trace.Line = len(reading.Warnings), nil, 0
	return reading, warnings
}

func withRawLineFeeds(record string) string { return strings.ReplaceAll(record, `\n`, "\n") }

func TestDamageCostsNoWholeRecord(t *testing.T) {
	t.Parallel()
	const padding = "\x00\x00\x00"
	for name, r := range soundLogs {
		want, _ := content(t, r[0]+"\n"+r[1]+"\n"+r[2]+"\n")
		check := func(text string, warns bool) {
			t.Helper()
			if got, warnings := content(t, text); !reflect.DeepEqual(got, want) || (warnings > 0) != warns {
				t.Fatalf("%s: %q gave %d warnings and\n%+v, want\n%+v", name, text, warnings, got, want)
			}
		}
		split := r[0] + "\n" + withRawLineFeeds(r[1]) + "\n" + r[2] + "\n"
		check(split, false)
		check(strings.ReplaceAll(split, "\n", "\r\n"), false)
		check(r[0]+r[1]+r[2], false)
		check(r[0]+"\n"+padding+r[1]+padding+"\n"+r[2]+padding, true)
		for cut := 1; cut < len(r[1]); cut++ {
			for _, between := range []string{"", "\n", padding, "\n" + padding} {
				torn := r[0] + "\n" + r[1][:cut] + between
				check(torn+r[1]+"\n"+r[2]+"\n", true)
				check(torn+withRawLineFeeds(r[1])+"\n"+r[2], true)
			}
			check(r[0]+"\n"+r[1]+r[1][:cut]+r[2], true)
		}
	}
}

func TestADamagedLogReadsTheSameInPieces(t *testing.T) {
	t.Parallel()
	r := soundLogs["mutations"]
	text := r[0] + "\n" + r[1][:72] + "\n" + r[1][:30] + r[2] + "\n" + withRawLineFeeds(r[1]) + "\n\x00\x00" + r[2] + "\n" + r[2] + "\n"
	want, err := Read(strings.NewReader(text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	continued := 0
	for cut := len(r[0]); cut < len(text); cut++ {
		_, rest, _ := Follow(strings.NewReader(text[:cut]), Options{})
		if !rest.CanGoOn() {
			continue
		}
		continued++
		if got, err := rest.Read(strings.NewReader(text[cut:])); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("cut at %d: got %+v, %v\nwant %+v", cut, got, err, want)
		}
	}
	if continued == 0 {
		t.Error("no reading could go on")
	}
}

func TestALastLineIsWholeOnceItEndsInARecord(t *testing.T) {
	t.Parallel()
	for name, r := range soundLogs {
		for cut := 1; cut < len(r[1]); cut++ {
			if torn := r[1][:cut]; Whole([]byte(torn)) || !Whole([]byte(torn+r[2])) || !Whole([]byte(torn+r[2]+"\x00")) {
				t.Fatalf("%s: wrong about %q", name, torn)
			}
		}
	}
}

func BenchmarkARecordOfManyLines(b *testing.B) {
	text := `{"type":"user.message","data":{"content":"` + strings.Repeat("if a { b(\\\"c\\\") }\n", 200_000) + `"}}` + "\n"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if reading, err := Read(strings.NewReader(text), Options{}); err != nil || len(reading.Turns) != 1 {
			b.Fatal(err)
		}
	}
}
