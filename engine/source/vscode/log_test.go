package vscode

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

const opening = `{"kind":0,"v":{"version":3,"sessionId":"s","requests":[]}}` + "\n"

func finished(id, answer string) string {
	return fmt.Sprintf(`{"requestId":%q,"message":{"text":"ask"},"response":[{"value":%q}],"modelState":{"value":1}}`, id, answer)
}

func push(id, answer string) string {
	return `{"kind":2,"k":["requests"],"v":[` + finished(id, answer) + "]}\n"
}

func answers(turns []chat.Turn) string {
	var list []string
	for _, turn := range turns {
		list = append(list, turn.ID+"="+turn.Answer)
	}
	return strings.Join(list, " ")
}

func readLog(t *testing.T, text string) chat.Reading {
	t.Helper()
	reading, err := ReadLog(strings.NewReader(text), wire.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func TestReplay(t *testing.T) {
	t.Parallel()
	a, b := push("a", "A"), push("b", "B")
	indented := func(id, answer string) string {
		return "{\n  \"kind\": 2,\n  \"k\": [\"requests\"],\n  \"v\": [\n    " + finished(id, answer) + "\n  ]\n}\n"
	}
	for name, c := range map[string]struct{ log, turns, dropped, warning string }{
		"torn last line":       {log: opening + a + b[:40], turns: "a=A"},
		"no last line feed":    {log: opening + strings.TrimSpace(a), turns: "a=A"},
		"CRLF and blank lines": {log: strings.ReplaceAll(opening+a+b, "\n", "\r\n\r\n"), turns: "a=A b=B"},
		"line without a kind":  {log: opening + "{\"note\":1}\n" + a, turns: "a=A"},
		// An editor's Format Document saves this, and the archive keeps it as it was saved.
		"re-indented": {log: opening + indented("a", "A") + indented("b", "B") + push("c", "C"), turns: "a=A b=B c=C"},
		// Release 1.0.0 archived such files. Their records are salvaged like any that are glued together.
		"bare CR":              {log: strings.ReplaceAll(opening+a+b, "\n", "\r"), turns: "a=A b=B"},
		"lone surrogate":       {log: opening + strings.Replace(a, `"A"`, `"A\ud83d"`, 1), turns: "a=A\uFFFD"},
		"damaged middle line":  {log: opening + a[:40] + "\n" + b + `{"kind":2,"k":["requests",1,"response"],"v":[{"value":"!"}]}`, turns: "b=B!", warning: "line 2: "},
		"damaged to one brace": {log: opening + "{\n" + a + b, turns: "a=A b=B", warning: "line 2: "},
		"no opening snapshot":  {log: a + b, turns: "a=A b=B", warning: "line 1: the log has no opening snapshot"},
		"unknown kind":         {log: opening + "{\"kind\":9}\n" + a, turns: "a=A", warning: "line 2: unknown kind"},
		"huge index":           {log: opening + a + `{"kind":1,"k":["requests",4000000000,"vote"],"v":1}` + "\n", turns: "a=A", warning: "line 3: 4000000000 is not"},
		"absurd nesting":       {log: opening + a + `{"kind":1,"k":["x"],"v":` + strings.Repeat("[", 50_000) + "\n", turns: "a=A", warning: "line 3: the JSON is nested"},
		"edit and resend":      {log: opening + a + b + `{"kind":2,"k":["requests"],"i":1,"v":[` + finished("c", "C") + "]}", turns: "a=A c=C", dropped: "b=B"},
		"retry under one id":   {log: opening + a + `{"kind":2,"k":["requests",0,"response"],"i":0,"v":[{"value":"Z"}]}`, turns: "a=Z", dropped: "a=A"},
		"answer grows":         {log: opening + a + `{"kind":2,"k":["requests",0,"response"],"i":0,"v":[{"value":"AB"}]}`, turns: "a=AB"},
		"emptied list":         {log: opening + a + `{"kind":2,"k":["requests"],"i":0}`, turns: "a=A", dropped: "a=A"},
	} {
		t.Run(name, func(t *testing.T) {
			got := readLog(t, c.log)
			warnings := strings.Join(got.Warnings, "; ")
			if answers(got.Turns) != c.turns || answers(got.Dropped) != c.dropped || !strings.HasPrefix(warnings, c.warning) || (c.warning == "" && warnings != "") {
				t.Errorf("turns %q, dropped %q, warnings %q; want %q, %q, %q", answers(got.Turns), answers(got.Dropped), warnings, c.turns, c.dropped, c.warning)
			}
		})
	}
}

func TestDamageThatLeavesNoTurnIsAnError(t *testing.T) {
	t.Parallel()
	_, err := ReadLog(strings.NewReader(opening+`{"kind":1,"k":["requests",4000000000,"vote"],"v":1}`+"\n"), wire.Options{})
	if err == nil || !strings.Contains(err.Error(), "line 2: 4000000000 is not") {
		t.Errorf("got %v", err)
	}
}

func TestImageSpellingsGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	for _, value := range []string{`{"$base64":"iVBORw=="}`, `{"0":137,"1":80,"3":71,"2":78}`, `{"type":"Buffer","data":[137,80,78,71]}`} {
		images := map[string][]byte{}
		log := `{"kind":0,"v":{"requests":[{"requestId":"a","variableData":{"variables":[{"kind":"image","value":` + value + `}]}}]}}`
		got, err := ReadLog(strings.NewReader(log), wire.Options{OnImage: func(id string, data []byte) { images[id] = data }})
		if err != nil {
			t.Fatal(err)
		}
		if sent := got.Turns[0].Attachments; len(sent) != 1 || !bytes.Equal(images[sent[0].Image], []byte("\x89PNG")) {
			t.Errorf("%s: attachments %+v, images %q", value, sent, images)
		}
	}
}

// A field of the wrong type neither costs its neighbours nor reads as zero.
func TestOddFieldIsAsIfAbsent(t *testing.T) {
	t.Parallel()
	const card = `{"kind":"toolInvocationSerialized","toolId":"t","toolCallId":"c",%s}`
	inRequest := []string{
		`"vote":?`, `"promptTokens":?`, `"completionTokens":?`, `"copilotCredits":?`, `"modelTotals":[{"inputTokens":?}]`, `"modelState":{"value":?}`,
		`"timestamp":?`, `"variableData":?`, `"modeInfo":?`, `"contentReferences":[?]`, `"editedFileEvents":?`,
		`"result":{"metadata":?}`, `"result":{"timings":?}`, `"result":{"metadata":{"toolCallRounds":?,"promptTokens":?,"toolCallResults":?}}`,
	}
	inCard := []string{`"isConfirmed":{"type":?}`, `"toolSpecificData":?`, `"toolSpecificData":{"kind":"terminal","terminalCommandState":{"exitCode":?}}`}
	for _, field := range slices.Concat(inRequest, inCard) {
		for _, odd := range []string{`"odd"`, `true`, `[[]]`, `{"odd":1}`} {
			requestField, cardField := strings.ReplaceAll(field, "?", odd), `"x":0`
			if slices.Contains(inCard, field) {
				requestField, cardField = cardField, requestField
			}
			got := readLog(t, fmt.Sprintf(`{"kind":0,"v":{"requests":[{"result":{},%s,"requestId":"a","message":{"parts":7,"text":"ask"},"response":[7,null,`+card+`,{"value":"A"}]}]}}`, requestField, cardField))
			if answers(got.Turns) != "a=A" {
				t.Errorf("%s as %s: turns %q", field, odd, answers(got.Turns))
				continue
			}
			turn := got.Turns[0]
			if call := turn.Parts[0]; turn.Prompt != "ask" || turn.Labels != nil || turn.Usage != (chat.Usage{}) || turn.State != chat.Complete || call.Name != "t" || call.Outcome != "" || call.ExitCode != nil {
				t.Errorf("%s as %s: labels %v, usage %v, state %s, outcome %q, exit %v", field, odd, turn.Labels, turn.Usage, turn.State, call.Outcome, call.ExitCode)
			}
		}
	}
}
