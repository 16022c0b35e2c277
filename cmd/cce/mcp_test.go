//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cce/engine/enginetest/thorough"
)

// chatIn adds a turn to a session in the project src/NAME.
func (u user) chatIn(project, session, prompt string) {
	u.t.Helper()
	storage, folder := filepath.Join(u.dir, "User", "workspaceStorage", project), filepath.Join(u.dir, "src", project)
	u.addTurn(filepath.Join(storage, "chatSessions", session+".jsonl"), session, prompt)
	u.check(os.MkdirAll(folder, 0o700))
	u.check(os.WriteFile(filepath.Join(storage, "workspace.json"), fmt.Appendf(nil, `{"folder":"file://%s"}`, folder), 0o600))
}

func (u user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// read returns a file of CCE's home, or nothing if it is missing.
func (u user) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.dir, "cce", name))
	return string(text)
}

// copilot is an MCP client.
type copilot struct {
	*sdk.ClientSession
	t *testing.T
}

func (u user) connect(transport sdk.Transport) copilot {
	u.t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(u.t.Context(), transport, nil)
	u.check(err)
	u.t.Cleanup(func() { _ = session.Close() }) // the test's context has already ended the server
	return copilot{session, u.t}
}

// mcp starts cce mcp in a folder under the user's home.
func (u user) mcp(folder string) copilot {
	cmd := u.command("mcp")
	cmd.Dir = filepath.Join(u.dir, folder)
	return u.connect(&sdk.CommandTransport{Command: cmd})
}

type headers map[string]string

func (h headers) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (u user) overHTTP(server running, traceID string) copilot {
	base, token, _ := strings.Cut(server.url, "/?token=")
	return u.connect(&sdk.StreamableClientTransport{Endpoint: base + "/mcp", HTTPClient: &http.Client{Transport: headers{"Authorization": "Bearer " + token, "X-Trace-Id": traceID}}})
}

// call checks that a tool's reply has a code and holds each of wanted, in order. It may be called from any goroutine.
func (c copilot) call(tool, arguments, code string, wanted ...string) (text string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Errorf("%s %s: %v", tool, arguments, err)
		return ""
	}
	text = result.Content[0].(*sdk.TextContent).Text
	var fromText map[string]any
	if err := json.Unmarshal([]byte(text), &fromText); err != nil || fmt.Sprint(fromText) != fmt.Sprint(result.StructuredContent) || result.IsError == strings.Contains(code, "-S-") {
		c.t.Errorf("%s %s: the text, the structured content and the error flag disagree: %.300s", tool, arguments, text)
	}
	var found bool
	rest := text
	for _, piece := range append([]string{`"code":"` + code}, wanted...) {
		if _, rest, found = strings.Cut(rest, piece); !found || len(text) > 8000 {
			c.t.Errorf("%s %s: %d bytes, want at most 8,000 with %s in its place:\n%.1500s", tool, arguments, len(text), piece, text)
			break
		}
	}
	return text
}

func (c copilot) journal(action, params, code string, wanted ...string) string {
	c.t.Helper()
	return c.call("ck3_journal", fmt.Sprintf(`{"action":%q,"params":%s}`, action, params), code, wanted...)
}

func field(text, name string) string {
	_, rest, _ := strings.Cut(text, `"`+name+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

const (
	read    = "JRN-ACC-S-001"
	invalid = "JRN-VAL-I-001"
	saved   = "JRN-KNOW-S-001"
)

func TestASessionOnEachTransport(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.chatIn("shop", "words", "refund refund refund with ghp_"+strings.Repeat("a", 30))
			u.chatIn("shop", "tagged", "Keyed on the order *tag: refund*")
			u.check(os.WriteFile(filepath.Join(u.dir, "User", "workspaceStorage", "shop", "chatSessions", "broken.json"), []byte(`{"requests":[{`), 0o600))
			var c copilot
			if transport == "http" {
				server := u.serve()
				server.await("/sessions", "tagged")
				c = u.overHTTP(server, "")
			} else {
				c = u.mcp(".")
			}
			listed, err := c.ListTools(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			var readOnly []string
			for _, tool := range listed.Tools {
				if tool.Annotations.ReadOnlyHint {
					readOnly = append(readOnly, tool.Name)
				}
			}
			if len(listed.Tools) != 6 || !slices.Equal(readOnly, []string{"ck3_get_card", "ck3_journal"}) {
				t.Errorf("%d tools, of which %v are read-only", len(listed.Tools), readOnly)
			}
			c.call("ck3_journal", `{"action":"status"}`, read, `"sessions":2`)
			c.journal("search", `{"query":"Refund"}`, read, "/sessions/tagged?turn=", `"session_id":"words"`, "[MASKED]")
			c.journal("read", `{"session_id":"broken","_trace_id":"t-9"}`, "JRN-SYS-E-001", "t-9")
			c.journal("status", `"{}"`, invalid, "must be an object")
			c.call("ck3_save_card", `{"title":"Cents","content":"Integers."}`, saved)
			prompt, err := c.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "recap", Arguments: map[string]string{"since": "2000"}})
			u.check(err)
			if text := prompt.Messages[0].Content.(*sdk.TextContent).Text; !strings.Contains(text, "- Keyed on the order → Noted.") {
				t.Errorf("the prompt recap gave %q", text)
			}
		})
	}
}

func TestSearchKeepsToTheWorkspaceAndSeesNewChats(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chatIn("shop", "a", "quokkas *tag: quokkas*")
	u.chatIn("blog", "b", "quokkas *tag: quokkas*")
	c := u.mcp("src/shop")
	if text := c.journal("search", `{"query":"quokkas"}`, read, `"project":"shop","total":1`); strings.Contains(text, "blog") {
		t.Error("another project's turn was found:", text)
	}
	c.journal("search", `{"query":"quokkas","all":true}`, read, `"total":2`)
	c.journal("search", `{"query":"quokkas","project":"blog"}`, read, `"total":1`, `"session_id":"b"`)
	u.chatIn("shop", "c", "wombats")
	c.journal("search", `{"query":"wombats"}`, read, `"total":1`)
}

func TestWritesKeepToANewFolderAndKeepTheTextTheyReplace(t *testing.T) {
	t.Parallel()
	const saved = "JRN-KNOW-S-001"
	u := newUser(t)
	u.chatIn("shop", "a", "quokkas *tag: quokkas*")
	u.run("sync")
	u.check(os.MkdirAll(filepath.Join(u.dir, "src", "fresh"), 0o700))
	c := u.mcp("src/fresh")
	c.call("ck3_ctx", `{"action":"clear_queue"}`, saved, "Rejected 0")
	c.call("ck3_save_card", `{"title":"Packages","content":"Use pnpm."}`, saved, `"project":"fresh"`)
	c.call("ck3_edit_card", `{"id":"last","content":"Use pnpm. Never npm."}`, saved)
	u.wantTotal(0, "card", "list", "--archived")
	c.call("ck3_edit_card", `{"id":"last","content":"Gone."}`, saved)
	u.wantTotal(1, "card", "list", "--archived")
	c = u.mcp(".")
	c.call("ck3_ctx", `{"action":"clear_queue"}`, saved, "Rejected 1")
}

func TestThreeMCPProcessesAndAServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chat("first", "quokkas")
	server := u.serve()
	server.await("/search?q=quokkas", `"total":1`)
	var working sync.WaitGroup
	for i, c := range []copilot{u.mcp("."), u.mcp("."), u.mcp(".")} {
		working.Go(func() {
			for n := range 4 {
				u.chat(fmt.Sprint("s", i), fmt.Sprintf("needle%dx%d", i, n))
				c.journal("search", fmt.Sprintf(`{"query":"needle%dx%d","_trace_id":"trace-%[1]d"}`, i, n), read, `"total":1`, fmt.Sprintf(`"trace_id":"trace-%d"`, i))
				c.call("ck3_save_card", `{"title":"Same","content":"Text"}`, saved)
			}
		})
	}
	u.overHTTP(server, "in a header").journal("search", `{"query":"quokkas"}`, read, strings.Split(server.url, "/?")[0]+"/sessions/first", `"trace_id":"in a header"`)
	working.Wait()
	for _, log := range []string{"ck3raven-mcp.log", "ck3raven-ext.log"} {
		if text := u.read("logs/" + log); strings.Count(text, `"trace_id":"trace-2"`) < 4 || !strings.Contains(text, `"trace_id":"in a header"`) {
			t.Errorf("%s lacks a trace id:\n%s", log, text)
		}
	}
	u.wantTotal(12, "card", "list")
	u.wantSound(map[string]int{"needle*": 12})
}

func TestASessionWithTheTypeScriptSDK(t *testing.T) {
	t.Parallel()
	client, err := filepath.Abs("../../.ci/mcp-client.mjs")
	_, missing := os.Stat("../../.ci/node_modules/@modelcontextprotocol/sdk")
	node, noNode := exec.LookPath("node")
	if (missing != nil || noNode != nil) && !thorough.On() {
		t.Skip("skipping: this needs Node.js, and npm install --prefix .ci")
	}
	u := newUser(t)
	u.check(err)
	u.chatIn("shop", "shop", "quokkas")
	u.chatIn("blog", "blog", "quokkas")
	server := u.command("mcp")
	cmd := exec.CommandContext(t.Context(), node, append([]string{client, "file://" + filepath.Join(u.dir, "src", "shop")}, server.Args...)...)
	cmd.Dir, cmd.Env = server.Dir, server.Env
	out, err := cmd.CombinedOutput()
	for _, piece := range []string{`"tools":6,"messages":1`, `"project":"shop","total":1`, `"prompt":"quokkas","answer":"Noted."`, `"code":"` + invalid, `"trace_id":"from-node"`} {
		if err != nil || !strings.Contains(string(out), piece) {
			t.Fatalf("the client lacks %s (%v):\n%s", piece, err, out)
		}
	}
}

func TestRequestsThatArePipedInAreAnswered(t *testing.T) {
	t.Parallel()
	cmd := newUser(t).command("mcp")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ck3_journal","arguments":{"action":"status"}}}
`)
	if out, err := cmd.Output(); err != nil || strings.Count(string(out), "\n") != 2 || !strings.Contains(string(out), read) {
		t.Errorf("cce mcp gave %v:\n%s", err, out)
	}
}
