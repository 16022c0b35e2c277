package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
)

type obj = map[string]any

// line spells a value as the editor does: on one line, with < and > as they are.
func line(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return text.String()
}

// turn is a finished request made now. Its id is "r-" and the prompt's first word.
func (w *world) turn(prompt string) obj {
	word := strings.Fields(prompt)[0]
	return obj{
		"requestId": "r-" + word, "timestamp": w.pass(time.Second).UnixMilli(), "message": obj{"text": prompt},
		"response": []obj{{"value": "About " + word + "."}}, "modelState": obj{"value": 1},
	}
}

func (w *world) turns(prompts ...string) (requests []obj) {
	for _, prompt := range prompts {
		requests = append(requests, w.turn(prompt))
	}
	return requests
}

func with(request obj, key string, value any) obj {
	changed := obj{key: value}
	for name, field := range request {
		if name != key {
			changed[name] = field
		}
	}
	return changed
}

func answered(request obj, answer string) obj {
	return with(request, "response", []obj{{"value": answer}})
}

func snapshot(id string, requests ...obj) obj {
	return obj{"version": 3, "sessionId": id, "creationDate": 1770000000000, "requests": append([]obj{}, requests...)}
}

func opening(id string, requests ...obj) string {
	return line(obj{"kind": 0, "v": snapshot(id, requests...)})
}

func push(requests ...obj) string {
	return line(obj{"kind": 2, "k": []string{"requests"}, "v": requests})
}

// resend cuts the conversation to keep turns, then adds request.
func resend(keep int, request obj) string {
	return line(obj{"kind": 2, "k": []string{"requests"}, "i": keep, "v": []obj{request}})
}

func set(value any, path ...any) string { return line(obj{"kind": 1, "k": path, "v": value}) }

// events is a transcript in which prompts and answers alternate. An empty prompt is left out.
func (w *world) events(id string, texts ...string) string {
	var log strings.Builder
	var parent any
	add := func(kind string, data obj) {
		eventID := fmt.Sprintf("%s-e%d", id, log.Len())
		log.WriteString(line(obj{"type": kind, "data": data, "id": eventID, "parentId": parent, "timestamp": w.pass(time.Second).UTC().Format(time.RFC3339Nano)}))
		parent = eventID
	}
	add("session.start", obj{"sessionId": id, "version": 1, "producer": "copilot-agent", "vscodeVersion": "1.110.0"})
	for i := 0; i < len(texts); i += 2 {
		if texts[i] != "" {
			add("user.message", obj{"content": texts[i]})
		}
		add("assistant.message", obj{"content": texts[i+1]})
		add("assistant.turn_end", obj{"turnId": "0"})
	}
	return log.String()
}

func (w *world) transcript(id string) string {
	return w.storage("shop", "GitHub.copilot-chat", "transcripts", id+".jsonl")
}

func utf16LE(text string) string {
	data := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}
