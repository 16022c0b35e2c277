package credentials

import (
	"iter"
	"slices"

	"cce/engine/chat"
)

// text is one that may have a secret. In says what it is of its turn, or of the session if it has no turn.
type text struct{ turn, in, content string }

// textsOf yields all that a turn says, its subagents included.
func textsOf(turn chat.Turn) iter.Seq[text] {
	return func(yield func(text) bool) {
		more := true
		add := func(in string, contents ...string) {
			for _, content := range contents {
				more = more && (content == "" || yield(text{turn.ID, in, content}))
			}
		}
		add("prompt", turn.Prompt)
		for _, attachment := range turn.Attachments {
			add("attachment", attachment.Name, attachment.Text, attachment.URI)
		}
		for part := range turn.AllParts() {
			switch part.Type {
			case chat.ToolPart:
				add("tool input", part.Command, part.Input, part.Text)
				add("tool output", part.Output)
			case chat.EditPart:
				add("edit", part.Text, part.Input, part.Output)
			case chat.ThinkingPart:
				add("thinking", part.Text)
			default:
				add("answer", part.Text, part.Input, part.Output)
			}
			for _, change := range part.Changes {
				add("edit", change.Old, change.New)
			}
			for _, todo := range part.Todos {
				add("answer", todo.Title)
			}
			// A call's title is the start of its command, if it has one.
			if part.Command == "" {
				add("tool input", part.Title)
			}
		}
		add("error", turn.Error)
	}
}

// markedTexts yields a session's titles, and what the user has noted on it.
func markedTexts(session *chat.SessionSummary) iter.Seq[text] {
	texts := []text{{"", "note", session.LastNote}}
	if session.Named {
		texts = append(texts, text{"", "title", session.Title})
	}
	if session.Stored.Named && session.Stored.Title != session.Title {
		texts = append(texts, text{"", "title", session.Stored.Title})
	}
	for i := range session.Turns {
		if turn := &session.Turns[i]; turn.LastNote != "" {
			texts = append(texts, text{turn.ID, "note", turn.LastNote})
		}
	}
	for _, action := range session.Actions {
		texts = append(texts, text{action.TurnID, "action", action.Title}, text{action.TurnID, "action", action.Details})
	}
	return slices.Values(texts)
}
