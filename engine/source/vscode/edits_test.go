package vscode

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEditsThatLieApartStayApart(t *testing.T) {
	t.Parallel()
	edit := func(text string, start, end int64) string {
		return fmt.Sprintf(`{"text":%q,"range":{"startLineNumber":%d,"endLineNumber":%d}}`, text, start, end)
	}
	for name, c := range map[string]struct{ edits, want []string }{
		"bottom up":           {[]string{edit("a\nb", 90, 91), edit("c", 12, 12)}, []string{"a\nb", "c"}},
		"top down":            {[]string{edit("a", 3, 3), edit("b", 5, 5), edit("c", 6, 6)}, []string{"a", "b\nc"}},
		"within the new text": {[]string{edit("a\nb\nc\nd\ne", 3, 3), edit("f", 5, 5)}, []string{"a\nb\nc\nd\ne", "f"}},
		"streamed":            {[]string{edit("a", 1, 1), edit("\n", 2, 2), edit("\nb", 3, 3)}, []string{"a\n\nb"}},
		"streamed in blocks":  {[]string{edit("a\nb\nc", 1, 1<<53), edit("\nd", 3, 3)}, []string{"a\nb\nc\nd"}},
		"old line numbers":    {[]string{edit("a", 1, 9), edit("b", 10, 10)}, []string{"a\nb"}},
		"no ranges":           {[]string{`{"text":"a"}`, `{"text":"b","range":7}`}, []string{"a\nb"}},
		"new cells":           {[]string{`{"cells":[{"source":"a"},{"source":"b"}]}`}, []string{"a", "b"}},
		"edits in two cells":  {[]string{`{"uri":{"fragment":"x"},"edit":` + edit("a", 1, 1) + `}`, `{"uri":{"fragment":"y"},"edit":` + edit("b", 1, 1) + `}`}, []string{"a", "b"}},
	} {
		log := `{"kind":0,"v":{"requests":[{"requestId":"a","response":[{"kind":"textEditGroup","uri":{"path":"/f"},"edits":[[` + strings.Join(c.edits, "],[") + `]]}]}]}}`
		part := readLog(t, log).Turns[0].Parts[0]
		var got []string
		for _, change := range part.Changes {
			got = append(got, change.New)
		}
		if got == nil {
			got = []string{part.Text}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
