package vscode

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

func TestAnExportReadsBack(t *testing.T) {
	t.Parallel()
	turns := []chat.Turn{
		{ID: "a", Prompt: "Why does it fail?", State: chat.Complete, Time: 1770000000000, Parts: []chat.Part{
			{Type: chat.ToolPart, Name: "edit", Hidden: true},
			{Type: chat.EditPart, Path: "/src/.env", Changes: []chat.Change{{New: "DB_HOST=db"}}},
			{Type: chat.TextPart, Text: "It expired."},
		}},
		{ID: "b", Prompt: "Thanks", State: chat.Complete, Parts: []chat.Part{{Type: chat.TextPart, Text: "Welcome."}}},
	}
	chat.Link(turns)
	var out bytes.Buffer
	if err := (Agent{}).ExportFormat().Write(&out, chat.Session{Turns: turns}, nil); err != nil {
		t.Fatal(err)
	}
	reading, err := ReadSnapshot(&out, wire.Options{})
	if err != nil || len(reading.Turns) != len(turns) {
		t.Fatalf("got %d turns, %v", len(reading.Turns), err)
	}
	for i, want := range turns {
		got := reading.Turns[i]
		if got.ID != want.ID || got.Prompt != want.Prompt || got.Answer != want.Answer || got.Time != want.Time ||
			got.Parts[0].Hidden != want.Parts[0].Hidden {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnExportHasAttachmentsAndSubagents(t *testing.T) {
	t.Parallel()
	picture := []byte("\x89PNG\r\n\x1a\n and more")
	turn := chat.Turn{ID: "a", Prompt: "Look", State: chat.Complete, Attachments: []chat.Attachment{
		{Kind: "file", Name: "a b.go", URI: "vscode-remote://wsl+ubuntu/src/a%20b.go"},
		{Kind: "directory", Name: "lib", Path: `c:\src\lib`},
		{Kind: "image", Name: "Shot", Image: "1"},
		{Kind: "image", Name: "Lost", Image: "2"},
		{Kind: "terminalCommand", Name: "make", Text: "$ make\nok"},
		{Kind: "promptFile", Name: "rules.md", Path: "/src/rules.md", Automatic: true},
	}, Parts: []chat.Part{{Type: chat.ToolPart, ID: "call", Name: "runSubagent", Parts: []chat.Part{
		{Type: chat.ToolPart, ID: "inner", Name: "screenshot", Images: []string{"1"}},
	}}}}
	var out bytes.Buffer
	if err := (Agent{}).ExportFormat().Write(&out, chat.Session{Turns: []chat.Turn{turn}}, map[string][]byte{"1": picture}); err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(out.String(), `"mimeType": "image/png"`); count != 2 {
		t.Errorf("the picture is there %d times, want with the prompt and with the call", count)
	}
	var image []byte
	reading, err := ReadSnapshot(&out, wire.Options{OnImage: func(_ string, data []byte) { image = bytes.Clone(data) }})
	if err != nil || !bytes.Equal(image, picture) {
		t.Fatalf("read the picture %q, %v", image, err)
	}
	var got []string
	for _, attachment := range reading.Turns[0].Attachments {
		got = append(got, fmt.Sprint(attachment.Kind, "|", attachment.Name, "|", attachment.Path, attachment.Text))
	}
	if want := "[file|a b.go|/src/a b.go directory|lib|c:\\src\\lib image|Shot| generic|Lost| paste|make|$ make\nok]"; fmt.Sprint(got) != want {
		t.Errorf("attachments %q, want %q", got, want)
	}
	if parts := reading.Turns[0].Parts; len(parts) != 1 || len(parts[0].Parts) != 1 {
		t.Errorf("the subagent's call is not under the one that started it: %+v", parts)
	}
}
