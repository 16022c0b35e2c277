//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const longLineBytes = 200e6

// longLines are the ends of a log entry around its bulk, by what that is.
var longLines = []struct{ name, before, after string }{
	{"a screenshot", `"variableData":{"variables":[{"kind":"image","name":"shot.png","value":{"$base64":"`, `"}}]}`},
	{"a tool's output", `"response":[{"kind":"toolInvocationSerialized","toolId":"fetch","toolCallId":"call",` +
		`"resultDetails":{"output":[{"isText":true,"value":"`, `"}]}}]`},
	{"an answer", `"response":[{"value":"First. "},{"value":"`, `"},{"kind":"thinking","value":"Hm."},{"value":"Last."}]`},
}

// measureLongLine syncs logs that have one line of 200 MB.
func (b *bench) measureLongLine(ctx context.Context) {
	path := b.path("line", ".config", "Code", "User", "workspaceStorage", "w", "chatSessions", "long.jsonl")
	b.check(os.MkdirAll(filepath.Dir(path), 0o700))
	for i, line := range longLines {
		file, err := os.Create(path)
		if b.check(err); err != nil {
			return
		}
		log := bufio.NewWriter(file)
		fmt.Fprint(log, `{"kind":0,"v":{"version":3,"sessionId":"long","requests":[]}}`+"\n",
			`{"kind":2,"k":["requests"],"v":[{"requestId":"r","message":{"text":"Look"},"modelState":{"value":1},`, line.before)
		writeBulk(log, i == 0)
		fmt.Fprint(log, line.after, "}]}\n")
		b.check(errors.Join(log.Flush(), file.Close()))
		took, peak := b.time(b.cce(ctx, b.path("line"), "long", "sync"))
		b.report("A line of 200 MB: "+line.name, "%.1f s, peak %d MB = %.1f times the line", took.Seconds(), peak, float64(peak)*1e6/longLineBytes)
		b.check(os.RemoveAll(b.path("long")))
	}
	b.check(os.RemoveAll(b.path("line")))
}

// writeBulk writes the content of a JSON string: Base64, or else lines of words.
func writeBulk(to io.Writer, encoded bool) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the text is made up
	var piece []byte
	for left := int(longLineBytes); left > 0; left -= len(piece) {
		if encoded {
			piece = base64.StdEncoding.AppendEncode(piece[:0], fmt.Appendf(nil, "%016x%08x", random.Uint64(), random.Uint32()))
		} else {
			piece = fmt.Appendf(piece[:0], `The value word%d is \"word%d\", at %d.\n`, random.IntN(5000), random.IntN(5000), random.IntN(1000))
		}
		fmt.Fprintf(to, "%s", piece)
	}
}
