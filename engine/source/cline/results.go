package cline

import (
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
)

// The screen's records do not say how a call ended. The next request to the model does.

// resultHeading starts the result of a call, and names the tool.
var resultHeading = lazyregexp.New(`(?m)^\[([a-z_]+)(?:\]| (?:for|in|to) (?s:.*?)\]) Result:\s*`)

// toolKinds is keyed by the names that the model calls tools by.
var toolKinds = map[string]string{
	"execute_command": chat.KindTerminal,

	"read_file": chat.KindRead, "list_files": chat.KindRead, "list_code_definition_names": chat.KindRead,

	"search_files": chat.KindSearch, "codebase_search": chat.KindSearch, "web_search": chat.KindSearch,

	"write_to_file": chat.KindWrite, "replace_in_file": chat.KindWrite, "apply_diff": chat.KindWrite, "apply_patch": chat.KindWrite,
	"insert_content": chat.KindWrite, "search_and_replace": chat.KindWrite, "search_replace": chat.KindWrite, "edit_file": chat.KindWrite,
	"edit": chat.KindWrite,

	"use_mcp_tool": "", "access_mcp_resource": "", "web_fetch": "", "browser_action": "",
}

// resultsIn returns the results in the text of a request, each with the kind of its call.
func resultsIn(request string) (results []chat.Part) {
	if !strings.Contains(request, "] Result:") {
		return nil
	}
	headings := resultHeading.FindAllStringSubmatchIndex(request, -1)
	for i, heading := range headings {
		end := len(request)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		if name := request[heading[2]:heading[3]]; isTool(name) {
			results = append(results, resultOf(name, request[heading[1]:end]))
		}
	}
	return results
}

func isTool(name string) bool {
	_, known := toolKinds[name]
	return known
}

var (
	exitCode = lazyregexp.New(`(?i)exit code:? (-?\d{1,9})`)
	denial   = lazyregexp.New(`^(The user denied this operation|Changes were rejected by the user|Skipping tool|` +
		`\{\s*"status":\s*"denied")`)
	failure = lazyregexp.New(`^(The tool execution failed|Unable to apply diff|Error |<error_details>|\{\s*"status":\s*"error")`)
)

// startBytes is how far into a result it says how the call ended.
const startBytes = 400

func resultOf(name, text string) chat.Part {
	for _, reminder := range []string{"\n# task_progress", "\n# TODO LIST UPDATE"} {
		text, _, _ = strings.Cut(text, reminder)
	}
	result := chat.Part{Type: chat.ToolPart, Kind: toolKinds[name], Output: strings.TrimSpace(text)}
	start := result.Output[:min(len(result.Output), startBytes)]
	switch {
	case denial.MatchString(start):
		result.Outcome = chat.OutcomeDenied
	case failure.MatchString(start):
		result.Outcome = chat.OutcomeFailed
	case result.Kind == chat.KindTerminal:
		facts, _, _ := strings.Cut(start, "Output:")
		result.ExitCode = numberIn(exitCode, facts)
	}
	return result
}

// numberIn returns the number that a pattern finds in a text, or nil.
func numberIn(pattern *lazyregexp.Regexp, text string) *int {
	number, err := strconv.Atoi(noteIn(text, pattern))
	if err != nil {
		return nil
	}
	return &number
}

// takeResults gives the open calls their results. That of an edit has the whole file as it was saved.
func (t *task) takeResults(request string) {
	calls := make([]*chat.Part, len(t.open))
	for i, call := range t.open {
		calls[i] = &call.Part
	}
	chat.TakeResults(calls, resultsIn(request))
	for _, call := range t.open {
		if _, rest, found := strings.Cut(call.Output, "<final_file_content path="); found && call.Kind == chat.KindWrite {
			_, rest, _ = strings.Cut(rest, ">\n")
			if end := strings.LastIndex(rest, "\n</final_file_content>"); end >= 0 {
				call.saved, call.Output = new(rest[:end]), ""
			}
		}
		call.Output, t.tally.Text = strings.Clone(call.Output), t.tally.Text+len(call.Output)
	}
}
