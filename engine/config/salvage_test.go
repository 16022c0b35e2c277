package config

import (
	"os"
	"slices"
	"testing"
)

func TestAWrongValueCostsOnlyItself(t *testing.T) {
	for _, text := range []string{
		`{"ask": {"maxRounds": "ten", "maxSeconds": 9}, "exclude": ["payroll", "2024"]}`,
		`{"roots": 7, "model": [], "Exclude": ["payroll", 2024, null], "ask": {"maxSeconds": "9"}}`,
		"\ufeff// mine\r\n{\"exclude\": \"payroll\\n2024\", \"ask\": {\"max_seconds\": 9,},}",
		`{"exclude": {"payroll": true, "old": "2024"}, "": 1, "ask": {"maxRounds": 1.5, "maxSeconds": 9.0}}`,
		`{"exclude": ["payroll"], "ask": {"maxSeconds": 9}, "exclude": ["2024"]}`,
	} {
		home := t.TempDir()
		if err := os.WriteFile(Path(home), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(home); err == nil {
			t.Errorf("%s was taken as it is", text)
		}
		got, err := Salvage(home)
		if err != nil || !slices.Equal(got.Exclude, []string{"payroll", "2024"}) ||
			got.Ask.MaxSeconds != 9 || got.Ask.MaxRounds != Defaults().Ask.MaxRounds {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	}
}
