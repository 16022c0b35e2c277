package private

import "cce/engine/lazyregexp"

// Most agents store messages as a model's API has them: an object with a role or a type, and with
// content that is a string or a list of blocks. Only the user's role says that the content is a prompt.

// namesUser reports whether a member makes its object one whose content the user sent, or queued to send.
func namesUser(key, value string) bool {
	return (key == "role" || key == "type") && (value == "user" || value == "queue-operation")
}

// speaker finds whose a message is before the member that says so has been read, as when the members were sorted.
var speaker = lazyregexp.New(`"(role|type)"\s*:\s*"(user|assistant|gemini|queue-operation)"`)

// noteSpeaker takes in a string that is a member of an object.
func (c *container) noteSpeaker(value string) {
	if c.place > prompt || !c.isObject || (c.key != "role" && c.key != "type") {
		return
	}
	c.fromUser = c.fromUser || namesUser(c.key, value)
	c.fromModel = c.fromModel || value == "assistant" || value == "gemini"
}

// contentPlace returns the place of a message's content, and false for any other member. Depth is that of the message.
func (c *container) contentPlace(line []byte, depth int) (place, bool) {
	if c.place > prompt || (c.key != "content" && c.key != "displayContent") {
		return 0, false
	}
	fromUser, fromModel := c.fromUser, c.fromModel
	if !fromUser && !fromModel && (depth == 1 || c.place == prompt) && startsRecord(line) {
		if match := speaker.FindSubmatch(line); match != nil {
			fromUser = namesUser(string(match[1]), string(match[2]))
			fromModel = !fromUser
		}
	}
	if fromUser {
		return blocks, true
	}
	return 0, fromModel
}

// userPayload finds that a record with a payload is the user's message: as the screen showed it, or as the model got it.
var userPayload = lazyregexp.New(`"type"\s*:\s*"(user_message|UserMessage)"|"role"\s*:\s*"user"`)

// isTypedRow reports whether a kind of row holds a prompt. The first of a chat can be of the kind that answers are.
func isTypedRow(kind string, first bool) bool {
	return kind == "task" || kind == "user_feedback" || (first && kind == "text")
}

// wrapperEnd ends what a program put around a prompt. An unclosed tag runs into it, but its repeats do not.
var wrapperEnd = lazyregexp.New(`</(user_input|user_command|user_message|task|feedback|answer|user_query|command|command-args|bash-input)>`)
