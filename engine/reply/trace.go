package reply

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"
)

// TraceHeader carries a caller's trace id over HTTP.
const TraceHeader = "X-Trace-Id"

const noTrace = "no-trace"

// maxTraceID is the length of the longest trace id, in bytes.
const maxTraceID = 256

// ValidTraceID reports whether an id can be adopted: it has to fit in a header and a log line.
func ValidTraceID(id string) bool {
	return len(id) <= maxTraceID && !strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' })
}

type callKey struct{}

type call struct {
	tool, traceID string
	began         time.Time
	writes        *atomic.Int64
}

// Begin marks the start of a call to tool. It adopts the caller's traceID, and
// makes one only if that is empty.
func Begin(ctx context.Context, tool, traceID string) context.Context {
	if traceID == "" {
		traceID = fmt.Sprintf("%016x", rand.Uint64()) //nolint:gosec // it is no secret
	}
	return context.WithValue(ctx, callKey{}, call{tool, traceID, time.Now(), cmp.Or(callIn(ctx).writes, new(atomic.Int64))})
}

// TraceID returns the trace id of the call in ctx.
func TraceID(ctx context.Context) string { return callIn(ctx).traceID }

// NoteWrite records that the call in ctx stores something which running it again would store
// again, or removes something whose place another would take.
func NoteWrite(ctx context.Context) {
	if writes := callIn(ctx).writes; writes != nil {
		writes.Add(1)
	}
}

// Writes counts those of the call in ctx, and of the calls within it.
func Writes(ctx context.Context) int64 {
	if writes := callIn(ctx).writes; writes != nil {
		return writes.Load()
	}
	return 0
}

func callIn(ctx context.Context) call {
	if begun, ok := ctx.Value(callKey{}).(call); ok {
		return begun
	}
	return call{traceID: noTrace, began: time.Now()}
}

func (c call) elapsedMS() int64 { return time.Since(c.began).Milliseconds() }
