package hook_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/hook"
	"cce/engine/result"
	"cce/engine/source/protocol"
)

func TestEachAgentIsHeardAndAnsweredInItsOwnProtocol(t *testing.T) {
	t.Parallel()
	const (
		specific = `"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"Use SQLite."}`
		usual    = `"session_id":"s","cwd":"/shop"`
	)
	for _, c := range []struct{ agent, argument, stdin, queued, answer string }{
		{"", "SessionStart", `{"sessionId":"s","cwd":"/shop"}`, chat.SessionStart, `{"additionalContext":"Use SQLite.",` + specific + `}`},
		{"claude-code", "SessionStart", `{"hook_event_name":"SessionStart",` + usual + `}`, chat.SessionStart, `{` + specific + `}`},
		{"claude-code", "Stop", `{"hook_event_name":"SessionEnd",` + usual + `}`, chat.Stop, ""},
		// Cursor and Copilot run Claude Code's hooks beside their own.
		{"claude-code", "SessionStart", `{"hook_event_name":"sessionStart","cursor_version":"3.2",` + usual + `}`, "", ""},
		{"claude-code", "SessionStart", `{"hook_event_name":"SessionStart","timestamp":"2026-01-01T00:00:00Z",` + usual + `}`, "", ""},
		{"codex", "SessionStart", `{"transcript_path":null,` + usual + `}`, chat.SessionStart, `{` + specific + `}`},
		{"gemini", "SessionStart", `{"hook_event_name":"SessionStart",` + usual + `}`, chat.SessionStart, `{` + specific + `}`},
		{"gemini", "", `{"hook_event_name":"AfterAgent",` + usual + `}`, chat.Stop, ""},
		{"gemini", "", `{"hook_event_name":"PreCompress",` + usual + `}`, chat.PreCompact, ""},
		{"opencode", "SessionStart", `{` + usual + `}`, chat.SessionStart, `{` + specific + `}`},
		{
			"cursor", "SessionStart", `{"hook_event_name":"sessionStart","conversation_id":"s","workspace_roots":["/c:/shop"]}`,
			chat.SessionStart, `{"additional_context":"Use SQLite."}`,
		},
		{"cursor", "Stop", `{"hook_event_name":"sessionEnd","conversation_id":"s","workspace_roots":["/shop"]}`, chat.Stop, ""},
		{
			"cline", "SessionStart", `{"hookName":"TaskStart","taskId":"s","workspaceRoots":["/shop"]}`,
			chat.SessionStart, `{"cancel":false,"contextModification":"Use SQLite."}`,
		},
		{
			"cline", "Stop", `{"hookName":"agent_end","taskId":"c","sessionContext":{"rootSessionId":"s"},"workspaceRoots":["/shop"]}`,
			chat.Stop, "",
		},
	} {
		t.Run(c.agent+" "+c.queued, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			briefings := result.Briefings{ByFolder: map[string]string{"/shop": "Use SQLite.", "c:/shop": "Use SQLite."}}
			w.OK(w.Journal.Knowledge().Write(result.BriefingsFile, Must(json.Marshal(briefings))))
			var out strings.Builder
			synced := false
			w.OK(hook.Run(t.Context(), hook.Call{
				Home: w.HomeDir, Protocol: protocol.Of(c.agent), Event: c.argument, Dir: "/elsewhere",
				Stdin: strings.NewReader(c.stdin), Stdout: &out, StartSync: func() error { synced = true; return nil },
			}))
			queued := Each(Must(w.Journal.HookQueue.Backlog(t.Context())).Events, func(e chat.HookEvent) string {
				w.Holds("the event", e.Session+" "+e.Folder, "s ", "/shop")
				return e.Event
			})
			w.Equal("the queue", strings.Join(queued, ","), c.queued)
			w.Equal("the answer", strings.TrimSpace(out.String()), c.answer)
			w.Equal("a sync", synced, c.queued == chat.Stop)
		})
	}
}
