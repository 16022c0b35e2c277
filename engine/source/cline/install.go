package cline

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
	"cce/engine/source/protocol"
)

//go:embed plugin.js
var plugin string

const serversName = "cline_mcp_settings.json"

// Programs implements agent.Installer: the CLI, and the extension in each editor. A workspace can have hooks, but no servers.
func (a Agent) Programs(env discover.Env) []agent.Program {
	home := cmp.Or(env.Getenv("CLINE_DIR"), filepath.Join(env.Home(), ".cline"))
	data := cmp.Or(env.Getenv("CLINE_DATA_DIR"), filepath.Join(home, "data"))
	servers := install.Servers(cmp.Or(env.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(data, "settings", serversName)))
	// The CLI does not wait for a script at the start of a task, so only a plugin can give it context.
	pluginIn := func(folder string) agent.ConfigFile {
		return agent.ConfigFile{Path: filepath.Join(folder, "plugins", "cce.js"), Kind: agent.Hooks, Script: install.Plugin(plugin)}
	}
	programs := []agent.Program{{
		Name: a.Info().Name, Found: install.Exists(home, data),
		Files: []agent.ConfigFile{servers, pluginIn(home)}, ProjectFiles: []agent.ConfigFile{pluginIn(".cline")},
	}}
	for _, root := range install.OwnRoots(ExtensionRoots(env, a.Info().Name, Extension)) {
		if root.Found {
			scripts := hookScripts(env, env.Home(), "Documents", "Cline", "Hooks")
			programs = append(programs, agent.Program{
				Name: root.Label, Found: true, ProjectFiles: hookScripts(env, ".clinerules", "hooks"),
				Files: append(scripts, install.Servers(root.Path, "settings", serversName)),
			})
		}
	}
	return programs
}

// hookScripts returns the extension's hooks in a folder: one file for each event, named after it.
func hookScripts(env discover.Env, folder ...string) (files []agent.ConfigFile) {
	names := protocol.Of(Agent{}.Info().ID).Events
	for _, event := range chat.HookEvents() {
		name, opening, run := names[event][0], "#!/bin/sh\n", "exec "
		if env.OS == "windows" {
			name, opening, run = name+".ps1", "", ""
		}
		files = append(files, agent.ConfigFile{
			Path: filepath.Join(filepath.Join(folder...), name), Kind: agent.Hooks, Executable: true,
			Note: "Cline runs them if hooks are enabled in its settings.",
			Script: func(in agent.ScriptInput) string {
				if !slices.Contains(in.Events, event) {
					return ""
				}
				return opening + "# " + in.Mark + "\n" + run + in.Line + " " + event + "\n"
			},
		})
	}
	return files
}
