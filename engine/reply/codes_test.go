package reply

import "testing"

func TestExitCodes(t *testing.T) {
	for code, want := range map[Code]int{Retrieved: 0, ParseFailed: 1, NotFound: 2, OutOfScope: 3, "malformed": 1} {
		if got := code.Type().ExitCode(); got != want {
			t.Errorf("%s exits with %d, want %d", code, got, want)
		}
	}
}
