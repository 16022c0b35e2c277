package claudecode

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

var kinds = map[string]string{
	"Read": chat.KindRead, "NotebookRead": chat.KindRead, "LS": chat.KindRead,
	"Grep": chat.KindSearch, "Glob": chat.KindSearch, "WebSearch": chat.KindSearch, "web_search": chat.KindSearch,
	"Bash": chat.KindTerminal, "PowerShell": chat.KindTerminal,
	"Edit": chat.KindWrite, "MultiEdit": chat.KindWrite, "Write": chat.KindWrite, "NotebookEdit": chat.KindWrite,
	"TodoWrite": chat.KindTodo, "TaskCreate": chat.KindTodo, "TaskUpdate": chat.KindTodo,
	"Task": chat.KindSubagent, "Agent": chat.KindSubagent,
}

// arguments has those of all the built-in tools.
type arguments struct {
	replacement
	Edits        []replacement `json:"edits"`
	Path         string        `json:"file_path"`
	NotebookPath string        `json:"notebook_path"`
	Content      string        `json:"content"`
	Cell         string        `json:"new_source"`

	Background bool   `json:"run_in_background"`
	Prompt     string `json:"prompt"`
	Resume     string `json:"resume"`
	To         string `json:"to"`
	Skill      string `json:"skill"`
	URL        string `json:"url"`

	Plan      string           `json:"plan"`
	Questions []toolcall.Asked `json:"questions"`
	Todos     []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	TaskID  wire.Text `json:"taskId"`
	Subject string    `json:"subject"`
	Status  string    `json:"status"`
}

func (l *log) beginCall(e *line, b *block, parent *step) {
	if l.calls[b.ID] != nil {
		return
	}
	input := b.Input.In(e.text)
	args := wire.Loose[arguments](input)
	part := chat.Part{
		Type: chat.ToolPart, Kind: kinds[b.Name], ID: b.ID, Name: b.Name, Input: string(input),
		Started: chat.Time(e.Time), Outcome: chat.OutcomeUnfinished,
	}
	call := l.add(parent, part)
	call.args, call.turn.open = &args, call.turn.open+1
	if b.ID != "" {
		l.calls[b.ID] = call
	}
	if part.Kind == chat.KindSubagent {
		call.part.Task, call.part.Child, call.turn.tasks = args.Prompt, args.Resume, append(call.turn.tasks, call)
	}
	call.describe(e.Cwd)
	call.after = call.dialog(nil)
	if result, ok := l.early[b.ID]; ok {
		delete(l.early, b.ID)
		l.endCall(result.line, result.block)
	}
}

// earlyResult is that of a quick call, which can overtake the line that asks for it.
type earlyResult struct {
	line  *line
	block *block
}

// describe gives a call its title.
func (s *step) describe(folder string) {
	part, args := &s.part, s.args
	switch {
	case part.Kind == chat.KindWrite:
		part.Path = toolcall.Absolute(folder, cmp.Or(args.Path, args.NotebookPath))
		part.Title = "Asked to edit " + chat.CodeSpan(chat.BaseName(part.Path))
		return
	case part.Name == "TodoWrite":
		for _, todo := range args.Todos {
			part.Todos = append(part.Todos, toolcall.Todo(todo.Content, todo.Status))
		}
	case part.Name == "SendMessage":
		part.Child = args.To
	case part.Name == "Skill" && args.Skill != "":
		part.Title = "Used the skill " + chat.CodeSpan(args.Skill)
	case part.Name == "WebFetch" && args.URL != "":
		part.Title = "Fetched " + chat.CodeSpan(args.URL)
	}
	part.Path = args.NotebookPath
	toolcall.Describe(part)
}

// dialog returns the questions or the plan that a call puts to the user. The line is that of its result, if it has one.
func (s *step) dialog(e *line) (notices []chat.Part) {
	plan, answers := s.args.Plan, map[string]wire.Text{}
	if e != nil {
		plan, answers = cmp.Or(e.stringAt(e.Result.Plan), plan), wire.Loose[map[string]wire.Text](e.Result.Answers.In(e.text))
	}
	switch s.part.Name {
	case "AskUserQuestion":
		s.part.Title = "Asked you"
		for _, question := range s.args.Questions {
			notices = append(notices, question.Notice(string(answers[question.Text])))
		}
	case "ExitPlanMode", "exit_plan_mode":
		if s.part.Title = "Proposed a plan"; plan != "" {
			notices = append(notices, toolcall.Plan(plan, s.part.Outcome))
		}
	}
	return notices
}

func (e *line) hasResults() bool {
	return e.Type == "user" && slices.ContainsFunc(e.Message.Content, func(b block) bool { return b.Type == "tool_result" })
}

func (l *log) endCalls(e *line) {
	var text []byte
	for i := range e.Message.Content {
		if b := &e.Message.Content[i]; l.calls[b.CallID] != nil {
			l.endCall(e, b)
		} else if b.CallID != "" {
			if text == nil {
				text, l.tally.Text = slices.Clone(e.text), l.tally.Text+len(e.text)
			}
			kept := *e
			kept.text, l.early[b.CallID], l.tally.Parts = text, earlyResult{&kept, b}, l.tally.Parts+1
		}
		// The program's own note is about one call.
		e.Result = toolResult{}
	}
}

// endCall completes a call, which may be of an earlier turn.
func (l *log) endCall(e *line, b *block) {
	call := l.calls[b.CallID]
	if call == nil {
		return
	}
	x, part := call.turn, &call.part
	delete(l.calls, b.CallID)
	x.open, x.current, x.tasks = x.open-1, false, slices.DeleteFunc(x.tasks, func(open *step) bool { return open == call })
	if x == l.current {
		x.lastUntil(e)
	}
	part.Output = outputOf(b.Content)
	part.Outcome, part.OutputFile, l.tally.Text = outcomeOf(b, part.Output), outputFile(part.Output), l.tally.Text+len(part.Output)
	for i := range b.Content {
		if image := &b.Content[i]; image.Type == "image" {
			part.AddImage(l.options.Image(e.stringAt(image.Source.Data)))
		}
	}
	if end := chat.Time(e.Time); part.Started.Known() && end > part.Started {
		part.DurationMS = int64(end - part.Started)
	}
	call.after = call.dialog(e)
	switch {
	case part.Kind == chat.KindTerminal:
		call.endCommand(&e.Result)
	case part.Kind == chat.KindSubagent:
		// The model's copy of the report has the program's advice around it.
		report := wire.Loose[blocks](e.Result.Content.In(e.text)).text()
		part.Child, part.Output = cmp.Or(string(e.Result.AgentID), part.Child), cmp.Or(report, part.Output)
	case part.Outcome != "":
	case part.Kind == chat.KindWrite:
		l.endEdit(e, call)
	case part.Kind == chat.KindTodo && part.Name != "TodoWrite":
		part.Todos = l.tasks.apply(call.args, e)
		l.tally.Parts += len(part.Todos) / todosPerPart
	}
	call.args = nil
}

// todosPerPart is how many items of a list take the memory of one part.
const todosPerPart = 8

// outputOf returns a result's text, without the program's reminders to the model.
func outputOf(content blocks) string {
	output := content.text()
	if end := strings.TrimRight(output, "\n"); strings.HasSuffix(end, "</system-reminder>") {
		if start := strings.LastIndex(end, "\n<system-reminder>"); start >= 0 {
			output = strings.TrimRight(end[:start], "\n")
		}
	}
	if problem, ok := strings.CutPrefix(output, "<tool_use_error>"); ok {
		return strings.Replace(problem, "</tool_use_error>", "", 1)
	}
	return output
}

var refusal = lazyregexp.New(`^(The user doesn't want to|Permission (to use|for this)|User rejected|Claude requested permissions|` +
	`This (Bash )?command (requires approval|contains multiple operations))`)

func outcomeOf(b *block, output string) string {
	switch {
	case !b.IsError:
		return ""
	case refusal.MatchString(output):
		return chat.OutcomeDenied
	case strings.HasPrefix(output, interruption), strings.HasPrefix(output, "Sibling tool call errored"):
		return chat.OutcomeSkipped
	}
	return chat.OutcomeFailed
}

var exitCodeNote = lazyregexp.New(`^(?:Error: )?Exit code (-?\d{1,9})(?:\n|$)`)

// endCommand works out the exit code, which only a failure states.
func (s *step) endCommand(result *toolResult) {
	part := &s.part
	if part.Outcome == "" && !s.args.Background && !result.Interrupted && result.Background == "" && result.Meaning == "" {
		part.ExitCode = new(0)
	} else if note := exitCodeNote.FindStringSubmatch(part.Output); note != nil && part.Outcome == chat.OutcomeFailed {
		if code, err := strconv.Atoi(note[1]); err == nil {
			part.ExitCode, part.Output = &code, part.Output[len(note[0]):]
		}
	}
	toolcall.Describe(part)
}

// taskList is the to-do list of the releases that change one item at a time.
type taskList struct {
	ids   []wire.Text
	todos []chat.Todo
}

// apply makes the change of a call that succeeded, and returns the whole list.
func (t *taskList) apply(args *arguments, e *line) []chat.Todo {
	id := cmp.Or(args.TaskID, wire.Loose[struct {
		ID wire.Text `json:"id"`
	}](e.Result.Task.In(e.text)).ID, wire.Text(strconv.Itoa(len(t.ids)+1)))
	at := slices.Index(t.ids, id)
	if at < 0 {
		at, t.ids, t.todos = len(t.ids), append(t.ids, id), append(t.todos, chat.Todo{Title: "Task " + string(id)})
	}
	t.todos[at] = toolcall.Todo(cmp.Or(args.Subject, t.todos[at].Title), cmp.Or(args.Status, t.todos[at].Status))
	return slices.DeleteFunc(slices.Clone(t.todos), func(todo chat.Todo) bool { return todo.Status == "deleted" })
}
