package meaning

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"cce/engine/chat"
)

func docOf(texts map[chat.Field]string) (doc chat.Doc) {
	for field, text := range texts {
		doc.Text[field] = text
	}
	return doc
}

func TestAnOutlineHasTheErrorAndTheProse(t *testing.T) {
	texts := map[chat.Field]string{
		chat.FieldPrompt: "Why is it down?\n",
		chat.FieldAnswer: "## Cause\n\nThe **pool** in [db.go](file:///src/db.go) is `nil`.\n" +
			"```go\npool := open()\n```\n---\n- Open it first.",
		chat.FieldOutput: "log.Print(\"error: \" + reason + more);\nError: exit 1\n\x1b[31mpanic: no pool was opened\x1b[0m\n",
	}
	want := []string{
		"Why is it down? Cause The pool in db.go is nil. Open it first.", "panic: no pool was opened", "Why is it down?",
		"Cause The pool in db.go is nil. Open it first.",
	}
	for range 2 {
		if got := OutlineOf(docOf(texts)); !got.HasError || !slices.Equal(got.texts(), want) {
			t.Errorf("got %+v", got)
		}
		for field, text := range texts {
			texts[field] = strings.ReplaceAll(text, "\n", "\r\n")
		}
	}
}

func TestALongAnswerGivesItsStartMiddleAndEnd(t *testing.T) {
	var answer strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&answer, "Step %d %s. ", i, strings.Repeat("goes on ", 10))
	}
	got := OutlineOf(docOf(map[chat.Field]string{chat.FieldAnswer: answer.String()})).Passages
	if len(got) != turnPassages || !strings.HasPrefix(got[0].Text, "Step 0 ") || !strings.HasPrefix(got[len(got)-1].Text, "Step 4999 ") {
		t.Errorf("got %v", got)
	}
	if kept := evenly(strings.Fields("a b c d e f g h i j"), 4); !slices.Equal(kept, []string{"a", "d", "g", "j"}) {
		t.Errorf("kept %q", kept)
	}
}

func TestNotationIsShownButNotEmbedded(t *testing.T) {
	for prompt, want := range map[string]string{
		`✅ Call "get_ticket(id)" in app/main.py`: "Call get ticket id in app main.py", "Is it C++ or C#?": "Is it C++ or C#?",
	} {
		got := OutlineOf(docOf(map[chat.Field]string{chat.FieldPrompt: prompt}))
		if got.Passages[0].Text != prompt || !slices.Equal(got.texts(), []string{want, want}) {
			t.Errorf("%q is shown as %q, and embedded as %q", prompt, got.Passages[0].Text, got.texts())
		}
	}
}

func TestATurnOfNoWordsIsDescribedByItsWork(t *testing.T) {
	got := OutlineOf(docOf(map[chat.Field]string{chat.FieldCommand: "make release"}))
	if !slices.Equal(got.texts(), []string{"make release", "make release"}) || len(OutlineOf(chat.Doc{}).texts()) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestSentencesLoseNothingAndStayShort(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word ", "End. ", "同期。", strings.Repeat("é", 70), strings.Repeat("ab ", 30), "?"})
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		got := sentences(line)
		if strings.ReplaceAll(strings.Join(got, ""), " ", "") != strings.ReplaceAll(line, " ", "") ||
			slices.ContainsFunc(got, func(s string) bool { return s == "" || utf8.RuneCountInString(s) > 2*passageRunes }) {
			t.Fatalf("got %q", got)
		}
	})
}
