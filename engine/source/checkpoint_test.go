package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
)

func sameReadings(a, b chat.Reading) bool {
	equal := func(x, y chat.Turn) bool { return x.Equal(&y) }
	same := slices.EqualFunc(a.Turns, b.Turns, equal) && slices.EqualFunc(a.Dropped, b.Dropped, equal)
	a.Turns, a.Dropped, b.Turns, b.Dropped = nil, nil, nil, nil
	return same && reflect.DeepEqual(a, b)
}

func formatSample(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "testdata", "formats", name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestLaterLinesChangeNoEarlierReading(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(2, 2))
	for _, name := range []string{"cli.jsonl", "transcript.jsonl", "claude-code.jsonl", "codex.jsonl", "gemini.jsonl"} {
		lines := slices.Collect(bytes.Lines(formatSample(t, name)))
		for range 3 {
			text := slices.Concat(lines[:2]...)
			_, rest, _ := Follow(bytes.NewReader(text), Options{})
			if rest == nil {
				t.Fatalf("%s cannot be followed", name)
			}
			var got, want []chat.Reading
			for _, line := range lines[2:] {
				text = append(text, line...)
				continued, _ := rest.Read(bytes.NewReader(line))
				whole, _ := Read(bytes.NewReader(text), Options{})
				got, want = append(got, continued), append(want, whole)
			}
			for i := range got {
				if !sameReadings(got[i], want[i]) {
					t.Fatalf("%s, after line %d:\ngot  %+v\nwant %+v", name, i+3, got[i], want[i])
				}
			}
			random.Shuffle(len(lines)-2, func(i, j int) { lines[i+2], lines[j+2] = lines[j+2], lines[i+2] })
		}
	}
}

func TestARestoredLogReadsAsAWholeOrFails(t *testing.T) {
	t.Parallel()
	requests := []string{`{"message":{"text":"no id"}}`, `{"response":[{"value":"no prompt"}],"result":{}}`, `5`, `null`}
	for _, name := range []string{"v1.json", "v2.json", "v3.json"} {
		var snapshot struct{ Requests []json.RawMessage }
		if err := json.Unmarshal(formatSample(t, name), &snapshot); err != nil {
			t.Fatal(err)
		}
		for _, request := range snapshot.Requests {
			requests = append(requests, strings.ReplaceAll(string(request), "\n", ""))
		}
	}
	random := rand.New(rand.NewPCG(3, 3))
	entry := func() string {
		request, at := requests[random.IntN(len(requests))], random.IntN(14)
		switch random.IntN(24) {
		case 0:
			return fmt.Sprintf(`{"kind":2,"k":["requests"],"i":%d,"v":[%s]}`, at, request)
		case 1:
			return fmt.Sprintf(`{"kind":1,"k":["requests",%d,"vote"],"v":1}`, at)
		case 2:
			return fmt.Sprintf(`{"kind":2,"k":["requests",%d,"response"],"i":0,"v":[{"value":"Retried"}]}`, at)
		case 3:
			return fmt.Sprintf(`{"kind":1,"k":["requests",%d,"modelState"],"v":{"value":1,"completedAt":1770000000000}}`, at)
		case 4:
			return []string{`{"kind":2,"k":["requests"],"i":0}`, `{"kind":1,"k":["requests"],"v":7}`, followedOpening}[at%3]
		case 5:
			return []string{`{"kind":2,`, `{"kind":9}`, `{"note":1}`, `{"kind":1,"k":["customTitle"],"v":"Named"}`}[at%4]
		}
		return `{"kind":2,"k":["requests"],"v":[` + request + `]}`
	}
	wentOn, failed := 0, 0
	for round := range 12 {
		text := []string{followedOpening, followedTurn}[round%2]
		_, rest, _ := Follow(strings.NewReader(text), Options{})
		for range 8 {
			var saved bytes.Buffer
			err := Save(&saved, rest)
			if err == nil && random.IntN(3) > 0 {
				rest, err = Restore(&saved, Options{})
			}
			if err != nil {
				t.Fatal(err)
			}
			gained := entry() + "\n" + entry() + "\n" + entry() + "\n"
			text += gained
			want, whole, wantErr := Follow(strings.NewReader(text), Options{})
			got, err := rest.Read(strings.NewReader(gained))
			switch {
			case err != nil && !rest.CanGoOn():
				rest, failed = whole, failed+1
			case !sameReadings(got, want) || !reflect.DeepEqual(err, wantErr):
				t.Fatalf("round %d, after %s\ngot  %+v, %v\nwant %+v, %v", round, gained, got, err, want, wantErr)
			default:
				wentOn++
			}
		}
	}
	if failed == 0 || wentOn < 3*failed {
		t.Errorf("it went on %d times, and had to start over %d times", wentOn, failed)
	}
}
