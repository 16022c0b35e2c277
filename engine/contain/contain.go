// Package contain keeps a bug that one document triggers from costing any other.
package contain

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// PanicError is a panic that was caught.
type PanicError struct {
	Cause string
	// Function is the one that panicked.
	Function string
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("a bug in CCE was met (%.200s, in %s); the next version will try again", e.Cause, e.Function)
}

// Panic runs work, and returns its error or a *PanicError.
func Panic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &PanicError{Cause: fmt.Sprint(cause), Function: panicking()}
		}
	}()
	return work()
}

// panicking names the first function outside the runtime, below the deferred call.
func panicking() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return path.Base(frame.Function)
		}
	}
}
