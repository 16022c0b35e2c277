package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestATurnDeletedFromTheMiddleIsNoVersionOfTheNext(t *testing.T) {
	t.Parallel()
	request := func(id string) string { return fmt.Sprintf(`{"requestId":%q,"message":{"text":"ask %s"}}`, id, id) }
	opening := `{"kind":0,"v":{"version":3,"sessionId":"s","requests":[` + request("a") + "," + request("b") + "," + request("c") + "]}}\n"
	for next, isVersion := range map[string]bool{"c": false, "edited": true} {
		s := newSite(t)
		path := s.write("s.jsonl", opening+`{"kind":2,"k":["requests"],"i":1,"v":[`+request(next)+"]}\n")
		s.send(http.MethodPost, "/api/v1/import", "paths="+url.QueryEscape(path)).is(t, http.StatusOK)
		page := s.get("/sessions/s")
		page.is(t, http.StatusOK, "ask "+next)
		if strings.Contains(page.body, "version 2 of 2") != isVersion {
			t.Errorf("with %s in the place of b, it is wrong whether the page shows versions", next)
		}
	}
}
