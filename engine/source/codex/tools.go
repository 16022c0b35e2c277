package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// maxTitle is how much of a task or a command a title quotes, in runes.
const maxTitle = 120

// step is a part that later lines can still add to.
type step struct {
	chat.Part
	// requested means that the model's own record of the call was read, and reported that one of its edits was.
	requested, reported bool
	// folder is where the call ran, and patch the edits that it asked for.
	folder, patch string
	edits         []chat.Part
	// inner holds the calls that a script made, and polls is the command whose terminal the call reads.
	inner     []*step
	polls     *step
	questions []question
}

// arguments has those of every built-in tool.
type arguments struct {
	Command  argv      `json:"command"`
	Cmd      argv      `json:"cmd"`
	Folder   string    `json:"workdir"`
	Terminal wire.Text `json:"session_id"`
	Typed    string    `json:"chars"`
	Patch    string    `json:"input"`
	Path     string    `json:"path"`
	File     string    `json:"file_path"`
	Query    string    `json:"query"`
	Pattern  string    `json:"pattern"`
	URL      string    `json:"url"`
	Plan     []struct {
		Step   string `json:"step"`
		Status string `json:"status"`
	} `json:"plan"`
	Questions []question `json:"questions"`
	Message   string     `json:"message"`
	Items     blocks     `json:"items"`
	TaskName  string     `json:"task_name"`
	Target    string     `json:"target"`
	ID        string     `json:"id"`
}

// describe fills in what a call's name and input tell of it.
func (c *calls) describe(call *step) {
	var args arguments
	if strings.HasPrefix(call.Input, "{") && !strings.HasPrefix(call.Name, "mcp__") {
		args = wire.Loose[arguments]([]byte(call.Input))
	}
	switch call.Name {
	case "shell", "local_shell", "container.exec", "shell_command", "exec_command":
		call.runs(append(args.Command, args.Cmd...), args.Folder)
	case "write_stdin":
		call.polls, call.Title = c.running[string(args.Terminal)], "Read a terminal"
		if args.Typed != "" {
			call.Title = "Typed into a terminal"
		}
	case "apply_patch":
		call.Kind, call.patch = chat.KindWrite, cmp.Or(args.Patch, call.Input)
	case "exec":
		c.script, call.Title = call, scriptTitle(call.Input)
	case "wait", "wait_agent":
		call.Title = "Waited"
	case "view_image", "read_file":
		call.Kind, call.Path = chat.KindRead, toolcall.Absolute(call.folder, cmp.Or(args.Path, args.File))
		call.Title = "Read " + chat.CodeSpan(chat.BaseName(call.Path))
	case "web_search", "grep_files":
		call.Kind, call.Title = chat.KindSearch, "Searched the web"
		if sought := cmp.Or(args.Query, args.Pattern, args.URL); sought != "" {
			call.Title = "Searched for " + chat.CodeSpan(sought)
		}
	case "update_plan":
		call.Kind, call.Title = chat.KindTodo, "Updated the to-do list"
		for _, item := range args.Plan {
			call.Todos = append(call.Todos, chat.Todo{Title: item.Step, Status: strings.ReplaceAll(item.Status, "_", "-")})
		}
	case "request_user_input":
		call.Title, call.questions = "Asked you", args.Questions
	case "spawn_agent", "send_input", "followup_task", "assign_task":
		call.Kind, call.Task, call.Child = chat.KindSubagent, cmp.Or(args.Message, args.Items.text("")), cmp.Or(args.ID, args.Target)
		if started := c.children[chat.BaseName(call.Child)]; started != nil && call.Child != "" {
			call.Child = started.Child
		}
		call.Title = cmp.Or(chat.CodeSpan(args.TaskName), chat.Excerpt(chat.FirstLine(call.Task), maxTitle), "Subagent")
	}
}

// runs notes a command, which may be a patch that is sent through the shell.
func (s *step) runs(command argv, folder string) {
	s.Kind, s.Command = chat.KindTerminal, command.line()
	s.folder = cmp.Or(toolcall.Absolute(s.folder, folder), s.folder)
	if len(command) == 2 && patchCommand.MatchString(command[0]) {
		s.Kind, s.Command, s.patch = chat.KindWrite, "", command[1]
		return
	}
	before, patch, found := strings.Cut(s.Command, "*** Begin Patch")
	if match := patchCommand.FindStringSubmatch(before); found && match != nil {
		patch, _, _ = strings.Cut(patch, "*** End Patch")
		s.patch, s.folder = "*** Begin Patch"+patch, cmp.Or(toolcall.Absolute(s.folder, strings.Trim(match[1], `"'`)), s.folder)
		s.Kind, s.Command = chat.KindWrite, ""
	}
}

var (
	patchCommand  = lazyregexp.New(`^\s*(?:cd (.+?) && )?apply_?patch\b`)
	scriptCommand = lazyregexp.New(`\bcmd"?:\s*("(?:[^"\\]|\\.)*")`)
)

// scriptTitle quotes the first command that a script spells out, which it may never have run.
func scriptTitle(script string) string {
	if match := scriptCommand.FindStringSubmatch(script[:min(len(script), 2000)]); match != nil {
		return "Ran a script with " + chat.CodeSpan(chat.Excerpt(wire.Loose[string]([]byte(match[1])), maxTitle))
	}
	return "Ran a script"
}

// appendTo adds the step's part to parts, and then its edits and questions.
func (s *step) appendTo(parts []chat.Part) []chat.Part {
	if s.Type != chat.ToolPart {
		return append(parts, s.Part)
	}
	part, edits := s.view(), s.allEdits()
	part.Hidden = (part.Kind == chat.KindWrite && len(edits) > 0) || s.questions != nil
	parts = append(append(parts, part), edits...)
	for _, q := range s.questions {
		parts = append(parts, q.notice())
	}
	return parts
}

// allEdits returns those of a call and of the calls that it made, under its own id.
func (s *step) allEdits() []chat.Part {
	edits := slices.Clone(s.edits)
	for _, call := range s.inner {
		edits = append(edits, call.edits...)
	}
	for i := range edits {
		edits[i].ID = s.ID
	}
	return edits
}

// view returns a call as it stands. A script that made one call is shown as that call, and one that only edited as an edit.
func (s *step) view() chat.Part {
	part := s.Part
	for _, call := range s.inner {
		if call.edits == nil {
			part.Parts = append(part.Parts, call.view())
		}
	}
	switch count := len(part.Parts); {
	case count == 1 && part.Parts[0].Command != "":
		only := part.Parts[0]
		only.ID, only.Name, only.Input, only.Started = part.ID, part.Name, part.Input, part.Started
		return only
	case count > 1:
		part.Title = fmt.Sprintf("Ran a script of %d calls", count)
		if slices.ContainsFunc(part.Parts, chat.Part.Failed) {
			part.Outcome = cmp.Or(part.Outcome, chat.OutcomeFailed)
		}
	case count == 0 && s.inner != nil:
		part.Kind = chat.KindWrite
	}
	if file := fileRead(part); file != "" {
		part.Kind, part.Path, part.Title = chat.KindRead, toolcall.Absolute(s.folder, file), "Read "+chat.CodeSpan(chat.BaseName(file))
	}
	if part.Kind == chat.KindTerminal || part.Title == "" {
		named := chat.Part{Name: part.Name, Command: part.Command, Kind: part.Kind, Outcome: part.Outcome}
		toolcall.Describe(&named)
		part.Title = named.Title
	}
	return part
}

// readCommand prints one file, or some of its lines, and does nothing else. It is how Codex reads.
var readCommand = lazyregexp.New(`^(?:cat|nl -ba|sed -n ['"]?\d+,\d+p['"]?|head -n ?\d+|Get-Content(?: -Path)?) ` +
	`([\w./][\w./\\:@+-]*)(?: -Raw| \| sed -n ['"]?\d+,\d+p['"]?)?$`)

// fileRead returns the file that a command only printed, or "".
func fileRead(call chat.Part) string {
	if call.Kind != chat.KindTerminal || call.Outcome != "" || call.Failed() {
		return ""
	}
	if match := readCommand.FindStringSubmatch(call.Command); match != nil {
		return match[1]
	}
	return ""
}

// question is one that the model put to the user.
type question struct {
	ID      string `json:"id"`
	Header  string `json:"header"`
	Text    string `json:"question"`
	Options []struct {
		Label string `json:"label"`
	} `json:"options"`
	answers []string
}

// answered gives the questions the answers in the call's output.
func (s *step) answered() {
	given := wire.Loose[struct {
		Answers map[string]struct {
			Answers []string `json:"answers"`
		} `json:"answers"`
	}]([]byte(s.Output))
	for i, q := range s.questions {
		s.questions[i].answers = given.Answers[q.ID].Answers
	}
}

func (q question) notice() chat.Part {
	choices := make([]string, len(q.Options))
	for i, option := range q.Options {
		choices[i] = option.Label
	}
	return toolcall.Question(q.Header, q.Text, choices, strings.Join(q.answers, ", "))
}
