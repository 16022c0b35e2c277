package gemini

import (
	"cmp"
	"path/filepath"
	"slices"

	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
)

// Programs implements agent.Installer. One file holds both the servers and the hooks.
func (a Agent) Programs(env discover.Env) []agent.Program {
	in := func(folder string) []agent.ConfigFile {
		hooksFile := install.Hooks(agent.HookList{Grouped: true, Milliseconds: true}, folder, "settings.json")
		hooksFile.Note = "Gemini CLI starts servers and hooks only in a folder that you trust."
		return []agent.ConfigFile{{Path: hooksFile.Path, Kind: agent.MCPServer, Servers: agent.ServerList{Key: "mcpServers"}}, hooksFile}
	}
	moved := env.Getenv("GEMINI_CLI_HOME")
	home := filepath.Join(cmp.Or(moved, env.Home()), homeName)
	return []agent.Program{{
		Name: a.Info().Name, Found: moved != "" || install.Exists(home), Files: in(home), ProjectFiles: in(homeName),
		Obstacle: func(file agent.ConfigFile) string {
			return cmp.Or(obstacleIn(file.Path, file.Kind), obstacleIn(filepath.Join(home, "settings.json"), file.Kind))
		},
	}}
}

func obstacleIn(path string, kind agent.ConfigKind) string {
	settings := install.Settings[struct {
		HooksConfig struct{ Enabled *bool }
		MCP         struct{ Allowed, Excluded []string }
	}](path)
	on, servers := settings.HooksConfig.Enabled, settings.MCP
	switch {
	case kind == agent.Hooks && on != nil && !*on:
		return "hooksConfig.enabled is false in " + path + "."
	case kind != agent.MCPServer:
	case slices.Contains(servers.Excluded, agent.ServerName):
		return "mcp.excluded has it in " + path + "."
	case len(servers.Allowed) > 0 && !slices.Contains(servers.Allowed, agent.ServerName):
		return "mcp.allowed lacks it in " + path + "."
	}
	return ""
}
