package cursor

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/wire"
	"cce/engine/source/rows"
)

// message is one as the model got or wrote it, in the CLI's store or a transcript.
type message struct {
	Role    string `json:"role"`
	Content blocks `json:"content,omitempty"`
	Options struct {
		Cursor struct {
			IsSummary bool   `json:"isSummary,omitzero"`
			Model     string `json:"modelName,omitempty"`
		} `json:"cursor,omitzero"`
	} `json:"providerOptions,omitzero"`
	// Text is what the user typed, which the archive keeps apart from the content that Cursor put around it.
	Text *string `json:"text,omitzero"`
}

type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	// A call has a name and an input in a transcript, and the rest in the CLI's store.
	Name     string         `json:"name,omitempty"`
	Input    jsontext.Value `json:"input,omitzero"`
	CallID   string         `json:"toolCallId,omitempty"`
	ToolName string         `json:"toolName,omitempty"`
	Args     jsontext.Value `json:"args,omitzero"`
	Result   jsontext.Value `json:"result,omitzero"`
	IsError  bool           `json:"isError,omitzero"`
	Image    jsontext.Value `json:"image,omitzero"`
	Options  struct {
		Cursor struct {
			Model string `json:"modelName"`
		} `json:"cursor"`
	} `json:"providerOptions,omitzero"`
}

// blocks is a message's content, which may be written as one string.
type blocks []block

// UnmarshalJSON reads either form.
func (b *blocks) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		*b = blocks{{Type: "text", Text: wire.Loose[string](data)}}
	} else {
		*b = wire.Loose[[]block](data)
	}
	return nil
}

func (b blocks) text() string {
	var texts []string
	for _, one := range b {
		if one.Type == "text" {
			texts = append(texts, one.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// encodedImage returns an image in Base64, which the CLI may have written as bytes in hex.
func (b block) encodedImage() string {
	data, _ := hex.DecodeString(wire.Loose[struct {
		Hex string `json:"hex"`
	}](b.Image).Hex) // a damaged one is no image
	return cmp.Or(wire.Loose[string](b.Image), base64.StdEncoding.EncodeToString(data))
}

const (
	queryStart, queryEnd = "<user_query>", "</user_query>"
	summaryStart         = "[Previous conversation summary]"
)

// injected matches the start of a message that is all Cursor's own.
var injected = lazyregexp.New(`^\s*<(user_info|system_reminder|system_notification|attached_files|rules|git_status|timestamp|` +
	`agent_transcripts|project_layout|open_and_recently_viewed_files|additional_data|available_skills|mcp_instructions)[\s>]`)

func (m *message) isSummary() bool {
	return m.Options.Cursor.IsSummary || (m.Role == "user" && m.Text == nil && strings.HasPrefix(m.Content.text(), summaryStart))
}

// takePrompt moves what the user typed from the content to Text, and reports whether there is any.
func (m *message) takePrompt() bool {
	if m.Role != "user" || m.Text != nil || m.isSummary() {
		return m.Text != nil
	}
	for i := range m.Content {
		if before, typed, found := strings.Cut(m.Content[i].Text, queryStart); found {
			after := ""
			if end := strings.LastIndex(typed, queryEnd); end >= 0 {
				typed, after = typed[:end], typed[end+len(queryEnd):]
			}
			m.Text, m.Content[i].Text = new(strings.TrimSpace(typed)), before+after
			return true
		}
	}
	if text := strings.TrimSpace(m.Content.text()); text != "" && !injected.MatchString(text) {
		for i := range m.Content {
			m.Content[i].Text = ""
		}
		m.Text = &text
	}
	return m.Text != nil
}

var (
	timestamp = lazyregexp.New(`<timestamp>\w+, (\w+ \d+, \d{4}, \d+:\d\d)[\s\x{202f}]([AP]M) ` +
		`\(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)</timestamp>`)
	workspacePath = lazyregexp.New(`(?m)^Workspace Path: (.+?)\r?$`)
)

// sent returns the minute that newer releases tell the model, or zero.
func (m *message) sent() chat.Time {
	found := timestamp.FindStringSubmatch(m.Content.text())
	if found == nil {
		return 0
	}
	hours, _ := strconv.Atoi(found[3] + found[4]) // each is a number, or empty for zero
	minutes, _ := strconv.Atoi(found[3] + found[5])
	at, err := time.ParseInLocation("Jan 2, 2006, 3:04 PM", found[1]+" "+found[2], time.FixedZone("", hours*3600+minutes*60))
	if err != nil {
		return 0
	}
	return chat.TimeOf(at)
}

// messages adds a chat's messages in order.
type messages struct {
	conversation
	// uses counts those with each name, as a message can be sent twice.
	uses map[string]int
	// folder is the last one that the model was told of.
	folder string
}

func newMessages(to *rows.Document) *messages {
	return &messages{conversation: conversation{to: to}, uses: map[string]int{}}
}

func (a *messages) add(name string, data []byte, isSummary bool) error {
	row := rows.Row{Type: messageRow, ID: name, Data: data}
	if a.uses[name]++; a.uses[name] > 1 {
		row.ID = fmt.Sprint(name, "-", a.uses[name])
	}
	var m message
	// One that is damaged may have been typed.
	row.Typed = wire.Decode(data, &m) != nil
	m.Options.Cursor.IsSummary = m.Options.Cursor.IsSummary || isSummary
	isPrompt := m.takePrompt()
	if found := workspacePath.FindStringSubmatch(m.Content.text()); found != nil && m.Role == "user" {
		a.folder = found[1]
	}
	placed := a.place(row.ID, isPrompt)
	if row.Typed = row.Typed || isPrompt; isPrompt || isSummary {
		return errors.Join(placed, a.to.AddValue(row, m))
	}
	return errors.Join(placed, a.to.Add(row))
}
