package ingest_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/ingest"
	"cce/engine/result"
)

func names(problems []result.Problem, path, text string) bool {
	return slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Path == path && strings.Contains(p.Message, text) })
}

// wantNamed checks a sync, an idle one and the status. With no text, they must name nothing.
func wantNamed(w *World, path, text string) {
	w.T.Helper()
	first, idle, status := Must(w.Syncer.Sync(w.T.Context())), Must(w.Syncer.Sync(w.T.Context())), Must(w.Status.Get(w.T.Context()))
	for surface, problems := range map[string][]result.Problem{
		"sync": slices.Concat(first.Errors, first.Warnings), "idle sync": slices.Concat(idle.Errors, idle.Warnings), "status": slices.Concat(status.Errors, status.Warnings),
	} {
		if (text == "" && len(problems) > 0) || (text != "" && !names(problems, path, text)) {
			w.T.Errorf("%s has %v, want %q", surface, problems, text)
		}
	}
}

const eventLog = `{"type":"session.start","data":{"sessionId":"s"}}
{"type":"user.message","id":"1","data":{"content":"Add a coupon field"}}
`

func TestFileThatIsNotWholeIsNamedUntilItIs(t *testing.T) {
	t.Parallel()
	nul := strings.Repeat("\x00", 300)
	for kind, file := range map[string]func(w *World) (path, content string){
		"log": func(w *World) (string, string) { return w.LogPath("s"), Opening("s", w.Turns("Add a coupon field")...) },
		"snapshot": func(w *World) (string, string) {
			return w.Storage("shop", "chatSessions", "s.json"), `{"version":3,"sessionId":"s","requests":[{"requestId":"1","message":"Add a coupon field"}]}`
		},
		"transcript": func(w *World) (string, string) {
			return w.Storage("shop", "GitHub.copilot-chat", "transcripts", "s.jsonl"), eventLog
		},
		"CLI": func(w *World) (string, string) {
			return filepath.Join(w.User, ".copilot", "session-state", "s", "events.jsonl"), eventLog
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			path, whole := file(w)
			for _, damage := range []struct{ content, want string }{
				{"", "empty"}, {"\r\n", "empty"}, {nul, "NUL"}, {whole[:30], "cut"}, {whole, ""},
				{whole[:len(whole)-9], "cut"}, {"\ufeff" + whole[:len(whole)-9], "cut"}, {whole + nul, "NUL"}, {"", "empty"}, {whole, ""},
			} {
				t.Logf("%.40q", damage.content)
				w.Write(path, damage.content)
				w.Pass(time.Minute)
				w.Always(func() { wantNamed(w, path, damage.want) })
			}
			w.WantTurns("s", "Add a coupon field")
		})
	}
}

func TestDamagedLineIsNamedByEverySync(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "one")
	w.Sync()
	w.Extend(path, "{\"kind\":2,\"k\n")
	w.Always(func() { wantNamed(w, path, "line 2") })
	w.Save("s", "one")
	w.Always(func() { wantNamed(w, path, "") })
}

func TestSaveInProgressAndUnusedChatRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("unused")
	path := w.Save("s", "one")
	w.Extend(path, `{"kind":1,"k":["customTitle"],`)
	wantNamed(w, path, "")
	w.Pass(time.Minute)
	w.Extend(path, `"v":"Coupons"}`+"\n")
	w.Equal("warnings before the next sync", len(Must(w.Status.Get(t.Context())).Warnings), 0)
	w.Pass(time.Minute)
	wantNamed(w, path, "")
}

func TestImportSaysWhatItCouldNotRead(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	for name, file := range map[string]struct{ content, want string }{
		"cut.jsonl":    {Opening("cut", w.Turns("one")...) + `{"kind":2,"k":["requ`, "cut off"},
		"events.jsonl": {eventLog + `{"type":"user.mess`, "cut off"},
		"zeroed.jsonl": {"\x00\x00\x00", "NUL"},
		"empty.jsonl":  {"", "empty"},
		"empty.json":   {"", "empty"},
		"unused.jsonl": {Opening("unused"), "no turn"},
		"entries.json": {`{"version":1,"entries":[]}`, "no turn"},
		"other.json":   {`{"sessionId":"n","messages":[{"text":"Hello"}]}`, "not a chat"},
		"other.jsonl":  {`{"type":"human","text":"Hello"}` + "\n", "no turn"},
	} {
		path := filepath.Join(w.User, "saved", name)
		w.Write(path, file.content)
		for range 2 {
			if report := Must(w.Importer.Import(t.Context(), []string{path}, false)); !names(slices.Concat(report.Errors, report.Warnings), path, file.want) {
				t.Errorf("import of %s: %v, %v; want %q", name, report.Errors, report.Warnings, file.want)
			}
		}
	}
	w.WantSessions("cut", "s")
	upload := ingest.Upload{Name: "blank.jsonl", Content: strings.NewReader("")}
	if _, message := Must(w.Importer.ImportUploads(t.Context(), []ingest.Upload{upload})).Summary(); !strings.Contains(message, "blank.jsonl: the file is empty") {
		t.Errorf("an upload's reply is %q", message)
	}
}
