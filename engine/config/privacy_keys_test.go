package config

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, text string) (Settings, error) {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(Path(home), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(home)
}

func TestAMisspeltPrivacyKeyIsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{`{"exlcude": ["a"]}`, "exlcude", "exclude"}, //nolint:misspell // that is the test
		{`{"exclude": ["a"], "Excludes": ["b"]}`, "Excludes", "exclude"},
		{`{"exclusions": "a"}`, "exclusions", "exclude"},
		{`{"excluded_folders": ["a"]}`, "excluded_folders", "exclude"},
		{`{"exclude ": ["a"]}`, "exclude ", "exclude"},
		{`{"cce.exclude": ["a"]}`, "cce.exclude", "exclude"},
		{`{"knowledge": {"exclude": ["a"]}}`, "knowledge.exclude", "exclude"},
		{`{"captrue": "windows"}`, "captrue", "capture"},
		{`{"captureMode": "windows"}`, "captureMode", "capture"},
	} {
		if _, err := load(t, c[0]); err == nil || !strings.Contains(err.Error(), `"`+c[1]+`" is not a setting: did you mean "`+c[2]+`"`) {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}

func TestOtherKeysAndLetterCaseLeaveExcludeInForce(t *testing.T) {
	t.Parallel()
	for _, other := range []string{`"include": ["b"]`, `"lint": {"exclude": ["b"]}`, `"feature": "b"`, `"excludes": []`, `"execute": "b"`} {
		if got, err := load(t, `{"EXCLUDE": ["a"], `+other+`}`); err != nil || !slices.Equal(got.Exclude, []string{"a"}) {
			t.Errorf("%s: got %v, %v", other, got.Exclude, err)
		}
	}
	if got, err := load(t, `{"exclude": ["a"], "Exclude": ["b"]}`); err == nil {
		t.Errorf("a key given twice loaded as %v", got.Exclude)
	}
}
