package web_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"cce/engine/demo"
)

var tagsAndSpaces = regexp.MustCompile(`(<[^>]*>|\s)+`)

// reads checks that a page, without its markup, holds some texts.
func (s *site) reads(path string, texts ...string) {
	s.t.Helper()
	got := s.get(path)
	got.body = tagsAndSpaces.ReplaceAllString(got.body, " ")
	got.is(s.t, http.StatusOK, texts...)
}

func TestSettingsShowWhatEachExclusionMatches(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	const written = "// Mine\n{}\n"
	path := s.write(".ck3raven/config.json", written)
	notice := s.submit("/settings", "exclude="+url.QueryEscape("billing\n/home/dev/src/client-*\n/srv/lab\ntpyo"))
	s.save(demo.Chat{ID: "a", Project: "client-a", Turns: []demo.Turn{said("one", "two")}})
	s.save(demo.Chat{ID: "b", Project: "client-b", Turns: []demo.Turn{said("three", "four")}})
	// Only this file's content tells its folder.
	const id = "0199a213-81c0-7800-8aa1-bbab2a035a53"
	s.write(".codex/sessions/2026/01/02/rollout-2026-01-02T10-00-00-"+id+".jsonl",
		fmt.Sprintf(`{"timestamp":"2026-01-02T10:00:00Z","type":"session_meta","payload":{"id":%q,"cwd":"/srv/lab/x"}}`+"\n", id)+
			`{"timestamp":"2026-01-02T10:00:01Z","type":"event_msg","payload":{"type":"user_message","message":"five"}}`+"\n")
	s.submit("/sync", "")
	s.reads("/settings",
		"billing matches 1 workspace billing /home/dev/src/billing · 1 session still stored",
		"client-* matches 2 workspaces client-a /home/dev/src/client-a client-b /home/dev/src/client-b",
		"/srv/lab matches 1 workspace x /srv/lab/x", "tpyo matches no workspace")

	s.undo(notice).is(t, http.StatusNoContent)
	if text, err := os.ReadFile(path); string(text) != written {
		t.Errorf("after Undo the settings are %q, %v", text, err)
	}
}

func TestAFailedImportNamesEachFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	good, err := os.ReadFile(s.save(refundChat()))
	must(t, err)
	files := map[string]string{"cut.json": `{"a":`, "other.json": `{"a":1}`, "chats.zip": "PK"}
	for range 2 {
		var body bytes.Buffer
		upload := multipart.NewWriter(&body)
		for name, content := range files {
			file, err := upload.CreateFormFile("files", name)
			must(t, err)
			_, err = file.Write([]byte(content))
			must(t, err)
		}
		must(t, upload.Close())
		message := s.send(http.MethodPost, "/api/v1/import", body.String(), "Content-Type", upload.FormDataContentType()).reply(t).Message
		for _, want := range []string{" cut.json: the JSON is cut short", " other.json: not a chat", " chats.zip: it is a zip archive"} {
			if !strings.Contains(message, want) {
				t.Errorf("%q lacks %q", message, want)
			}
		}
		files["good.jsonl"] = string(good)
	}
	s.send(http.MethodPost, "/api/v1/import", `{"paths":["one.json","two.json"]}`).is(t, http.StatusNotFound, "one.json", "two.json")
}

func TestAFileThatATurnReadsAndEditsCountsAsBoth(t *testing.T) {
	t.Parallel()
	s := newSite(t, demo.Chat{ID: "c", Project: "p", Turns: []demo.Turn{
		{Prompt: "one", Steps: []demo.Step{{Read: "both.go"}, {Edit: "both.go", Old: "a", New: "b"}, {Edit: "edited.go", Old: "c", New: "d"}}},
	}})
	s.reads("/files", "both.go p 1 edit · 1 read", "edited.go p 1 edit · today")
}
