package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

var kinds = map[string]string{
	"read_file": chat.KindRead, "read_many_files": chat.KindRead, "list_directory": chat.KindRead,
	"glob": chat.KindSearch, "grep_search": chat.KindSearch, "search_file_content": chat.KindSearch, "google_web_search": chat.KindSearch,
	"run_shell_command": chat.KindTerminal, "replace": chat.KindWrite, "write_file": chat.KindWrite, "write_todos": chat.KindTodo,
	"invoke_agent": chat.KindSubagent, "delegate_to_agent": chat.KindSubagent,
	"codebase_investigator": chat.KindSubagent, "generalist": chat.KindSubagent, "cli_help": chat.KindSubagent,
}

type call struct {
	ID      string        `json:"id"`
	Name    string        `json:"name"`
	Args    wire.Embedded `json:"args"`
	Result  pieces        `json:"result"`
	Status  string        `json:"status"`
	Time    wire.Time     `json:"timestamp"`
	AgentID string        `json:"agentId"`
	Display display       `json:"resultDisplay"`
}

// display is what the screen showed of an edit.
type display struct {
	Path   string  `json:"filePath"`
	Before *string `json:"originalContent"`
	After  *string `json:"newContent"`
	IsNew  bool    `json:"isNewFile"`
}

// UnmarshalJSONFrom passes over what other calls have here.
func (d *display) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	type plain display
	return json.UnmarshalDecode(dec, (*plain)(d))
}

// arguments has those of all the built-in tools.
type arguments struct {
	Path         string `json:"file_path"`
	AbsolutePath string `json:"absolute_path"`
	DirPath      string `json:"dir_path"`
	Old          string `json:"old_string"`
	New          string `json:"new_string"`
	Content      string `json:"content"`
	Several      bool   `json:"allow_multiple"`
	Expected     int    `json:"expected_replacements"`
	Background   bool   `json:"is_background"`
	// Proposed is what the model asked for, where the user's own text has taken its place.
	Proposed *string `json:"ai_proposed_content"`
	Modified bool    `json:"modified_by_user"`

	Agent     string `json:"agent_name"`
	Prompt    string `json:"prompt"`
	Objective string `json:"objective"`
	Request   string `json:"request"`

	Questions []toolcall.Asked `json:"questions"`
	Todos     []struct {
		Text   string `json:"description"`
		Status string `json:"status"`
	} `json:"todos"`
}

// partsOf returns a call, followed by its edit or its questions. Started is when the model asked for it.
func (s *session) partsOf(c *call, started chat.Time) []chat.Part {
	args := wire.Loose[arguments]([]byte(c.Args))
	part := chat.Part{Type: chat.ToolPart, Kind: kinds[c.Name], ID: c.ID, Name: c.Name, Input: string(c.Args), Started: started}
	part.Output, part.Outcome = c.result()
	for _, p := range c.Result {
		shown := pieces{p}
		if p.Response != nil {
			shown = p.Response.Parts
		}
		for _, image := range s.attachmentsOf(shown, "") {
			part.AddImage(image.Image)
		}
	}
	if end := chat.Time(c.Time); started.Known() && end > started {
		part.DurationMS = int64(end - started)
	}
	if c.AgentID != "" {
		part.Kind = chat.KindSubagent
	}
	path := cmp.Or(c.Display.Path, args.Path, args.AbsolutePath, args.DirPath)
	s.notePaths(path)
	var questions []chat.Part
	switch {
	case part.Kind == chat.KindWrite:
		return s.editOf(part, path, c.Display, &args)
	case part.Kind == chat.KindRead:
		part.Path = path
	case part.Kind == chat.KindTerminal:
		endCommand(&part, args.Background)
	case part.Kind == chat.KindSubagent:
		part.Child, part.Task, part.Title = c.AgentID, cmp.Or(args.Prompt, args.Objective, args.Request), cmp.Or(args.Agent, c.Name)
	case part.Kind == chat.KindTodo:
		for _, todo := range args.Todos {
			part.Todos = append(part.Todos, toolcall.Todo(todo.Text, todo.Status))
		}
	case c.Name == "exit_plan_mode":
		part.Title = "Proposed a plan"
	case c.Name == "ask_user":
		part.Title = "Asked you"
		answers := wire.Loose[struct {
			ByIndex map[string]wire.Text `json:"answers"`
		}]([]byte(part.Output))
		for i, question := range args.Questions {
			questions = append(questions, question.Notice(string(answers.ByIndex[strconv.Itoa(i)])))
		}
	}
	toolcall.Describe(&part)
	return append([]chat.Part{part}, questions...)
}

var outcomes = map[string]string{"success": "", "": "", "error": chat.OutcomeFailed, "cancelled": chat.OutcomeDenied}

func (c *call) result() (output, outcome string) {
	outcome, ended := outcomes[c.Status]
	if !ended {
		outcome = chat.OutcomeUnfinished
	}
	var texts []string
	for _, p := range c.Result {
		if p.Response != nil {
			p.Text = string(cmp.Or(p.Response.Value.Output, p.Response.Value.Error))
			if p.Response.Value.Error != "" {
				outcome = cmp.Or(outcome, chat.OutcomeFailed)
			}
		}
		if p.Text != "" {
			texts = append(texts, unwrapped(p.Text))
		}
	}
	return strings.Join(texts, "\n"), outcome
}

// unwrapped removes the element that tells the model not to obey a tool's output.
func unwrapped(output string) string {
	if inside, ok := strings.CutPrefix(output, "<untrusted_context>\n"); ok {
		return strings.TrimSuffix(inside, "\n</untrusted_context>")
	}
	return output
}

// A command's output comes between lines such as "Command: ls" and "Exit Code: 1".
var (
	outputStart = lazyregexp.New(`^(?s:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): `)
	commandNote = lazyregexp.New(`^(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)$`)
)

// endCommand parts a command's output from the notes around it. Newer releases leave out an exit code of zero.
func endCommand(part *chat.Part, background bool) {
	start := outputStart.FindString(part.Output)
	output, notes := strings.TrimRight(part.Output[len(start):], "\n"), map[string]string{}
	for {
		at := strings.LastIndexByte(output, '\n')
		note := commandNote.FindStringSubmatch(output[at+1:])
		if note == nil || (at < 0 && start != "") || notes[note[1]] != "" || (note[1] == "Error" && note[2] != "(none)") {
			break
		}
		output, notes[note[1]] = output[:max(at, 0)], note[2]
	}
	stopped := cmp.Or(notes["Signal"], "(none)") != "(none)"
	if code, err := strconv.Atoi(notes["Exit Code"]); err == nil {
		part.ExitCode = &code
	} else if stopped {
		part.Outcome = cmp.Or(part.Outcome, chat.OutcomeFailed)
	} else if start != "" && notes["Exit Code"] == "" && part.Outcome == "" && !background {
		part.ExitCode = new(0)
	}
	if part.Output = strings.TrimRight(output, "\n"); part.Output == "(empty)" {
		part.Output = ""
	}
}

// editOf returns a writing call, and its edit if it succeeded.
func (s *session) editOf(call chat.Part, path string, shown display, args *arguments) []chat.Part {
	name := chat.CodeSpan(chat.BaseName(path))
	if call.Path, call.Title = path, "Asked to edit "+name; call.Outcome != "" || path == "" {
		return []chat.Part{call}
	}
	change, whole := chat.Change{Old: args.Old, New: args.New}, call.Name == "write_file"
	if whole {
		shown.After = cmp.Or(shown.After, &args.Content)
		change = chat.Change{New: *shown.After}
	}
	edit := chat.Part{Type: chat.EditPart, ID: call.ID, Path: path, Text: change.New}
	switch {
	case shown.IsNew || strings.HasPrefix(call.Output, "Successfully created") || strings.HasPrefix(call.Output, "Created new file"):
		edit.Kind, shown.Before = chat.KindCreate, nil
	case shown.Before == nil || shown.After == nil:
	case whole || args.Several || args.Expected > 1 || strings.Replace(*shown.Before, args.Old, args.New, 1) != *shown.After:
		// The program corrects a replacement that does not fit, and the user can change it.
		change = chat.Change{Old: *shown.Before, New: *shown.After}
	}
	if args.Modified && args.Proposed != nil {
		// What the user wrote is not the turn's.
		edit.Text, change.New = *args.Proposed, *args.Proposed
		if !whole {
			change.Old = ""
		}
	}
	edit.Changes, call.Title, call.Hidden = []chat.Change{change}, edit.Verb()+" "+name, true
	s.options.Files(call.ID, toolcall.Absolute(s.folder(), path), shown.Before, shown.After)
	return []chat.Part{call, edit}
}
