package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cce/engine/reply"
	"cce/web"
)

func TestEveryRouteChecksTheHost(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	for _, path := range []string{"/", "/api/v1/sessions", "/events", "/static/x/app.css", "/nowhere"} {
		for _, host := range []string{"rebound.example", "127.0.0.1.rebound.example:7337", "192.0.2.1:7337"} {
			got := s.get(path, "Host", host)
			if got.is(t, http.StatusForbidden, "does not answer"); strings.Contains(got.body, "billing") {
				t.Errorf("%s on %s shows data", path, host)
			}
		}
	}
	for _, host := range []string{"localhost:9999", "LOCALHOST", "127.0.0.1:1", "[::1]:7337"} {
		s.get("/", "Host", host).is(t, http.StatusOK, "Refund questions")
	}
	log, err := os.ReadFile(filepath.Join(s.home, ".ck3raven", "logs", "ck3raven-ext.log"))
	if must(t, err); !strings.Contains(string(log), "ext.journal.access_denied") || strings.Contains(string(log), token) {
		t.Errorf("the log should tell of the refusals, and not hold the token:\n%s", log)
	}
}

func TestTheTokenIsTradedForACookie(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	for _, path := range []string{"/", "/sessions/refunds", "/?token=wrong", "/nowhere", "/static/", "/static/x", "/events", "/export?session=refunds"} {
		got := s.get(path, "Authorization", "")
		if got.is(t, http.StatusUnauthorized, "CCE needs its token"); strings.Contains(got.body, "billing") {
			t.Errorf("%s shows data without the token", path)
		}
	}
	if got := s.get("/api/v1/sessions", "Authorization", "Bearer wrong").reply(t); got.Code != reply.Unauthorized {
		t.Errorf("a wrong bearer token gave %s", got.Code)
	}
	s.get("/static/x/app.css", "Authorization", "").is(t, http.StatusOK, "--accent")

	traded := s.get("/search?q=refund&token="+token, "Authorization", "")
	cookie := traded.header.Get("Set-Cookie")
	if traded.header.Get("Location") != "/search?q=refund" || !strings.Contains(cookie, "HttpOnly") {
		t.Fatalf("the trade gave %v", traded.header)
	}
	pair, _, _ := strings.Cut(cookie, ";")
	s.get("/", "Authorization", "", "Cookie", pair).is(t, http.StatusOK, "Refund questions")
}

func TestATicketWorksOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	enter := func(ticket string) answer { return s.get("/?token="+ticket, "Authorization", "") }
	ticket := web.Ticket(token, time.Now())
	if cookie := enter(ticket).header.Get("Set-Cookie"); !strings.Contains(cookie, token) || strings.Contains(ticket, token) {
		t.Errorf("the ticket %s gave the cookie %q", ticket, cookie)
	}
	for _, bad := range []string{ticket, "0" + ticket, web.Ticket(token, time.Now().Add(-time.Hour)), web.Ticket("another", time.Now())} {
		enter(bad).is(t, http.StatusUnauthorized)
	}
}

func TestAnotherOriginCannotWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	for _, header := range [][]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"}, {"Sec-Fetch-Site", "cross-site"}} {
		for _, path := range []string{"/bookmark", "/api/v1/bookmark"} {
			s.send(http.MethodPost, path, "session=refunds", header...).is(t, http.StatusForbidden)
		}
	}
	s.get("/api/v1/bookmarks").is(t, http.StatusOK, `"bookmarks":[]`)
	s.send(http.MethodPost, "/api/v1/bookmark", "session=refunds", "Origin", s.URL).is(t, http.StatusOK)
}

func TestAFormNeverSendsTheBrowserToAnotherSite(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	for next, want := range map[string]string{"": "/sessions?x=1", "/moments": "/moments", "//other.example": "/", `/\other.example`: "/", "https://other.example": "/"} {
		got := s.send(http.MethodPost, "/bookmark", "session=refunds&next="+next, "Referer", s.URL+"/sessions?x=1")
		if got.status != http.StatusSeeOther || got.header.Get("Location") != want {
			t.Errorf("next=%s gave %d to %q, want %q", next, got.status, got.header.Get("Location"), want)
		}
	}
}

func TestThePolicyAllowsNoInlineCode(t *testing.T) {
	t.Parallel()
	policy := newSite(t).get("/").header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "unsafe") {
		t.Errorf("policy = %q", policy)
	}
}

func TestTheDemoReadsNoFileOfTheMachine(t *testing.T) {
	t.Parallel()
	s := newDemoSite(t)
	path := s.write("retry.go", "secret\n")
	s.send(http.MethodPost, "/api/v1/import", "paths="+path).is(t, http.StatusForbidden)
	s.send(http.MethodPost, "/api/v1/settings", "roots="+s.home).is(t, http.StatusForbidden)
	s.get("/api/v1/why?path="+path+":1").is(t, http.StatusForbidden)
}
