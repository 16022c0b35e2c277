// Package model talks to the OpenAI-compatible endpoint that the user has set.
// It is the only way out of the machine, so it masks everything that it sends.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/private"
	"cce/engine/reply"
	"cce/engine/secrets"
)

// Role says who a message is from.
type Role string

// The roles.
const (
	System    Role = openai.ChatMessageRoleSystem
	User      Role = openai.ChatMessageRoleUser
	Assistant Role = openai.ChatMessageRoleAssistant
	ToolRole  Role = openai.ChatMessageRoleTool
)

// Message is one step of a conversation.
type Message struct {
	Role Role
	Text string
	// Calls are what an assistant asks for, and CallID is the call that a tool answers.
	Calls  []Call
	CallID string
}

// Call is a model's request to run a tool. Its arguments may be any text.
type Call struct{ ID, Name, Arguments string }

// Tool describes a tool to a model.
type Tool struct {
	Name, Description string
	Schema            jsontext.Value
}

// Client is safe for concurrent use.
type Client struct {
	settings config.Model
	api      openai.ClientConfig
}

// HowToSet tells the user how to get a model.
const HowToSet = "Set CCE_MODEL_URL and CCE_MODEL, and CCE_MODEL_KEY if it needs one, or fill them in under Settings. " +
	"Any OpenAI-compatible endpoint will do, such as Ollama at http://127.0.0.1:11434/v1."

// New returns a client for the environment's model or else the settings'. With none, the error is a NoModel.
func New(settings config.Model, getenv func(string) string) (*Client, error) {
	settings, err := settings.Over(getenv)
	if err != nil {
		return nil, err
	}
	if settings.URL == "" {
		return nil, reply.Errorf(reply.NoModel, "No model is set. %s", HowToSet)
	}
	api := openai.DefaultConfig(settings.Key)
	api.BaseURL = strings.TrimSuffix(strings.TrimRight(settings.URL, "/"), "/chat/completions")
	if strings.Count(api.BaseURL, "/") == strings.Count("http://", "/") {
		api.BaseURL += "/v1"
	}
	return &Client{settings, api}, nil
}

func (c *Client) through(doer openai.HTTPDoer) *openai.Client {
	api := c.api
	api.HTTPClient = doer
	return openai.NewClientWithConfig(api)
}

// Some local models put their reasoning between these, at the start of an answer.
const thinkingStart, thinkingEnd = "<think>", "</think>"

// pastThinking returns the text after any reasoning. Known is false while that cannot be told yet.
func pastThinking(text string) (said string, known bool) {
	start := strings.TrimLeft(text, " \r\n")
	if !strings.HasPrefix(start, thinkingStart) {
		return text, !strings.HasPrefix(thinkingStart, start)
	}
	_, said, known = strings.Cut(start, thinkingEnd)
	return strings.TrimLeft(said, " \r\n"), known
}

// Name returns the model's name.
func (c *Client) Name() string { return c.settings.Name }

// minKeyBytes spares the placeholder keys of local servers, such as "x", which are words of any text.
const minKeyBytes = 8

// WithoutKey returns text with the endpoint's key masked.
func (c *Client) WithoutKey(text string) string {
	if len(c.settings.Key) < minKeyBytes {
		return text
	}
	return strings.ReplaceAll(text, c.settings.Key, secrets.Placeholder)
}

// Safe returns text as it may be sent. Call it before cutting a text short, which could halve a secret.
func (c *Client) Safe(text string) string { return secrets.Mask(private.Text(c.WithoutKey(text))) }

func (c *Client) request(messages []Message, tools []Tool, maxTokens int) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: c.settings.Name, MaxTokens: maxTokens} //nolint:staticcheck // see below
	// OpenAI's reasoning models refuse max_tokens, and many other servers know nothing else.
	if errors.Is(openai.NewReasoningValidator().Validate(request), openai.ErrReasoningModelMaxTokensDeprecated) {
		request.MaxTokens, request.MaxCompletionTokens = 0, maxTokens //nolint:staticcheck // see above
	}
	for _, message := range messages {
		sent := openai.ChatCompletionMessage{Role: string(message.Role), Content: c.Safe(message.Text), ToolCallID: message.CallID}
		for _, call := range message.Calls {
			// Some servers refuse a history in which the arguments are not JSON.
			arguments := c.Safe(call.Arguments)
			if !jsontext.Value(arguments).IsValid() {
				arguments = "{}"
			}
			function := openai.FunctionCall{Name: call.Name, Arguments: arguments}
			sent.ToolCalls = append(sent.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
		}
		request.Messages = append(request.Messages, sent)
	}
	for _, tool := range tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return request
}

// Complete returns the whole answer to one prompt, within the settings' timeout.
func (c *Client) Complete(ctx context.Context, system, prompt string) (string, error) {
	limit := time.Duration(c.settings.TimeoutSeconds) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		reply.Errorf(reply.ModelFailed, "The model did not answer within %s (the setting model.timeoutSeconds).", limit))
	defer cancel()
	request := c.request([]Message{{Role: System, Text: system}, {Role: User, Text: prompt}}, nil, 0)
	response, err := c.through(endpoint).CreateChatCompletion(ctx, request)
	if err != nil {
		return "", c.explain(ctx, err)
	}
	var choice openai.ChatCompletionChoice
	if len(response.Choices) > 0 {
		choice = response.Choices[0]
	}
	switch said, _ := pastThinking(choice.Message.Content); {
	case choice.FinishReason == openai.FinishReasonLength:
		return "", c.explain(ctx, errors.New("its answer was cut short at its limit of tokens"))
	case strings.TrimSpace(said) == "":
		return "", c.explain(ctx, errors.New("its answer is empty"))
	default:
		return c.WithoutKey(said), nil
	}
}

var statusAdvice = map[int]string{
	http.StatusUnauthorized:    " Check the key.",
	http.StatusForbidden:       " Check the key.",
	http.StatusNotFound:        " Check the URL and the model's name.",
	http.StatusTooManyRequests: " It is rate-limited; try again later.",
}

// explain words a failure. Endpoints echo the key in theirs, so it keeps only masked text of the cause.
func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	status, cause := 0, err.Error()
	if failure, ok := errors.AsType[*openai.RequestError](err); ok {
		status, cause = failure.HTTPStatusCode, string(failure.Body)
	} else if failure, ok := errors.AsType[*openai.APIError](err); ok {
		status, cause = failure.HTTPStatusCode, failure.Message
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		cause = failure.Err.Error()
	}
	did := "failed"
	if status != 0 {
		did = fmt.Sprintf("answered %d %s", status, http.StatusText(status))
	}
	const maxCause = 300
	return reply.Errorf(reply.ModelFailed, "The model at %s %s: %s.%s", c.settings.URL, did,
		strings.TrimSuffix(cmp.Or(chat.Excerpt(c.Safe(cause), maxCause), "it gave no reason"), "."), statusAdvice[status])
}
