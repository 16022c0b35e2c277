package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
	"cce/engine/textfile"
)

// Programs implements agent.Installer. The terminal client, the editor extension and the desktop app share these files.
func (a Agent) Programs(env discover.Env) []agent.Program {
	moved := env.Getenv("CODEX_HOME")
	home := cmp.Or(moved, filepath.Join(env.Home(), ".codex"))
	user, project := configFiles(home), configFiles(".codex")
	project[0].Note = "Codex reads a workspace's settings only once you trust its folder."
	return []agent.Program{{
		Name: a.Info().Name, Found: moved != "" || install.Exists(home), Files: user, ProjectFiles: project,
		Obstacle: func(file agent.ConfigFile) string { return hookObstacle(user[0].Path, file) },
	}}
}

func configFiles(folder string) []agent.ConfigFile {
	hooksFile := install.Hooks(agent.HookList{Grouped: true}, folder, "hooks.json")
	hooksFile.Note = "Codex runs a new or changed hook only once you trust it: type /hooks there."
	return []agent.ConfigFile{
		{Path: filepath.Join(folder, "config.toml"), Kind: agent.MCPServer, Servers: agent.ServerList{Key: "mcp_servers"}}, hooksFile,
	}
}

// hookObstacle reads what Codex has noted of the user's trust. Giving that is left to the user.
func hookObstacle(configPath string, file agent.ConfigFile) string {
	if file.Kind != agent.Hooks {
		return ""
	}
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct {
			State map[string]struct {
				Hash    string `toml:"trusted_hash"`
				Enabled *bool
			}
		}
	}
	if text, err := textfile.Read(configPath); err == nil && toml.Unmarshal(text, &config) != nil {
		return "" // the check of the MCP server names a file that cannot be read
	}
	if on := config.Features.Hooks; on != nil && !*on {
		return "features.hooks is false in " + configPath + "."
	}
	resolved, _ := filepath.EvalSymlinks(file.Path) // it was just read
	for key, state := range config.Hooks.State {
		ofFile := strings.HasPrefix(key, file.Path+":") || strings.HasPrefix(key, resolved+":")
		if ofFile && state.Hash != "" && (state.Enabled == nil || *state.Enabled) {
			return ""
		}
	}
	return "you have not trusted those in " + file.Path + " yet, with /hooks."
}
