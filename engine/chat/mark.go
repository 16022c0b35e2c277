package chat

import "cmp"

// Mark is one thing that the user did to a session or turn. Marks are only
// ever added; the present state comes from applying them in order of time.
type Mark struct {
	ID   string   `json:"id"`
	At   Time     `json:"at"`
	Kind MarkKind `json:"kind"`

	Session string `json:"session,omitempty"`
	// Turn is empty for a mark on the whole session.
	Turn string `json:"turn,omitempty"`
	// Version keeps the mark on the text it was made on, if Turn is used again.
	Version string `json:"version,omitempty"`

	// Name is a tag, a title or a project's name.
	Name string `json:"name,omitempty"`
	// To is a tag's new name, the key of the project that a session is bound to,
	// or the id that an export of a forgotten session would get.
	To   string `json:"to,omitempty"`
	Note string `json:"note,omitempty"`
	// Off undoes a bookmark or tag, deletes an action, or dismisses a session from every project.
	Off    bool    `json:"off,omitzero"`
	Action *Action `json:"action,omitzero"`
	// Home is the user's folder on a machine.
	Home string `json:"home,omitempty"`
	// Local keeps a forget from other machines, since only this one excludes the session.
	Local bool `json:"local,omitzero"`
	// Turns are those that a forgotten fork wrote to the transcript of the session Transcript.
	Transcript string   `json:"transcript,omitempty"`
	Turns      []string `json:"turns,omitempty"`
	// Workspaces are a project's, or the one folder of a session.
	Workspaces []Workspace `json:"workspaces,omitempty"`
	// Repository is that of the workspace whose key is To.
	Repository *Repository `json:"repository,omitzero"`
	// Window is the id of a window.
	Window string `json:"window,omitempty"`
	// Rename is the id of the renaming of a tag that the mark is part of, undoes or ends.
	Rename string `json:"rename,omitempty"`
	// Redaction recognises the secret that is redacted or dismissed.
	Redaction *Redaction `json:"redaction,omitzero"`
	// FormerIDs maps the ids and versions of redacted turns to those that they had.
	FormerIDs map[string]string `json:"former_ids,omitempty"`
}

// MarkKind says which fields of a Mark are in use.
type MarkKind string

// The kinds of mark.
const (
	BookmarkMark MarkKind = "bookmark"
	TagMark      MarkKind = "tag"
	// RetagMark renames a tag on one turn or session. With Off, it undoes a Rename in its session.
	RetagMark MarkKind = "retag"
	// TagRenameMark is how release 1.0.0 renamed a tag: in every session, later ones too.
	// With Off, it keeps such a mark from the turns that are first seen afterwards.
	TagRenameMark MarkKind = "tag_rename"
	TitleMark     MarkKind = "title"
	ActionMark    MarkKind = "action"
	ForgetMark    MarkKind = "forget"
	HideMark      MarkKind = "hide"
	// ProjectMark names a project and takes its workspaces from any other.
	ProjectMark MarkKind = "project"
	BindMark    MarkKind = "bind"
	// MachineMark names the machine whose journal has the id in To.
	MachineMark MarkKind = "machine"
	// FolderMark places a session whose files name no folder.
	FolderMark MarkKind = "folder"
	// RepositoryMark records what a workspace's folder showed of its git repository. CCE makes it, not the user.
	RepositoryMark MarkKind = "repository"
	// WindowRemovedMark records that a closed window was deleted or reopened, so that no other journal brings it back.
	WindowRemovedMark MarkKind = "window_removed"
	// RedactMark removes a secret, of the kind in Name, from all that is stored and ever will be.
	RedactMark MarkKind = "redact"
	// DismissMark takes a secret off the list, for the reason in Name.
	DismissMark MarkKind = "dismiss"
	// TurnIDsMark keeps the ids of a session's turns through a redaction. CCE makes it, not the user.
	TurnIDsMark MarkKind = "turn_ids"
)

// Action is a follow-up that the user noted, usually on a turn.
type Action struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Details   string   `json:"details"`
	Tags      []string `json:"tags"`
	Priority  string   `json:"priority"`
	Status    string   `json:"status"`
	SessionID string   `json:"session_id"`
	TurnID    string   `json:"turn_id"`
	Created   Time     `json:"created"`
}

// The statuses of an action.
const (
	ActionOpen       = "open"
	ActionInProgress = "in_progress"
	ActionDone       = "done"
	ActionCancelled  = "cancelled"
)

// ActionStatuses lists the statuses, in the order that actions are shown in.
func ActionStatuses() []string {
	return []string{ActionInProgress, ActionOpen, ActionDone, ActionCancelled}
}

// ActionPriorities lists the priorities, the most urgent first.
func ActionPriorities() []string { return []string{"high", "medium", "low"} }

// Pending reports whether the action is still to do.
func (a Action) Pending() bool { return a.Status == ActionOpen || a.Status == ActionInProgress }

// CompareMarks orders marks as they apply.
func CompareMarks(a, b Mark) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.ID, b.ID)) }
