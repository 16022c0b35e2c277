package gemini_test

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
	"cce/engine/source"
)

const logName = "session-2026-03-01T10-00-33333333.jsonl"

// withSubagent writes a session whose subagent edits a file that it names by a relative path.
func withSubagent(w *World, folder, prompt, task string) (s, child *script) {
	s, child = newScript(sessionID, folder), newScript(childID, folder)
	s.now = w.Pass(time.Second)
	s.say("user", []Obj{{"text": prompt}})
	child.now = s.now.Add(time.Second)
	s.call("invoke_agent", Obj{"agent_name": "generalist", "prompt": task}, "Report", Obj{"agentId": childID})
	s.say("gemini", "Done")
	s.note(Obj{"$set": Obj{"summary": "About " + task, "messages": s.messages}})
	child.say("user", task)
	child.call("replace", Obj{"file_path": "tax.go", "old_string": "rate = 1", "new_string": "rate = quokkaRate"}, "")
	w.Write(inProject(w, "shop", ".project_root"), folder+"\n")
	w.Write(inProject(w, "shop", "chats", logName), s.lines...)
	w.Write(inProject(w, "shop", "chats", sessionID, childID+".jsonl"), child.lines...)
	return s, child
}

func TestTagsWindowsWhyExportAndImport(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window, folder := w.StartWindow("Tax"), w.ProjectDir("shop")
	file := w.Write(filepath.Join(folder, "tax.go"), "rate = quokkaRate\n")
	withSubagent(w, folder, "Change the rate *tag: tax*", "the rate")
	w.Pass(time.Minute)
	w.Sync()
	w.CloseWindow()
	w.WantMembers(window, w.Show(sessionID).Turns[0].ID)
	other := New(t, nil)
	other.ImportTwice(filepath.Join(w.User, ".gemini"))
	w.OK(os.RemoveAll(filepath.Join(w.User, ".gemini")))
	for _, w := range []*World{w, other} {
		w.Always(func() {
			w.WantProject("shop", sessionID)
			session := w.Show(sessionID)
			w.Equal("session", []any{session.Agent, session.Title, session.Turns[0].Tags, *session.Usage.OutputTokens},
				[]any{"gemini", "About the rate", []string{"tax"}, int64(30)})
			w.Equal("parts", outline(session.Turns[0].Parts), "generalist [Edited `tax.go`; rate = quokkaRate]; Done")
			w.Holds("why", Line(Must(w.Files.Why(t.Context(), file+":1"))), sessionID)
			w.Holds("export", w.ExportText(exporter.Request{Session: sessionID, Format: "md"}), "quokkaRate", "Change the rate", "Done")
		})
	}
}

func TestPrivateTextIsStoredInNoCopy(t *testing.T) {
	t.Parallel()
	for _, prompt := range []string{"Log in with <private>swordfish7</private>", "Log in with <private>swordfish7"} {
		w := New(t, nil)
		s, _ := withSubagent(w, shop, prompt, "login swordfish7")
		s.header["summary"] = "On swordfish7"
		w.Write(inProject(w, "shop", "chats", strings.TrimSuffix(logName, "l")), s.document())
		w.Sync()
		w.WantTurns(sessionID, "Log in with [REDACTED]")
		w.WantNowhere("swordfish")
	}
}

func TestExcludeAndForgetTakeTheSubagentToo(t *testing.T) {
	t.Parallel()
	for _, exclude := range []string{shop, "/elsewhere"} {
		w := New(t, nil)
		w.Write(filepath.Join(w.HomeDir, "config.json"), Line(Obj{"exclude": []string{exclude}}))
		_, child := withSubagent(w, shop, "Change the rate", "the rate")
		w.Sync()
		if exclude != shop {
			Must(w.Forget.Session(t.Context(), sessionID, true))
		}
		child.say("gemini", "quokkaRate is set")
		w.Write(inProject(w, "shop", "chats", sessionID, childID+".jsonl"), child.lines...)
		w.Sync()
		w.WantSessions()
		w.WantNowhere("quokkaRate")
		w.WantNowhere("Change the rate")
	}
}

func TestADocumentAndTheLogThatResumesItAreOneSession(t *testing.T) {
	t.Parallel()
	w, s := New(t, nil), newScript(sessionID, shop)
	s.turn("one")
	second := s.turn("two")
	w.Write(inProject(w, hashOf(shop), "chats", strings.TrimSuffix(logName, "l")), s.document())
	w.Write(inProject(w, hashOf(shop), "chats", "session-damaged.json"), "\x01 garbage")
	w.Holds("report", Line(Must(w.Syncer.Sync(t.Context()))), "session-damaged.json")
	s.note(Obj{"$rewindTo": second})
	s.turn("three")
	w.Write(inProject(w, "shop", "chats", logName), s.lines...)
	Must(w.Syncer.Sync(t.Context()))
	w.WantSessions(sessionID)
	w.WantTurns(sessionID, "one", "three")
	w.Equal("superseded", Prompts(w.Show(sessionID).Superseded), []string{"two"})
}

func TestTheFolderIsFoundWhereverItIsNoted(t *testing.T) {
	t.Parallel()
	registry := func(w *World) {
		w.Write(filepath.Join(w.User, ".gemini", "projects.json"), Line(Obj{"projects": Obj{shop: "short"}}))
	}
	for name, c := range map[string]struct {
		project string
		note    func(*World)
	}{
		"by its short name":     {"short", registry},
		"by the hash of a name": {hashOf(shop), registry},
		"by another chat":       {hashOf(shop), func(w *World) { w.SaveCLI("cli", shop+"/web"); w.Sync() }},
	} {
		w, s := New(t, nil), newScript(sessionID, shop)
		c.note(w)
		s.turn("one")
		w.Write(inProject(w, c.project, "chats", logName), s.lines...)
		w.Sync()
		w.Equal(name, w.Show(sessionID).Workspace.Path, shop)
	}
}

func TestAFolderThatAnEditorHasOpenIsKnownByItsHash(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "one")
	s := newScript(sessionID, w.ProjectDir("shop"))
	s.turn("two")
	w.Write(inProject(w, hashOf(w.ProjectDir("shop")), "chats", logName), s.lines...)
	w.Sync()
	w.WantProject("shop", "s", sessionID)
}

func TestAnExcludedFolderIsKnownByItsHash(t *testing.T) {
	t.Parallel()
	w, s := New(t, nil), newScript(sessionID, shop)
	w.Write(filepath.Join(w.HomeDir, "config.json"), Line(Obj{"exclude": []string{shop + "/"}}))
	s.turn("quokka")
	w.Write(inProject(w, hashOf(shop), "chats", "session-1.json"), s.document())
	w.Sync()
	w.ImportTwice(w.Write(filepath.Join(w.User, "renamed.txt"), s.lines...))
	w.WantNowhere("quokka")
}

func TestAHashIsExcludedByANameOrAFolderAboveIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		exclude, folder string
		onDisk, stored  bool
	}{
		{"payroll", "work/payroll/api", true, false}, {"payroll", "work/payroll", false, false},
		{"~/work", "work/payroll/api", true, false}, {"payroll", "work/shop", true, true},
	} {
		w := New(t, nil)
		folder := w.Path(c.folder)
		w.OK(os.MkdirAll(map[bool]string{true: folder, false: filepath.Dir(folder)}[c.onDisk], 0o700))
		w.Write(filepath.Join(w.HomeDir, "config.json"), Line(Obj{"exclude": []string{c.exclude}}))
		s := newScript(sessionID, folder)
		s.turn("quokka")
		w.Write(inProject(w, hashOf(folder), "chats", "session-1.json"), s.document())
		if w.Sync(); c.stored {
			w.WantSessions(sessionID)
		} else {
			w.WantNowhere("quokka")
		}
	}
}

func TestChatsAreFoundOnEverySystem(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"linux", "HOME"}, {"darwin", "HOME"}, {"windows", "USERPROFILE"}, {"linux", "GEMINI_CLI_HOME"}, {"linux", "", "mnt/c/Users/dev"},
	} {
		w, top := &World{T: t}, t.TempDir()
		path := w.Write(filepath.Join(top, c[2], ".gemini", "tmp", "shop", "chats", logName))
		env := discover.Env{OS: c[0], Top: top, Getenv: func(name string) string { return map[string]string{c[1]: top}[name] }}
		scan := source.Scan(discover.NewScanner(env), source.Search{Excludes: func(chat.Workspace) bool { return false }})
		w.Equal(strings.Join(c[:], " "), Each(scan.Files, func(f discover.File) string { return f.Path }), []string{path})
		w.Equal("watched", slices.Contains(scan.Folders, filepath.Dir(path)), true)
	}
}
