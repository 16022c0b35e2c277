package source_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/query"
	"cce/engine/source"
)

// sample is a sound file of an agent's.
type sample struct {
	// path is where the agent keeps it, under the user's home.
	path, text string
	// unknown is a record of a kind that a later release of the agent might write. Only a log has one.
	unknown string
}

func samples(t *testing.T) map[string][]sample {
	fixture := func(name string) string {
		text, err := os.ReadFile(filepath.Join("..", "..", "testdata", "formats", name))
		check(t, err)
		return string(text)
	}
	const storage = ".config/Code/User/workspaceStorage/w/"
	const event = `{"type":"future.thing","data":{"size":1},"id":"future"}`
	const log = `{"kind":0,"v":{"version":3,"sessionId":"s","creationDate":1770000000000,"requests":[]}}
{"kind":2,"k":["requests"],"v":[{"requestId":"a","timestamp":1770000001000,"message":{"text":"Why?"},"response":[]}]}
{"kind":2,"k":["requests",0,"response"],"v":[{"value":"Because."}]}
{"kind":1,"k":["requests",0,"modelState"],"v":{"value":1}}
{"kind":2,"k":["requests"],"v":[{"requestId":"b","timestamp":1770000002000,"message":{"text":"How?"},"response":[{"value":"So."}]}]}
`
	return map[string][]sample{
		"copilot": {
			{storage + "chatSessions/s.jsonl", log, `{"kind":1,"k":["futureThing"],"v":{"size":1}}`},
			{storage + "chatSessions/s.json", fixture("v3.json"), ""},
			{storage + "GitHub.copilot-chat/transcripts/s.jsonl", fixture("transcript.jsonl"), event},
			{storage + "GitHub.copilot-chat/debug-logs/s/main.jsonl", fixture("debug-log.jsonl"), `{"ts":1,"sid":"s","type":"future"}`},
		},
		"copilot-cli": {{".copilot/session-state/s/events.jsonl", fixture("cli.jsonl"), event}},
		"codex": {{
			".codex/sessions/2026/03/10/rollout-2026-03-10T12-00-00-s.jsonl", fixture("codex.jsonl"),
			`{"timestamp":"2026-03-10T12:00:00.000Z","type":"future_thing","payload":{"type":"future"}}`,
		}},
		"claude-code": {{".claude/projects/-shop/s.jsonl", fixture("claude-code.jsonl"), `{"type":"future","uuid":"future"}`}},
		"gemini": {
			{".gemini/tmp/shop/chats/session-1.jsonl", fixture("gemini.jsonl"), `{"$future":{"size":1}}`},
			{".gemini/tmp/shop/chats/session-1.json", fixture("gemini.json"), ""},
		},
		"cursor": {{
			".cursor/projects/src-app/agent-transcripts/s/s.jsonl", fixture("cursor-transcript.jsonl"), `{"type":"future_thing"}`,
		}},
		"cline": {
			{".cline/data/tasks/s/ui_messages.json", fixture("cline.json"), ""},
			{".cline/data/sessions/s/s.messages.json", fixture("cline-sdk.json"), ""},
		},
		"roo": {{".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/s/ui_messages.json", fixture("roo.json"), ""}},
		"ck3raven": {{
			"app/.ck3raven/chats/2026-02-01/session_ck3raven-20260201-0a1b2c3d.jsonl", fixture("ck3raven.jsonl"),
			`{"schema_version":1,"event_id":"future","event_type":"future_thing"}`,
		}},
	}
}

func TestEveryAgentConforms(t *testing.T) {
	t.Parallel()
	for _, agent := range source.Agents() {
		own := samples(t)[agent.Info().ID]
		if len(own)+len(storeSamples[agent.Info().ID]) == 0 {
			t.Errorf("the agent %s has no sample", agent.Info().ID)
		}
		for _, s := range own {
			t.Run(agent.Info().ID+"/"+filepath.Base(s.path), func(t *testing.T) {
				t.Parallel()
				if _, own := agent.Formats()[read(t, s.text).Format]; !own {
					t.Error("it is read as a format that the agent does not describe")
				}
				conform(t, s)
			})
		}
	}
}

func TestNoTwoAgentsClaimOneName(t *testing.T) {
	t.Parallel()
	owners := map[string]string{}
	for _, agent := range source.Agents() {
		names := []string{"id " + agent.Info().ID}
		for format := range agent.Formats() {
			names = append(names, "format "+string(format))
		}
		for _, parser := range agent.Parsers() {
			names = append(names, parser.Keys...)
		}
		for _, name := range names {
			if owners[name] != "" {
				t.Errorf("%s is claimed by %s and by %s", name, owners[name], agent.Info().ID)
			}
			owners[name] = agent.Info().ID
		}
	}
}

// conform checks what has to hold for every file of every agent.
func conform(t *testing.T, s sample) {
	t.Helper()
	first := read(t, s.text)
	if len(first.Turns) == 0 || !reflect.DeepEqual(first, read(t, s.text)) {
		t.Fatalf("it has no turns, or a second reading differs from %+v", first)
	}
	whole := newMachine(t)
	whole.save(s.path, s.text)
	want := whole.turns()
	if len(want) == 0 {
		t.Fatal("a sync stored no turn")
	}
	if changed := whole.save(s.path, s.text); changed > 0 || !slices.Equal(whole.turns(), want) {
		t.Errorf("reading it twice changed %d sessions, to %q", changed, whole.turns())
	}

	// Every piece but the last ends within a record.
	grown, pieces := newMachine(t), 7
	for i := 1; i <= pieces; i++ {
		grown.save(s.path, s.text[:len(s.text)*i/pieces])
	}
	if got := grown.turns(); !slices.Equal(got, want) {
		t.Errorf("grown in pieces it gives %q\nwant %q", got, want)
	}
	if s.unknown == "" {
		return
	}
	opening, rest, _ := strings.Cut(s.text, "\n")
	for name, text := range map[string]string{
		"a torn tail":     s.text + s.unknown[:len(s.unknown)/2],
		"unknown records": opening + "\n" + s.unknown + "\n" + rest + s.unknown + "\n",
	} {
		m := newMachine(t)
		m.save(s.path, text)
		if got := m.turns(); !slices.Equal(got, want) {
			t.Errorf("with %s it gives %q\nwant %q", name, got, want)
		}
	}
}

func read(t *testing.T, text string) chat.Reading {
	t.Helper()
	reading, err := source.Read(strings.NewReader(text), source.Options{})
	check(t, err)
	return reading
}

// machine is a real engine over a user's home, in which an editor has the folder app open.
type machine struct {
	*engine.Engine
	t    *testing.T
	user string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	user := t.TempDir()
	env := discover.Env{OS: "linux", Top: user, Getenv: func(name string) string { return map[string]string{"HOME": user}[name] }}
	opened, err := engine.Open(t.Context(), home.Config{Home: filepath.Join(user, "cce"), Dir: user, Env: env})
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	m := machine{opened, t, user}
	folder := strings.TrimPrefix(filepath.ToSlash(user), "/") + "/app"
	m.save(".config/Code/User/workspaceStorage/w/workspace.json", `{"folder":"file:///`+folder+`"}`)
	return m
}

// save writes a file, syncs, and counts the sessions that changed.
func (m machine) save(name, text string) int {
	m.t.Helper()
	path := filepath.Join(m.user, name)
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(m.t, os.WriteFile(path, []byte(text), 0o600))
	// A sync waits for a torn file that was only just written.
	check(m.t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	report, err := m.Syncer.Sync(m.t.Context())
	check(m.t, err)
	return len(report.Sessions)
}

// turns returns the id, prompt and answer of each stored turn.
func (m machine) turns() (turns []string) {
	m.t.Helper()
	list, err := m.Sessions.List(m.t.Context(), query.SessionFilter{}, query.Page{})
	check(m.t, err)
	for _, listed := range list.Sessions {
		session, err := m.Sessions.Show(m.t.Context(), listed.ID)
		check(m.t, err)
		for _, turn := range session.Session.AllTurns() {
			turns = append(turns, turn.ID+": "+turn.Prompt+" → "+turn.Answer)
		}
	}
	return turns
}
