package activity_test

import (
	"testing"

	"cce/engine/activity"
	"cce/engine/result"
)

func TestProgressIsThatOfTheLatestRunningTask(t *testing.T) {
	var tracker activity.Tracker
	want := func(want result.Progress) {
		t.Helper()
		if got, _ := tracker.Progress(); got != want {
			t.Errorf("progress = %+v, want %+v", got, want)
		}
	}
	advance, endOuter := tracker.Begin("outer", 10)
	_, endInner := tracker.Begin("inner", 2)
	advance(3)
	advance(1)
	want(result.Progress{Task: "inner", Total: 2})
	endInner()
	want(result.Progress{Task: "outer", Done: 4, Total: 10})
	endOuter()
	want(result.Progress{})
}

func TestEveryListenerGetsOneSignalForABurstOfChanges(t *testing.T) {
	var tracker activity.Tracker
	first, second := tracker.Changes(t.Context()), tracker.Changes(t.Context())
	<-first // a new listener starts with a signal
	<-second
	tracker.Notify()
	tracker.Touch()
	tracker.SetFailure("the disk is full")
	if _, failure := tracker.Progress(); len(first) != 1 || len(second) != 1 || tracker.Touches() != 1 || failure != "the disk is full" {
		t.Errorf("%d and %d signals, %d touches, the failure %q", len(first), len(second), tracker.Touches(), failure)
	}
}
