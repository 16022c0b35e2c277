package chat

import (
	"net/url"
	"testing"
)

func TestPercentEscapesAreThoseOfNetURL(t *testing.T) {
	t.Parallel()
	texts := []string{"", "%", "%4", "a%41%", "%%41", "%41%zz", "%c3%BC+%2541", "/ü/a b"}
	for b := range 256 {
		one := string([]byte{byte(b)})
		texts = append(texts, one, "/a"+one, "%4"+one, "%"+one+"1b")
	}
	for _, text := range texts {
		want, err := url.PathUnescape(text)
		if err != nil {
			want = text
		}
		if got := unescape(text); got != want {
			t.Errorf("unescape(%q) = %q, want %q", text, got, want)
		}
		if got, want := escapePath(text), (&url.URL{Path: text}).EscapedPath(); got != want {
			t.Errorf("escapePath(%q) = %q, want %q", text, got, want)
		}
	}
}
