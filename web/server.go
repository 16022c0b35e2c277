// Package web serves the dashboard, the JSON API and MCP. A handler reads its request,
// calls the engine and renders the result.
package web

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"cce/engine"
	"cce/engine/assistant"
	"cce/engine/knowledge"
	"cce/web/mcp"
)

// Config is how a server is reached, and what it can ask of its process.
type Config struct {
	// Token lets a request in. If it is empty, none is needed.
	Token string
	// Hosts are names that the server answers to, besides loopback's.
	Hosts []string
	// AnyAddress also admits every IP address as a host, for a server off loopback.
	AnyAddress bool
	// StartDemo returns the URL of a demo, and OpenFolder shows a folder on the desktop.
	StartDemo  func() (string, error)
	OpenFolder func(path string) error
}

type server struct {
	engine    *engine.Engine
	knowledge *knowledge.Base
	assistant *assistant.Assistant
	config    Config

	spentTickets sync.Map
}

// Dashboard is the handler of every route.
type Dashboard struct {
	http.Handler
	assistant *assistant.Assistant
}

// Close cancels the questions that are still being answered, and waits until they are recorded.
func (d Dashboard) Close() { d.assistant.Stop() }

// New returns the dashboard over a journal and its knowledge.
func New(eng *engine.Engine, base *knowledge.Base, config Config) Dashboard {
	tools := mcp.New(eng, base)
	s := &server{engine: eng, knowledge: base, assistant: eng.NewAssistant(tools), config: config}
	router := echo.New()
	router.HTTPErrorHandler = s.fail
	router.Pre(trace, secureHeaders, s.checkHost, checkOrigin, s.checkToken)
	router.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{DisablePrintStack: true, DisableErrorHandler: true}), limitBody, unescapeParams)

	router.GET("/static/:version/*", asset)
	router.GET("/events", s.events)
	router.GET("/forgotten", s.retrying(s.forgotten))
	router.Any(mcpPath, echo.WrapHandler(tools.Handler()))
	for path, page := range merged(s.pages(), s.knowledgePages()) {
		router.Match([]string{http.MethodGet, http.MethodHead}, path, s.retrying(page))
	}
	api := router.Group(apiPrefix)
	for path, read := range merged(s.reads(), s.knowledgeReads()) {
		api.GET(path, s.answerJSON(read))
	}
	edits, recent := s.edits(), new(recentWrites)
	for path, write := range merged(s.writes(), s.knowledgeWrites(), s.askWrites()) {
		write = recent.once(unlessStale(write, edits[path]))
		api.POST(path, s.answerJSON(write), refuseQuery)
		router.POST(path, s.answerForm(write))
	}
	router.POST("/journal/open", s.answerForm(s.openJournal))
	router.POST("/demo", s.demo)
	router.POST("/knowledge/preview", previewCard)
	router.POST(maskPath, mask)
	return Dashboard{router, s.assistant}
}

func merged[V any](routes map[string]V, others ...map[string]V) map[string]V {
	for _, other := range others {
		maps.Copy(routes, other)
	}
	return routes
}

func (s *server) pages() map[string]echo.HandlerFunc {
	return map[string]echo.HandlerFunc{
		"/":                                     s.timeline,
		"/windows/:id":                          s.window,
		"/windows/:id/markdown":                 s.windowMarkdown,
		"/sessions":                             s.sessions,
		"/sessions/:id":                         s.reader,
		"/sessions/:id/turns/:turn":             s.turns,
		"/sessions/:id/turns/:turn/markdown":    s.turnMarkdown,
		"/sessions/:id/turns/:turn/parts/:part": s.part,
		"/sessions/:id/images/:image":           s.image,
		"/search":                               s.search,
		"/palette":                              s.palette,
		"/moments":                              s.moments,
		"/bookmarks":                            s.bookmarks,
		"/actions":                              s.actions,
		"/files":                                s.files,
		"/usage":                                s.usage,
		"/sources":                              s.sources,
		"/sources/checks":                       s.checks,
		"/ask":                                  s.ask,
		"/settings":                             s.settings,
		"/export":                               s.download,
	}
}

// retrying shows a page from a rebuilt cache if it met a damaged one.
func (s *server) retrying(page echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		return s.engine.Store.Retry(c.Request().Context(), func() error { return page(c) })
	}
}

const (
	headerPatience = 10 * time.Second
	stopPatience   = 3 * time.Second
)

// Serve answers on listener until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	httpServer := &http.Server{Handler: handler, ReadHeaderTimeout: headerPatience, BaseContext: func(net.Listener) context.Context { return ctx }}
	stopped := make(chan error, 1)
	go func() { stopped <- httpServer.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	// A browser keeps spare connections open, which are not worth waiting for.
	if err := httpServer.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return httpServer.Close()
}
