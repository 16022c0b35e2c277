package result_test

import (
	"testing"

	"cce/engine/result"
)

func TestADownloadThatHasNotBegunGivesNoCount(t *testing.T) {
	for fetched, want := range map[int64]string{0: "Turning on search by meaning.", 40e6: "Fetching mini: 40 of 91 MB."} {
		if _, got := (result.Meaning{State: result.MeaningFetching, Model: "mini", Bytes: 91e6, Fetched: fetched}).Summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
