package web_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"cce/engine"
	"cce/engine/demo"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/knowledge"
	"cce/engine/reply"
	"cce/views/reader"
	"cce/web"
)

const token = "a-token-for-tests"

// site is a running dashboard, with its watcher, over a temporary home.
type site struct {
	*httptest.Server
	t         *testing.T
	engine    *engine.Engine
	home      string
	knowledge *knowledge.Base
	variables map[string]string
	routes    []*echo.Route
	began     time.Time
	// opened receives the folders that the desktop was asked to show.
	opened chan string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T, chats ...demo.Chat) *site {
	t.Helper()
	return newSiteWith(t, nil, chats...)
}

func newSiteWith(t *testing.T, variables map[string]string, chats ...demo.Chat) *site {
	t.Helper()
	s := &site{t: t, home: t.TempDir(), began: time.Now(), variables: map[string]string{}}
	maps.Copy(s.variables, variables)
	s.variables["HOME"] = s.home
	for _, chat := range chats {
		s.save(chat)
	}
	eng, err := engine.Open(t.Context(), home.Config{
		Home: filepath.Join(s.home, ".ck3raven"), Dir: s.home, RenderHTML: reader.Export,
		Env: discover.Env{OS: "linux", Top: s.home, Getenv: func(name string) string { return s.variables[name] }},
	})
	must(t, err)
	base := eng.Knowledge
	_, err = eng.Syncer.Sync(t.Context())
	must(t, err)
	return s.serve(eng, base, web.Config{Token: token})
}

func newDemoSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, home: t.TempDir()}
	eng, base, err := demo.Open(t.Context(), s.home, home.Config{RenderHTML: reader.Export})
	must(t, err)
	return s.serve(eng, base, web.Config{})
}

func (s *site) serve(eng *engine.Engine, base *knowledge.Base, config web.Config) *site {
	s.engine, s.knowledge, s.opened = eng, base, make(chan string, 1)
	config.OpenFolder = func(path string) error { s.opened <- path; return nil }
	config.StartDemo = func() (string, error) { return "/?the-demo", nil }
	dashboard := web.New(eng, base, config)
	s.routes = dashboard.Handler.(*echo.Echo).Routes()
	s.Server = httptest.NewServer(dashboard)
	ctx, stop := context.WithCancel(s.t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { eng.Syncer.Watch(ctx) })
	watching.Go(func() { eng.Meaning.Watch(ctx) })
	s.t.Cleanup(func() {
		stop()
		s.stop()
		watching.Wait()
		dashboard.Close()
		base.Tasks.Finish(ctx)
		must(s.t, eng.Close())
	})
	return s
}

func (s *site) stop() {
	_ = s.Listener.Close() // so that a page cannot reconnect; it may be closed already
	s.CloseClientConnections()
	s.Close()
}

// save writes a chat as VS Code would.
func (s *site) save(chat demo.Chat) string {
	s.t.Helper()
	path, err := chat.Write(filepath.Join(s.home, ".config", "Code", "User"), s.began)
	must(s.t, err)
	return path
}

func (s *site) write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.home, name)
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(s.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *site) extend(path, content string) {
	s.t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	must(s.t, err)
	_, err = file.WriteString(content)
	must(s.t, errors.Join(err, file.Close()))
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request with the token, then the given pairs of header and value.
// It follows no redirect.
func (s *site) send(method, path, body string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	if request.Header.Set("Content-Type", "application/x-www-form-urlencoded"); strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := s.Client().Transport.RoundTrip(request)
	must(s.t, err)
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	must(s.t, response.Body.Close())
	return answer{response.StatusCode, response.Header, string(text)}
}

func (s *site) get(path string, headers ...string) answer {
	s.t.Helper()
	return s.send(http.MethodGet, path, "", headers...)
}

func (a answer) reply(t *testing.T) (decoded reply.Reply) {
	t.Helper()
	must(t, json.Unmarshal([]byte(a.body), &decoded))
	return decoded
}

func (a answer) is(t *testing.T, status int, texts ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("status %d, want %d: %.300s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Errorf("the answer lacks %q: %.600s", text, a.body)
		}
	}
}

func said(prompt, reply string) demo.Turn {
	return demo.Turn{Prompt: prompt, Steps: []demo.Step{{Say: reply}}}
}

func refundChat() demo.Chat {
	return demo.Chat{ID: "refunds", Title: "Refund questions", Project: "billing", Ago: 3 * time.Hour, Turns: []demo.Turn{
		said("Why are refunds slow?", "The queue is polled once a minute."),
	}}
}
