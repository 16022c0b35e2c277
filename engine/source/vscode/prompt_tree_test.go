package vscode

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"cce/engine/source/internal/wire"
)

// randomTree returns a node, and adds what it says to text.
func randomTree(r *rand.Rand, text *string, first bool, depth int) map[string]any {
	if depth > 0 && r.IntN(3) > 0 {
		children := make([]any, r.IntN(4))
		for i := range children {
			children[i] = randomTree(r, text, i == 0, depth-1)
		}
		return map[string]any{"type": 1, "ctor": 2, "children": children, "props": map[string]any{"a": []any{1.5e-9, nil, "}"}}}
	}
	leaf, breaks := []string{"", "a", "b\n", `c\n`, `"`, `d\`, "<é>", `{"$mid":1,"value":{"node":{}}}`}[r.IntN(8)], r.IntN(2) == 0
	if (breaks || first) && *text != "" && !strings.HasSuffix(*text, "\n") {
		*text += "\n"
	}
	*text += leaf
	return map[string]any{"type": 2, "text": leaf, "lineBreakBefore": breaks}
}

func withResult(item string) string {
	return `{"requestId":"a","response":[{"kind":"toolInvocationSerialized","toolCallId":"c"}],` +
		`"result":{"metadata":{"toolCallResults":{"c":{"content":[` + item + `]}}}}}`
}

func TestATreeGivesItsTextHoweverItIsSpeltAndRead(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var want string
		item := map[string]any{"$mid": 23, "value": map[string]any{"node": randomTree(r, &want, false, 3)}}
		compact, _ := json.Marshal(item)
		indented, _ := json.MarshalIndent(item, "", "\t")
		for _, spelt := range []string{string(compact), string(indented), strings.ReplaceAll(string(compact), `b\n`, `b\u000A`)} {
			for _, options := range []wire.Options{{}, {Digests: true}} {
				reading, err := ReadSnapshot(strings.NewReader(`{"requests":[`+withResult(spelt)+`]}`), options)
				if err != nil || reading.Turns[0].Parts[0].Output != want {
					t.Fatalf("%s gave %+v, %v, want %q", spelt, reading.Turns, err, want)
				}
			}
		}
	}
}

func TestATreeThatBreaksOffIsReportedAndSwallowsNoEntry(t *testing.T) {
	t.Parallel()
	line := `{"kind":2,"k":["requests"],"v":[` + withResult(`{"$mid":23,"value":{"node":{"children":[{"type":2,"text":"a\\"}],"type":1}}}`) + `]}`
	for cut := strings.Index(line, `"node"`); cut < len(line); cut++ {
		reading := readLog(t, `{"kind":0,"v":{"requests":[]}}`+"\n"+line[:cut]+"\n"+push("b", "kept")+"\n")
		if len(reading.Warnings) == 0 || answers(reading.Turns) != answers(readLog(t, push("b", "kept")).Turns) {
			t.Fatalf("cut after %q, it gave %s and %q", line[:cut], answers(reading.Turns), reading.Warnings)
		}
	}
}
