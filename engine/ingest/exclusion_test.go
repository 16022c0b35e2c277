package ingest_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/reply"
)

func exclude(w *World, entries ...string) {
	w.T.Helper()
	w.OK(w.Home.SaveSettings(config.Change{Exclude: entries}))
}

func TestAChatOfAnExcludedMemberStaysOutOnceTheMemberIsGone(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	exclude(w, w.ProjectDir("payroll"))
	file := w.ProjectDir("all.code-workspace")
	w.Write(file, `{"folders": [{"path": "shop"}, {"path": "payroll"}]}`)
	w.Write(w.Storage("all", "workspace.json"), Line(Obj{"workspace": FileURI(file)}))
	w.Write(w.Storage("all", "chatSessions", "both.jsonl"), Opening("both", w.Turn("walrus")))
	w.Sync()
	w.Write(file, `{"folders": [{"path": "shop"}]}`)
	w.Write(w.Storage("all", "chatSessions", "later.jsonl"), Opening("later", w.Turn("apple")))
	w.Always(func() { w.Sync(); w.WantSessions("later") })
	w.WantNowhere("walrus")
	exclude(w, "other")
	w.Sync()
	w.WantSessions("both", "later")
}

func TestAWorkspaceThatAnOldEditorDescribedIsExcludedByItsMembers(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	exclude(w, w.ProjectDir("payroll"))
	file := w.ProjectDir("all.code-workspace")
	w.Write(file, `{"folders": [{"path": "payroll"}]}`)
	for id, uri := range map[string]any{"text": FileURI(file), "object": Obj{"$mid": 1, "scheme": "file", "path": filepath.ToSlash(file)}} {
		w.Write(w.Storage(id, "workspace.json"), Line(Obj{"configuration": uri}))
		w.Write(w.Storage(id, "chatSessions", id+".jsonl"), Opening(id, w.Turn("walrus")))
	}
	w.Sync()
	w.WantNowhere("walrus")
}

func TestAHeadlessLogIsExcludedByWhatIsLeftOfItsNote(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	exclude(w, "payroll")
	for id, note := range map[string]string{"root": "git_root: " + w.ProjectDir("payroll"), "broken": "cwd: " + w.ProjectDir("payroll") + "\nname: a: ["} {
		w.Write(cliFile(w, id, "events.jsonl"), said("walrus"))
		w.Write(cliFile(w, id, "workspace.yaml"), note)
	}
	Must(w.Syncer.Sync(t.Context()))
	w.WantNowhere("walrus")
}

func TestACLISessionThatMovesIntoAnExcludedFolderGainsNothing(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	exclude(w, "payroll")
	w.SaveCLI("s", w.ProjectDir("shop"))
	w.Sync()
	w.Extend(cliFile(w, "s", "events.jsonl"), movedTo(w.ProjectDir("payroll")), said("walrus"), movedTo(w.ProjectDir("shop")))
	w.Write(cliFile(w, "s", "workspace.yaml"), "name: walrus\ncwd: "+w.ProjectDir("shop"))
	w.Sync()
	w.Extend(cliFile(w, "s", "events.jsonl"), said("more of the walrus"))
	w.Always(func() { w.Sync(); w.WantTurns("s", "about s") })
	w.WantNowhere("walrus")
}

func TestAHookKeepsOutASessionWhoseFilesNameNoFolder(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	exclude(w, "payroll")
	path := filepath.Join(w.User, ".vscode-server", "data", "User", "workspaceStorage", "abc", "GitHub.copilot-chat", "transcripts", "s.jsonl")
	w.Write(path, w.Events("s", "walrus", "Yes"))
	w.Write(w.InJournal("hook-queue.jsonl"), queueEvent("s", path, w.ProjectDir("payroll")))
	w.Sync()
	w.Always(func() { w.Sync(); w.WantSessions() })
	w.WantNowhere("walrus")
}

func TestAnImportLeavesOutWhatIsExcludedAndSaysSo(t *testing.T) {
	t.Parallel()
	from, w := New(t, nil), New(t, nil)
	from.Save("kept", "apple")
	from.Write(from.Storage("payroll", "chatSessions", "s.jsonl"), Opening("s", from.Turn("walrus")))
	from.SaveCLI("cli", from.ProjectDir("payroll"))
	from.Extend(cliFile(from, "cli", "events.jsonl"), said("walrus too"), movedTo(from.ProjectDir("shop")))
	from.Sync()
	exclude(w, "payroll")
	for _, paths := range [][]string{{from.HomeDir}, {filepath.Join(from.User, ".config"), filepath.Join(from.User, ".copilot")}} {
		report := Must(w.Importer.Import(t.Context(), paths, false))
		w.Equal("warnings", len(report.Warnings), 2)
		w.WantSessions("kept")
	}
	w.WantNowhere("walrus")
}

func TestAMisspeltExcludeStoresNothingThatItMayMean(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "walrus")
	w.SaveCLI("cli", w.ProjectDir("shop"))
	w.Write(w.Storage("blog", "chatSessions", "b.jsonl"), Opening("b", w.Turn("apple")))
	w.Write(w.Home.SettingsPath(), `{"exlude": ["shop"]}`)
	w.Refused(reply.BadSettings, ErrOf(w.Syncer.Sync(t.Context())))
	w.WantSessions()

	own := filepath.Join(w.ProjectDir("shop"), ".ck3raven", "config.json")
	w.OK(os.Remove(w.Home.SettingsPath()))
	w.Write(own, `{"exlude": true}`)
	w.Holds("the error", Must(w.Syncer.Sync(t.Context())).Errors[0].Message, `"exlude"`, `"exclude"`)
	w.WantSessions("b")
	w.OK(os.Remove(own))
	w.Sync()
	w.WantSessions("b", "s", "cli")
}
