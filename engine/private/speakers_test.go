package private

import (
	"strings"
	"testing"
)

func TestOnlyTheUsersMessagesArePrompts(t *testing.T) {
	user := func(content string) string {
		return `{"type":"user","message":{"role":"user","content":` + content + "}}\n"
	}
	model := func(text string) string {
		return `{"message":{"role":"assistant","content":[{"type":"text","text":"` + text + `"}]},"type":"assistant"}` + "\n"
	}
	// In each file, what lies between ⟦ and ⟧ is to go.
	for _, file := range []string{
		user(`"Use ⟦<private>swordfish7</private>⟧"`) + model("I used ⟦swordfish7⟧."),
		user(`[{"type":"text","text":"Use ⟦<private>swordfish7⟧"}]`) + model("I used ⟦swordfish7⟧."),
		user(`[{"type":"tool_result","content":"a <private> tag"}]`) + model("A <private> tag hides text."),
		user(`[{"type":"tool_result","content":[{"type":"text","text":"a <private> tag"}]}]`),
		`{"message":{"content":"⟦<private>swordfish7</private>⟧","role":"user"},"type":"user"}` + "\n" + model("⟦swordfish7⟧"),
		`{"type":"queue-operation","content":"Use ⟦<private>swordfish7⟧"}` + "\n" + `{"type":"ai-title","aiTitle":"On ⟦swordfish7⟧"}`,
		`{"attachment":{"type":"queued_command","prompt":"⟦<private>swordfish7</private>⟧"}}` + "\n" + model("⟦swordfish7⟧"),
		`{"type":"last-prompt","lastPrompt":"Use ⟦<private>sword…⟧"}`,
		`{"type":"system","subtype":"local_command","content":"/rename ⟦<private>swordfish7⟧"}`,
		user(`"⟦<private>4711</private>⟧"`) + `{"uuid":"aaaa-4711-bbbb","parentUuid":"cccc-4711-dddd"}`,
		`{"id":"1","type":"user","content":[{"text":"⟦<private>swordfish7⟧"}],"displayContent":[{"text":"/x ⟦<private>swordfish7⟧"}]}` +
			"\n" +
			`{"id":"2","type":"gemini","content":"A <private> tag","thoughts":[{"description":"⟦swordfish7⟧"}]}`,
		`{"id":"1","type":"user","content":[{"functionResponse":{"response":{"output":"a <private> tag"}}}]}`,
		`{"$set":{"messages":[{"type":"user","content":[{"text":"⟦<private>swordfish7⟧"}]}]}}`,
		"{\n \"messages\": [\n  {\n   \"type\": \"user\",\n   \"content\": \"⟦<private>swordfish7⟧\"\n  }\n ]," +
			"\n \"summary\": \"⟦swordfish7⟧\"\n}",
		`{"type":"event_msg","payload":{"type":"user_message","message":"⟦<private>swordfish7⟧"}}` + "\n" +
			`{"type":"event_msg","payload":{"type":"agent_message","message":"A <private> tag hid ⟦swordfish7⟧"}}`,
		`{"payload":{"item":{"content":[{"text":"⟦<private>swordfish7⟧"}],"type":"UserMessage"}},"type":"event_msg"}`,
		`[{"say":"text","text":"⟦<private>swordfish7⟧"},{"say":"text","text":"A <private> tag hid ⟦swordfish7⟧"}]`,
		`[{"say":"task","text":"Go"},{"say":"user_feedback","text":"⟦<private>swordfish7⟧"}]`,
		user(`"<command-args>use ⟦<private>swordfish7 too</command-args>⟧"`) + model("⟦swordfish7 too⟧"),
		user(`[{"type":"tool_result","content":"The user doesn't want to go on. Then the user said:\nno ⟦<private>swordfish7⟧"}]`) +
			model("⟦swordfish7⟧"),
		user(`[{"type":"tool_result","content":"User has answered your questions: \"Pin?\"=\"⟦<private>swordfish7\". Go on⟧"}]`) +
			model("⟦swordfish7⟧"),
		`{"toolUseResult":{"answers":{"Pin?":"⟦<private>swordfish7⟧"}}}` + "\n" + model("⟦swordfish7⟧"),
		`{"response":{"output":"{\"answers\":{\"0\":\"⟦<private>swordfish7⟧\",\"1\":\"yes\"}}"}}` + "\n" + model("⟦swordfish7⟧"),
		`{"toolUseResult":{"answers":{"Pin?":"a"},"annotations":{"Pin?":{"notes":"or ⟦<private>swordfish7⟧"}}}}` +
			"\n" + model("⟦swordfish7⟧"),
		`{"kind":2,"k":["requests",0,"response"],"v":[{"kind":"questionCarousel","data":{"q":{"freeformValue":"⟦<private>swordfish7⟧"}}},` +
			`{"value":"A <private> tag hid ⟦swordfish7⟧"}]}`,
		`{"requests":[{"response":[{"kind":"planReview","data":{"feedback":"⟦<private>swordfish7</private>⟧"}},` +
			`{"value":"⟦swordfish7⟧"}]}]}`,
		`{"type":"human_response.recorded","data":{"response":{"question":"A <private> tag?","answer":"⟦<private>swordfish7⟧"}}}` + "\n" +
			`{"type":"assistant.message","data":{"content":"⟦swordfish7⟧"}}`,
		`{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"ask_question"}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"⟦<private>swordfish7⟧"}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","content":"A <private> tag hid ⟦swordfish7⟧"}]}]}`,
		user(`"<user_input>⟦<private>swordfish7</user_input>⟧"`) + model("⟦swordfish7⟧"),
	} {
		want := file
		for strings.Contains(want, "⟦") {
			before, rest, _ := strings.Cut(want, "⟦")
			_, after, _ := strings.Cut(rest, "⟧")
			want = before + Placeholder + after
		}
		if got, _ := redactFile(&Redactor{}, []byte(strings.NewReplacer("⟦", "", "⟧", "").Replace(file))); string(got) != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
