package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestDecodeFollowsTheByteOrderMark(t *testing.T) {
	for _, text := range []string{"aé", "\ufeffaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		if got, err := io.ReadAll(Decode(strings.NewReader(text))); err != nil || string(got) != "aé" {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
