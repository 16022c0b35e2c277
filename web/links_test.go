package web_test

import (
	"html"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	address   = regexp.MustCompile(`\s(?:href|src|hx-get|data-live|data-copy-from|data-stamps)="(/[^"]*)"`)
	postedTo  = regexp.MustCompile(`\shx-post="(/[^"]*)"`)
	pathValue = regexp.MustCompile(`/(sessions|windows|cards|turns|parts|images)/[^/]+`)
)

// shapeOf is the same for addresses that differ only in their ids and their parameters' values.
func shapeOf(link *url.URL) string {
	return pathValue.ReplaceAllString(link.EscapedPath(), "/$1/") + "?" + strings.Join(slices.Sorted(maps.Keys(link.Query())), "&")
}

// crawl follows the links of every page, up to a number of each shape, and fails on one that leads nowhere.
func (s *site) crawl(ofEachShape int) {
	s.t.Helper()
	var posts []string
	for _, route := range s.routes {
		if route.Method == http.MethodPost {
			posts = append(posts, regexp.MustCompile(`:\w+`).ReplaceAllString(route.Path, `[^/]+`))
		}
	}
	isPost := regexp.MustCompile("^(" + strings.Join(posts, "|") + ")$")
	queue, foundOn, followed := []string{"/", "/search?q=test", "/palette?q=s"}, map[string]string{"/": "the start"}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		page := queue[0]
		got := s.get(page)
		if got.status >= http.StatusBadRequest {
			s.t.Errorf("%s, a link on %s, gives %d", page, foundOn[page], got.status)
		}
		if !strings.HasPrefix(got.header.Get("Content-Type"), "text/html") || got.header.Get("Content-Disposition") != "" {
			got.body = ` href="` + got.header.Get("Location") + `"`
		}
		for _, match := range postedTo.FindAllStringSubmatch(got.body, -1) {
			if !isPost.MatchString(match[1]) {
				s.t.Errorf("%s has a form that posts to %s, which takes none", page, match[1])
			}
		}
		for _, match := range address.FindAllStringSubmatch(got.body, -1) {
			link, err := url.Parse(html.UnescapeString(match[1]))
			must(s.t, err)
			if next, shape := link.RequestURI(), shapeOf(link); foundOn[next] == "" && followed[shape] < ofEachShape {
				queue, foundOn[next] = append(queue, next), page
				followed[shape]++
			}
		}
	}
	for _, shape := range []string{"/sessions/?", "/sessions?order&sort", "/files?path", "/sources?", "/actions?"} {
		if followed[shape] == 0 {
			s.t.Errorf("no link led to %s", shape)
		}
	}
	s.t.Log("followed", len(foundOn), "links")
}

// linksOfEachShape keeps the crawl quick. With CCE_CRAWL_ALL set it takes in every session and file.
func linksOfEachShape() int {
	if os.Getenv("CCE_CRAWL_ALL") != "" {
		return 400
	}
	return 3
}

func TestNoLinkOfTheDemoIsDead(t *testing.T) {
	t.Parallel()
	newDemoSite(t).crawl(linksOfEachShape())
}

func TestNoLinkOfTheCorpusIsDead(t *testing.T) {
	t.Parallel()
	corpus, err := filepath.Abs("../../shared/corpus")
	must(t, err)
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("there is no corpus beside the repository")
	}
	s := newSite(t)
	_, err = s.engine.Importer.Import(t.Context(), []string{corpus}, false)
	must(t, err)
	s.crawl(linksOfEachShape())
}
