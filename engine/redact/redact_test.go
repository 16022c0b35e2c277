package redact_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/redact"
)

const (
	token    = "tok_9fQ2mZx7LpV4cRb8NwK1sYd6HjT3uEa5"
	password = `Gr"ün/7 <a>&\q%zz`
	key      = "-----BEGIN PRIVATE KEY-----\nMIIEvQ9fQ2mZx7LpV4cRb8NwK1sYd6Hj\nT3uEa5Xq0Wm2Lk8Zp4Rt6Yv1Bn3Cd7Fg\n-----END PRIVATE KEY-----"
)

func redactorOf(values ...string) *redact.Redactor {
	var redactions []chat.Redaction
	for _, value := range values {
		redactions = append(redactions, redact.Describe(redact.Plain(value)))
	}
	return redact.Of(redactions...)
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestText(t *testing.T) {
	t.Parallel()
	r := redactorOf(token, key, "hunter2", "postgres")
	for text, want := range map[string]string{
		"use x" + token + "y":                       "use x[REDACTED]y",
		token[:9] + "\x1b[1;31m" + token[9:] + "!":  "[REDACTED]!",
		strings.Replace(token, "_", `\_`, 1):        "[REDACTED]",
		"cut " + token[:30] + "… and " + token[:28]: "cut [REDACTED]… and [REDACTED]",
		token[:30] + "other2":                       token[:30] + "other2",
		"id_rsa:\n" + key + "\n":                    "id_rsa:\n[REDACTED]\n",
		"  3\t" + strings.Split(key, "\n")[2]:       "  3\t[REDACTED]",
		"hunter2, not myhunter2 or hunter22":        "[REDACTED], not myhunter2 or hunter22",
		"mysql -uroot -phunter2":                    "mysql -uroot -p[REDACTED]",
		"start postgres with PGPASSWORD=postgres":   "start postgres with PGPASSWORD=[REDACTED]",
		"postgres://postgres:postgres@db/shop":      "postgres://postgres:[REDACTED]@db/shop",
		"Basic " + encoded("me:"+token):             "Basic " + encoded("me:[REDACTED]"),
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestJSONKeepsItsStructure(t *testing.T) {
	t.Parallel()
	r := redactorOf(token, "parts", "20260310", "name12345")
	for text, want := range map[string]string{
		`{"parts":"parts","password":"parts"}`: `{"parts":"parts","password":"[REDACTED]"}`,
		`{"at":20260310,"n":120260310}`:        `{"at":20260310,"n":120260310}`,
		`{"password":20260310,"n":1}`:          `{"password":"[REDACTED]","n":1}`,
		`{"a":"\name12345"}`:                   `{"a":"\name12345"}`,
		`{"a":"\u0074` + token[1:] + `\n"}`:    `{"a":"[REDACTED]\n"}`,
		"torn " + token + `","b":"` + token:    `torn [REDACTED]","b":"[REDACTED]`,
		`[{"value":"is ` + token[:9] + `"},{"value":"` + token[9:11] + `"},` + `{"kind":"x","value":"` + token[11:] + `."}]`: "" +
			`[{"value":"is [REDACTED]"},{"value":""},{"kind":"x","value":"."}]`,
	} {
		if got, changed := r.JSON([]byte(text)); string(got) != want || changed != (want != text) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestAValueStreamedOverLinesIsNotWholeAgain(t *testing.T) {
	t.Parallel()
	stream := redactorOf(token).Stream()
	stream.Line([]byte(`{"v":[{"value":"is ` + token[:9] + `"}]}` + "\n"))
	if got, _ := stream.Line([]byte(`{"v":[{"value":"` + token[9:] + `."}]}`)); string(got) != `{"v":[{"value":"[REDACTED]."}]}` {
		t.Errorf("got %s", got)
	}
}

// Whatever spellings lie over a value, undoing them afterwards gives the text around it and the placeholder.
func TestEverySpellingGoes(t *testing.T) {
	t.Parallel()
	type spelling struct{ write, read func(string) string }
	unquote := func(text string) (plain string) {
		if err := json.Unmarshal([]byte(text), &plain); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return plain
	}
	base := func(encoding *base64.Encoding) spelling {
		return spelling{func(text string) string { return encoding.EncodeToString([]byte(text)) }, func(text string) string {
			plain, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text))
			return string(plain)
		}}
	}
	spellings := []spelling{
		{quoted, unquote}, {html.EscapeString, html.UnescapeString}, base(base64.StdEncoding), base(base64.RawURLEncoding),
		{url.PathEscape, func(text string) string { plain, _ := url.PathUnescape(text); return plain }},
	}
	r, random := redactorOf(token, password, key), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		value := []string{token, password, key}[random.IntN(3)]
		before, after := "é, see "[:2+random.IntN(7)]+" ", " and so on"[:random.IntN(10)]
		text, layers := before+value+after, []spelling{}
		for range random.IntN(3) {
			layers = append(layers, spellings[random.IntN(len(spellings))])
			text = layers[len(layers)-1].write(text)
		}
		line, _ := r.JSON([]byte(quoted(text)))
		if again, changed := r.JSON(line); changed {
			t.Fatalf("%s became %s, and then %s", text, line, again)
		}
		got := unquote(string(line))
		for i := range layers {
			got = layers[len(layers)-1-i].read(got)
		}
		if got != before+redact.Placeholder+after {
			t.Fatalf("%s became %s, which is %q", text, line, got)
		}
	}
}

func TestWrappedBase64(t *testing.T) {
	t.Parallel()
	all := encoded(strings.Repeat("x", 40) + token + "\n")
	got := redactorOf(token).Text(all[:76] + "\n" + all[76:])
	if want := encoded(strings.Repeat("x", 40) + redact.Placeholder + "\n"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMarkHoldsNothingOfItsValue(t *testing.T) {
	t.Parallel()
	first, _ := json.Marshal(redact.Describe(token))
	second, _ := json.Marshal(redact.Describe(token))
	for at := 0; at+5 <= len(token); at++ {
		if bytes.Contains(first, []byte(token[at:at+5])) || bytes.Equal(first, second) {
			t.Fatalf("%s and %s", first, second)
		}
	}
}

func TestADamagedMarkRedactsNothing(t *testing.T) {
	t.Parallel()
	pieces := []chat.Piece{{Size: -1, Probe: "abc"}, {Size: 8, At: 9, Probe: "abc"}, {Size: 8, Probe: "zz"}, {Size: 1 << 60, Probe: "abc"}}
	r := redact.New([]chat.Mark{{Kind: chat.RedactMark}, {Kind: chat.RedactMark, Redaction: &chat.Redaction{Pieces: pieces}}})
	if got, changed := r.JSON([]byte(`{"text":"` + token + `","text":""}`)); changed {
		t.Errorf("got %s", got)
	}
}

func TestFrontMatterStaysYAML(t *testing.T) {
	t.Parallel()
	got, _ := redactorOf(token).File("a.md", []byte("---\ntitle: "+token+" expired\ntags: [a]\n---\n\nUse "+token+".\n"))
	if want := "---\ntitle: '[REDACTED] expired'\ntags: [a]\n---\n\nUse [REDACTED].\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkJSON(b *testing.B) {
	var text []byte
	for i := range 2000 {
		text = fmt.Appendf(text, `{"requestId":"request_%08x","text":%s}`+"\n", i*7919,
			quoted(strings.Repeat("func retryPayment(ctx context.Context) error {\n\treturn fmt.Errorf(\"charge: %w\", err)\n}\n", 10)))
	}
	r := redactorOf(token, password, key)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r.JSON(text)
	}
}
