package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sashabaranov/go-openai"

	"cce/engine/chat"
)

// Limits on one streamed answer, far above what any limit on tokens lets through.
const (
	maxAnswerBytes = 64 << 20
	maxCalls       = 128
)

// maxTagBytes is room for the tag that opens reasoning, with white space before it.
const maxTagBytes = 64

// Answer is what a model said in one round. After an error it is what had come so far.
type Answer struct {
	Text  string
	Calls []Call
	Usage chat.Usage
	// CutShort means that the limit on output tokens ended it.
	CutShort bool
}

// Stream sends a conversation, and passes the answer's text to onText as it comes.
func (c *Client) Stream(ctx context.Context, messages []Message, tools []Tool, maxTokens int, onText func(string)) (Answer, error) {
	request := c.request(messages, tools, maxTokens)
	request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	end := &streamEnd{}
	stream, err := c.through(end).CreateChatCompletionStream(ctx, request)
	if err != nil {
		return Answer{}, c.explain(ctx, err)
	}
	a := &assembly{client: c, onText: onText, places: map[int]int{}}
	for err == nil {
		var chunk openai.ChatCompletionStreamResponse
		if chunk, err = stream.Recv(); err == nil {
			err = a.add(chunk)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
		if !a.finished && !end.done() {
			err = errors.New("the stream broke off before the answer was complete")
		}
	}
	answer := a.answer()
	if err = errors.Join(err, stream.Close()); err != nil {
		return answer, c.explain(ctx, err)
	}
	return answer, nil
}

// assembly puts an answer together from its chunks.
type assembly struct {
	Answer
	client *Client
	onText func(string)

	text strings.Builder
	// opening gathers the first pieces, until any reasoning in them has ended.
	opening strings.Builder
	opened  bool
	// held is the end of the text, kept back while it may be the start of the key.
	held      string
	arguments [][]byte
	// places gives the call that each of the stream's indexes now stands for.
	places   map[int]int
	size     int
	finished bool
}

func (a *assembly) add(chunk openai.ChatCompletionStreamResponse) error {
	if usage := chunk.Usage; usage != nil {
		a.Usage = chat.Usage{InputTokens: new(int64(usage.PromptTokens)), OutputTokens: new(int64(usage.CompletionTokens))}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	a.addText(choice.Delta.Content)
	for _, piece := range choice.Delta.ToolCalls {
		a.addToCall(piece)
	}
	if choice.FinishReason != "" && choice.FinishReason != openai.FinishReasonNull {
		a.finished, a.CutShort = true, choice.FinishReason == openai.FinishReasonLength
	}
	if a.size > maxAnswerBytes || len(a.Calls) > maxCalls {
		return fmt.Errorf("its answer passed the limit of %d MiB or %d tool calls", maxAnswerBytes>>20, maxCalls)
	}
	return nil
}

func (a *assembly) addText(piece string) {
	a.size += len(piece)
	if !a.opened {
		// Past its first tag, only a piece that ends another can decide it.
		a.opening.WriteString(piece)
		if a.opening.Len() > maxTagBytes+len(piece) && !strings.Contains(piece, ">") {
			return
		}
		if piece, a.opened = pastThinking(a.opening.String()); !a.opened {
			return
		}
	}
	text, key := a.client.WithoutKey(a.held+piece), a.client.settings.Key
	keep := min(len(text), len(key))
	for !strings.HasPrefix(key, text[len(text)-keep:]) {
		keep--
	}
	a.held = text[len(text)-keep:]
	a.emit(text[:len(text)-keep])
}

func (a *assembly) emit(text string) {
	if text != "" {
		a.text.WriteString(text)
		a.onText(text)
	}
}

func (a *assembly) addToCall(piece openai.ToolCall) {
	index := *cmp.Or(piece.Index, new(0))
	at, known := a.places[index]
	// Some servers give every call the index 0, and tell them apart by id.
	if !known || (piece.ID != "" && a.Calls[at].ID != "" && piece.ID != a.Calls[at].ID) {
		at, a.Calls, a.arguments = len(a.Calls), append(a.Calls, Call{}), append(a.arguments, nil)
		a.places[index] = at
	}
	call := &a.Calls[at]
	call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, piece.Function.Name)
	a.arguments[at], a.size = append(a.arguments[at], piece.Function.Arguments...), a.size+len(piece.Function.Arguments)
}

func (a *assembly) answer() Answer {
	if !a.opened {
		said, _ := pastThinking(a.opening.String())
		a.held = a.client.WithoutKey(said)
	}
	a.emit(a.held)
	a.Text = a.text.String()
	for i := range a.Calls {
		a.Calls[i].ID, a.Calls[i].Arguments = cmp.Or(a.Calls[i].ID, "call_"+rand.Text()), a.client.WithoutKey(string(a.arguments[i]))
	}
	return a.Answer
}
