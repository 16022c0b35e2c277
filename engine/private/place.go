package private

import "strings"

// place says what a string of a chat file is, as far as private text goes.
type place int

const (
	_ place = iota // anywhere else
	// These lead to a prompt.
	record
	request
	userEvent
	attachment
	// answered is a part of a response, which may hold what the user replied to it, and dialog an event that is such a reply.
	answered
	dialog
	// sent is the payload of a record in which the user speaks.
	sent
	// prompt is what the user sent.
	prompt
	// blocks is the content of a user's message: a prompt, or a list that also has what tools returned.
	blocks
	// pieces is the prompt again, split around its references.
	pieces
	// promptCopy is a draft, a title or a prompt as the model got it.
	promptCopy
	// reference describes a file or symbol that a prompt names.
	reference
	// paste is an attachment that holds what the user pasted.
	paste
	// output is what a tool returned.
	output
	// answers is what the user replied to a call.
	answers
)

var placesByKey = map[string]place{
	"requests": request, "request": request, "attachment": attachment,

	"prompt": promptCopy, "transformedContent": promptCopy, "renderedUserMessage": promptCopy,
	"inputState": promptCopy, "inputText": promptCopy, "inputValue": promptCopy, "lastPrompt": promptCopy, "thread_name": promptCopy,
	"title": promptCopy, "customTitle": promptCopy, "computedTitle": promptCopy, "generatedTitle": promptCopy, "session_title": promptCopy,

	"variableData": reference, "contentReferences": reference,

	"resultDetails": output, "toolSpecificData": output, "toolCallResults": output, "toolUseResult": output,
}

// child returns the place of a member of an object that lies at p.
func (p place) child(key string) place {
	switch {
	case p.holdsReply(key):
		return answers
	case key == "response" && p == request:
		return answered
	case key == "response" && p == dialog:
		return dialog
	case p == blocks && key == "text":
		return prompt
	case p == blocks:
		return output
	case p == attachment && key == "prompt", p == sent && (key == "content" || key == "message"):
		return blocks
	case p == sent && key == "item":
		return sent
	case p == prompt && key == "parts":
		return pieces
	case p == prompt && key != "text":
		return promptCopy
	case p == reference && key == "code", p == paste && (key == "code" || key == "value"):
		return prompt
	case p == paste:
		return reference
	case p >= prompt:
		return p
	case key == "message" && (p == record || p == request), key == "user" && p == record, key == "content" && p == userEvent:
		return prompt
	}
	return placesByKey[key]
}

// holdsReply reports whether a member of an object that lies at p is what the user replied to a question or a plan.
func (p place) holdsReply(key string) bool {
	switch key {
	case "answers":
		return p < prompt || p == output
	case "annotations":
		return p == output
	case "data":
		return p == answered
	case "answer", "content", "feedback":
		return p == dialog
	}
	return false
}

// typed reports whether the user typed the text, so that an unclosed tag hides the rest of it.
func (p place) typed() bool {
	return p == prompt || p == blocks || p == pieces || p == promptCopy || p == answers
}

// holdsName reports whether the value of a key is an id or a word of the format, and so no copy of anything.
func holdsName(key string) bool {
	switch key {
	case "k", "kind", "type", "event_type", "role", "scheme", "mimeType", "toolName", "timestamp", "id", "uuid":
		return true
	}
	return strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "_id") || strings.HasSuffix(key, "Uuid")
}
