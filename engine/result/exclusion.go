package result

import "cce/engine/chat"

// Exclusion is an entry of the exclude setting, with the workspaces that it matches.
type Exclusion struct {
	Entry      string
	Workspaces []ExcludedWorkspace
}

// ExcludedWorkspace is a workspace that is kept out. Stored counts its sessions that the journal has from before.
type ExcludedWorkspace struct {
	chat.Workspace
	Stored int
}
