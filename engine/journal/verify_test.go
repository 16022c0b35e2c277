package journal

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestDamageIsCheckedUnderTheLockOnlyIfAWriterCameBetween(t *testing.T) {
	t.Parallel()
	for written, want := range map[bool][]bool{false: {false}, true: {false, true}} {
		locked, writes := false, 0
		var checks []bool
		verifier := Verifier{Exclusive: func(step func() error) error {
			locked = true
			defer func() { locked = false }()
			return step()
		}}
		misled := errors.New("misled")
		err := verifier.Settle(func() string { return fmt.Sprint(writes) }, func() error {
			if checks = append(checks, locked); written && !locked {
				writes++
				return misled
			}
			return nil
		})
		if err != nil || !slices.Equal(checks, want) {
			t.Errorf("with a writer %t, the checks had the lock %v (%v), want %v", written, checks, err, want)
		}
	}
}
