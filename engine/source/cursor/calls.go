package cursor

import (
	"cmp"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// kinds is keyed by a tool's name in lower case, without underscores or a version. The editor and the model name them differently.
var kinds = map[string]string{
	"read": chat.KindRead, "readfile": chat.KindRead, "listdir": chat.KindRead, "ls": chat.KindRead,

	"grep": chat.KindSearch, "rg": chat.KindSearch, "grepsearch": chat.KindSearch, "ripgreprawsearch": chat.KindSearch,
	"glob": chat.KindSearch, "globfilesearch": chat.KindSearch, "filesearch": chat.KindSearch, "codebasesearch": chat.KindSearch,
	"semanticsearch": chat.KindSearch, "semanticsearchfull": chat.KindSearch, "websearch": chat.KindSearch,

	"shell": chat.KindTerminal, "runterminalcmd": chat.KindTerminal, "runterminalcommand": chat.KindTerminal,

	"editfile": chat.KindWrite, "searchreplace": chat.KindWrite, "strreplace": chat.KindWrite, "multiedit": chat.KindWrite,
	"write": chat.KindWrite, "applypatch": chat.KindWrite, "delete": chat.KindWrite, "deletefile": chat.KindWrite,

	"todowrite": chat.KindTodo, "task": chat.KindSubagent, "subagent": chat.KindSubagent,
}

func plainName(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(name), "_v2"), "_", "")
}

// call is a tool's call from any of the stores.
type call struct {
	chat.Part
	args   arguments
	result result
}

type arguments struct {
	Path        string `json:"path"`
	FilePath    string `json:"file_path"`
	Target      string `json:"target_file"`
	TargetFile  string `json:"targetFile"`
	Relative    string `json:"relativeWorkspacePath"`
	Directory   string `json:"target_directory"`
	Command     string `json:"command"`
	Prompt      string `json:"prompt"`
	Description string `json:"description"`
	Glob        string `json:"glob_pattern"`
	GlobPattern string `json:"globPattern"`
	Term        string `json:"search_term"`
	URL         string `json:"url"`

	Old      string      `json:"old_string"`
	New      string      `json:"new_string"`
	Contents *string     `json:"contents"`
	Sketch   string      `json:"code_edit"`
	Streamed string      `json:"streamingContent"`
	Patch    string      `json:"patch"`
	Edits    []arguments `json:"edits"`
	Todos    []todo      `json:"todos"`
}

func (a arguments) path() string {
	return cmp.Or(a.Path, a.FilePath, a.Target, a.TargetFile, a.Relative)
}

type todo struct {
	Content string `json:"content"`
	Status  string `json:"status"`
}

// result is what the editor keeps of a call's end.
type result struct {
	Output   *string `json:"output"`
	Contents *string `json:"contents"`
	ExitCode *int    `json:"exitCode"`
	Exit2    *int    `json:"exitCodeV2"`
	Rejected bool    `json:"rejected"`
	// Before and After are the keys of the whole file.
	Before string `json:"beforeContentId"`
	After  string `json:"afterContentId"`
	Diff   struct {
		Chunks []struct {
			Text string `json:"diffString"`
		} `json:"chunks"`
	} `json:"diff"`
	Child string `json:"agentId"`
	Todos []todo `json:"finalTodos"`
}

// toolData is a call in a bubble. Params is the editor's reading of the model's RawArgs, and either can be missing.
type toolData struct {
	ID       string        `json:"toolCallId"`
	Name     string        `json:"name"`
	Status   string        `json:"status"`
	Params   wire.Embedded `json:"params"`
	RawArgs  wire.Embedded `json:"rawArgs"`
	Result   wire.Embedded `json:"result"`
	Error    wire.Embedded `json:"error"`
	Decision string        `json:"userDecision"`
	More     struct {
		Status string `json:"status"`
		Child  string `json:"subagentComposerId"`
	} `json:"additionalData"`
}

func (t *toolData) call(started chat.Time) call {
	input, params := strings.TrimSpace(string(t.RawArgs)), strings.TrimSpace(string(t.Params))
	if input == "" || input == "{}" {
		input = params
	}
	c := call{Part: chat.Part{ID: t.ID, Name: t.Name, Input: input, Started: started}, result: wire.Loose[result]([]byte(t.Result))}
	c.args = wire.Loose[arguments]([]byte(input))
	read := wire.Loose[arguments]([]byte(params))
	c.args.Path, c.args.Command = cmp.Or(c.args.path(), read.path()), cmp.Or(read.Command, c.args.Command)
	c.args.Streamed = cmp.Or(c.args.Streamed, read.Streamed)
	failure := wire.Loose[struct {
		Text string `json:"modelVisibleErrorMessage"`
	}]([]byte(t.Error)).Text
	c.Output = cmp.Or(failure, string(t.Error), *cmp.Or(c.result.Output, c.result.Contents, new(string(t.Result))))
	c.ExitCode, c.Child = cmp.Or(c.result.Exit2, c.result.ExitCode), cmp.Or(c.result.Child, t.More.Child)
	if c.Output == "{}" || (c.result.Child != "" && t.Error == "") {
		c.Output = "" // it holds nothing, or only the id of a subagent that speaks for itself
	}
	switch {
	case t.Decision == "rejected" || c.result.Rejected:
		c.Outcome = chat.OutcomeDenied
	case t.Status == "error":
		c.Outcome = chat.OutcomeFailed
	case t.Status == "cancelled":
		c.Outcome = chat.OutcomeSkipped
	case t.Status != "completed" && t.Status != "":
		c.Outcome = chat.OutcomeUnfinished
	}
	return c
}

var (
	exitCode = lazyregexp.New(`^Exit code: (-?\d+)`)
	childID  = lazyregexp.New(`Agent ID: ([\w-]+)`)
	refusal  = lazyregexp.New(`^(Rejected\b|(The )?[Uu]ser rejected)`)
	failure  = lazyregexp.New(`^(Error\b|The string to replace was)`)
)

// callOf returns a message's call. A transcript does not say how it ended.
func (d *document) callOf(b block) call {
	input := string(cmp.Or(wire.Loose[wire.Embedded](b.Input), wire.Loose[wire.Embedded](b.Args)))
	c := call{Part: chat.Part{ID: b.CallID, Name: cmp.Or(b.Name, b.ToolName), Input: input}, args: wire.Loose[arguments]([]byte(input))}
	ended, hasEnded := d.results[b.CallID]
	c.Output = string(wire.Loose[wire.Embedded](ended.Result))
	kind := kinds[plainName(c.Name)]
	switch {
	case b.CallID != "" && !hasEnded && d.facts.Format == FormatCLI:
		c.Outcome = chat.OutcomeUnfinished
	case refusal.MatchString(c.Output):
		c.Outcome = chat.OutcomeDenied
	case ended.IsError || (kind == chat.KindWrite && failure.MatchString(c.Output)):
		c.Outcome = chat.OutcomeFailed
	}
	if found := exitCode.FindStringSubmatch(c.Output); found != nil && kind == chat.KindTerminal {
		if code, err := strconv.Atoi(found[1]); err == nil {
			c.ExitCode = &code
		}
	}
	if found := childID.FindStringSubmatch(c.Output); found != nil && kind == chat.KindSubagent {
		c.Child = found[1]
	}
	return c
}

// describe returns a call, and after it the edits that it made.
func (d *document) describe(c call) []chat.Part {
	var edits []chat.Part
	c.Type, c.Kind = chat.ToolPart, kinds[plainName(c.Name)]
	switch path := toolcall.Absolute(d.facts.Folder, c.args.path()); c.Kind {
	case chat.KindRead:
		c.Path = cmp.Or(path, c.args.Directory)
	case chat.KindSearch:
		if query := cmp.Or(c.args.Glob, c.args.GlobPattern, c.args.Term); query != "" {
			c.Title = "Searched for " + chat.CodeSpan(query)
		}
	case chat.KindTerminal:
		c.Command = c.args.Command
	case chat.KindTodo:
		if c.result.Todos == nil {
			c.result.Todos = c.args.Todos
		}
		for _, item := range c.result.Todos {
			c.Todos = append(c.Todos, toolcall.Todo(item.Content, item.Status))
		}
	case chat.KindSubagent:
		c.Task = c.args.Prompt
	case chat.KindWrite:
		if c.Outcome != "" {
			c.Title = "Tried to edit " + chat.CodeSpan(cmp.Or(chat.BaseName(path), "a file"))
		} else if edits = d.edits(c, path); edits != nil {
			c.Title, c.Hidden = edits[0].Verb()+" "+chat.CodeSpan(chat.BaseName(edits[0].Path)), true
		}
	default:
		if c.args.URL != "" {
			c.Title = "Fetched " + chat.CodeSpan(c.args.URL)
		}
	}
	toolcall.Describe(&c.Part)
	c.Path = toolcall.Absolute(d.facts.Folder, c.Path)
	return append([]chat.Part{c.Part}, edits...)
}
