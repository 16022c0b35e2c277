package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestUsageIsDownloadedAndAWrongRangeIsMendedOnItsPage(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	got := s.get("/usage.csv?by=session&from=2020")
	got.is(t, http.StatusOK, "\ufeffsession,title,agent,project,turns")
	if name := got.header.Get("Content-Disposition"); name != "attachment; filename=usage-by-session-from-2020-01-01.csv" {
		t.Errorf("the file is %q", name)
	}
	s.get("/usage?from=2026-03-02&to=2026-03-01").is(t, http.StatusOK, "is after the last", `name="from" value="2026-03-02"`)
	s.get("/api/v1/usage?by=week").is(t, http.StatusBadRequest, "month, day")
}

func TestSavedPricesCanBeUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	notice := s.submit("/usage/prices", "text="+url.QueryEscape("model,input,output\r\n<b>mine,1,2\r\n"))
	s.get("/usage/prices").is(t, http.StatusOK, "&lt;b&gt;mine,1,2")
	s.send(http.MethodPost, "/api/v1/usage/prices", "text=mine,1,2").is(t, http.StatusBadRequest, "no line is a header")
	s.undo(notice)
	if prices := s.data("/usage/prices"); strings.Contains(prices, "mine") {
		t.Errorf("after the undo, the prices are %.300s", prices)
	}
}
