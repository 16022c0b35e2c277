package web_test

import (
	"net/http"
	"testing"

	"cce/engine/demo"
)

func TestOutcomesAreUnderThePromptAndRecapsAtHand(t *testing.T) {
	t.Parallel()
	chat := refundChat()
	chat.Turns = []demo.Turn{{Prompt: "Speed up refunds *tag: perf* *tag: queue*", Steps: []demo.Step{
		{Say: "Let me look."}, {Edit: "poll.go", Old: "a\n", New: "b\n"}, {Run: "go test", Exit: 1}, {Run: "go test", Output: "ok"},
		{Say: "Done! I've made the <queue> push."},
	}}}
	s := newSite(t, chat)
	s.submit("/bookmark", "session=refunds&turn=1")
	s.get("/").is(t, http.StatusOK, "Made the &lt;queue&gt; push.", `data-copy-from="/recap/markdown"`)
	s.submit("/windows/past", "name=Refunds&workspace=all&from=9h")
	for _, path := range []string{"/", "/windows/last", "/moments", "/bookmarks", "/search?q=refunds"} {
		s.get(path).is(t, http.StatusOK, "Made the &lt;queue&gt; push.", "poll.go", "failed, then passed")
	}
	s.get("/api/v1/moments").is(t, http.StatusOK, `"total":1`, `"tags":["perf","queue"]`, `"added":1,"removed":1`)
	s.get("/?branch=fix").is(t, http.StatusOK, `data-copy-from="/recap/markdown?branch=fix"`)
	s.get("/windows/last").is(t, http.StatusOK, `data-copy-from="/recap/markdown?window=`)
	s.get("/recap/markdown?window=last").is(t, http.StatusOK, "## Refunds", `- Made the \<queue> push.`)
	s.get("/recap?since=1d").is(t, http.StatusOK, "<li>Made the &lt;queue&gt; push.</li>")
	s.get("/recap?since=soonish").is(t, http.StatusOK, "Cannot read since")

	s.submit("/sessions/hide", "all=true")
	s.get("/recap/markdown?since=1d").is(t, http.StatusOK, "No chats.")
}
