package source

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const (
	followedOpening = `{"kind":0,"v":{"version":3,"sessionId":"s","requests":[]}}` + "\n"
	followedTurn    = `{"kind":2,"k":["requests"],"v":[{"requestId":"a","message":{"text":"ask"},"response":[{"value":"A"}],"modelState":{"value":1}}]}` + "\n"
)

func TestContinuedLogEqualsAWholeReading(t *testing.T) {
	t.Parallel()
	entries := []string{
		followedTurn, followedOpening, "{\"kind\":2,\n", "\n", "{\"kind\":9}\n",
		strings.Replace(followedTurn, `"a"`, `"b"`, 1), strings.Replace(followedTurn, `"requestId":"a",`, "", 1),
		`{"kind":2,"k":["requests",0,"response"],"i":0,"v":[{"value":"Retried"}]}` + "\n",
		`{"kind":2,"k":["requests",1,"response"],"v":[{"value":" more"}]}` + "\n",
		`{"kind":1,"k":["requests",0,"sessionCopilotCredits"],"v":2}` + "\n",
		`{"kind":1,"k":["customTitle"],"v":"Named"}` + "\n", `{"kind":2,"k":["requests"],"i":0}` + "\n",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		text := followedOpening
		_, rest, err := Follow(strings.NewReader(text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for range 10 {
			gained := entries[random.IntN(len(entries))] + entries[random.IntN(len(entries))]
			text += gained
			got, gotErr := rest.Read(strings.NewReader(gained))
			want, wantErr := Read(strings.NewReader(text), Options{})
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotErr, wantErr) || !rest.CanGoOn() {
				t.Fatalf("%s\ngot %+v, %v\nwant %+v, %v", text, got, gotErr, want, wantErr)
			}
		}
	}
}

func TestOnlyALogThatEndsBetweenEntriesGoesOn(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		followedOpening + followedTurn:                         true,
		followedOpening + strings.TrimSpace(followedTurn):      false,
		followedOpening + followedTurn + "{\n  \"kind\": 2,\n": false,
		"\n":                                     false,
		`{"sessionId":"s","requests":[]}` + "\n": false,
	} {
		_, rest, err := Follow(strings.NewReader(text), Options{Path: "s.jsonl"})
		if got := rest != nil && rest.CanGoOn(); got != want || err != nil {
			t.Errorf("%q: can go on = %t, %v", text, got, err)
		}
	}
}
