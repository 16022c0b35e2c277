// Package web serves the dashboard, the JSON API and MCP. A handler reads its request,
// calls the engine and renders the result.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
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

// Dashboard is the handler of every route.
type Dashboard struct {
	http.Handler
	assistant *assistant.Assistant
}

// Close cancels the questions that are still being answered, and waits until they are recorded.
func (d Dashboard) Close() { d.assistant.Stop() }

// New returns the dashboard over a journal and its knowledge. Each page or resource has a file that adds its routes.
func New(e *engine.Engine, base *knowledge.Base, config Config) Dashboard {
	tools := mcp.New(e, base)
	asker := e.NewAssistant(tools)
	frames := &framer{
		home: e.Home, activity: e.Activity, store: e.Store, repair: e.Repair, timeline: e.Timeline, windows: e.Windows, meaning: e.Meaning,
	}
	r := &router{Echo: echo.New(), responder: &responder{frames: frames, home: e.Home, store: e.Store, projects: e.Projects}}
	r.HTTPErrorHandler = r.fail
	guard := &guard{config: config}
	r.Pre(trace, secureHeaders, guard.checkHost, checkOrigin, guard.checkToken)
	recovery := middleware.RecoverWithConfig(middleware.RecoverConfig{DisablePrintStack: true, DisableErrorHandler: true})
	r.Use(recovery, limitBody, unescapeParams)

	r.GET("/static/:version/*", asset)
	r.GET("/events", frames.events)
	r.POST(maskPath, mask)
	r.form("/undo", frames.notices.undo)
	r.Any(mcpPath, echo.WrapHandler(tools.Handler()))

	timelineRoutes(r, e.Timeline, e.Marks, e.Status)
	demoRoutes(r, config.StartDemo)
	windowRoutes(r, e.Windows, e.Timeline)
	recapRoutes(r, e.Recaps)
	sessionRoutes(r, e.Sessions, e.Forget, e.Scrubber)
	chosenRoutes(r, chosenHandlers{e.Sessions, e.Marks, e.Forget, e.Exporter})
	readerRoutes(r, e.Sessions, e.Search)
	resumeRoutes(r, e.Resume)
	searchRoutes(r, e.Search, e.Indexer)
	meaningRoutes(r, e.Meaning, e.Search)
	markRoutes(r, e.Marks, e.Sessions, e.Timeline)
	actionRoutes(r, e.Marks)
	fileRoutes(r, e.Files, e.Repo)
	versionRoutes(r, e.Versions)
	commitRoutes(r, e.Repo)
	usageRoutes(r, e.Usage)
	exportRoutes(r, e.Exporter)
	importRoutes(r, e.Home, e.Importer, e.Remote)
	sourceRoutes(r, e.Status, e.Remote, e.Sessions, e.Doctor)
	journalRoutes(r, e.Store, e.Repair, config.OpenFolder)
	remoteRoutes(r, e.Remote)
	settingsRoutes(r, e.Remote, e.Home, e.Syncer)
	secretRoutes(r, e.Credentials, e.Scrubber)
	askRoutes(r, asker)
	cardRoutes(r, base)
	queueRoutes(r, base)
	learningRoutes(r, base)
	projectRoutes(r, e.Projects, e.Sessions, e.Marks, base.Contexts)
	return Dashboard{r.Echo, asker}
}

const (
	headerPatience = 10 * time.Second
	stopPatience   = 3 * time.Second
)

// Serve answers on listener until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	httpServer := &http.Server{Handler: handler, ReadHeaderTimeout: headerPatience}
	httpServer.BaseContext = func(net.Listener) context.Context { return ctx }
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
