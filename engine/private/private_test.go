package private

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func parts(texts ...string) string {
	return `{"message":{"parts":[{"kind":"text","text":"` +
		strings.Join(texts, `"},{"kind":"text","text":"`) + `"}]},"response":[{"value":"kept"}]}`
}

const (
	userSays      = `{"type":"user.message","data":{"content":"`
	assistantSays = `{"type":"assistant.message","data":{"content":"`
	said          = "\"}}\n"
)

// files maps a file to its redacted text.
var files = map[string]string{
	`{"text":"a <PRIVATE>x\n\"y</private> b"}`:                           `{"text":"a [REDACTED] b"}`,
	`{"text":"\u003cprivate\u003ex\u003C\/private\u003e"}`:               `{"text":"[REDACTED]"}`,
	`{"text":"\\\u003cprivate>x</private>"}`:                             `{"text":"\\[REDACTED]"}`,
	`{"arguments":"{\"a\":\"\\u003cprivate\\u003ex\\u003c/private>\"}"}`: `{"arguments":"{\"a\":\"[REDACTED]\"}"}`,
	`["<private>x","y</private>"]`:                                       `["<private>x","y</private>"]`,

	// An unclosed tag.
	`{"inputText":"a <private>x","b":1}`:                          `{"inputText":"a [REDACTED]","b":1}`,
	`{"kind":1,"k":["customTitle"],"v":"a <private>x"}`:           `{"kind":1,"k":["customTitle"],"v":"a [REDACTED]"}`,
	`{"v":{"text":"a <private>x"},"k":["requests",0,"message"]}`:  `{"v":{"text":"a [REDACTED]"},"k":["requests",0,"message"]}`,
	`{"requests":[{"message":"a <private>x","response":"b"}]}`:    `{"requests":[{"message":"a [REDACTED]","response":"b"}]}`,
	`{"renderedUserMessage":[{"text":"a <private>x"}]}`:           `{"renderedUserMessage":[{"text":"a [REDACTED]"}]}`,
	`{"event_type":"turn","user":{"text":"a <private>x"}}`:        `{"event_type":"turn","user":{"text":"a [REDACTED]"}}`,
	`{"data":{"content":"a <private>x"},"type":"user.message"}`:   `{"data":{"content":"a [REDACTED]"},"type":"user.message"}`,
	`{"data":{"content":"a <private> tag"},"type":"assistant.x"}`: `{"data":{"content":"a <private> tag"},"type":"assistant.x"}`,
	`{"requests":[{"errorDetails":{"message":"host <private> down"}}]}`: "" +
		`{"requests":[{"errorDetails":{"message":"host <private> down"}}]}`,

	// Damage.
	`{"text":"torn <private>x` + "\n":                                `{"text":"torn [REDACTED]` + "\n",
	userSays + "a <private>x\ny\nz</private> b" + said:               userSays + "a [REDACTED]\n\n b" + said,
	userSays + "a {b}\nc <private>x\ny" + said + assistantSays + "d": userSays + "a {b}\nc [REDACTED]\n" + said + assistantSays + "d",
	userSays + "a <private>x" + assistantSays + "kept" + said:        userSays + "a [REDACTED]" + assistantSays + "kept" + said,

	// Pieces.
	parts("a <private>x", "#file:y", "z</private> b"): parts("a [REDACTED]", "", " b"),
	`{"requests":[` + parts("a <private>x", "y") + "," + parts("b") +
		"]}": `{"requests":[` + parts("a [REDACTED]", "") + "," + parts("b") + "]}",

	`{"message":{"text":"<private>see #file:deal.md</private>"},"variableData":{"path":"/a/deal.md"},"response":"deal.md"}`: "" +
		`{"message":{"text":"[REDACTED]"},"variableData":{"path":"/a/[REDACTED]"},"response":"deal.md"}`,

	// Repeats.
	userSays + `<private>the \"key\" one</private>` + said + assistantSays + `Is the \"key\" one?` +
		said: userSays + "[REDACTED]" + said + assistantSays + "Is [REDACTED]?" + said,
	userSays + "<private>4821</private>" + said + assistantSays + "4821, not 148210" + said: userSays +
		"[REDACTED]" + said + assistantSays + "[REDACTED], not 148210" + said,
	userSays + "<private>test</private>" + said + assistantSays + "a test" +
		said: userSays + "[REDACTED]" + said + assistantSays + "a test" + said,
	userSays + "<private>lay off the team" + said + assistantSays + "<private>lay off th… ok" +
		said: userSays + "[REDACTED]" + said + assistantSays + "[REDACTED]… ok" + said,

	`{"message":"<private>response</private>"}` + "\n" + `{"k":["requests",0,"response"],"v":1}`: `{"message":"[REDACTED]"}` +
		"\n" + `{"k":["requests",0,"response"],"v":1}`,

	// Base64.
	`{"a":"` + encoded("a <private>x</private> b") + `"}`: `{"a":"` + encoded("a [REDACTED] b") + `"}`,
	`{"a":"` + encoded("ab <Private>x") + `"}`:            `{"a":"` + encoded("ab [REDACTED]") + `"}`,
	`{"resultDetails":"` + encoded("host <private> down") +
		`"}`: `{"resultDetails":"` + encoded("host <private> down") + `"}`,
	`{"message":"<private>hushhush</private>","a":"` + encoded("a hushhush") +
		`"}`: `{"message":"[REDACTED]","a":"` + encoded("a [REDACTED]") + `"}`,
}

func redactFile(r *Redactor, file []byte) (redacted []byte, changed bool) {
	for line := range bytes.Lines(file) {
		clean, lineChanged := r.Line(line)
		redacted, changed = append(redacted, clean...), changed || lineChanged
	}
	return redacted, changed
}

func TestRedactor(t *testing.T) {
	for file, want := range files {
		if got, changed := redactFile(&Redactor{}, []byte(file)); string(got) != want || changed != (file != want) {
			t.Errorf("%s:\n got %s, %v\nwant %s", file, got, changed, want)
		}
	}
}

func TestIndentingChangesNothing(t *testing.T) {
	indent := func(text string) []byte {
		var out bytes.Buffer
		if json.Indent(&out, []byte(text), "", "  ") != nil {
			return nil
		}
		return out.Bytes()
	}
	for file, want := range files {
		// What follows on a later line cannot be known yet.
		if indent(file) == nil || strings.HasPrefix(file, `{"v"`) || strings.HasPrefix(file, `{"data"`) {
			continue
		}
		if got, _ := redactFile(&Redactor{}, indent(file)); !bytes.Equal(got, indent(want)) {
			t.Errorf("%s:\n got %s\nwant %s", file, got, indent(want))
		}
	}
}

func TestBase64IsFoundAtEveryOffset(t *testing.T) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		for _, tag := range []string{"<private>", "<PRIVATE>", "<pRiVaTe>", `\u003cprivate\u003e`} {
			for before := range 12 {
				for _, prefix := range []string{"", "a", `\n`, "data:text/plain;base64,", "local/ab"} {
					text := strings.Repeat("?", before)
					line := `{"a":"` + prefix + encoding.EncodeToString([]byte(text+tag+"hush</private>!")) + `"}`
					got, _ := JSONLine([]byte(line))
					run := strings.TrimRight(strings.TrimPrefix(string(got), `{"a":"`+prefix), `="}`)
					if decoded := string(decode([]byte(run))); decoded != text+"[REDACTED]!" {
						t.Fatalf("%s became %s, which holds %q", line, got, decoded)
					}
				}
			}
		}
	}
}

func TestClosedOnlyKeepsWhatNoPairOfTagsHides(t *testing.T) {
	for file, want := range map[string]string{
		parts("a <private>x", "y", "z</private> b <private>c", "d"):  parts("a [REDACTED]", "", " b <private>c", "d"),
		userSays + "a <private>x" + said:                             userSays + "a <private>x" + said,
		`{"a":"` + encoded("<private>x</private> <private>y") + `"}`: `{"a":"` + encoded("[REDACTED] <private>y") + `"}`,
	} {
		if got, _ := redactFile(&Redactor{ClosedOnly: true}, []byte(file)); string(got) != want {
			t.Errorf("%s:\n got %s\nwant %s", file, got, want)
		}
	}
}

func TestUnclosedTagHidesOnlyWhatWasTyped(t *testing.T) {
	const text = "<private>x</private> a <private>y"
	if plain, typed := Text(text), Typed(text); plain != "[REDACTED] a <private>y" || typed != "[REDACTED] a [REDACTED]" {
		t.Errorf("text %q, typed %q", plain, typed)
	}
}

func FuzzRedactor(f *testing.F) {
	for file := range files {
		f.Add([]byte(file))
	}
	for _, pair := range spellings {
		f.Add([]byte(pair[0]))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		got, changed := redactFile(&Redactor{}, file)
		if changed == bytes.Equal(got, file) || (json.Valid(file) && !json.Valid(got)) {
			t.Fatalf("%q became %q, changed %v", file, got, changed)
		}
	})
}

func BenchmarkLineWithNothingPrivate(b *testing.B) {
	line := []byte(assistantSays +
		strings.Repeat(`func (s *List[T]) Less(a, b int) bool { return s.items[a] < s.items[b] }\n`, 1000) + said)
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		JSONLine(line)
	}
}
