package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"cce/engine/reply"
)

func TestTheAPIOffersEachOperation(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	export := s.write("chat.json", `{"requests":[{"requestId":"x","message":{"text":"imported prompt"},"response":[{"value":"hi"}]}]}`)
	for _, call := range []struct {
		request, body string
		code          reply.Code
		holds         string
	}{
		{"GET /status", "", reply.Retrieved, `"sessions":1`},
		{"GET /sessions?limit=0", "", reply.Retrieved, `"turn_count":1`},
		{"GET /sessions/ref", "", reply.Retrieved, `"superseded":[]`},
		{"GET /sessions/none", "", reply.NotFound, "'none'"},
		{"GET /sessions/..%2F..%2Fx", "", reply.OutOfScope, "not a path"},
		{"GET /sessions?limit=many", "", reply.BadRequest, "many"},
		{"GET /search?q=polled", "", reply.Searched, `"snippet":"The queue is polled once a minute."`},
		{"GET /search?q=zzzz", "", reply.Searched, `"hits":[]`},
		{"GET /search", "", reply.BadQuery, "search for"},
		{"POST /windows", `{"name":"Morning"}`, reply.WindowStarted, `"open":true`},
		{"POST /windows/last", `{"note":"slow queue"}`, reply.WindowChanged, `"name":"Morning"`},
		{"POST /windows/close", "", reply.WindowClosed, "manifest.json"},
		{"POST /windows/close", "", reply.NoOpenWindow, "No window"},
		{"POST /windows/last/delete", "", reply.WindowChanged, "Deleted"},
		{"POST /windows/past", `{"name":"Earlier","from":"4h"}`, reply.WindowClosed, `"turn_count":1`},
		{"GET /windows", "", reply.Retrieved, `"name":"Earlier"`},
		{"GET /windows/last", "", reply.Retrieved, "Why are refunds slow?"},
		{"POST /tag", `{"session":"refunds","turn":"1","name":" Perf "}`, reply.Marked, `"tags":["perf"]`},
		{"POST /tag", `{"session":`, reply.BadRequest, "cannot be read"},
		{"POST /retag", `{"from":"perf","to":"speed"}`, reply.Marked, "speed"},
		{"GET /moments?tag=spe*", "", reply.Retrieved, `"tag":"speed"`},
		{"POST /bookmark", `{"session":"refunds","note":"keep"}`, reply.Marked, `"bookmarked":true`},
		{"GET /bookmarks", "", reply.Retrieved, `"note":"keep"`},
		{"POST /rename", `{"session":"refunds","title":"Slow refunds"}`, reply.Marked, `"title":"Slow refunds"`},
		{"POST /actions", `{"session":"last","title":"Poll faster"}`, reply.Marked, `"status":"open"`},
		{"POST /actions/last", `{"status":"done"}`, reply.Marked, `"title":"Poll faster"`},
		{"GET /actions?all=true", "", reply.Retrieved, `"status":"done"`},
		{"POST /actions/last/delete", "", reply.Marked, "Deleted"},
		{"GET /files", "", reply.Retrieved, `"files":[]`},
		{"GET /why?path=main.go", "", reply.Searched, `"hits":[]`},
		{"GET /usage", "", reply.Retrieved, `"turns":1`},
		{"GET /export?session=refunds", "", reply.Exported, "# Slow refunds"},
		{"POST /import", "paths=" + url.QueryEscape(export), reply.Imported, "imported prompt"},
		{"POST /queue/clear?project=billing", "", reply.BadRequest, "'project' is in the query"},
		{"POST /sync", "", reply.Synced, `"errors":[]`},
		{"POST /settings", `{"capture":"sometimes"}`, reply.BadSettings, "sometimes"},
		{"POST /rebuild", "", reply.Rebuilt, `"sessions":2`},
		{"POST /forget", `{"session":"refunds"}`, reply.Unconfirmed, "cannot be undone"},
		{"POST /forget", `{"session":"refunds","yes":true}`, reply.Forgotten, "refunds"},
		{"POST /verify", "", reply.Verified, `"damage":[]`},
		{"GET /nowhere", "", reply.NotFound, "/api/v1/nowhere"},
		{"GET /sync", "", reply.BadRequest, "does not take GET"},
	} {
		method, path, _ := strings.Cut(call.request, " ")
		got := s.send(method, "/api/v1"+path, call.body, reply.TraceHeader, "my-trace")
		answer := got.reply(t)
		if answer.Code != call.code || answer.Trace.ID != "my-trace" || !strings.Contains(got.body, call.holds) || (got.status == http.StatusOK) != (answer.Type == reply.Success) {
			t.Errorf("%s gave %d, want %s with %s:\n%s", call.request, got.status, call.code, call.holds, got.body)
		}
	}
}

func TestAnIDWithOddCharactersHasAPage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, id := range []string{"../../x", "a:b", "100% & #1?", "CON"} {
		path := s.write("odd.json", `{"version":3,"sessionId":"`+id+`","requests":[{"requestId":"r/1","message":{"text":"odd `+id+`"}}]}`)
		s.send(http.MethodPost, "/api/v1/import", "paths="+url.QueryEscape(path)).is(t, http.StatusOK)
		s.get("/sessions/"+url.PathEscape(id)).is(t, http.StatusOK, html.EscapeString("odd "+id))
		s.get("/sessions/"+url.PathEscape(id)+"/turns/r%2F1/markdown").is(t, http.StatusOK, "odd "+id)
	}
}

func TestAFailureIsAPageThatNamesTheCause(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.get("/sessions/none").is(t, http.StatusNotFound, "does not exist", "Go to the timeline")
	s.get("/?day=31.12.2026").is(t, http.StatusBadRequest, "not a date")
	s.get("/files?path=gone.go&line=3").is(t, http.StatusOK, "Cannot read line 3")
	s.send(http.MethodPost, "/tag", "name="+strings.Repeat("x", 2<<20)).is(t, http.StatusBadRequest, "limit of 1 MiB")
	s.write(".ck3raven/config.json", `{"capture": 7}`)
	s.get("/sources").is(t, http.StatusOK, "config.json", "Checks")
	s.get("/settings").is(t, http.StatusOK, "must be a string")
}

func TestPagesCallAProjectByItsNewName(t *testing.T) {
	t.Parallel()
	chat := refundChat()
	s := newSite(t, chat)
	s.send(http.MethodPost, "/api/v1/projects", `{"project":"`+chat.Project+`","name":"Payments"}`).is(t, http.StatusOK)
	chip := regexp.MustCompile(`<a class="chip" href="/(?:sessions)?\?project=[^>]*>([^<]*)`)
	for _, page := range []string{"/", "/sessions", "/sessions/refunds", "/search?q=polled"} {
		if got := chip.FindStringSubmatch(s.get(page).body); got == nil || got[1] != "Payments" {
			t.Errorf("%s has the chip %q", page, got)
		}
	}
}
