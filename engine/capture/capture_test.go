package capture_test

import (
	"errors"
	"strings"
	"testing"

	"cce/engine/capture"
	"cce/engine/journal"
)

const (
	first  = `{"kind":0,"v":{"version":3,"sessionId":"s","requests":[{"requestId":"a","message":{"text":"key <private>hush</private>"}}]}}` + "\n"
	second = `{"kind":2,"k":["requests"],"v":[{"requestId":"b","message":{"text":"more"}}]}` + "\n"
)

func sourceOf(text string) capture.Source {
	return capture.Source{ReaderAt: strings.NewReader(text), Path: "s.jsonl", Size: int64(len(text))}
}

// whole copies text into a new journal.
func whole(t *testing.T, text string) (*journal.Journal, capture.Copy) {
	t.Helper()
	j, err := journal.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	copied, err := capture.Whole(j, sourceOf(text))
	t.Cleanup(func() {
		if err := errors.Join(copied.Staged.Discard(), j.Close()); err != nil {
			t.Error(err)
		}
	})
	if err != nil || copied.Unreadable != nil {
		t.Fatal(err, copied.Unreadable)
	}
	return j, copied
}

func TestACopyLeavesOutPrivateTextAndATornLine(t *testing.T) {
	_, copied := whole(t, first+second[:30])
	if turns := copied.Reading.Turns; len(turns) != 1 || !strings.HasPrefix(turns[0].Prompt, "key") || strings.Contains(turns[0].Prompt, "hush") {
		t.Errorf("the turns are %+v", turns)
	}
	if copied.Frame.To != int64(len(first)) || !copied.Frame.Private || copied.Unfinished == "" {
		t.Errorf("the frame is %+v, unfinished: %q", copied.Frame, copied.Unfinished)
	}
}

func TestOnlyALogThatKeptItsStartIsContinued(t *testing.T) {
	j, before := whole(t, first)
	for _, c := range []struct {
		name, text       string
		continues, gains bool
	}{
		{"grown", first + second, true, true},
		{"unchanged", first, true, false},
		{"in the middle of a save", first + second[:30], true, false},
		{"rewritten", strings.Replace(first, "key", "KEY", 1) + second, false, false},
		{"shortened", first[:30], false, false},
	} {
		rest, continues, err := capture.Rest(j, sourceOf(c.text), before.Frame, capture.NewRedactors())
		if err = errors.Join(err, rest.Staged.Discard()); err != nil || continues != c.continues || (rest.Staged != nil) != c.gains {
			t.Errorf("%s: continues %t with the frame %+v: %v", c.name, continues, rest.Frame, err)
		}
		if c.gains && (rest.Frame.From != before.Frame.To || rest.Frame.To != int64(len(c.text))) {
			t.Errorf("%s: the frame is %+v", c.name, rest.Frame)
		}
	}
}

func TestAFilePastTheLimitIsRefusedUnread(t *testing.T) {
	if _, err := capture.Whole(nil, capture.Source{Size: capture.MaxFile + 1}); !errors.Is(err, capture.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAnIndentedDocumentIsRedactedHoweverLateItsTagComes(t *testing.T) {
	start := "{\n\"requests\": [\n" + strings.Repeat("{\n\"message\": {\n\"text\": \"plain\"\n}\n},\n", 5000) + "{\n\"message\": {\n\"text\": \"key "
	const end = "\"\n}\n}\n]\n}"
	for typed, want := range map[string]string{"open": "key open", "<private>hush": "key [REDACTED]", `\u003cPRIVATE>hush`: "key [REDACTED]"} {
		text := start + typed + end
		_, copied := whole(t, text)
		if got := copied.Reading.Turns[5000].Prompt; got != want {
			t.Errorf("%s became %q", typed, got)
		}
		if frame := copied.Frame; frame.To != int64(len(text)) || frame.Lines != strings.Count(text, "\n")+1 {
			t.Errorf("the frame is %+v", frame)
		}
	}
}
