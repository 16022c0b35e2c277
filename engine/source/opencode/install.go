package opencode

import (
	"cmp"
	_ "embed"
	"path/filepath"

	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
)

//go:embed plugin.js
var plugin string

// Programs implements agent.Installer. OpenCode's hooks are plugins, and its folders are the same on every system.
func (a Agent) Programs(env discover.Env) []agent.Program {
	config := filepath.Join(cmp.Or(env.Getenv("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config")), "opencode")
	data := filepath.Join(cmp.Or(env.Getenv("XDG_DATA_HOME"), filepath.Join(env.Home(), ".local", "share")), "opencode")
	return []agent.Program{{
		Name: a.Info().Name, Found: install.Exists(config, data),
		Files: configFiles(config, config), ProjectFiles: configFiles("", ".opencode"),
	}}
}

// configFiles adds to the file that the user has, since OpenCode reads either.
func configFiles(settings, plugins string) []agent.ConfigFile {
	return []agent.ConfigFile{{
		Path: filepath.Join(settings, "opencode.json"), OtherName: "opencode.jsonc",
		Kind: agent.MCPServer, Servers: agent.ServerList{Key: "mcp", Type: "local", CommandIsList: true},
	}, {
		Path: filepath.Join(plugins, "plugins", "cce.js"), Kind: agent.Hooks, Script: install.Plugin(plugin),
	}}
}
