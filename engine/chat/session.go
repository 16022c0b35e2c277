// Package chat is CCE's model of a conversation: sessions, turns and their
// parts, and the workspaces, windows and marks around them. It does no I/O.
package chat

import (
	"slices"
	"strings"
	"unicode/utf16"

	"cce/engine/lazyregexp"
)

// Session is one chat, merged from every file that holds it.
type Session struct {
	ID string `json:"id"`
	// Aliases are ids that the session had before a better source arrived.
	Aliases []string `json:"aliases"`
	Title   string   `json:"title"`
	// Named is false when Title is only the start of the first prompt.
	Named   bool `json:"-"`
	Created Time `json:"created"`
	Updated Time `json:"updated"`
	// Workspace is the one of Workspaces that holds the conversation.
	Workspace  Workspace   `json:"workspace"`
	Workspaces []Workspace `json:"workspaces"`
	// Agent is the id of the agent that held the chat, and AgentName what people call it.
	Agent     string `json:"agent"`
	AgentName string `json:"agent_name"`
	// Branch is the last git branch that a turn names, and Repository the remote that a source names.
	Branch     string `json:"branch,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Format is that of the file the conversation comes from.
	Format Format `json:"format"`
	// Origin is set if that file is CCE's own export.
	Origin *Origin `json:"origin,omitzero"`
	// Recovered means that only a transcript still has the chat.
	Recovered bool `json:"recovered"`
	// ArchiveOnly means that no source file still holds the conversation.
	ArchiveOnly bool     `json:"archive_only"`
	Bookmarked  bool     `json:"bookmarked"`
	Note        string   `json:"note,omitempty"`
	Tags        []string `json:"tags"`
	// Actions are the follow-ups noted on the session or its turns.
	Actions  []Action `json:"actions,omitempty"`
	Usage    Usage    `json:"usage"`
	Sources  []Source `json:"sources"`
	Warnings []string `json:"warnings"`
	Turns    []Turn   `json:"turns"`
	// Superseded holds the turns that the editor replaced or removed.
	Superseded []Turn `json:"superseded"`
}

// Source is one file that a session was read from.
type Source struct {
	Path   string `json:"path"`
	Format Format `json:"format"`
	// Archive names the folder under journals/archive that keeps its bytes.
	Archive string `json:"archive"`
	// Machine is the id of the journal that read it, if not this one.
	Machine string `json:"machine,omitempty"`
	// Child means that the file is a subagent's.
	Child bool `json:"child,omitzero"`
	// Empty means that the file holds no turns, and Shrank that it has lost turns which only the archive still has.
	Empty  bool `json:"empty,omitzero"`
	Shrank bool `json:"shrank,omitzero"`
	// Damaged means that some of its archived bytes cannot be read back.
	Damaged bool `json:"damaged,omitzero"`
}

// Damaged reports whether the session may have had more than its archive now gives.
func (s Session) Damaged() bool {
	return slices.ContainsFunc(s.Sources, func(from Source) bool { return from.Damaged })
}

// AllTurns returns the conversation followed by the superseded turns.
func (s Session) AllTurns() []Turn {
	return slices.Concat(s.Turns, s.Superseded)
}

// UntitledName is what VS Code calls a chat that has no title yet.
const UntitledName = "New Chat"

// maxTitleUnits is VS Code's limit on a derived title, in UTF-16 units.
const maxTitleUnits = 200

// TitleFrom derives a title from the first prompt's first line, without its tag marks.
func TitleFrom(turns []Turn) string {
	for _, turn := range turns {
		prompt := StripEscapes(WithoutTags(turn.Prompt))
		line := FirstLine(prompt)
		if prompt != turn.Prompt {
			line = CollapseSpace(line)
		}
		if line != "" {
			return line
		}
	}
	return UntitledName
}

// cutMark matches a tag mark in which a title was cut off.
var cutMark = lazyregexp.New(`(?i)(^|\s)\*tag:[^*\n]*$`)

// UntaggedTitle returns a title that a program made of a prompt, without its tag marks.
func UntaggedTitle(title string) string {
	if plain := cutMark.ReplaceAllString(WithoutTags(title), ""); plain != title {
		return CollapseSpace(plain)
	}
	return title
}

// FirstLine returns what VS Code takes of a prompt for a title.
func FirstLine(prompt string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	units := 0
	for i, r := range line {
		if units += utf16.RuneLen(r); units > maxTitleUnits {
			return strings.TrimSpace(line[:i])
		}
	}
	return strings.TrimSpace(line)
}
