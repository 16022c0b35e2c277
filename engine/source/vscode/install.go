package vscode

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/discover"
	"cce/engine/source/agent"
	"cce/engine/source/internal/install"
)

// Programs implements agent.Installer: each profile of each editor that runs on this system as this user.
// If there is no editor, it is the one that VS Code would make.
func (a Agent) Programs(env discover.Env) (programs []agent.Program) {
	roots := install.OwnRoots(a.Roots(env))
	for _, root := range roots {
		if !root.Found {
			continue
		}
		programs = append(programs, programOf(env, root.Label, root.Path, true))
		for _, p := range profilesOf(root.Path) {
			programs = append(programs, programOf(env, root.Label+" (profile "+p.name+")", p.folder, true))
		}
	}
	if programs == nil && len(roots) > 0 {
		return []agent.Program{programOf(env, roots[0].Label, roots[0].Path, false)}
	}
	return programs
}

// programOf describes a profile. The editor looks for the user's hooks in ~/.copilot, whatever COPILOT_HOME says.
func programOf(env discover.Env, name, profile string, found bool) agent.Program {
	servers := func(folder, cwd string) agent.ConfigFile {
		list := agent.ServerList{Key: "servers", Type: "stdio", Cwd: cwd}
		return agent.ConfigFile{Path: filepath.Join(folder, "mcp.json"), Kind: agent.MCPServer, Servers: list}
	}
	return agent.Program{
		Name: name, Found: found, Default: true,
		Files:        []agent.ConfigFile{servers(profile, ""), install.CopilotHooks(filepath.Join(env.Home(), ".copilot"))},
		ProjectFiles: append([]agent.ConfigFile{servers(".vscode", "${workspaceFolder}")}, install.CopilotProject()...),
		Obstacle: func(file agent.ConfigFile) string {
			return obstacle(filepath.Join(profile, "settings.json"), file.Kind)
		},
	}
}

func obstacle(path string, kind agent.ConfigKind) string {
	settings := install.Settings[struct {
		Hooks  *bool  `json:"chat.useHooks"`
		Access string `json:"chat.mcp.access"`
	}](path)
	switch {
	case kind == agent.Hooks && settings.Hooks != nil && !*settings.Hooks:
		return "chat.useHooks is false in " + path + "."
	case kind == agent.MCPServer && (settings.Access == "none" || settings.Access == "registry"):
		return "chat.mcp.access is " + settings.Access + " in " + path + "."
	}
	return ""
}

type profile struct{ name, folder string }

type storedProfile struct {
	Name string `json:"name"`
	// Location is the name of its folder, or in old releases a URI.
	Location    jsontext.Value `json:"location"`
	UsesDefault struct {
		MCP bool `json:"mcp"`
	} `json:"useDefaultFlags"`
}

// profilesOf returns the other profiles that have MCP servers of their own. It goes by their
// folders, since an editor in a browser keeps its list of them there.
func profilesOf(user string) (profiles []profile) {
	stored := install.Settings[struct {
		Profiles []storedProfile `json:"userDataProfiles"`
	}](user, "globalStorage", "storage.json").Profiles
	entries, _ := os.ReadDir(filepath.Join(user, "profiles")) // there is none until a second profile is made
	for _, entry := range entries {
		folder := filepath.Join(user, "profiles", entry.Name())
		var known storedProfile
		for _, p := range stored {
			if strings.Contains(strings.ReplaceAll(string(p.Location), `"`, "/"), "/"+entry.Name()+"/") {
				known = p
			}
		}
		if discover.IsDir(folder) && entry.Name() != "builtin" && !known.UsesDefault.MCP {
			profiles = append(profiles, profile{cmp.Or(known.Name, entry.Name()), folder})
		}
	}
	return profiles
}

// Extensions implements agent.Editor.
func (Agent) Extensions(env discover.Env) (folders []string) {
	for _, editor := range []string{
		".vscode", ".vscode-insiders", ".vscode-oss", ".vscode-server", ".vscode-server-insiders", ".vscodium-server",
		".vscode-remote", ".local/share/code-server",
	} {
		dir := filepath.Join(env.Home(), editor, "extensions")
		entries, _ := os.ReadDir(dir) // an editor that is not installed has no such folder
		for _, entry := range entries {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}
