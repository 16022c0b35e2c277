package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine/config"
	"cce/engine/reply"
)

func (w *world) exclude(entries ...string) {
	w.t.Helper()
	w.ok(w.Home.SaveSettings(config.Change{Exclude: entries}))
}

func TestAChatOfAnExcludedMemberStaysOutOnceTheMemberIsGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.exclude(w.project("payroll"))
	file := w.project("all.code-workspace")
	w.write(file, `{"folders": [{"path": "shop"}, {"path": "payroll"}]}`)
	w.write(w.storage("all", "workspace.json"), line(obj{"workspace": fileURI(file)}))
	w.write(w.storage("all", "chatSessions", "both.jsonl"), opening("both", w.turn("walrus")))
	w.sync()
	w.write(file, `{"folders": [{"path": "shop"}]}`)
	w.write(w.storage("all", "chatSessions", "later.jsonl"), opening("later", w.turn("apple")))
	w.always(func() { w.sync(); w.wantSessions("later") })
	w.wantNowhere("walrus")
	w.exclude("other")
	w.sync()
	w.wantSessions("both", "later")
}

func TestAWorkspaceThatAnOldEditorDescribedIsExcludedByItsMembers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.exclude(w.project("payroll"))
	file := w.project("all.code-workspace")
	w.write(file, `{"folders": [{"path": "payroll"}]}`)
	for id, uri := range map[string]any{"text": fileURI(file), "object": obj{"$mid": 1, "scheme": "file", "path": filepath.ToSlash(file)}} {
		w.write(w.storage(id, "workspace.json"), line(obj{"configuration": uri}))
		w.write(w.storage(id, "chatSessions", id+".jsonl"), opening(id, w.turn("walrus")))
	}
	w.sync()
	w.wantNowhere("walrus")
}

func TestAHeadlessLogIsExcludedByWhatIsLeftOfItsNote(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.exclude("payroll")
	for id, note := range map[string]string{"root": "git_root: " + w.project("payroll"), "broken": "cwd: " + w.project("payroll") + "\nname: a: ["} {
		w.write(w.cliFile(id, "events.jsonl"), said("walrus"))
		w.write(w.cliFile(id, "workspace.yaml"), note)
	}
	must(w.Syncer.Sync(t.Context()))
	w.wantNowhere("walrus")
}

func TestACLISessionThatMovesIntoAnExcludedFolderGainsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.exclude("payroll")
	w.saveCLI("s", w.project("shop"))
	w.sync()
	w.extend(w.cliFile("s", "events.jsonl"), movedTo(w.project("payroll")), said("walrus"), movedTo(w.project("shop")))
	w.write(w.cliFile("s", "workspace.yaml"), "name: walrus\ncwd: "+w.project("shop"))
	w.sync()
	w.extend(w.cliFile("s", "events.jsonl"), said("more of the walrus"))
	w.always(func() { w.sync(); w.wantTurns("s", "about s") })
	w.wantNowhere("walrus")
}

func TestAHookKeepsOutASessionWhoseFilesNameNoFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.exclude("payroll")
	path := filepath.Join(w.user, ".vscode-server", "data", "User", "workspaceStorage", "abc", "GitHub.copilot-chat", "transcripts", "s.jsonl")
	w.write(path, w.events("s", "walrus", "Yes"))
	w.write(w.journal("hook-queue.jsonl"), w.cue("s", path, w.project("payroll")))
	w.sync()
	w.always(func() { w.sync(); w.wantSessions() })
	w.wantNowhere("walrus")
}

func TestAnImportLeavesOutWhatIsExcludedAndSaysSo(t *testing.T) {
	t.Parallel()
	from, w := newWorld(t), newWorld(t)
	from.save("kept", "apple")
	from.write(from.storage("payroll", "chatSessions", "s.jsonl"), opening("s", from.turn("walrus")))
	from.saveCLI("cli", from.project("payroll"))
	from.extend(from.cliFile("cli", "events.jsonl"), said("walrus too"), movedTo(from.project("shop")))
	from.sync()
	w.exclude("payroll")
	for _, paths := range [][]string{{from.home}, {filepath.Join(from.user, ".config"), filepath.Join(from.user, ".copilot")}} {
		report := must(w.Importer.Import(t.Context(), paths, false))
		w.equal("warnings", len(report.Warnings), 2)
		w.wantSessions("kept")
	}
	w.wantNowhere("walrus")
}

func TestAMisspeltExcludeStoresNothingThatItMayMean(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "walrus")
	w.saveCLI("cli", w.project("shop"))
	w.write(w.storage("blog", "chatSessions", "b.jsonl"), opening("b", w.turn("apple")))
	w.write(w.Home.SettingsPath(), `{"exlude": ["shop"]}`)
	w.refused(reply.BadSettings, errOf(w.Syncer.Sync(t.Context())))
	w.wantSessions()

	own := filepath.Join(w.project("shop"), ".ck3raven", "config.json")
	w.ok(os.Remove(w.Home.SettingsPath()))
	w.write(own, `{"exlude": true}`)
	w.contains("the error", must(w.Syncer.Sync(t.Context())).Errors[0].Message, `"exlude"`, `"exclude"`)
	w.wantSessions("b")
	w.ok(os.Remove(own))
	w.sync()
	w.wantSessions("b", "s", "cli")
}
