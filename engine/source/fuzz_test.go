package source

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/source/internal/wire"
)

// addFixtures seeds f with files of testdata/formats, and returns the last.
func addFixtures(f *testing.F, names ...string) (text []byte) {
	f.Helper()
	for _, name := range names {
		var err error
		if text, err = os.ReadFile(filepath.Join("..", "..", "testdata", "formats", name)); err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	return text
}

// fuzzBackend checks that reading is repeatable, and that what is read has distinct ids and can be stored.
// If the format grows by lines, the turns of the sound log must also outlast any text that follows them.
func fuzzBackend(f *testing.F, sound []byte) {
	f.Helper()
	backend, _, err := Detect(bytes.NewReader(sound), "")
	if err != nil {
		f.Fatal(err)
	}
	read := func(text []byte) (chat.Reading, error) {
		return backend.Read(bytes.NewReader(text), Options{Digests: true})
	}
	before, err := read(sound)
	if err != nil || len(before.Turns) == 0 {
		f.Fatalf("the sound file gives %d turns: %v", len(before.Turns), err)
	}
	for _, seed := range [][]byte{sound, sound[:len(sound)/2], sound[len(sound)/2:], []byte("{\n"), []byte("\x00\x00{\"a\":\"")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		reading, err := read(text)
		if _, panicked := errors.AsType[*contain.PanicError](err); panicked {
			t.Fatal(err)
		}
		if again, errAgain := read(text); fmt.Sprint(err) != fmt.Sprint(errAgain) || !reflect.DeepEqual(reading, again) {
			t.Fatalf("read %+v, %v\nand then %+v, %v", reading, err, again, errAgain)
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
		if !backend.Appends {
			return
		}
		after, err := read(slices.Concat(sound, text))
		kept := slices.Concat(after.Turns, after.Dropped)
		for _, turn := range before.Turns {
			if !slices.ContainsFunc(kept, func(other chat.Turn) bool { return other.Prompt == turn.Prompt }) {
				t.Fatalf("the turn %q is lost to what follows it (%v)", turn.Prompt, err)
			}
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
	fuzzBackend(f, []byte(`{"kind":0,"v":{"requests":[]}}
{"kind":2,"k":["requests"],"v":[{"requestId":"a","message":{"text":"Why?"},"modelState":{"value":1},"response":[{"value":"A"}]}]}
`))
}

func FuzzSnapshot(f *testing.F) {
	fuzzBackend(f, addFixtures(f, "v1.json", "v2.json", "v3.json", "export.json"))
}

func FuzzEvents(f *testing.F) {
	fuzzBackend(f, addFixtures(f, "transcript.jsonl", "cli.jsonl"))
}

func FuzzRaven(f *testing.F) {
	fuzzBackend(f, addFixtures(f, "ck3raven.jsonl"))
}
