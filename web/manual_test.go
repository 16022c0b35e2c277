package web_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var example = regexp.MustCompile(`(?m)^(GET|POST) (\S+) (\{.*\} )?→ (.+?)\r?$`)

func TestTheManualsExamplesWorkAndCoverTheAPI(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../docs/reference/api.md")
	must(t, err)
	s := newDemoSite(t)
	var shown []string
	for _, match := range example.FindAllStringSubmatch(string(manual), -1) {
		if got := s.send(match[1], "/api/v1"+match[2], match[3]); !strings.Contains(got.body, match[4]) {
			t.Errorf("%s gave %.600s", match[0], got.body)
		}
		path, _, _ := strings.Cut(match[2], "?")
		shown = append(shown, match[1]+" /api/v1"+path)
	}
	for _, route := range s.routes {
		pattern := regexp.MustCompile("^" + route.Method + " " + strings.NewReplacer(":id", `[\w%]+`, ":turn", `\w+`).Replace(route.Path) + "$")
		if strings.HasPrefix(route.Path, "/api/") && !slices.ContainsFunc(shown, pattern.MatchString) {
			t.Errorf("the manual has no example of %s %s", route.Method, route.Path)
		}
	}
}
