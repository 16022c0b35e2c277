// Package reply is the one envelope that the CLI, the API and MCP answer with,
// and the errors that become it.
package reply

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Reply is the answer to one request. Callers branch on Type and Code.
type Reply struct {
	Type    Type   `json:"reply_type"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Data is a struct of package result; it is empty for most failures.
	Data  any   `json:"data"`
	Trace Trace `json:"trace"`
	Meta  Meta  `json:"meta"`
}

// Trace ties a reply to its log lines.
type Trace struct {
	ID string `json:"trace_id"`
}

// Meta describes the call that was answered.
type Meta struct {
	Tool       string `json:"tool"`
	DurationMS int64  `json:"duration_ms"`
}

// Outcome is the result of an operation, which can describe itself.
type Outcome interface {
	Summary() (Code, string)
}

// Of returns the reply to the call in ctx, given what its operation returned.
func Of(ctx context.Context, outcome Outcome, err error) Reply {
	call := callIn(ctx)
	answer := Reply{Data: struct{}{}, Trace: Trace{call.traceID}, Meta: Meta{call.tool, call.elapsedMS()}}
	if err != nil {
		answer.Code, answer.Message = CodeOf(err), err.Error()
	} else {
		answer.Code, answer.Message = outcome.Summary()
		answer.Data = outcome
	}
	answer.Type = answer.Code.Type()
	if answer.Type == Fault {
		answer.Message += " (trace " + call.traceID + ")"
	}
	return answer
}

// Write encodes the reply as one line of JSON.
func (r Reply) Write(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), r, json.Deterministic(true))
}

// Error is a failure whose code is known. Any other error is a SystemFailed.
type Error struct {
	Code Code
	// Path is what a denied request tried to reach.
	Path string
	err  error
}

// Deny refuses access to path, for a reason.
func Deny(code Code, path, reason string) error {
	return &Error{code, path, fmt.Errorf("access denied to path '%s': %s", path, reason)}
}

// Errorf formats an Error as fmt.Errorf does.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// CodeOf returns the code that err is reported under.
func CodeOf(err error) Code {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return SystemFailed
}
