// Package thorough tells the full run of the tests, which .ci/run makes, from the plain one, which has to be quick.
package thorough

import (
	"os"
	"testing"
)

// On reports whether the run skips nothing. A test that lacks a program then fails.
func On() bool { return os.Getenv("CCE_SKIP_NOTHING") != "" }

// Only leaves a long test to the full run.
func Only(t *testing.T) {
	t.Helper()
	if !On() {
		t.Skip("a long test: set CCE_SKIP_NOTHING to run it")
	}
}

// Stride is 1 where a test is to make every trial, and else that of its sample. The race detector gets the sample.
func Stride(ofSample int) int {
	if On() && !raced {
		return 1
	}
	return ofSample
}
