package claudecode

import (
	"cmp"
	"path/filepath"

	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
)

// Programs implements agent.Installer. A workspace's hooks go in the settings that are not committed, since they name a path.
func (a Agent) Programs(env discover.Env) []agent.Program {
	moved := env.Getenv("CLAUDE_CONFIG_DIR")
	home := cmp.Or(moved, filepath.Join(env.Home(), homeName))
	state := filepath.Join(cmp.Or(moved, env.Home()), ".claude.json")
	// Early releases kept their state inside the folder, and that file still wins.
	if early := filepath.Join(home, ".config.json"); install.Exists(early) {
		state = early
	}
	list := agent.HookList{Grouped: true, BashOnWindows: true}
	settings, shared := install.Hooks(list, home, "settings.json"), install.Servers(".mcp.json")
	shared.Note = "Claude Code asks once before it starts a workspace's server."
	return []agent.Program{{
		Name: a.Info().Name, Found: moved != "" || install.Exists(home, state),
		Files:        []agent.ConfigFile{install.Servers(state), settings},
		ProjectFiles: []agent.ConfigFile{shared, install.Hooks(list, homeName, "settings.local.json")},
		Obstacle: func(file agent.ConfigFile) string {
			for _, path := range []string{file.Path, settings.Path} {
				if file.Kind == agent.Hooks && install.Settings[struct{ DisableAllHooks bool }](path).DisableAllHooks {
					return "disableAllHooks is set in " + path + "."
				}
			}
			return ""
		},
	}}
}
