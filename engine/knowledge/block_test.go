package knowledge

import (
	"strings"
	"testing"
)

func TestUnsignedLinesGoOnlyWithTheJournalThatWroteThem(t *testing.T) {
	unsigned := parseBlock("- Use tabs.\r\n* Wrap errors.\r\n")
	own := block{conventions: []entry{{text: "- Never panic."}}}
	for lastWritten, want := range map[string]string{
		unsigned.digest(): "- Never panic. <!-- by aaaaaa -->",
		"":                "- Use tabs.\n- Wrap errors.\n- Never panic. <!-- by aaaaaa -->",
	} {
		_, got, _ := strings.Cut(unsigned.adopted("aaaaaa", lastWritten).with("aaaaaa", own).render(entry.signed), conventionsHeading+"\n\n")
		if got != want {
			t.Errorf("having last written %q: got %q, want %q", lastWritten, got, want)
		}
	}
}

func TestBothSidesOfAConflictInTheBlockAreKept(t *testing.T) {
	conflict := parseBlock("<<<<<<< HEAD\n- One. <!-- by aaaaaa -->\n=======\n- One. <!-- by bbbbbb -->\n- Two. <!-- by bbbbbb -->\n>>>>>>> theirs\n")
	got := conflict.with("aaaaaa", block{conventions: []entry{{text: "- One."}}}).render(entry.signed)
	if want := "\n\n- One. <!-- by aaaaaa bbbbbb -->\n- Two. <!-- by bbbbbb -->"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}
