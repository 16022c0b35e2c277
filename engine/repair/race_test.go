//go:build race

package repair_test

// raced means that the race detector is on, under which the longest tests take a sample of their trials.
const raced = true
