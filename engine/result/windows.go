package result

import (
	"context"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/reply"
)

// WindowChange is a window that was started, closed or changed.
type WindowChange struct {
	Code   reply.Code `json:"-"`
	Window Window     `json:"window"`
	// ManifestPath is set once the window is closed.
	ManifestPath string `json:"manifest_path,omitempty"`
	// Errors are those of its manifest.
	Errors []Problem `json:"errors"`
	// Replaced is the window that starting this one closed.
	Replaced *chat.Window `json:"replaced,omitzero"`
	// Message says what an edit did.
	Message string `json:"-"`
	// Undo takes the change back, unless the window has changed again. It is nil if nothing was changed.
	Undo func(context.Context) error `json:"-"`
}

// Summary implements reply.Outcome.
func (c WindowChange) Summary() (reply.Code, string) {
	w := c.Window
	switch c.Code {
	case reply.WindowStarted:
		message := fmt.Sprintf("Started “%s” in %s.", w.Title(), w.Workspace.Name)
		if w.Workspace.Key == chat.AllKey {
			message = fmt.Sprintf("Started “%s”. It covers all projects.", w.Title())
		}
		if c.Replaced != nil {
			message += fmt.Sprintf(" That closed “%s”.", c.Replaced.Title())
		}
		return c.Code, message
	case reply.WindowClosed:
		verb := "Closed"
		if w.Reason == chat.MadeAfterwards {
			verb = "Added"
		}
		return c.Code, fmt.Sprintf("%s “%s” with %s in %s.", verb, w.Title(), Count(w.TurnCount, "turn"), Count(w.SessionCount, "session"))
	default:
		return c.Code, c.Message
	}
}

// Window is a window with what it holds.
type Window struct {
	chat.Window
	WorkspaceKey string `json:"workspace_key"`
	IsOpen       bool   `json:"open"`
	SessionCount int    `json:"session_count"`
	TurnCount    int    `json:"turn_count"`
	ErrorCount   int    `json:"error_count"`
	// Edited and Parts are filled in for the timeline and the work log.
	Edited []EditedFile  `json:"-"`
	Parts  []SessionPart `json:"-"`
}

// SessionPart is the part of a session that lies in one window, or on one day.
type SessionPart struct {
	Session *chat.SessionSummary `json:"session"`
	// Turns leaves out superseded turns; Moments does not.
	Turns   []TurnRef `json:"turns"`
	Moments []Moment  `json:"moments"`
}

// Windows lists windows, newest first.
type Windows struct {
	Windows []Window `json:"windows"`
}

// Covering returns the windows that can hold a project's turns. The zero project stands for all.
func (w Windows) Covering(project Project) []Window {
	return slices.DeleteFunc(slices.Clone(w.Windows), func(window Window) bool {
		return project.Key != "" && window.WorkspaceKey != chat.AllKey && !window.Covers(project.Workspaces...)
	})
}

// Summary implements reply.Outcome.
func (w Windows) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(w.Windows), "window") + "."
}

// WorkLog is what was done in a window.
type WorkLog struct {
	Window   Window          `json:"window"`
	Sessions []SessionPart   `json:"sessions"`
	Edited   []EditedFile    `json:"files_edited"`
	Failed   []FailedCommand `json:"failed_commands"`
	// Cost is counted as a usage report is, and Usage is its tokens and what is stated of money.
	Cost   UsageRow   `json:"cost"`
	Usage  chat.Usage `json:"usage"`
	Errors []Problem  `json:"errors"`
	// Markdown is the log, fit to paste into a pull request.
	Markdown string `json:"markdown"`
	// Clipboard is Markdown without the window's note.
	Clipboard    string `json:"-"`
	ManifestPath string `json:"manifest_path,omitempty"`
	Manifest     string `json:"-"`
}

// FailedCommand is a terminal command that did not succeed.
type FailedCommand struct {
	TurnRef
	Command  string `json:"command"`
	ExitCode *int   `json:"exit_code"`
}

// RepeatedFailure is the last failure of a command in a session, and how often it failed there.
type RepeatedFailure struct {
	FailedCommand
	Times int
}

// Failures lists each failed command once for a session, in the order of their first failures.
func (l WorkLog) Failures() (list []RepeatedFailure) {
	places := map[[2]string]int{}
	for _, failed := range l.Failed {
		key := [2]string{failed.SessionID, failed.Command}
		at, listed := places[key]
		if !listed {
			at, places[key] = len(list), len(list)
			list = append(list, RepeatedFailure{})
		}
		list[at] = RepeatedFailure{failed, list[at].Times + 1}
	}
	return list
}

// Facts says how often the command failed, if more than once, and its last exit code, if that is known.
func (f RepeatedFailure) Facts() (facts []string) {
	if f.Times > 1 {
		facts = append(facts, Count(f.Times, "time"))
	}
	if f.ExitCode != nil {
		facts = append(facts, fmt.Sprintf("exit %d", *f.ExitCode))
	}
	return facts
}

// Summary implements reply.Outcome.
func (l WorkLog) Summary() (reply.Code, string) {
	return reply.Retrieved, fmt.Sprintf("Retrieved window '%s'.", l.Window.ID)
}
