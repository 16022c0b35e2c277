package source

import (
	"cce/engine/discover"
	"cce/engine/source/agent"
)

// Extensions returns the folders of the user's editor extensions, named publisher.name-version.
func Extensions(env discover.Env) (folders []string) {
	for _, editor := range agentsWith[agent.Editor]() {
		folders = append(folders, editor.Extensions(env)...)
	}
	return folders
}
