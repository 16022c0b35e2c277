package enginetest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf16"
)

// Obj is a JSON object.
type Obj = map[string]any

// PrivateText is the word "hushhush", marked private.
const PrivateText = "<private>hushhush</private>"

// Line spells a value as the editor does: on one line, with < and > as they are.
func Line(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return text.String()
}

// Turn is a finished request made now. Its id is "r-" and the prompt's first word.
func (w *World) Turn(prompt string) Obj {
	word := strings.Fields(prompt)[0]
	return Obj{
		"requestId": "r-" + word, "timestamp": w.Pass(time.Second).UnixMilli(), "message": Obj{"text": prompt},
		"response": []Obj{{"value": "About " + word + "."}}, "modelState": Obj{"value": 1},
	}
}

// Turns returns a Turn for each prompt.
func (w *World) Turns(prompts ...string) (requests []Obj) {
	for _, prompt := range prompts {
		requests = append(requests, w.Turn(prompt))
	}
	return requests
}

// With returns a copy of a request with one field set.
func With(request Obj, key string, value any) Obj {
	changed := Obj{key: value}
	for name, field := range request {
		if name != key {
			changed[name] = field
		}
	}
	return changed
}

// Answered returns a copy of a request with another answer.
func Answered(request Obj, answer string) Obj {
	return With(request, "response", []Obj{{"value": answer}})
}

// Editing gives a request an answer that writes text into a file.
func Editing(request Obj, path, text string) Obj {
	edit := Obj{"text": text, "range": Obj{"startLineNumber": 1, "startColumn": 1, "endLineNumber": 1, "endColumn": 1}}
	uri := Obj{"scheme": "file", "path": filepath.ToSlash(path)}
	return With(request, "response", []Obj{{"kind": "textEditGroup", "uri": uri, "edits": [][]Obj{{edit}}, "done": true}})
}

// Snapshot is the whole state of a session.
func Snapshot(id string, requests ...Obj) Obj {
	return Obj{"version": 3, "sessionId": id, "creationDate": 1770000000000, "requests": append([]Obj{}, requests...)}
}

// Opening is the first line of a log.
func Opening(id string, requests ...Obj) string {
	return Line(Obj{"kind": 0, "v": Snapshot(id, requests...)})
}

// Push is the line of a log that adds requests.
func Push(requests ...Obj) string {
	return Line(Obj{"kind": 2, "k": []string{"requests"}, "v": requests})
}

// Resend cuts the conversation to keep turns, then adds request.
func Resend(keep int, request Obj) string {
	return Line(Obj{"kind": 2, "k": []string{"requests"}, "i": keep, "v": []Obj{request}})
}

// Set is the line of a log that sets one value.
func Set(value any, path ...any) string { return Line(Obj{"kind": 1, "k": path, "v": value}) }

// Events is a transcript in which prompts and answers alternate. An empty prompt is left out.
func (w *World) Events(id string, texts ...string) string {
	var log strings.Builder
	var parent any
	add := func(kind string, data Obj) {
		eventID := fmt.Sprintf("%s-e%d", id, log.Len())
		now := w.Pass(time.Second).UTC().Format(time.RFC3339Nano)
		log.WriteString(Line(Obj{"type": kind, "data": data, "id": eventID, "parentId": parent, "timestamp": now}))
		parent = eventID
	}
	add("session.start", Obj{"sessionId": id, "version": 1, "producer": "copilot-agent", "vscodeVersion": "1.110.0"})
	for i := 0; i < len(texts); i += 2 {
		if texts[i] != "" {
			add("user.message", Obj{"content": texts[i]})
		}
		add("assistant.message", Obj{"content": texts[i+1]})
		add("assistant.turn_end", Obj{"turnId": "0"})
	}
	return log.String()
}

// UTF16LE encodes text, after a byte order mark.
func UTF16LE(text string) string {
	data := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}
