package cline

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// input has the arguments of every tool of the SDK's. Models write the lists in several ways.
type input struct {
	Commands jsontext.Value `json:"commands"`
	Files    jsontext.Value `json:"files"`
	Paths    jsontext.Value `json:"file_paths"`
	Queries  jsontext.Value `json:"queries"`
	Command  string         `json:"command"`
	Args     []string       `json:"args"`
	Path     string         `json:"path"`
	Old      *string        `json:"old_text"`
	New      string         `json:"new_text"`
	Line     *int           `json:"insert_line"`
	Task     string         `json:"task"`
	Question string         `json:"question"`
	Options  []string       `json:"options"`
	Summary  string         `json:"summary"`
}

// textsOf reads a list of commands, paths or queries, or a single one.
func textsOf(list jsontext.Value) (texts []string) {
	items := []jsontext.Value{list}
	if list.Kind() == '[' {
		items = wire.Loose[[]jsontext.Value](list)
	}
	for _, item := range items {
		named := wire.Loose[input](item)
		command := strings.Join(append([]string{named.Command}, named.Args...), " ")
		if text := cmp.Or(wire.Loose[string](item), named.Path, command); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// request adds a call. One that runs several commands, or reads several files, gets a step for each.
func (s *session) request(b block, at chat.Time) {
	args := wire.Loose[input]([]byte(b.Input))
	call := chat.Part{Type: chat.ToolPart, ID: b.ID, Name: b.Name, Input: string(b.Input), Started: at, Outcome: chat.OutcomeUnfinished}
	var subjects []string
	switch b.Name {
	case "run_commands":
		call.Kind, call.Command, subjects = chat.KindTerminal, args.Command, textsOf(args.Commands)
	case "read_files":
		call.Kind, call.Path, subjects = chat.KindRead, args.Path, append(textsOf(args.Files), textsOf(args.Paths)...)
	case "search_codebase":
		call.Kind, call.Title = chat.KindSearch, "Searched for "+chat.CodeSpan(strings.Join(textsOf(args.Queries), ", "))
	case "editor", "apply_patch":
		call.Kind = chat.KindWrite
	case "spawn_agent", "team_run_task":
		call.Kind, call.Task, call.Title = chat.KindSubagent, args.Task, subagentCall(args.Task).Title
	case "ask_question":
		call.Title, call.Hidden = "Asked you", true
	}
	steps := []*step{s.add(call)}
	for i, subject := range subjects {
		if i > 0 {
			call.ID, call.Input = b.ID+"-"+strconv.Itoa(i+1), ""
			steps = append(steps, s.add(call))
		}
		if call.Kind == chat.KindTerminal {
			steps[i].Command = subject
		} else {
			steps[i].Path = subject
		}
	}
	s.calls[b.ID], s.tally.Parts = steps, s.tally.Parts+len(steps)
	switch b.Name {
	case "editor":
		steps[0].edits, steps[0].saved = args.edits()
	case "apply_patch":
		steps[0].edits = toolcall.Describe(&chat.Part{Kind: chat.KindWrite, Input: call.Input})
	case "ask_question":
		s.calls[b.ID] = append(steps, s.add(toolcall.Question("", args.Question, args.Options, "")))
	case "submit_and_exit":
		s.say(chat.TextPart, args.Summary)
		s.current().State = chat.Complete
	}
}

func (in input) edits() (edits []chat.Part, whole *string) {
	edit := chat.Part{Path: in.Path, Changes: []chat.Change{{Old: *cmp.Or(in.Old, new(string)), New: in.New}}}
	if edit.Changes[0].Old == "" && in.Line == nil {
		edit.Kind, whole = chat.KindCreate, &in.New
	}
	return []chat.Part{edit}, whole
}

// outcome is a piece of a result: of one command or file, or a block of text.
type outcome struct {
	Text    string        `json:"text"`
	Result  wire.Embedded `json:"result"`
	Error   string        `json:"error"`
	Success *bool         `json:"success"`
}

// outcomesOf reads a result, which is text, an outcome or a list of them, perhaps inside a block of text.
func outcomesOf(content string) []outcome {
	list := wire.Loose[[]outcome]([]byte(content))
	if strings.HasPrefix(content, "{") {
		list = []outcome{wire.Loose[outcome]([]byte(content))}
	}
	switch {
	case len(list) == 0 || list[0] == outcome{}:
		return []outcome{{Text: content}}
	case len(list) == 1 && strings.Contains(list[0].Text, `"success":`):
		return outcomesOf(list[0].Text)
	}
	return list
}

var (
	exited  = lazyregexp.New(`Command exited with code (-?\d{1,9})`)
	refused = lazyregexp.New(`(?i)^.*\b(denied|rejected) by (the )?user|^user (denied|rejected)|was not approved|requires approval`)
)

func (s *session) takeResult(b block, at chat.Time) {
	steps, outcomes := s.calls[b.CallID], outcomesOf(string(b.Content))
	s.tally.Text += len(b.Content)
	for i, call := range steps {
		if call.Type == chat.NoticePart {
			call.Part = toolcall.Question("", call.Text, nil, steps[0].Output)
			continue
		}
		own := outcomes
		if len(steps) == len(outcomes) {
			own = outcomes[i : i+1]
		}
		call.end(own, b.Failed)
		if len(steps) == 1 && call.Started.Known() && at > call.Started {
			call.DurationMS = int64(at - call.Started)
		}
	}
}

func (s *step) end(outcomes []outcome, failed bool) {
	var texts []string
	var problem string
	for _, o := range outcomes {
		texts, problem = append(texts, cmp.Or(string(o.Result), o.Text, o.Error)), cmp.Or(problem, o.Error)
	}
	s.Output, s.Outcome = strings.Join(texts, "\n"), ""
	start := s.Output[:min(len(s.Output), startBytes)]
	succeeded := outcomes[0].Success != nil && *outcomes[0].Success
	if failed || problem != "" || (outcomes[0].Success != nil && !succeeded) {
		s.Outcome = chat.OutcomeFailed
		if refused.MatchString(cmp.Or(problem, start)) {
			s.Outcome = chat.OutcomeDenied
		}
	}
	if s.Kind != chat.KindTerminal {
		return
	}
	if succeeded {
		s.ExitCode = new(0)
	} else {
		s.ExitCode = numberIn(exited, problem+"\n"+start+"\n"+s.Output[max(0, len(s.Output)-startBytes):])
	}
}
