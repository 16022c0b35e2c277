package chat

import "testing"

func TestTurnTypes(t *testing.T) {
	for _, c := range [][3]string{
		{"The build is BROKEN", "", TypeBugfix},
		{"Wire up the export", "", TypeFeature},
		{"Clean up this file", "I added a test and fixed a name.", TypeRefactor},
		{"What are the pros and cons? Which approach?", "", TypeDecision},
		{"How does the cache work?", "", TypeDiscovery},
		{"Does anything read that table? *tag: later*", "", TypeDiscovery},
		{"Go on", "I fixed the crash.", TypeBugfix},
		{"Fix it and add a test", "", TypeBugfix},
		{"The prefix of the address in add_user", "", TypeChange},
	} {
		if got := (Turn{Prompt: c[0], Answer: c[1]}).Type(); got != c[2] {
			t.Errorf("%q is a %s, want %s", c[0], got, c[2])
		}
	}
}
