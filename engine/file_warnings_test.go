package engine_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/ingest"
	"cce/engine/result"
)

func names(problems []result.Problem, path, text string) bool {
	return slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Path == path && strings.Contains(p.Message, text) })
}

// wantNamed checks a sync, an idle one and the status. With no text, they must name nothing.
func (w *world) wantNamed(path, text string) {
	w.t.Helper()
	first, idle, status := must(w.Syncer.Sync(w.t.Context())), must(w.Syncer.Sync(w.t.Context())), must(w.Status.Get(w.t.Context()))
	for surface, problems := range map[string][]result.Problem{
		"sync": slices.Concat(first.Errors, first.Warnings), "idle sync": slices.Concat(idle.Errors, idle.Warnings), "status": slices.Concat(status.Errors, status.Warnings),
	} {
		if (text == "" && len(problems) > 0) || (text != "" && !names(problems, path, text)) {
			w.t.Errorf("%s has %v, want %q", surface, problems, text)
		}
	}
}

const eventLog = `{"type":"session.start","data":{"sessionId":"s"}}
{"type":"user.message","id":"1","data":{"content":"Add a coupon field"}}
`

func TestFileThatIsNotWholeIsNamedUntilItIs(t *testing.T) {
	t.Parallel()
	nul := strings.Repeat("\x00", 300)
	for kind, file := range map[string]func(w *world) (path, content string){
		"log": func(w *world) (string, string) { return w.log("s"), opening("s", w.turns("Add a coupon field")...) },
		"snapshot": func(w *world) (string, string) {
			return w.storage("shop", "chatSessions", "s.json"), `{"version":3,"sessionId":"s","requests":[{"requestId":"1","message":"Add a coupon field"}]}`
		},
		"transcript": func(w *world) (string, string) {
			return w.storage("shop", "GitHub.copilot-chat", "transcripts", "s.jsonl"), eventLog
		},
		"CLI": func(w *world) (string, string) {
			return filepath.Join(w.user, ".copilot", "session-state", "s", "events.jsonl"), eventLog
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			path, whole := file(w)
			for _, damage := range []struct{ content, want string }{
				{"", "empty"}, {"\r\n", "empty"}, {nul, "NUL"}, {whole[:30], "cut"}, {whole, ""},
				{whole[:len(whole)-9], "cut"}, {"\ufeff" + whole[:len(whole)-9], "cut"}, {whole + nul, "NUL"}, {"", "empty"}, {whole, ""},
			} {
				t.Logf("%.40q", damage.content)
				w.write(path, damage.content)
				w.pass(time.Minute)
				w.always(func() { w.wantNamed(path, damage.want) })
			}
			w.wantTurns("s", "Add a coupon field")
		})
	}
}

func TestDamagedLineIsNamedByEverySync(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "one")
	w.sync()
	w.extend(path, "{\"kind\":2,\"k\n")
	w.always(func() { w.wantNamed(path, "line 2") })
	w.save("s", "one")
	w.always(func() { w.wantNamed(path, "") })
}

func TestSaveInProgressAndUnusedChatRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("unused")
	path := w.save("s", "one")
	w.extend(path, `{"kind":1,"k":["customTitle"],`)
	w.wantNamed(path, "")
	w.pass(time.Minute)
	w.extend(path, `"v":"Coupons"}`+"\n")
	w.equal("warnings before the next sync", len(must(w.Status.Get(t.Context())).Warnings), 0)
	w.pass(time.Minute)
	w.wantNamed(path, "")
}

func TestImportSaysWhatItCouldNotRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, file := range map[string]struct{ content, want string }{
		"cut.jsonl":    {opening("cut", w.turns("one")...) + `{"kind":2,"k":["requ`, "cut off"},
		"events.jsonl": {eventLog + `{"type":"user.mess`, "cut off"},
		"zeroed.jsonl": {"\x00\x00\x00", "NUL"},
		"empty.jsonl":  {"", "empty"},
		"empty.json":   {"", "empty"},
		"unused.jsonl": {opening("unused"), "no turn"},
		"entries.json": {`{"version":1,"entries":[]}`, "no turn"},
		"other.json":   {`{"sessionId":"n","messages":[{"text":"Hello"}]}`, "not a chat"},
		"other.jsonl":  {`{"type":"human","text":"Hello"}` + "\n", "no turn"},
	} {
		path := filepath.Join(w.user, "saved", name)
		w.write(path, file.content)
		for range 2 {
			if report := must(w.Importer.Import(t.Context(), []string{path}, false)); !names(slices.Concat(report.Errors, report.Warnings), path, file.want) {
				t.Errorf("import of %s: %v, %v; want %q", name, report.Errors, report.Warnings, file.want)
			}
		}
	}
	w.wantSessions("cut", "s")
	upload := ingest.Upload{Name: "blank.jsonl", Content: strings.NewReader("")}
	if _, message := must(w.Importer.ImportUploads(t.Context(), []ingest.Upload{upload})).Summary(); !strings.Contains(message, "blank.jsonl: the file is empty") {
		t.Errorf("an upload's reply is %q", message)
	}
}
