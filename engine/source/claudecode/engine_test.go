package claudecode_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	"cce/engine/discover"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/ingest"
	"cce/engine/source"
	"cce/engine/usage"
)

// withSubagents writes a session whose subagent has one of its own, which edits a file.
func withSubagents(w *World, folder, prompt, task string) (logs []*script) {
	s := newScript(sessionID, folder)
	s.now = w.Pass(time.Second)
	s.note(Obj{"type": "queue-operation", "operation": "enqueue", "content": prompt})
	s.user(prompt)
	outer := s.delegate("outer", task)
	s.answer("Done")
	s.note(Obj{"type": "last-prompt", "lastPrompt": prompt[:len(prompt)-4] + "…"})
	s.note(Obj{"type": "ai-title", "aiTitle": "About " + task})
	inner := outer.delegate("inner", "Deeper: "+task)
	outer.answer("Outer report")
	edit := Obj{"file_path": filepath.Join(folder, "tax.go"), "old_string": "rate = 1", "new_string": "rate = quokkaRate"}
	inner.call("Edit", edit, "", Obj{})
	logs = []*script{s, outer, inner}
	for _, log := range logs {
		log.save(w)
	}
	return logs
}

const nested = "Ask outer [Ask inner [Edited `tax.go`; rate = quokkaRate]; Outer report]; Done"

func TestASessionOutlivesTheCleanUpWithItsSubagents(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	logs := withSubagents(w, shop, "Change the rate", "the rate")
	compaction := logs[0].child("acompact-1")
	compaction.turn("Sum up")
	compaction.save(w)
	w.Write(inProject(w, sessionID, "subagents", "agent-outer.meta.json"), `{"agentType":"Explore"}`)
	w.Write(inProject(w, sessionID, "subagents", "workflows", "w", "journal.jsonl"), "not a chat")
	w.OK(os.Rename(logs[2].save(w), inProject(w, sessionID, "subagents", "workflows", "w", "agent-inner.jsonl")))
	w.OK(os.Rename(logs[1].save(w), inProject(w, "agent-outer.jsonl")))
	w.Sync()
	w.OK(os.RemoveAll(filepath.Join(w.User, ".claude")))
	w.Sync()
	w.Always(func() {
		w.WantProject("shop", sessionID)
		session := w.Show(sessionID)
		w.Equal("session", []any{session.Agent, session.Title, session.Branch, session.ArchiveOnly, *session.Usage.OutputTokens},
			[]any{"claude-code", "About the rate", "main", true, int64(50)})
		w.Equal("parts", outline(session.Turns[0].Parts), nested)
	})
}

func TestTagsWindowsWhyAndExport(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("Tax")
	folder := w.ProjectDir("shop")
	file := w.Write(filepath.Join(folder, "tax.go"), "rate = quokkaRate\n")
	withSubagents(w, folder, "Change the rate *tag: tax* today", "the rate")
	w.Pass(time.Minute)
	w.Sync()
	w.CloseWindow()
	w.WantMembers(window, w.Show(sessionID).Turns[0].ID)
	w.Equal("tags", w.Show(sessionID).Turns[0].Tags, []string{"tax"})
	w.Holds("why", Line(Must(w.Files.Why(t.Context(), file+":1"))), sessionID)
	w.Holds("export", w.ExportText(exporter.Request{Session: sessionID, Format: "md"}), "quokkaRate", "Change the rate", "Done")
}

func TestPrivateTextIsStoredInNoCopy(t *testing.T) {
	t.Parallel()
	for _, prompt := range []string{"Log in with <private>swordfish7</private>", "Log in with <private>swordfish7"} {
		w := New(t, nil)
		logs := withSubagents(w, shop, prompt, "login swordfish7")
		w.Sync()
		logs[1].answer("I used swordfish7 again")
		logs[1].save(w)
		w.Sync()
		w.WantTurns(sessionID, "Log in with [REDACTED]")
		w.WantNowhere("swordf")
	}
}

func TestAnExcludedFoldersSessionIsStoredInNoFile(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(filepath.Join(w.HomeDir, "config.json"), `{"exclude":["/home/dev/vault"]}`)
	s := withSubagents(w, shop, "Change the rate", "the rate")[0]
	s.common["cwd"] = "/home/dev/vault/keys"
	s.turn("And here")
	w.OK(os.Chtimes(s.save(w), time.Time{}, time.Now().Add(-time.Hour)))
	w.Sync()
	w.WantSessions()
	w.WantNowhere("quokkaRate")
}

func TestForgetTakesTheSubagentsToo(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	logs := withSubagents(w, shop, "Change the rate", "the rate")
	w.Sync()
	Must(w.Forget.Session(t.Context(), sessionID, true))
	logs[2].answer("quokkaRate is set")
	logs[2].save(w)
	w.Sync()
	w.WantSessions()
	w.WantNowhere("quokkaRate")
}

func TestAForkIsItsOwnSessionAndItsCopiesCountOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	original := withSubagents(w, shop, "Change the rate", "the rate")[0]
	fork := newScript(forkID, shop)
	fork.lines, fork.last, fork.now = slices.Clone(original.lines), original.last, original.now
	fork.save(w)
	w.Sync()
	fork.turn("Only in the fork")
	original.now = original.now.Add(time.Hour)
	original.turn("Only in the original")
	fork.save(w)
	original.save(w)
	w.Sync()
	w.Always(func() {
		w.WantTurns(forkID, "Change the rate", "Only in the fork")
		w.WantTurns(sessionID, "Change the rate", "Only in the original")
		w.Equal("tokens", *Must(w.Usage.Report(t.Context(), usage.Request{})).Total.OutputTokens, int64(70))
	})
}

func TestAGrowingSessionStaysInTheFolderThatItBeganIn(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	s := newScript(sessionID, shop)
	kept := s.turn("one")
	s.turn("two")
	s.save(w)
	w.Sync()
	s.common["cwd"], s.last = shop+"/web", kept
	s.turn("three")
	s.save(w)
	w.Sync()
	w.WantProject("shop", sessionID)
	w.WantTurns(sessionID, "one", "three")
	w.Equal("superseded", Prompts(w.Show(sessionID).Superseded), []string{"two"})
}

func TestImports(t *testing.T) {
	t.Parallel()
	from := New(t, nil)
	logs := withSubagents(from, shop, "Change the rate", "the rate")
	for name, bring := range map[string]func(w *World){
		"a folder": func(w *World) { w.ImportTwice(filepath.Join(from.User, ".claude")) },
		"renamed": func(w *World) {
			for i, log := range slices.Backward(logs) {
				w.ImportTwice(w.Write(filepath.Join(w.User, strings.Repeat("x", i+1)+".txt"), log.lines...))
			}
		},
		"uploaded": func(w *World) {
			for _, log := range logs {
				upload := ingest.Upload{Name: log.prefix, Content: strings.NewReader(log.String()), Size: int64(len(log.String()))}
				Must(w.Importer.ImportUploads(t.Context(), []ingest.Upload{upload}))
			}
		},
	} {
		w := New(t, nil)
		bring(w)
		w.WantProject("shop", sessionID)
		w.Equal(name, outline(w.Show(sessionID).Turns[0].Parts), nested)
	}
}

func TestDamageIsNamedAndCostsOnlyItself(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	s := newScript(sessionID, shop)
	s.turn("one")
	s.lines = append(s.lines, "{\"type\":\"user\",]\n", `{"type":"user","uuid":7,"message":[],"toolUseResult":[1]}`+"\n")
	s.turn("two")
	s.save(w)
	w.Write(inProject(w, forkID+".jsonl"), "\x01 garbage\n")
	report := Must(w.Syncer.Sync(t.Context()))
	w.Holds("report", Line(report), forkID+".jsonl", sessionID+".jsonl", "line 3")
	w.WantTurns(sessionID, "one", "two")
}

func TestTheDesktopAppsSessionHasItsTitleAndFolder(t *testing.T) {
	t.Parallel()
	for _, exclude := range []string{"", "/home/dev/vault"} {
		w := New(t, nil)
		s := newScript(sessionID, "/sessions/brave-otter")
		s.turn("Sort my quokkas")
		dir := filepath.Join(w.User, ".config", "Claude", "local-agent-mode-sessions", "org", "account", "local_"+forkID)
		w.Write(filepath.Join(dir, ".claude", "projects", "-sessions-brave-otter", sessionID+".jsonl"), s.lines...)
		w.Write(dir+".json", Line(Obj{
			"cliSessionId": sessionID, "title": "Sorting", "emailAddress": "login@example.com",
			"userSelectedFolders": []string{shop, "/home/dev/vault"},
		}))
		w.Write(filepath.Join(w.HomeDir, "config.json"), Line(Obj{"exclude": strings.Fields(exclude)}))
		w.Sync()
		w.WantNowhere("login@example.com")
		if exclude != "" {
			w.WantNowhere("quokkas")
			w.WantNowhere("Sorting")
			continue
		}
		w.WantProject("shop", sessionID)
		w.Equal("title", w.Show(sessionID).Title, "Sorting")
	}
}

func TestLogsAreFoundOnEverySystem(t *testing.T) {
	t.Parallel()
	const desktop = "/Claude/local-agent-mode-sessions/org/account/local_1/.claude"
	for _, c := range [][3]string{
		{"linux", "HOME", ".claude"}, {"darwin", "HOME", ".claude"}, {"windows", "USERPROFILE", ".claude"},
		{"linux", "CLAUDE_CONFIG_DIR", "."}, {"linux", "", "mnt/c/Users/dev/.claude"},
		{"linux", "", "mnt/c/Users/dev/AppData/Roaming" + desktop},
		{"darwin", "HOME", "Library/Application Support" + desktop}, {"windows", "APPDATA", desktop},
		{"windows", "LOCALAPPDATA", "Packages/Claude_x/LocalCache/Roaming" + desktop},
	} {
		top := t.TempDir()
		path := (&World{T: t}).Write(filepath.Join(top, c[2], "projects", "C--shop", sessionID+".jsonl"))
		env := discover.Env{OS: c[0], Top: top, Getenv: func(name string) string { return map[string]string{c[1]: top}[name] }}
		scan := source.Scan(discover.NewScanner(env), source.Search{Excludes: func(chat.Workspace) bool { return false }})
		equal(t, strings.Join(c[:], " "), Each(scan.Files, func(f discover.File) string { return f.Path }), []string{path})
		equal(t, "watched", slices.Contains(scan.Folders, filepath.Dir(path)), true)
	}
}
