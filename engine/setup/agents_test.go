package setup_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/setup"
)

func apply(w *World, request setup.Request) result.Setup {
	w.T.Helper()
	done := setup.Apply(Must(setup.Plan(w.T.Context(), w.Config(), request)), all)
	w.Equal("the files that were skipped", done.Skipped, []result.Problem(nil))
	return done
}

// paths lists the files that a request would change, from the user's home.
func paths(w *World, request setup.Request) []string {
	return Each(Must(setup.Plan(w.T.Context(), w.Config(), request)).Changes, func(c result.FileChange) string {
		return filepath.ToSlash(Must(filepath.Rel(w.User, c.Path)))
	})
}

// usersFiles returns the mode and content of each file outside CCE's home.
func usersFiles(w *World) map[string]string {
	files := map[string]string{}
	w.OK(filepath.WalkDir(w.User, func(path string, entry fs.DirEntry, err error) error {
		if path == w.HomeDir {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[path] = Must(entry.Info()).Mode().String() + w.Read(path)
		}
		return err
	}))
	return files
}

const extensions = ".config/Code/User/globalStorage/"

func TestOnlyTheAgentsThatAreFoundAreOffered(t *testing.T) {
	t.Parallel()
	const windsurf = ".config/Windsurf/User/globalStorage/"
	copilot := []string{".config/Code/User/mcp.json", ".copilot/hooks/cce.json"}
	for _, c := range []struct {
		// folder is made, and variable names it.
		name, folder, variable string
		want                   []string
	}{
		{"VS Code", "none", "", copilot},
		{"code-server", ".local/share/code-server/User", "", []string{".local/share/code-server/User/mcp.json", ".copilot/hooks/cce.json"}},
		{"Copilot CLI", "moved", "COPILOT_HOME", []string{"moved/mcp-config.json", "moved/hooks/cce.json"}},
		{"Claude Code", ".claude", "", []string{".claude.json", ".claude/settings.json"}},
		{"Claude Code", "moved", "CLAUDE_CONFIG_DIR", []string{"moved/.claude.json", "moved/settings.json"}},
		{"Gemini CLI", ".gemini", "", []string{".gemini/settings.json"}},
		{"Gemini CLI", "moved", "GEMINI_CLI_HOME", []string{"moved/.gemini/settings.json"}},
		{"Codex", ".codex", "", []string{".codex/config.toml", ".codex/hooks.json"}},
		{"Codex", "moved", "CODEX_HOME", []string{"moved/config.toml", "moved/hooks.json"}},
		{"OpenCode", ".local/share/opencode", "", []string{".config/opencode/opencode.json", ".config/opencode/plugins/cce.js"}},
		{"Cursor", ".config/Cursor/User/globalStorage", "", []string{".cursor/mcp.json", ".cursor/hooks.json"}},
		{"Cline", ".cline", "", []string{".cline/data/settings/cline_mcp_settings.json", ".cline/plugins/cce.js"}},
		{"Cline in Windsurf", windsurf + "saoudrizwan.claude-dev", "", []string{
			windsurf + "saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
			"Documents/Cline/Hooks/TaskStart", "Documents/Cline/Hooks/TaskComplete",
		}},
		{"Roo in Windsurf", windsurf + "rooveterinaryinc.roo-cline", "", []string{
			windsurf + "rooveterinaryinc.roo-cline/settings/mcp_settings.json",
		}},
	} {
		t.Run(c.name+" in "+c.folder, func(t *testing.T) {
			t.Parallel()
			env := map[string]string{}
			w := New(t, env)
			env[c.variable] = w.Path(c.folder)
			w.OK(os.MkdirAll(w.Path(c.folder), 0o700))
			w.SameSet("the files", paths(w, setup.Request{}), c.want)
			w.Holds("the notice", apply(w, setup.Request{}).Notice, c.name, "will be able to read your chats with every other agent")
			w.SameSet("a second plan", paths(w, setup.Request{}), nil)
			w.Equal("the notice of a removal", apply(w, setup.Request{Remove: true}).Notice, "")
			w.Equal("the files left", usersFiles(w), map[string]string{})
		})
	}
}

func TestEachProfileWithServersOfItsOwnGetsOne(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	for _, profile := range []string{"-1a", "2b", "3c", "builtin/agents"} {
		w.Write(".config/Code/User/profiles/"+profile+"/settings.json", "{}")
	}
	w.Write(extensions+"storage.json",
		`{"userDataProfiles": [{"location": "-1a", "name": "Work"}, {"location": "2b", "name": "Lean", "useDefaultFlags": {"mcp": true}}]}`)
	w.SameSet("the files", paths(w, setup.Request{}), []string{
		".config/Code/User/mcp.json", ".config/Code/User/profiles/-1a/mcp.json", ".config/Code/User/profiles/3c/mcp.json",
		".copilot/hooks/cce.json",
	})
	w.Holds("the notice", apply(w, setup.Request{}).Notice, "VS Code (profile Work)", "!Lean")
}

// usersSettings are as people and programs leave them. Another tool's hook is spelt like CCE's.
var usersSettings = map[string]string{
	".claude.json": `{"numStartups":3,"mcpServers":{},"McpServers":{"CCE":1}}`,
	".claude/settings.json": "{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t" +
		"{\"hooks\": [{\"command\": \"other hook --agent claude-code Stop\"}]}\n\t\t],\n" +
		"\t\t\"SessionStart\": []\n\t}\n}",
	".gemini/settings.json":                        "// mine\n{\n    \"theme\": \"dark\", // ü\n    \"mcpServers\": {\"a\": {\"command\": \"a\"}},\n}\n",
	".copilot/mcp-config.json":                     "{}\n",
	".codex/config.toml":                           "model = \"m\" # mine\nnote = \"\"\"\n[mcp_servers.cce]\n\"\"\"\n\n[mcp_servers.a]\ncommand = \"a\"",
	".config/opencode/opencode.jsonc":              "{\n  // mine\n  \"$schema\": \"https://opencode.ai/config.json\"\n}",
	".cursor/hooks.json":                           "{\n  \"version\": 1,\n  \"hooks\": {\"stop\": [{\"command\": \"say done\"}]}\n}\n",
	".cline/data/settings/cline_mcp_settings.json": "{\n  \"mcpServers\": {\n    \n  }\n}",
}

func TestSettingsAreKeptByteForByteHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	for name, saved := range map[string]func(string) string{
		"plain":  func(text string) string { return text },
		"CRLF":   func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":    func(text string) string { return "\ufeff" + text },
		"UTF-16": UTF16LE,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			for path, text := range usersSettings {
				w.OK(os.Chmod(w.Write(path, saved(text)), 0o640))
			}
			before := usersFiles(w)
			apply(w, setup.Request{})
			for path, text := range usersSettings {
				if after := w.Read(path); after == saved(text) || !isWithin(saved(text), after) {
					t.Errorf("%s was not only added to:\n%s", path, after)
				} else if name == "CRLF" && strings.Contains(text, "\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
					t.Errorf("%s has mixed line ends: %q", path, after)
				}
			}
			w.SameSet("a second plan", paths(w, setup.Request{}), nil)
			apply(w, setup.Request{Events: []string{"PreCompact"}})
			apply(w, setup.Request{Remove: true})
			w.Equal("the files after a removal", usersFiles(w), before)
		})
	}
}

// isWithin reports whether whole has all of part's bytes, in their order.
func isWithin(part, whole string) bool {
	for _, b := range []byte(whole) {
		if part != "" && part[0] == b {
			part = part[1:]
		}
	}
	return part == ""
}

func TestALinkStaysALink(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("a link takes a privilege there")
	}
	w := New(t, nil)
	w.Write("dotfiles/claude.json", "{\n}\n")
	w.OK(os.Mkdir(w.Path(".claude"), 0o700))
	w.OK(os.Symlink("dotfiles/claude.json", w.Path(".claude.json")))
	w.OK(os.Symlink("../dotfiles/unmade.json", w.Path(".claude/settings.json")))
	apply(w, setup.Request{})
	w.Holds("what the links lead to", w.Read("dotfiles/claude.json")+w.Read("dotfiles/unmade.json"), `"mcp"`, "SessionStart")
	apply(w, setup.Request{Remove: true})
	for _, link := range []string{".claude.json", ".claude/settings.json"} {
		w.Holds(link, Must(os.Readlink(w.Path(link)))+w.Read(link), "dotfiles", "!cce")
	}
}

func TestWhatAnAgentSavesMeanwhileIsKept(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(".claude.json", `{"numStartups": 3}`)
	plan := Must(setup.Plan(w.T.Context(), w.Config(), setup.Request{}))
	w.Write(".claude.json", `{"numStartups": 4}`)
	setup.Apply(plan, all)
	w.Holds("the state", w.Read(".claude.json"), `"numStartups": 4`, `"cce"`)
}

func TestAHookThatTheUserMovedIntoTheirGroupGoesAlone(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(".claude/settings.json",
		`{"hooks": {"Stop": [{"matcher": "", "hooks": [{"command": "say done"}, {"command": "/old/cce hook --agent claude-code Stop"}]}]}}`)
	apply(w, setup.Request{Remove: true})
	w.Holds("the settings", w.Read(".claude/settings.json"), `"matcher": ""`, "say done", "!cce")
}

func TestABadFileCostsOnlyItsAgent(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(".gemini/settings.json", "{}")
	bad := w.Write(".claude/settings.json", `{"hooks": {"Stop": "say done"}}`)
	w.SameSet("the files", paths(w, setup.Request{}), []string{".gemini/settings.json"})
	code, message := setup.Apply(Must(setup.Plan(w.T.Context(), w.Config(), setup.Request{})), all).Summary()
	w.Equal("the code", code, reply.BadSettings)
	w.Holds("the message", message, "Made 1 of 1", bad, `"Stop" must be a list`)
}

func TestAnAgentThatIsTurnedOffIsNotOffered(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(".claude/settings.json", "{}")
	w.Write(".gemini/settings.json", "{}")
	w.Write(".ck3raven/config.json", `{"agents": {"claude-code": false}}`)
	w.SameSet("the files", paths(w, setup.Request{}), []string{".gemini/settings.json"})
}

func TestAScriptOfTheUsersIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(extensions+"saoudrizwan.claude-dev/settings/cline_mcp_settings.json", "{}")
	own := w.Write("Documents/Cline/Hooks/TaskStart", "#!/bin/sh\nsay hello\n")
	apply(w, setup.Request{})
	ours := w.Path("Documents/Cline/Hooks/TaskComplete")
	w.Holds("the new script", w.Read(ours), "#!/bin/sh\n", " hook --agent cline Stop\n")
	if runtime.GOOS != "windows" {
		w.Equal("its mode", Must(os.Stat(ours)).Mode(), fs.FileMode(0o700))
	}
	apply(w, setup.Request{Remove: true})
	w.Equal("the user's script", w.Read(own), "#!/bin/sh\nsay hello\n")
}

func TestAnAgentCanBeNamed(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(".claude/settings.json", "{}")
	w.SameSet("the files", paths(w, setup.Request{Agents: []string{" Gemini"}}), []string{".gemini/settings.json"})
	w.Refused(reply.BadRequest, ErrOf(setup.Plan(w.T.Context(), w.Config(), setup.Request{Agents: []string{"vim"}})), `"vim"`, "claude-code")
}

func TestAWorkspacesSharedFileIsChangedOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(".claude/settings.json", "{}")
	w.Write("shop/README", "")
	changes := apply(w, setup.Request{Workspace: "shop"}).Changes
	shared := slices.DeleteFunc(changes, func(c result.FileChange) bool { return filepath.Base(c.Path) != ".mcp.json" })
	w.Equal("its readers", Each(shared, func(c result.FileChange) string { return result.And(c.Programs) }),
		[]string{"VS Code and Claude Code"})
	w.Holds("the hooks", w.Read("shop/.claude/settings.local.json"), "hook --agent claude-code SessionStart", `"SessionEnd"`)
}

func TestAnotherProgramsServerOfTheSameNameIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		".claude.json":       `{"mcpServers": {"cce": {"command": "my-tool"}}}`,
		".codex/config.toml": "[mcp_servers.cce]\ncommand = 'my-tool'\nargs = ['mcp']\n",
	} {
		w := New(t, nil)
		w.Write(".claude/settings.json", "{}")
		w.Write(".gemini/settings.json", "{}")
		path := w.Write(name, text)
		for _, remove := range []bool{false, true} {
			_, message := setup.Apply(Must(setup.Plan(w.T.Context(), w.Config(), setup.Request{Remove: remove})), all).Summary()
			w.Holds("the message", message, path, "another program's")
			w.Equal(name, w.Read(path), text)
		}
	}
}
