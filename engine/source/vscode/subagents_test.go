package vscode

import (
	"fmt"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

func outlineOf(parts []chat.Part) (names []string) {
	for _, part := range parts {
		name := part.ID + chat.BaseName(part.Path)
		if part.Type == chat.TextPart {
			name = part.Text
		} else if len(part.Parts) > 0 {
			name += fmt.Sprint(outlineOf(part.Parts))
		}
		names = append(names, name)
	}
	return names
}

func TestASubagentsEditsStayAmongItsCalls(t *testing.T) {
	t.Parallel()
	call := func(id, tool, more string) string {
		return fmt.Sprintf(`{"kind":"toolInvocationSerialized","toolCallId":%q,"toolId":%q,"isComplete":true%s}`, id, tool, more)
	}
	edit := func(kind, name string) string {
		return fmt.Sprintf(`{"kind":%q,"uri":{"scheme":"file","path":"/src/%s"},"edits":[[{"text":"new"}]]}`, kind, name)
	}
	for _, whose := range []string{`,"fromSubAgent":true`, `,"subAgentInvocationId":"task"`} {
		response := strings.Join([]string{
			call("task", "runSubagent", ""), call("write", "copilot_replaceString", whose), edit("textEditGroup", "a"),
			call("test", "runTests", whose), call("cell", "copilot_editNotebook", whose), edit("notebookEditGroup", "b"),
			`{"kind":"externalEdit","uri":{"scheme":"file","path":"/src/c"}}`,
			`{"value":"Done"}`, edit("textEditGroup", "d"),
			call("late", "runTests", whose), call("own", "copilot_replaceString", ""), edit("textEditGroup", "e"),
		}, ",")
		reading, err := ReadSnapshot(strings.NewReader(`{"requests":[{"message":"Go","response":[`+response+`]}]}`), wire.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(outlineOf(reading.Turns[0].Parts)), "[task[write a test cell b c late] Done d own e]"; got != want {
			t.Errorf("with %s the steps are %s, want %s", whose, got, want)
		}
	}
}
