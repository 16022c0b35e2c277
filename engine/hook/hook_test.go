package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/hook"
	"cce/engine/source/protocol"
)

// run returns what one hook queued in a new home, and whether it started a sync.
func run(t *testing.T, named, stdin string) (queue string, synced bool, err error) {
	t.Helper()
	home := t.TempDir()
	var out strings.Builder
	err = hook.Run(t.Context(), hook.Call{
		Home: home, Protocol: protocol.Of(""), Event: named, Dir: "/work", Stdin: strings.NewReader(stdin), Stdout: &out,
		StartSync: func() error { synced = true; return nil },
	})
	if out.Len() > 0 {
		t.Errorf("with nothing to tell, the hook printed %s", &out)
	}
	text, _ := os.ReadFile(filepath.Join(home, "journals", "hook-queue.jsonl"))
	return string(text), synced, err
}

func TestAHookTakesBothSpellings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ stdin, named, want string }{
		{`{"hook_event_name":"SessionStart","session_id":"s","source":"new"}`, "", "SessionStart"},
		{"\ufeff" + `{"hookEventName":"userPromptSubmitted","sessionId":"s","prompt":"<private>hunter2</private>"}`, "", "UserPromptSubmit"},
		{`{"sessionId":"s","timestamp":1,"toolName":"bash","toolResult":{"a":"hunter2"}}`, "postToolUse", "PostToolUse"},
		{`{"sessionId":"s","source":"resume","initialPrompt":"hi"}`, "sessionStart", "SessionStart"},
		{`{"sessionId":"s","trigger":"auto"}`, "PreCompact", "PreCompact"},
		{`{"sessionId":"s"}`, "agentStop", "Stop"},
	} {
		queue, synced, err := run(t, c.named, c.stdin)
		for _, piece := range []string{fmt.Sprintf(`"event":%q`, c.want), `"session_id":"s"`, `"/work"`} {
			if !strings.Contains(queue, piece) {
				t.Errorf("%s queued %q, which lacks %s", c.stdin, queue, piece)
			}
		}
		if err != nil || strings.Contains(queue, "hunter2") || synced != (c.want == "Stop") {
			t.Errorf("%s queued %q, and started a sync: %t, %v", c.stdin, queue, synced, err)
		}
	}
}

func TestBadInputIsNeitherQueuedNorQuoted(t *testing.T) {
	t.Parallel()
	for stdin, want := range map[string]string{
		"":                     "no JSON object",
		`{"prompt":"hunter2`:   "no JSON object",
		`{"prompt": hunter2 }`: "no JSON object",
		`{"session_id":"s"}`:   "names no event",
		`{"hook_event_name":"Stop","session_id":"` + strings.Repeat("hunter2", 2000) + `"}`: "longer than the limit",
	} {
		queue, synced, err := run(t, "", stdin)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || queue != "" || synced {
			t.Errorf("%.60q queued %q and gave %v, want %q", stdin, queue, err, want)
		}
	}
}
