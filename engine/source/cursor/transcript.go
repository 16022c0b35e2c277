package cursor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
	"cce/engine/source/agent"
	"cce/engine/source/internal/sqlite"
	"cce/engine/source/internal/wire"
	"cce/engine/source/rows"
	"cce/engine/textfile"
)

// readTranscript reads one in JSON Lines. It has no ids, results, models or tokens.
func readTranscript(r io.Reader, options agent.Options) (chat.Reading, error) {
	d := newDocument(options)
	d.facts.Format = FormatTranscript
	prompt := ""
	err := wire.Records(r, &d.warnings, func(line int, record []byte) error {
		var entry struct {
			Role    string  `json:"role"`
			Message message `json:"message"`
			Type    string  `json:"type"`
			Status  string  `json:"status"`
		}
		if err := wire.Decode(record, &entry); err != nil {
			return err
		}
		if entry.Type == "turn_ended" {
			d.endings[prompt] = entry.Status
		}
		if entry.Message.Role = entry.Role; entry.Role == "" {
			return nil
		}
		row := rows.Row{ID: fmt.Sprint(line), Line: line, Version: fmt.Sprint(xxhash.Sum64(record))}
		if entry.Message.takePrompt() {
			prompt = row.ID
		}
		row.Parent = prompt
		d.steps[row.ID], d.order = &step{row: row, message: &entry.Message}, append(d.order, row)
		return nil
	})
	if err != nil {
		return chat.Reading{}, err
	}
	if parent := parentOf(options.Path); parent != "" {
		d.id, d.facts.Root = stemOf(options.Path), parent
	}
	return d.reading(), nil
}

func stemOf(path string) string {
	name := chat.BaseName(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// textTranscript is one of an old release. It is archived as rows, in which private text can be told from the rest.
type textTranscript struct{ path string }

func (t textTranscript) List(context.Context) ([]agent.Document, error) {
	stamp, err := discover.StampOf(t.path)
	return []agent.Document{{Key: stemOf(t.path), Modified: stamp.Modified(), Version: sqlite.Version(fmt.Sprint(stamp))}}, err
}

func (t textTranscript) Read(_ context.Context, key string) (*rows.Document, error) {
	text, err := textfile.ReadUpTo(t.path, wire.MaxText)
	if err != nil {
		return nil, err
	}
	document := &rows.Document{}
	err = document.AddValue(rows.Row{Type: chatRow, ID: key}, facts{Format: FormatTranscript, Root: parentOf(t.path)})
	added := newMessages(document)
	for _, m := range messagesIn(strings.ReplaceAll(string(text), "\r\n", "\n")) {
		data, encodeErr := json.Marshal(m, wire.Tolerant, json.Deterministic(true))
		name := fmt.Sprint(m.Role, "-", len(added.uses))
		if m.Role == "user" {
			name = fmt.Sprintf("%s-%x", name, xxhash.Sum64(data))
		}
		err = errors.Join(err, encodeErr, added.add(name, data, false))
	}
	return document, err
}

func (textTranscript) Close() error { return nil }

// messagesIn splits a transcript at the lines that name a speaker.
func messagesIn(text string) (all []message) {
	var body strings.Builder
	role, inQuery := "", false
	end := func() {
		if role == "assistant" {
			all = append(all, message{Role: role, Content: blocksIn(body.String())})
		} else if said := strings.TrimSpace(body.String()); said != "" {
			all = append(all, message{Role: cmp.Or(role, "unknown"), Content: blocks{{Type: "text", Text: said}}})
		}
		body.Reset()
	}
	for line := range strings.Lines(text) {
		if name := strings.TrimSpace(line); !inQuery && (name == "user:" || name == "assistant:" || name == "A:") {
			end()
			role = map[bool]string{true: "user", false: "assistant"}[name == "user:"]
			continue
		}
		body.WriteString(line)
		inQuery = role == "user" && (inQuery || strings.Contains(line, queryStart)) && !strings.Contains(line, queryEnd)
	}
	end()
	return all
}

var (
	blockMark = lazyregexp.New(`(?m)^\[(Thinking|Tool call|Tool result)\] ?`)
	argument  = lazyregexp.New(`(?m)^  (\w+): `)
)

// blocksIn splits an answer at its marks.
func blocksIn(text string) blocks {
	pieces, marks := blockMark.Split(text, -1), blockMark.FindAllStringSubmatch(text, -1)
	found := blocks{{Type: "text", Text: pieces[0]}}
	for i, mark := range marks {
		first, rest, _ := strings.Cut(pieces[i+1], "\n")
		switch mark[1] {
		case "Thinking":
			thought, said, _ := strings.Cut(pieces[i+1], "\n\n")
			found = append(found, block{Type: "reasoning", Text: thought}, block{Type: "text", Text: said})
		case "Tool call":
			args, values := map[string]string{}, argument.Split(rest, -1)
			for j, name := range argument.FindAllStringSubmatch(rest, -1) {
				args[name[1]] = strings.TrimRight(values[j+1], "\n")
			}
			input, _ := json.Marshal(args, wire.Tolerant, json.Deterministic(true)) // strings always encode
			found = append(found, block{Type: "tool_use", Name: strings.TrimSpace(first), Input: input})
		default:
			_, said, _ := strings.Cut("\n"+rest, "\n\n")
			found = append(found, block{Type: "text", Text: said})
		}
	}
	return found
}
