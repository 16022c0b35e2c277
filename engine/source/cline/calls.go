package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// maxTitle is how much of a subagent's task its title quotes, in runes.
const maxTitle = 120

// call takes a record about a tool, and reports false for any other.
func (t *task) call(r *record) bool {
	switch r.kind() {
	case "tool":
		t.useTool(r)
	case "command":
		t.endCommand()
		command, output, _ := strings.Cut(strings.TrimSuffix(r.Text, "REQ_APP"), "\nOutput:")
		t.command = t.start(r, chat.Part{Name: "execute_command", Kind: chat.KindTerminal, Command: command, Output: output})
	case "command_output":
		t.commandOutput(r)
	case "use_mcp_server":
		use := wire.Loose[struct {
			Server    string        `json:"serverName"`
			Tool      string        `json:"toolName"`
			URI       string        `json:"uri"`
			Arguments wire.Embedded `json:"arguments"`
		}]([]byte(r.Text))
		t.start(r, chat.Part{
			Name: "mcp__" + use.Server + "__" + cmp.Or(use.Tool, "resource"), Input: cmp.Or(string(use.Arguments), use.URI),
		})
	case "browser_action_launch", "browser_action":
		t.start(r, chat.Part{Name: "browser_action", Title: "Used the browser", Input: r.Text})
	case "mcp_server_response", "codebase_search_result":
		t.output(r.Text)
	case "browser_action_result":
		t.output(wire.Loose[struct {
			Logs string `json:"logs"`
		}]([]byte(r.Text)).Logs)
	case "task_progress":
		if todos := checklistOf(r.Text); todos != nil {
			t.add(chat.Part{Type: chat.ToolPart, ID: r.id(), Name: r.Say, Kind: chat.KindTodo, Todos: todos})
		}
	case "use_subagents", "subagent":
		t.runSubagents(r)
	case "subtask_result":
		if t.asked = nil; t.delegated != nil {
			t.delegated.Output, t.delegated.Outcome = r.Text, ""
		}
	default:
		return false
	}
	return true
}

// start adds a call.
func (t *task) start(r *record, part chat.Part) *step {
	part.Type, part.ID, part.Started = chat.ToolPart, r.id(), chat.Time(r.Time)
	call := t.add(part)
	t.open, t.asked = append(t.open, call), nil
	if r.Partial {
		call.Outcome = chat.OutcomeUnfinished
	} else if r.Ask != "" && !r.Answered {
		t.asked = call
	}
	return call
}

// output gives the last call what it returned.
func (t *task) output(text string) {
	if t.asked = nil; len(t.open) > 0 {
		t.open[len(t.open)-1].Output, t.tally.Text = text, t.tally.Text+len(text)
	}
}

func (t *task) commandOutput(r *record) {
	if t.command == nil {
		return
	}
	// Roo asks and says the same output.
	if last := len(t.printed) - 1; r.Text != "" && (last < 0 || !t.roo || t.printed[last] != r.Text) {
		t.printed, t.tally.Text = append(t.printed, r.Text), t.tally.Text+len(r.Text)
	}
	if t.asked == t.command || t.command.Outcome == chat.OutcomeDenied {
		t.asked, t.command.Outcome = nil, ""
	}
}

// endCommand gives the last command the output so far. More can come while it runs on in the background.
func (t *task) endCommand() {
	if t.command != nil && t.printed != nil {
		t.command.Output = strings.TrimPrefix(t.command.Output+"\n"+strings.Join(t.printed, "\n"), "\n")
	}
	t.printed = nil
}

// runSubagents takes the prompts of Cline's subagents, or their progress. It keeps no more of their work than the result.
func (t *task) runSubagents(r *record) {
	status := wire.Loose[struct {
		Prompts []string `json:"prompts"`
		Items   []struct {
			Prompt string `json:"prompt"`
			Status string `json:"status"`
			Result string `json:"result"`
			Error  string `json:"error"`
		} `json:"items"`
	}]([]byte(r.Text))
	callOf := func(prompt string, place int) *step {
		if place < len(t.subagents) && t.subagents[place].Input == prompt {
			return t.subagents[place]
		}
		call := t.add(subagentCall(prompt))
		call.ID, call.Name, t.subagents = r.id()+"-"+strconv.Itoa(place+1), "use_subagents", append(t.subagents[:place], call)
		return call
	}
	if status.Prompts != nil {
		t.subagents = nil
	}
	for i, prompt := range status.Prompts {
		callOf(prompt, i)
	}
	for i, item := range status.Items {
		call := callOf(item.Prompt, i)
		call.Output = cmp.Or(item.Result, item.Error)
		call.Outcome = map[string]string{"failed": chat.OutcomeFailed, "running": chat.OutcomeUnfinished}[item.Status]
	}
}

func subagentCall(prompt string) chat.Part {
	return chat.Part{
		Type: chat.ToolPart, Kind: chat.KindSubagent, Task: prompt, Input: prompt,
		Title: cmp.Or(chat.Excerpt(chat.FirstLine(prompt), maxTitle), "Subagent"),
	}
}

var checkbox = lazyregexp.New(`(?m)^\s*(?:[-*] )?\[([ xX~-])\] (.+)`)

func checklistOf(text string) (todos []chat.Todo) {
	statuses := map[string]string{" ": "pending", "x": "completed", "X": "completed", "-": "in_progress", "~": "in_progress"}
	for _, match := range checkbox.FindAllStringSubmatch(text, wire.MaxList) {
		todos = append(todos, toolcall.Todo(strings.TrimSpace(match[2]), statuses[match[1]]))
	}
	return todos
}

// toolUse is the text of a record about a built-in tool.
type toolUse struct {
	Tool    string    `json:"tool"`
	Path    string    `json:"path"`
	Content wire.Text `json:"content"`
	Diff    string    `json:"diff"`
	Regex   string    `json:"regex"`
	Query   string    `json:"query"`
	Mode    string    `json:"mode"`
	Search  string    `json:"search"`
	Replace string    `json:"replace"`
	Todos   []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Files []toolUse `json:"batchFiles"`
	Diffs []toolUse `json:"batchDiffs"`
}

var (
	writingTools = []string{"editedExistingFile", "newFileCreated", "fileDeleted", "appliedDiff", "insertContent", "searchAndReplace"}
	rooTools     = []string{"appliedDiff", "insertContent", "searchAndReplace", "newTask", "finishTask", "switchMode", "updateTodoList"}
)

func (t *task) useTool(r *record) {
	use := wire.Loose[toolUse]([]byte(r.Text))
	t.roo = t.roo || slices.Contains(rooTools, use.Tool)
	part, content := chat.Part{Name: use.Tool, Path: use.Path}, string(use.Content)
	switch use.Tool {
	case "readFile":
		part.Kind = chat.KindRead
		if len(use.Files) > 0 {
			part.Path, part.Input = use.Files[0].Path, r.Text
		}
		if len(use.Files) > 1 {
			part.Title = "Read " + strconv.Itoa(len(use.Files)) + " files"
		}
	case "listFilesTopLevel", "listFilesRecursive", "listCodeDefinitionNames":
		part.Kind, part.Title, part.Output = chat.KindRead, "Listed "+chat.CodeSpan(cmp.Or(use.Path, ".")), content
	case "searchFiles", "codebaseSearch", "webSearch":
		part.Kind, part.Title = chat.KindSearch, "Searched for "+chat.CodeSpan(cmp.Or(use.Regex, use.Query, use.Path))
		part.Path, part.Output = "", content
	case "updateTodoList":
		part.Kind = chat.KindTodo
		for _, todo := range use.Todos {
			part.Todos = append(part.Todos, toolcall.Todo(todo.Content, todo.Status))
		}
	case "newTask":
		part = subagentCall(content)
		part.Name = use.Tool
	case "finishTask":
		return
	case "summarizeTask":
		t.notice(chat.Part{Kind: chat.KindSummary, Title: "Conversation compacted"}, content)
		return
	default:
		part.Input = r.Text
		if !slices.Contains(writingTools, use.Tool) {
			part.Path = ""
			break
		}
		part.Kind, part.Title = chat.KindWrite, "Asked to edit "+cmp.Or(chat.CodeSpan(use.Path), "files")
	}
	call := t.start(r, part)
	switch part.Kind {
	case chat.KindWrite:
		call.edits, call.saved = use.edits()
	case chat.KindSubagent:
		t.delegated, t.asked = call, nil
	}
}
