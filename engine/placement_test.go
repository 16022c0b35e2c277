package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cce/engine"
	"cce/engine/discover"
	"cce/engine/result"
)

func (w *world) cliFile(id, name string) string {
	return filepath.Join(w.user, ".copilot", "session-state", id, name)
}

func movedTo(folder string) string {
	return line(obj{"type": "session.context_changed", "data": obj{"cwd": folder}})
}

func said(prompt string) string {
	return line(obj{"type": "user.message", "id": "e-" + prompt, "data": obj{"content": prompt}})
}

func TestACLISessionFollowsItsFolderAsItGrows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saveCLI("s", w.project("shop"))
	for _, more := range []string{"", movedTo(w.project("billing")), said("apple")} {
		w.extend(w.cliFile("s", "events.jsonl"), more)
		w.sync()
	}
	w.always(func() { w.wantProject("billing", "s"); w.wantTurns("s", "about s", "apple") })
}

func TestAHeadlessLogTakesTheFolderNotedBesideIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, id := range []string{"early", "late"} {
		w.write(w.cliFile(id, "events.jsonl"), said(id))
	}
	for _, id := range []string{"early", "late"} {
		w.write(w.cliFile(id, "workspace.yaml"), "cwd: "+w.project("shop"))
		w.sync()
	}
	w.always(func() { w.wantProject("shop", "early", "late") })
}

func TestACopiedSessionFolderIsASessionOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saveCLI("s", w.project("shop"))
	start := read(w.cliFile("s", "events.jsonl"))
	save := func(id string) {
		w.write(w.cliFile(id, "events.jsonl"), start, said("in "+id))
		w.write(w.cliFile(id, "workspace.yaml"), "id: s\nname: Title of "+id)
	}
	save("s")
	save("copy")
	w.sync()
	w.ok(os.RemoveAll(w.cliFile("s", "")))
	save("orphan")
	w.sync()
	w.always(func() {
		for _, id := range []string{"s", "copy", "orphan"} {
			w.wantTurns(id, "about s", "in "+id)
			w.equal("title", w.show(id).Title, "Title of "+id)
		}
		w.wantSuperseded()
	})
}

// saveOnCodeServer writes a chat that has edited file, if one is given.
func (w *world) saveOnCodeServer(id, name, file string) {
	dir := filepath.Join(w.user, ".local", "share", "code-server", "User", "workspaceStorage", id)
	turn := w.turn("about " + id)
	if file != "" {
		turn = with(turn, "response", []obj{{"kind": "textEditGroup", "uri": obj{"scheme": "vscode-remote", "path": file}}})
	}
	w.write(filepath.Join(dir, "meta.json"), line(obj{"id": id, "name": name}))
	w.write(filepath.Join(dir, "chatSessions", "s"+id+".jsonl"), opening("s"+id, turn))
}

func TestCodeServersWorkspacesAreToldByNameAndByTheirFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.exclude("/srv/payroll")
	w.saveOnCodeServer("12345678", "blog", "")
	w.saveOnCodeServer("-1f", "api", "/srv/shop/api/main.go")
	w.saveOnCodeServer("-2f", "api", "/srv/payroll/api/main.go")
	w.sync()
	w.wantSessions("s12345678", "s-1f")
	w.equal("folder", w.show("s-1f").Workspace.Path, "/srv/shop/api")

	w.shut()
	inBlog := w.config()
	inBlog.Dir = filepath.Join(w.project("blog"), "posts")
	w.Engine = must(engine.Open(t.Context(), inBlog))
	w.equal("the window's workspace", must(w.Windows.Start(t.Context(), "", "")).Window.Workspace.Key, "12345678")
	w.equal("editors", discover.UserFolders(inBlog.Env), []string{filepath.Join(w.user, ".local", "share", "code-server", "User")})
}

func TestStatusNamesEveryPlaceTriedAndTheChatsThatHaveNoFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "apple")
	deleted := w.save("deleted", "banana")
	w.stateDB(obj{"chat.ChatSessionStore.index": obj{"entries": obj{
		"s": obj{"title": "Here"}, "deleted": obj{"title": "Archived"}, "lost": obj{"title": "Refunds", "isEmpty": false},
		"blank": obj{"title": "New Chat", "isEmpty": true}, "cli": obj{"title": "Elsewhere", "isExternal": true},
	}}})
	w.sync()
	w.ok(os.Remove(deleted))
	w.always(func() {
		w.sync()
		status := must(w.Status.Get(t.Context()))
		w.equal("notes", each(status.Unreadable, func(p result.Problem) string { return p.Message }),
			[]string{`the editor lists the chat "Refunds" (lost), but no file holds it`})
		tried := result.Root{Path: filepath.Join(w.user, ".vscode-remote", "data", "User"), Label: "Codespaces"}
		w.equal("a rare place is listed", slices.Contains(status.Roots, tried), true)
	})
}

func TestABackupOnlyGivesTitlesThatAreLacking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	database := w.storage("shop", "state.vscdb")
	w.stateDB(obj{"chat.ChatSessionStore.index": obj{"entries": obj{"s": obj{"title": "Old"}, "own": obj{"title": "Old"}, "bare": obj{"title": "Only"}}}})
	w.ok(os.Rename(database, database+".backup"))
	w.save("s", "apple")
	w.save("bare", "banana")
	w.extend(w.save("own", "cherry"), set("In the log", "customTitle"))
	w.stateDB(titled("s", "New"))
	w.sync()
	w.write(database, "not a database")
	w.contains("the warning", must(w.Syncer.Sync(t.Context())).Warnings[0].Message, "backup")
	w.always(func() {
		w.sync()
		for id, title := range map[string]string{"s": "New", "own": "In the log", "bare": "Only"} {
			w.equal("title of "+id, w.show(id).Title, title)
		}
	})
}

func TestAnOldCopyOfADatabaseGoesAtTheNextStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	copied := w.journal("cache", "tmp", "state-123", "0.db")
	w.write(copied, "walrus")
	w.restart()
	w.wantNowhere("walrus")
}

func TestKeysThatDifferOnlyInCaseShareNoFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var ids []string
	for _, c := range [][2]string{{"one", "Shop"}, {"two", "shop"}, {"one", "Shop"}, {"two", "shop"}} {
		w.write(filepath.Join(w.project(c[0]), ".ck3raven", "config.json"), line(obj{"journal": obj{"workspaceId": c[1]}}))
		must(w.Windows.Start(t.Context(), "", w.project(c[0])))
		ids = append(ids, w.closeWindow().Window.ID)
	}
	folders := each(ids, func(id string) string { return filepath.Base(filepath.Dir(filepath.Dir(w.windowFile(id, "")))) })
	if folders[0] != "Shop" || strings.EqualFold(folders[0], folders[1]) || !slices.Equal(folders[:2], folders[2:]) {
		t.Fatalf("the windows lie in %v", folders)
	}
	// Release 1.0.0 put this window in the other key's folder, on a disk that ignores case.
	w.ok(os.Rename(w.windowFile(ids[1], ""), w.journal("Shop", "windows", ids[1])))
	w.restartAsFormat1()
	w.always(func() {
		windows := must(w.Windows.List(t.Context())).Windows
		w.sameSet("windows", each(windows, func(window result.Window) string { return window.ID + window.WorkspaceKey }),
			[]string{ids[0] + "Shop", ids[1] + "shop", ids[2] + "Shop", ids[3] + "shop"})
	})
}
