package english

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryWordIsFound(t *testing.T) {
	t.Parallel()
	all := strings.Fields(words)
	if !slices.IsSorted(all) {
		t.Fatal("the list is not sorted")
	}
	// The first questions search the list, and the later ones its table.
	for _, step := range []int{101, 1, 101} {
		if !IsWord(all[len(all)-1]) || IsWord("") || IsWord("zzzz") {
			t.Error("wrong at an end of the list")
		}
		for i := 0; i < len(all); i += step {
			if !IsWord(all[i]) || IsWord(all[i]+"qz") {
				t.Fatalf("wrong about %s", all[i])
			}
		}
	}
	if got := slices.Collect(WithPrefix("giraff")); !slices.Equal(got, []string{"giraffe", "giraffes"}) {
		t.Errorf("got %v", got)
	}
}
