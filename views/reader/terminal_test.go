package reader

import (
	"slices"
	"testing"
)

func TestTerminalPieces(t *testing.T) {
	t.Parallel()
	for output, want := range map[string][]styled{
		"plain\r\n":                            {{"plain", ""}},
		"10%\r50%\rdone\nnext":                 {{"done\nnext", ""}},
		"\x1b[32mok\x1b[m rest":                {{"ok", "ansi2"}, {" rest", ""}},
		"\x1b[1;31mbad\x1b[0m":                 {{"bad", "ansi1 bold"}},
		"\x1b[38;2;20;40;250mblue\x1b[39m, no": {{"blue", "ansi4"}, {", no", ""}},
		"\x1b]0;title\a\x1b[2K\x1b[?25lhello":  {{"hello", ""}},
	} {
		if got := terminalPieces(output); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", output, got, want)
		}
	}
}
