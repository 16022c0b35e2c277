package web_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestSecretsAreListedDismissedAndRedacted(t *testing.T) {
	t.Parallel()
	const password = "Tr0ub4dor-k7q"
	leaky := refundChat()
	leaky.Turns = append(leaky.Turns, said("Log in with DB_PASSWORD="+password, "Done."))
	s := newSite(t, leaky)
	listed, err := s.engine.Credentials.List(t.Context())
	must(t, err)
	id := "id=" + listed.Findings[0].ID
	page := s.get("/secrets")
	page.is(t, http.StatusOK, "To rotate · 1", "DB_PASSWORD", `href="/sessions/refunds?turn=`)
	if strings.Contains(page.body+s.data("/secrets"), password) {
		t.Error("the value is shown")
	}

	notice := s.submit("/secrets/dismiss", id+"&reason=rotated")
	s.get("/secrets").is(t, http.StatusOK, "No credentials to rotate", "Dismissed · 1")
	s.undo(notice)
	s.get("/secrets").is(t, http.StatusOK, "To rotate · 1")

	s.send(http.MethodPost, "/api/v1/secrets/redact", id).is(t, http.StatusBadRequest, "cannot be undone")
	if s.submit("/secrets/redact", id+"&yes=true") != "" {
		t.Error("a redaction offers Undo")
	}
	s.get("/secrets").is(t, http.StatusOK, "1 secret redacted")
	s.get("/api/v1/sessions/refunds").is(t, http.StatusOK, "DB_PASSWORD=[REDACTED]")
}

func TestThePageOfAScrubRemovesWhatItLists(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.get("/sources/scrub").is(t, http.StatusOK, "Nothing to remove")
	s.send(http.MethodPost, "/api/v1/settings", `{"exclude":["`+refundChat().Project+`"]}`).is(t, http.StatusOK)
	s.get("/settings").is(t, http.StatusOK, `href="/sources/scrub"`)
	s.get("/sources/scrub").is(t, http.StatusOK, "The whole session", `name="sessions" value="refunds"`)
	s.submit("/scrub", "yes=true&sessions=refunds")
	s.get("/sources/scrub").is(t, http.StatusOK, "Nothing to remove")
}
