package chat

import "testing"

func TestATitleHoldsNoInjectedText(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]string{
		"<reminder> Stay inside. </reminder> Fix it": "Fix it",
		"<reminder>":                  "",
		"<reminder>\nStay ins...":     "",
		`<skill-context name="pd...`:  "",
		"<div> is not centred":        "<div> is not centred",
		"What does <reminder> mean? ": "What does <reminder> mean? ",
	} {
		if got := TypedTitle(title); got != want {
			t.Errorf("%q: got %q, want %q", title, got, want)
		}
	}
}

func TestASkillThatQuotesItsOwnTagsIsNotTyped(t *testing.T) {
	t.Parallel()
	typed, elements := CutElements("<skill-context>Write <skill-context> and </skill-context> around it.\n</skill-context>", IsInjected)
	if typed != "" || len(elements) != 1 {
		t.Errorf("got %q and %v", typed, elements)
	}
}
