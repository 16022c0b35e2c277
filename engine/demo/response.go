package demo

import (
	"fmt"
	"strconv"
	"strings"
)

// response is a request's parts, with the model's side of its tool calls.
type response struct {
	chat         Chat
	id           string
	parts, calls []object
	results      object
	bytes        int
}

// add appends steps, which are those of the subagent with an id if one is given.
func (r *response) add(steps []Step, subagent string) {
	for _, step := range steps {
		r.bytes += len(step.Say) + len(step.Think) + len(step.New)
		switch {
		case step.Say != "":
			r.parts = append(r.parts, object{"value": step.Say})
		case step.Think != "":
			r.parts = append(r.parts, object{"kind": "thinking", "value": step.Think, "reasoningDurationMs": 40 * len(step.Think)})
		case step.Ask != "":
			var options []object
			for _, choice := range step.Choices {
				options = append(options, object{"label": choice})
			}
			r.parts = append(r.parts, object{
				"kind": "questionCarousel", "questions": []object{{"id": "q", "title": step.Ask, "options": options}},
				"data": object{"q": step.Output},
			})
		default:
			r.addCall(step, subagent)
		}
	}
}

func (r *response) addCall(step Step, subagent string) {
	id := fmt.Sprintf("call_%s-%d", r.id, len(r.parts))
	card := object{"kind": "toolInvocationSerialized", "toolCallId": id, "subAgentInvocationId": subagent}
	r.parts = append(r.parts, card)
	var arguments object
	switch {
	case step.Read != "":
		card["toolId"], arguments = "read_file", object{"filePath": r.chat.uri(step.Read)["path"]}
	case step.Search != "":
		card["toolId"], arguments = "grep_search", object{"query": step.Search}
	case step.Run != "":
		card["toolId"], card["toolSpecificData"] = "run_in_terminal", object{
			"kind": "terminal", "commandLine": object{"original": step.Run},
			"terminalCommandState": object{"exitCode": step.Exit, "duration": 300 + 60*len(step.Run)},
		}
	case step.Edit != "":
		card["toolId"] = "replace_string_in_file"
		arguments = object{"filePath": r.chat.uri(step.Edit)["path"], "oldString": step.Old, "newString": step.New}
		r.parts = append(r.parts, object{"kind": "textEditGroup", "uri": r.chat.uri(step.Edit), "edits": [][]object{{{"text": step.New}}}})
	case step.Delegate != "":
		card["toolId"], arguments = "runSubagent", object{"description": step.Delegate}
		r.add(step.Steps, id)
	default:
		var todos []object
		for i, todo := range step.Todos {
			title, done := strings.CutPrefix(todo, "x ")
			todos = append(todos,
				object{"id": strconv.Itoa(i), "title": title, "status": map[bool]string{true: "completed", false: "not-started"}[done]})
		}
		card["toolId"], arguments = "manage_todo_list", object{"todoList": todos}
	}
	r.calls = append(r.calls, object{"id": id, "name": card["toolId"], "arguments": arguments})
	r.results[id] = object{"content": []object{{"value": step.Output}}}
}
