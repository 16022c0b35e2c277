package cursor

import (
	"path/filepath"
	"slices"

	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
)

// Programs implements agent.Installer. The editor and the terminal client share these files.
func (a Agent) Programs(env discover.Env) []agent.Program {
	in := func(folder string) []agent.ConfigFile {
		return []agent.ConfigFile{install.Servers(folder, "mcp.json"), install.Hooks(agent.HookList{Version: 1}, folder, "hooks.json")}
	}
	home := filepath.Join(env.Home(), homeName)
	found := slices.ContainsFunc(install.OwnRoots(a.Roots(env)), func(root discover.Root) bool { return root.Found })
	return []agent.Program{{Name: a.Info().Name, Found: found, Files: in(home), ProjectFiles: in(homeName)}}
}
