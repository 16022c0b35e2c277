package static

import (
	"bytes"
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(Files, pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("%s matches nothing: %v", pattern, err)
	}
	return names
}

func TestStylesAreEverySheetInTheOrderOfTheirNames(t *testing.T) {
	rest := Styles()
	for _, name := range glob(t, "css/*") {
		sheet, err := Files.ReadFile(name)
		if err != nil || !bytes.HasPrefix(rest, sheet) {
			t.Fatalf("%s is not in its place: %v", name, err)
		}
		rest = rest[len(sheet):]
	}
}

// A browser caches an asset for ever, so each has a version in its address.
func TestEveryAddressHasAVersionAndEveryVendoredBuildALicence(t *testing.T) {
	if url := URL("icon.svg"); !regexp.MustCompile(`^/static/[0-9a-f]{12}/icon\.svg$`).MatchString(url) {
		t.Errorf("the icon is at %s", url)
	}
	for _, dir := range glob(t, "vendor/*") {
		if !strings.ContainsAny(dir, "0123456789") {
			t.Errorf("%s has no version in its name", dir)
		}
		glob(t, dir+"/LICEN[CS]E*")
	}
}
