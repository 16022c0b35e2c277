package result

import (
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Sync is the result of reading files into the journal.
type Sync struct {
	// Sessions lists those that changed.
	Sessions []SessionRef `json:"sessions"`
	// Files counts those looked at, and Good those of them that can be read.
	Files int `json:"files"`
	Good  int `json:"-"`
	// Errors lists the files that cannot be read, and Warnings those read in part and what is amiss in the knowledge.
	Errors   []Problem `json:"errors"`
	Warnings []Problem `json:"warnings"`
	// Unreadable lists stores of chats in a form that CCE does not read.
	Unreadable []Problem `json:"unreadable"`
	// NewAgents names the agents whose chats are stored since the user was last told.
	NewAgents []string `json:"new_agents,omitempty"`
	// Agents holds the ids of the agents whose files were stored.
	Agents map[string]bool `json:"-"`

	// Remote is the round that followed, if a remote is set.
	Remote *Exchange `json:"remote,omitzero"`

	// The rest is for an import.
	Import    bool `json:"-"`
	Upload    bool `json:"-"`
	Marks     int  `json:"marks,omitzero"`
	Windows   int  `json:"windows,omitzero"`
	Cards     int  `json:"cards,omitzero"`
	Forgotten int  `json:"forgotten,omitzero"`
	// PendingForgets lists sessions that an imported journal has forgotten, and
	// that stay here until the user confirms.
	PendingForgets []string `json:"pending_forgets,omitempty"`
}

// SessionRef names a session.
type SessionRef struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Summary implements reply.Outcome. Bad files among good ones are still a success.
func (s Sync) Summary() (reply.Code, string) {
	if len(s.Errors) > 0 && s.Good == 0 {
		return reply.ParseFailed, "Could not read " + s.failures()
	}
	code, message := reply.Synced, fmt.Sprintf("%s changed, from %s", Count(len(s.Sessions), "session"), Count(s.Files, "file"))
	if s.Import {
		code = reply.Imported
	}
	if s.Marks+s.Windows+s.Cards > 0 {
		message += fmt.Sprintf("; %s, %s and %s added", Count(s.Marks, "mark"), Count(s.Cards, "card"), Count(s.Windows, "window"))
	}
	if s.Forgotten > 0 {
		message += fmt.Sprintf("; %s forgotten", Count(s.Forgotten, "session"))
	}
	if len(s.Errors) > 0 {
		message += fmt.Sprintf("; %s could not be read", Count(len(s.Errors), "file"))
	}
	if s.Upload && len(s.Errors)+len(s.Warnings) > 0 {
		message += ". " + s.failures()
	}
	message += "."
	if len(s.NewAgents) > 0 {
		message += " " + AgentNews(s.NewAgents)
	}
	if s.Remote != nil {
		message += " " + s.Remote.Words()
	}
	return code, message
}

// failures names the files that went wrong. A page shows nothing of an upload but the message, so that has every file.
func (s Sync) failures() string {
	if !s.Upload {
		return Named(s.Errors, 1)
	}
	problems := slices.Concat(s.Errors, s.Warnings)
	for i := range problems {
		problems[i].Path = chat.BaseName(problems[i].Path)
	}
	return Named(problems, len(problems))
}

// Named words the first of some problems, up to a limit, and counts the rest. Files with one fault are named together.
func Named(problems []Problem, limit int) string {
	var faults []string
	paths := map[string][]string{}
	for _, problem := range problems[:min(limit, len(problems))] {
		if paths[problem.Message] == nil {
			faults = append(faults, problem.Message)
		}
		paths[problem.Message] = append(paths[problem.Message], problem.Path)
	}
	for i, fault := range faults {
		faults[i] = strings.Join(paths[fault], ", ") + ": " + fault
	}
	if len(problems) > limit {
		faults = append(faults, "and "+Count(len(problems)-limit, "other file"))
	}
	return strings.Join(faults, "; ")
}

// AgentNews tells the user of agents that a sync has found.
func AgentNews(names []string) string {
	listed := names[len(names)-1]
	if len(names) > 1 {
		listed = strings.Join(names[:len(names)-1], ", ") + " and " + listed
	}
	return "CCE found your chats with " + listed + ", and keeps them from now on. Settings can turn an agent off."
}

// Progress is how far a long piece of work has got. With no Task, nothing is running.
type Progress struct {
	Task  string `json:"task"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// Status is the state of the journal.
type Status struct {
	Version  string `json:"version"`
	Journal  string `json:"journal"`
	Capture  string `json:"capture"`
	Sessions int    `json:"sessions"`
	Turns    int    `json:"turns"`
	Windows  int    `json:"windows"`
	// Open lists the windows that are running.
	Open []chat.Window `json:"open_windows"`
	// Login is the file that starts CCE for this journal at login, if there is one.
	Login string `json:"login"`
	// Server is the address of the running dashboard, if there is one.
	Server   string   `json:"server"`
	Progress Progress `json:"progress"`
	Agents   []Agent  `json:"agents"`
	Roots    []Root   `json:"roots"`
	// Failure says why chats are not being saved, if they are not. It is the first of Errors too.
	Failure string `json:"failure"`
	// Errors lists the files and folders that cannot be read, and Warnings the files that are empty, cut off or read in part.
	Errors     []Problem `json:"errors"`
	Warnings   []Problem `json:"warnings"`
	Unreadable []Problem `json:"unreadable"`
	// ScrubReminder reminds the user, after an upgrade, of what a scrub would remove.
	ScrubReminder string `json:"scrub_reminder,omitempty"`
	// Damage is what the last check of the journal found, at the time Verified.
	Damage   []Problem `json:"damage"`
	Verified chat.Time `json:"verified_at,omitzero"`
}

// Agent is a program whose chats CCE can keep.
type Agent struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// On is false if the settings turn it off, and Found true if one of its folders is there.
	On    bool `json:"on"`
	Found bool `json:"found"`
	// KeepsDays is how long it keeps a chat by default, or zero if it deletes none.
	KeepsDays int `json:"keeps_days"`
	Sessions  int `json:"sessions"`
	// ArchiveOnly counts those of its sessions that it no longer has.
	ArchiveOnly int `json:"archive_only"`
}

// InUse reports whether there is anything to say of it on this machine.
func (a Agent) InUse() bool { return a.Found || a.Sessions > 0 || !a.On }

// Retention says what it does with old chats.
func (a Agent) Retention() string {
	if a.KeepsDays == 0 {
		return "no age limit"
	}
	return "deleted after " + Count(a.KeepsDays, "day")
}

// Root is a place where chats were looked for.
type Root struct {
	Path    string `json:"path"`
	Label   string `json:"label"`
	Found   bool   `json:"found"`
	Files   int    `json:"files"`
	Problem string `json:"problem,omitempty"`
}

// Summary implements reply.Outcome.
func (s Status) Summary() (reply.Code, string) {
	return reply.Retrieved, fmt.Sprintf("%s, %s and %s.", Count(s.Sessions, "session"), Count(s.Turns, "turn"), Count(s.Windows, "window"))
}

// Verify is the result of checking the journal.
type Verify struct {
	Archives int       `json:"archives"`
	Frames   int       `json:"frames"`
	Windows  int       `json:"windows"`
	Marks    int       `json:"marks"`
	Damage   []Problem `json:"damage"`
	At       chat.Time `json:"at"`
	// Remote is set if that was checked too.
	Remote *RemoteCheck `json:"remote,omitzero"`
}

// Summary implements reply.Outcome.
func (v Verify) Summary() (reply.Code, string) {
	if len(v.Damage) > 0 {
		return reply.Damaged, fmt.Sprintf("Found %s, the first in %s: %s. Run cce repair.",
			Count(len(v.Damage), "problem"), v.Damage[0].Path, v.Damage[0].Message)
	}
	message := fmt.Sprintf("The journal is sound: %s in %s, %s and %s.",
		Count(v.Frames, "frame"), Count(v.Archives, "archive"), Count(v.Windows, "window"), Count(v.Marks, "mark"))
	switch remote := v.Remote; {
	case remote == nil:
		return reply.Verified, message
	case len(remote.Damage) > 0:
		return reply.Damaged, fmt.Sprintf("Found %s in the remote, the first in %s: %s.",
			Count(len(remote.Damage), "problem"), remote.Damage[0].Path, strings.SplitN(remote.Damage[0].Message, ". ", 2)[0])
	}
	message += fmt.Sprintf(" So is the remote: %s in %s.", ByteCount(v.Remote.Bytes), Count(v.Remote.Packs, "pack"))
	if v.Remote.Unsent > 0 {
		message += fmt.Sprintf(" It lacks some of %s, which the next sync sends.", Count(v.Remote.Unsent, "session"))
	}
	return reply.Verified, message
}

// Rebuild is the result of remaking the cache.
type Rebuild struct {
	Sessions int `json:"sessions"`
	Turns    int `json:"turns"`
	// Warnings lists the archives that are damaged.
	Warnings []Problem `json:"warnings"`
}

// Summary implements reply.Outcome.
func (r Rebuild) Summary() (reply.Code, string) {
	return reply.Rebuilt, fmt.Sprintf("Rebuilt the cache: %s, %s.", Count(r.Sessions, "session"), Count(r.Turns, "turn"))
}

// Forget is the result of removing a session for good.
type Forget struct {
	SessionID string `json:"session_id"`
	// Sources lists the editor's own files, which CCE never touches.
	Sources []string `json:"sources"`
	// SharedWith lists the sessions whose transcript this one wrote to, as a fork does.
	SharedWith []string `json:"shared_with"`
	// CitedBy lists what the user made from the session, which may quote it and is kept.
	CitedBy []Citing `json:"cited_by"`
}

// Citing is a card, a confirmed learning or an Ask chat that drew on a session.
type Citing struct {
	Kind  string `json:"kind"`
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
}

// Summary implements reply.Outcome.
func (f Forget) Summary() (reply.Code, string) {
	message := fmt.Sprintf("Forgot session %s. It will not be read again.", f.SessionID)
	for _, id := range f.SharedWith {
		message += fmt.Sprintf(" Its turns were also taken out of the stored transcript of session %s.", id)
	}
	return reply.Forgotten, message + keptCitations(f.CitedBy)
}

func keptCitations(all []Citing) (message string) {
	for _, citing := range all {
		message += fmt.Sprintf(" The %s %s cites it, and is kept.", citing.Kind, citing.ID)
		if citing.Title != "" {
			message = fmt.Sprintf("%s: “%s”.", message[:len(message)-1], citing.Title)
		}
	}
	return message
}
