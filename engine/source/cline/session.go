package cline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/wire"
)

// message is one that the model got or sent.
type message struct {
	ID      string    `json:"id"`
	Role    string    `json:"role"`
	Content blocks    `json:"content"`
	Time    wire.Time `json:"ts"`
	Model   struct {
		ID string `json:"id"`
	} `json:"modelInfo"`
	Metrics *struct {
		In      *int64   `json:"inputTokens"`
		Out     *int64   `json:"outputTokens"`
		Read    *int64   `json:"cacheReadTokens"`
		Written *int64   `json:"cacheWriteTokens"`
		Dollars *float64 `json:"cost"`
	} `json:"metrics"`
	Metadata struct {
		Kind string `json:"kind"`
		// Runs is 0 for a message that the program sent in the user's role.
		Runs *int   `json:"userRunSpan"`
		Role string `json:"displayRole"`
	} `json:"metadata"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`
	// Of an image or a file.
	Data string `json:"data"`
	Path string `json:"path"`
	// Of a call, and of its result.
	ID      string        `json:"id"`
	Name    string        `json:"name"`
	Input   wire.Embedded `json:"input"`
	CallID  string        `json:"tool_use_id"`
	Content wire.Embedded `json:"content"`
	Failed  bool          `json:"is_error"`
}

// blocks is content that was written as a list of pieces, or as one string.
type blocks []block

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (b *blocks) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		*b = blocks{{Type: "text"}}
		return json.UnmarshalDecode(dec, &(*b)[0].Text)
	}
	return json.UnmarshalDecode(dec, (*[]block)(b))
}

// session is the state of reading a file of the CLI's or the SDK's.
type session struct {
	draft
	id, role, folder string
	origin           struct {
		Parent   string `json:"parentThreadId"`
		Subagent string `json:"subagent"`
	}
	// calls holds the steps of each call: one for each command that it ran.
	calls map[string][]*step
}

func readSession(r io.Reader, options wire.Options) (chat.Reading, error) {
	s := &session{draft: draft{options: options}, calls: map[string][]*step{}}
	err := s.decode(jsontext.NewDecoder(r, wire.Tolerant))
	reading := chat.Reading{Format: FormatSession, SessionID: s.id, Turns: s.finish(cmp.Or(options.Folder, s.folder))}
	if options.Folder == "" {
		reading.Folder = s.folder
	}
	if s.role == "subagent" || s.role == "teammate" {
		// Its own id starts with the session's. Older files have only the latter, and are told apart by their names.
		root, own, _ := strings.Cut(s.id, "__")
		reading.SessionID = root
		reading.Child.ID = cmp.Or(own, s.origin.Subagent, strings.TrimSuffix(chat.BaseName(options.Path), sessionSuffix), s.role)
	}
	return salvaged(reading, err)
}

var workingFolder = lazyregexp.New(`(?m)Working Directory: (\S.*)$`)

func (s *session) decode(dec *jsontext.Decoder) error {
	opening, err := dec.ReadToken()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err == nil && opening.Kind() != '{' {
		return errors.New(wire.NotAChat + ": it is no session of Cline's")
	}
	for err == nil && dec.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = dec.ReadToken(); err == nil {
			err = s.member(name.String(), dec)
		}
	}
	return err
}

func (s *session) member(name string, dec *jsontext.Decoder) error {
	if name == "messages" {
		return decodeEach(itemsIn(dec), &s.tally, s.apply)
	}
	value, err := dec.ReadValue()
	switch text := wire.Loose[string](value); name {
	case "version":
		if version := wire.Loose[int](value); version > 1 {
			return fmt.Errorf("it is of version %d, and CCE reads version 1", version)
		}
	case "sessionId":
		s.id = text
	case "agent":
		s.role = text
	case "origin":
		err = cmp.Or(err, wire.Decode(value, &s.origin))
	case "system_prompt":
		if folder := strings.TrimSpace(noteIn(text, workingFolder)); !chat.IsRoot(folder) {
			s.folder = folder
		}
	}
	return err
}

func (s *session) apply(m *message) {
	switch m.Role {
	case "user":
		s.userMessage(m)
	case "assistant":
		s.answer(m)
	}
	for _, b := range m.Content {
		s.settle(b.Type, b.Text, b.Thinking, b.Data, string(b.Input), string(b.Content))
	}
}

func (s *session) userMessage(m *message) {
	next := chat.Turn{ID: m.ID, Time: chat.Time(m.Time)}
	var texts []string
	for _, b := range m.Content {
		switch b.Type {
		case "tool_result":
			s.takeResult(b, chat.Time(m.Time))
		case "text":
			texts = append(texts, b.Text)
		case "image":
			next.Attachments = append(next.Attachments, s.image(b.Data)...)
		case "file":
			next.Attachments = append(next.Attachments, chat.Attachment{Kind: "file", Name: chat.BaseName(b.Path), Path: b.Path})
		}
	}
	text, mode := strings.Join(texts, "\n"), ""
	next.Prompt, mode = typedIn(text)
	results := slices.ContainsFunc(m.Content, func(b block) bool { return b.Type == "tool_result" })
	switch meta := m.Metadata; {
	case meta.Kind == "compaction_summary" && s.current() != nil:
		s.notice(chat.Part{Kind: chat.KindSummary, Title: "Conversation compacted"}, text)
	case meta.Kind == "compaction_summary" || meta.Role == "system" || meta.Role == "status" || (meta.Runs != nil && *meta.Runs == 0):
	case strings.HasPrefix(text, "[SYSTEM]") || (results && next.Prompt == text) || (next.Prompt == "" && next.Attachments == nil):
	default:
		t := s.begin(next)
		t.Mode = cmp.Or(mode, t.Mode)
	}
}

var (
	userInput = lazyregexp.New(`(?s)^\s*<user_(?:input|command)(?: mode="(\w+)"| slash="([^"]*)")*>(.*?)` +
		`(?:</user_(?:input|command)>\s*)?$`)
	modeNotice = lazyregexp.New(`<mode_notice>[^<]*</mode_notice>\s*`)
)

// typedIn returns what the user typed of a message, and in which mode. A command may be inside an input.
func typedIn(text string) (typed, mode string) {
	typed = modeNotice.ReplaceAllString(text, "")
	for range 2 {
		match := userInput.FindStringSubmatch(typed)
		if match == nil {
			break
		}
		typed, mode = strings.TrimSpace(match[3]), cmp.Or(mode, match[1])
		if match[2] != "" {
			typed = strings.TrimSpace("/" + match[2] + " " + typed)
		}
	}
	return typed, mode
}

func (s *session) answer(m *message) {
	if s.current() == nil {
		s.begin(chat.Turn{ID: m.ID}) // the file has lost its start
	}
	t := s.current()
	t.Time, t.last, t.Model = cmp.Or(t.Time, chat.Time(m.Time)), chat.Time(m.Time), cmp.Or(m.Model.ID, t.Model)
	t.State, t.Trace.Response = chat.Complete, cmp.Or(t.Trace.Response, responseOf(m))
	if m.Metrics != nil {
		t.Spend(chat.RequestShare(t.Model, cost(*m.Metrics).usage(true)))
	}
	for _, b := range m.Content {
		switch {
		case b.Type == "text" && m.Metadata.Role == "error":
			t.State, t.Error = chat.Failed, b.Text
		case b.Type == "text":
			s.say(chat.TextPart, b.Text)
		case b.Type == "thinking":
			s.say(chat.ThinkingPart, b.Thinking)
		case b.Type == "tool_use":
			t.State = chat.Running
			s.request(b, chat.Time(m.Time))
		}
	}
}

// responseOf returns what a fork's copy of an answer shares with it.
func responseOf(m *message) string {
	if m.ID == "" || m.Time == 0 {
		return ""
	}
	return fmt.Sprintf("%s@%d", m.ID, m.Time)
}
