package private

import (
	"bytes"

	"cce/engine/lazyregexp"
)

// What the user types to refuse a call or to answer a question is stored as the call's result.

// replyStart is how such a result starts.
var replyStart = lazyregexp.New(`^(?:Error: )?(?:` +
	`(?:The user doesn\S{1,6}t want to|Permission for this).{0,300}the user said:|The user (?:rejected|denied) .{0,100}feedback|` +
	`User has answered your question|Your questions have been answered|The user answered:|\*\*User answered:|User responded:)`)

// answerEnd ends one answer of a result that quotes several.
var answerEnd = lazyregexp.New(`"(?:\. |, "| user notes: |$)`)

func isReply(content []byte) bool { return replyStart.Match(content[:min(len(content), 400)]) }

// holdsAnswers reports whether a string's content is JSON with the user's answers.
func holdsAnswers(content []byte) bool { return bytes.HasPrefix(content, []byte(`{\"answers\":`)) }

// learnTyped notes what a string hides, if the user typed it.
func (r *Redactor) learnTyped(content []byte, where place) {
	text, _ := unquote(content)
	switch {
	case where == prompt || where == blocks || where == answers:
		r.secrets.learn(wrapperEnd.ReplaceAllLiteralString(text, "\n"))
	case isReply(content):
		r.secrets.learn(text)
		r.secrets.learn(answerEnd.ReplaceAllLiteralString(text, "\n"))
	case holdsAnswers(content):
		var inner Redactor
		inner.learn([]byte(text))
		for _, next := range inner.secrets {
			r.secrets.add(next)
		}
	}
}

func redactAnswers(text string) string {
	clean, _ := JSONLine([]byte(text))
	return string(clean)
}
