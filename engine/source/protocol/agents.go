package protocol

import (
	"cmp"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// copilot's files are read by Copilot CLI too, so the context is also where that looks for it.
func copilot() Protocol {
	answer := func(context string) ([]byte, error) {
		return json.Marshal(struct {
			Context string `json:"additionalContext"`
			output
		}{context, outputOf(context)})
	}
	// The end of a session calls for a save, as that of a turn does.
	aliases := map[string]string{"userPromptSubmitted": chat.UserPromptSubmit, "agentStop": chat.Stop, "sessionEnd": chat.Stop}
	return Protocol{Events: sameNames(), Aliases: aliases, Read: readUsual, Answer: answer}
}

// claudeCode may write the last lines of a turn after Stop, so a session's end is a save too.
func claudeCode() Protocol {
	events := sameNames()
	events[chat.Stop] = append(events[chat.Stop], "SessionEnd")
	return Protocol{Events: events, Read: readClaudeCode, Answer: answerUsual}
}

// readClaudeCode tells Cursor and Copilot, which run Claude Code's hooks beside their own, by what only they send.
func readClaudeCode(stdin io.Reader) (chat.HookEvent, bool, error) {
	in, err := decode[struct {
		input
		CursorVersion jsontext.Value `json:"cursor_version"`
		Timestamp     jsontext.Value `json:"timestamp"`
	}](stdin)
	inProjects := strings.Contains(chat.NormalPath(in.Transcript), "/projects/")
	return in.event(), in.CursorVersion == nil && (in.Timestamp == nil || inProjects), err
}

func cline() Protocol {
	events := sameNames()
	events[chat.SessionStart], events[chat.Stop] = []string{"TaskStart"}, []string{"TaskComplete"}
	answer := func(context string) ([]byte, error) {
		return json.Marshal(struct {
			Cancel  bool   `json:"cancel"`
			Context string `json:"contextModification"`
		}{Context: context})
	}
	aliases := map[string]string{
		"agent_start": chat.SessionStart, "prompt_submit": chat.UserPromptSubmit, "tool_result": chat.PostToolUse, "agent_end": chat.Stop,
	}
	return Protocol{Events: events, Aliases: aliases, Read: readCline, Answer: answer}
}

func readCline(stdin io.Reader) (chat.HookEvent, bool, error) {
	in, err := decode[struct {
		Name    string   `json:"hookName"`
		Task    string   `json:"taskId"`
		Roots   []string `json:"workspaceRoots"`
		Context struct {
			Session string `json:"rootSessionId"`
		} `json:"sessionContext"`
	}](stdin)
	return chat.HookEvent{Event: in.Name, Session: cmp.Or(in.Context.Session, in.Task), Folder: cmp.Or(in.Roots...)}, true, err
}

// codex refuses an answer with any member that it does not know.
func codex() Protocol {
	return Protocol{Events: sameNames(), Read: readUsual, Answer: answerUsual}
}

func cursor() Protocol {
	answer := func(context string) ([]byte, error) {
		return json.Marshal(map[string]string{"additional_context": context})
	}
	return Protocol{Read: readCursor, Answer: answer, Events: map[string][]string{
		chat.SessionStart: {"sessionStart"}, chat.UserPromptSubmit: {"beforeSubmitPrompt"}, chat.PostToolUse: {"postToolUse"},
		chat.PreCompact: {"preCompact"}, chat.Stop: {"stop", "sessionEnd"},
	}}
}

// readCursor takes the folder from the workspace's roots, since the user's own hooks run in ~/.cursor.
func readCursor(stdin io.Reader) (chat.HookEvent, bool, error) {
	in, err := decode[struct {
		input
		Conversation string   `json:"conversation_id"`
		Roots        []string `json:"workspace_roots"`
	}](stdin)
	event := in.event()
	event.Session = cmp.Or(in.Conversation, event.Session)
	if len(in.Roots) > 0 {
		event.Folder = in.Roots[0]
	}
	// On Windows a root is the path of a URI: /c:/shop.
	if strings.IndexByte(event.Folder, ':') == len("/c") {
		event.Folder = strings.TrimPrefix(event.Folder, "/")
	}
	return event, true, err
}

func gemini() Protocol {
	return Protocol{Read: readUsual, Answer: answerUsual, Events: map[string][]string{
		chat.SessionStart: {"SessionStart"}, chat.UserPromptSubmit: {"BeforeAgent"}, chat.PostToolUse: {"AfterTool"},
		chat.PreCompact: {"PreCompress"}, chat.Stop: {"AfterAgent", "SessionEnd"},
	}}
}

// openCode is spoken for by CCE's plugin, which has no events to install.
func openCode() Protocol {
	return Protocol{Read: readUsual, Answer: answerUsual}
}
