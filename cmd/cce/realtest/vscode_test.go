//go:build real

package realtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/views/ui"
)

var vscodeTools = tools{
	recordOldFiles: true,

	read: func(path string) *step {
		return call("read_file", object{"filePath": path, "startLine": 1, "endLine": 2})
	},
	replace:   replaceString,
	overwrite: replaceString, // create_file refuses a file that exists
	run: func(command string) *step {
		return call("run_in_terminal", object{"command": command, "explanation": "Check", "goal": "Check", "mode": "sync"})
	},
	delegate: func(task string) *step {
		return call("runSubagent", object{"prompt": task, "description": "Find callers"})
	},
	// VS Code names an MCP tool after the start of its server's title.
	journal: func(arguments object) []*step { return []*step{call("mcp_copilot_chat__ck3_journal", arguments)} },
}

func replaceString(path, before, after string) *step {
	return call("replace_string_in_file", object{"filePath": path, "oldString": before, "newString": after})
}

// saved waits until VS Code has written the debug log of a chat that ends in an exchange, and its chat file, which takes up to a minute.
// It never writes a chat file for an imported chat.
func saved(m *machine, x exchange, imported bool) (session chat.Session) {
	m.t.Helper()
	eventually(m.t, "VS Code has saved "+x.prompt, func() (bool, string) {
		sessions := m.sessions()
		var found bool
		if session, found = endingIn(sessions, x); !found {
			return false, encode(sessions)
		}
		last := session.Turns[len(session.Turns)-1]
		inChatFile := last.DurationMS > 0 && last.Labels == nil
		inDebugLog := last.Usage.CachedTokens != nil && !last.Usage.AtLeast
		return last.State == chat.Complete && (imported || inChatFile) && inDebugLog, encode(last)
	})
	return session
}

func TestVSCode(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	configureEditor(m)
	m.begin()
	d := openDashboard(m)
	e := openEditor(m)

	fix, look, recall := vscodeTools.fix(m), look(), vscodeTools.recall()
	up, down := reply("Round refunds up.", "Rounding up."), reply("Round refunds down.", "Rounding down.")
	e.send(fix)
	checkTold(t, fix.steps[0], "the pinned card", pinnedCard)
	e.send(look)
	checkTold(t, look.steps[0], "the picture", "data:image/")
	e.send(up)
	e.resend(up, down)
	e.fork()
	e.send(recall)
	m.checkFixed()
	first := saved(m, down, false)
	checkRecalled(t, recall, first.ID)

	// The export is continued with our own agent, which has no tools but CCE's.
	export := filepath.Join(m.home, "export.json")
	m.run("cce", "export", first.ID, "--format", "vscode", "--output", export)
	m.run("cce", "setup", "--workspace", m.project, "--yes")
	onward := exchange{"Is anything left?", false, append(vscodeTools.recall().steps[:1], say("Only the tests."))}
	e.importChat(export, down.answer())
	e.chooseAgent("ck3raven")
	e.send(onward)
	checkTold(t, onward.steps[0], "the agent's instructions", "You are ck3raven")
	checkTold(t, onward.steps[0], "the imported answer", fixAnswer)
	checkRecalled(t, onward, first.ID)
	imported, fork, first := saved(m, onward, true), saved(m, recall, false), saved(m, down, false)

	d.closeWindow(3, 5)
	d.checkSession(first, "copilot", fix, look, down)
	d.checkSession(fork, "copilot", fix, look, down, recall)
	d.checkSession(imported, "copilot", fix, look, down, onward)
	d.checkFix(first, vscodeTools)
	d.checkPicture(first, 1)
	d.checkCosts(first, fix, look, down)
	d.checkCosts(fork, recall)
	d.checkCosts(imported, onward)
	d.checkTotal(fix, look, up, down, recall, onward) // the turn that was edited away was paid for too
	if first.Branch != branch {
		t.Errorf("the chat was on the branch %q, want %s", first.Branch, branch)
	}
	// On a slow machine VS Code sends the first prompt before Copilot has started, and then again.
	first.Superseded = slices.DeleteFunc(first.Superseded, func(turn chat.Turn) bool {
		return turn.Prompt == fix.prompt && turn.Answer == ""
	})
	if len(first.Superseded) != 1 {
		t.Fatalf("want the one turn that was edited away, got %s", encode(first.Superseded))
	}
	d.visit(ui.TurnLink(first.ID, first.Superseded[0].ID))
	d.hasOnly("article.replaced .typed", up.prompt)
	d.has("article.replaced .answer", up.answer())
	checkTokens(t, up.prompt, first.Superseded[0].Usage, cost(up.steps...))
	if state := first.Superseded[0].State; state != chat.Complete {
		t.Errorf("the turn that was edited away is %s, want it complete", state)
	}
	m.checkHealth("Hooks are installed twice") // for the user, and then with the agent for the workspace
	checkWithoutDebugLogs(m, first.ID, fix)
}

// checkWithoutDebugLogs reads the same chat as most users have it, and checks that a part of its cost is not passed off as the whole.
func checkWithoutDebugLogs(m *machine, session string, fix exchange) {
	folders, err := filepath.Glob(filepath.Join(m.home, editorProfile, "workspaceStorage/*/GitHub.copilot-chat/debug-logs"))
	must(m.t, err)
	if len(folders) != 1 {
		m.t.Fatalf("want one folder of debug logs, got %q", folders)
	}
	must(m.t, os.Rename(folders[0], filepath.Join(m.t.ArtifactDir(), "debug-logs")))
	usage := data[result.Session](m, "--home", m.t.TempDir(), "show", session).Session.Turns[0].Usage
	got, whole := tokensOf(usage), cost(fix.steps...)
	if !usage.AtLeast || got.input == 0 || got.input > whole.input || got.output > whole.output {
		m.t.Errorf("without debug logs the fix cost %+v (at least: %t), want a part of %+v that says so", got, usage.AtLeast, whole)
	}
}
