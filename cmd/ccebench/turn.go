//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cce/engine/result"
)

// turnLine is an entry of a log that adds a turn of about 2 KB, with a command between two texts.
func turnLine(number int, prompt string) []byte {
	text := strings.Repeat(fmt.Sprintf("The cache of step %d is read before the queue is. ", number), 12)
	return fmt.Appendf(nil, `{"kind":2,"k":["requests"],"v":[{"requestId":"request_%036d","timestamp":%d,"message":{"text":"%s %d"},`+
		`"response":[{"value":%q},{"kind":"toolInvocationSerialized","toolId":"run_in_terminal","toolCallId":"call_%[1]d",`+
		`"isComplete":true,"toolSpecificData":{"kind":"terminal","commandLine":{"original":"go test ./queue"},`+
		`"terminalCommandOutput":{"text":%[5]q}}},{"value":%[5]q}],"modelState":{"value":1},`+
		`"result":{"metadata":{"responseId":"response_%[1]d"}}}]}`+"\n",
		number, 1_760_000_000_000+int64(number)*60_000, prompt, number, text)
}

// measureTurn times the sync of one more turn by a server that has already seen its session grow.
func (b *bench) measureTurn(ctx context.Context) {
	for i, c := range []struct {
		turns        int
		what, prompt string
	}{
		{200, "", "Go on with step"}, {2_000, "", "Go on with step"}, {10_000, "", "Go on with step"},
		{10_000, ", private text", "Use <private>the key 4711-0815</private> in step"},
	} {
		name := fmt.Sprint("turns", i)
		own := &bench{home: b.path(name + "-home"), scratch: b.scratch, err: b.err}
		path := filepath.Join(own.home, ".config", "Code", "User", "workspaceStorage", "w", "chatSessions", "long.jsonl")
		log := bytes.NewBufferString(`{"kind":0,"v":{"version":3,"sessionId":"long","requests":[]}}` + "\n")
		log.Write(turnLine(0, c.prompt))
		for number := 1; number < c.turns; number++ {
			log.Write(turnLine(number, "Go on with step"))
		}
		own.check(os.MkdirAll(filepath.Dir(path), 0o700))
		own.check(os.WriteFile(path, log.Bytes(), 0o600))
		own.time(own.cce(ctx, own.home, name, "sync"))
		s := own.serve(ctx, name)
		number := c.turns
		oneMore := func(int) time.Duration {
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
			if own.check(err); err == nil {
				_, err = file.Write(turnLine(number, "Go on with step"))
				own.check(err)
				own.check(file.Close())
			}
			number++
			return s.timed(ctx, http.MethodPost, "/api/v1/sync")
		}
		first := oneMore(0)
		median, p95 := percentiles(21, oneMore)
		list, _ := call[result.Sessions](ctx, s, http.MethodGet, "/sessions")
		if own.err == nil && (len(list.Sessions) != 1 || list.Sessions[0].TurnCount != number) {
			own.check(fmt.Errorf("the server lacks some of the %d turns", number))
		}
		s.stop()
		b.check(own.err)
		b.report(fmt.Sprintf("One more turn after %d%s", c.turns, c.what), "median %s, p95 %s; the first %s", ms(median), ms(p95), ms(first))
	}
}
