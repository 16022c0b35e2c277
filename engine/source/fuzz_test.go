package source

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"cce/engine/source/internal/wire"
)

func addFixtures(f *testing.F, names ...string) {
	f.Helper()
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("..", "..", "testdata", "formats", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
}

// fuzzBackend checks that whatever is read has distinct ids and can be stored.
func fuzzBackend(f *testing.F, backend Backend) {
	f.Helper()
	f.Fuzz(func(t *testing.T, text []byte) {
		reading, err := backend.Read(bytes.NewReader(text), Options{Digests: true})
		if err != nil {
			return
		}
		used := map[string]bool{"": true}
		for _, turn := range reading.Turns {
			if used[turn.ID] {
				t.Fatalf("the id %q is empty or used twice", turn.ID)
			}
			used[turn.ID] = true
		}
		if _, err := json.Marshal(reading, wire.Tolerant); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzLog(f *testing.F) {
	f.Add([]byte(`{"kind":0,"v":{"requests":[{"requestId":"a","modelState":{"value":1},"response":[{"value":"A"}]}]}}
{"kind":2,"k":["requests",0,"response"],"i":0,"v":[{"value":"B"}]}
{"kind":1,"k":["requests",2,"message"],"v":{"text":"hi","x":{"0":1,"1":2}}}
{"kind":3,"k":["requests",0]}
{"kind":2,"k":["requests"],"i":1}
`))
	fuzzBackend(f, logs)
}

func FuzzSnapshot(f *testing.F) {
	addFixtures(f, "v1.json", "v2.json", "v3.json", "export.json")
	fuzzBackend(f, snapshots)
}

func FuzzEvents(f *testing.F) {
	addFixtures(f, "transcript.jsonl", "cli.jsonl")
	fuzzBackend(f, eventLogs)
}

func FuzzBundle(f *testing.F) {
	f.Add([]byte(`{"entries":[{"sessionId":"a","requests":[]},{"id":"x.go"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		sessions, err := sessionsIn(text)
		for _, session := range sessions {
			if err != nil || !bytes.Contains(text, session) {
				t.Fatalf("%q is not byte for byte from the store (%v)", session, err)
			}
		}
	})
}

func FuzzRaven(f *testing.F) {
	addFixtures(f, "ck3raven.jsonl")
	fuzzBackend(f, ravenLogs)
}
