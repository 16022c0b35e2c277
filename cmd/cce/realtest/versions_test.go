package realtest

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualNamesThePinnedVersions(t *testing.T) {
	script, err := os.ReadFile("../../../.ci/real-programs")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../../docs/how-it-works/testing.md")
	if err != nil {
		t.Fatal(err)
	}
	pins := regexp.MustCompile(`(?m)^  (\S+)@([\d.]+)\r?$`).FindAllStringSubmatch(string(script), -1)
	if len(pins) == 0 {
		t.Fatal("the script pins nothing")
	}
	for _, pin := range pins {
		if name, version := pin[1], pin[2]; name != "ccusage" && !strings.Contains(string(manual), " "+version) {
			t.Errorf("the manual does not say that CCE is tested against %s %s", name, version)
		}
	}
}
