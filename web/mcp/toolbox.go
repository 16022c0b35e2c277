// Package mcp gives the journal and its knowledge to models, as the ck3_ tools:
// to Copilot over the Model Context Protocol, and to CCE's own assistant directly.
package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/knowledge"
	"cce/engine/logs"
	"cce/engine/model"
	"cce/engine/peer"
	"cce/engine/query"
	"cce/engine/recap"
	"cce/engine/reply"
	"cce/engine/store"
)

// Toolbox runs the tools. It is safe for concurrent use.
type Toolbox struct {
	home      *home.Home
	store     *store.Store
	running   *store.Server
	projects  *query.Projects
	syncer    *ingest.Syncer
	recaps    *recap.Service
	knowledge *knowledge.Base
	tools     func() []tool
	log       *logs.Log
	// freshen, if set, reads new chats before a call. It returns a note if it has not finished.
	freshen func(context.Context) string
}

// New returns the tools over a journal.
func New(eng *engine.Engine, base *knowledge.Base) *Toolbox {
	turns, cards := turnTools{eng.Sessions}, cardTools{base.Cards}
	searches := searchTools{turns, eng.Search, eng.Timeline, base}
	journal := journalTools{eng.Sessions, eng.Projects, eng.Timeline, eng.Windows, eng.Server, eng.Store, eng.Home.Config.Version}
	return &Toolbox{
		home: eng.Home, store: eng.Store, running: eng.Server, projects: eng.Projects, syncer: eng.Syncer, recaps: eng.Recaps,
		knowledge: base, log: logs.Open(eng.Home.Config.Home, logs.MCPFile, eng.Home.Config.Env.Getenv),
		tools: sync.OnceValue(func() []tool {
			return []tool{
				journal.tool(turns, searches, repoTools{eng.Repo}), contextTools{turns, base, eng.Projects}.tool(searches),
				cards.getCardTool(), cards.saveCardTool(), cards.editCardTool(), cards.organizeTool(),
			}
		}),
	}
}

// Tools describes the tools to a model, exactly as MCP does.
func (t *Toolbox) Tools() ([]model.Tool, error) {
	described := make([]model.Tool, len(t.tools()))
	for i, tool := range t.tools() {
		schema, err := json.Marshal(tool.published())
		if err != nil {
			return nil, err
		}
		described[i] = model.Tool{Name: tool.name, Description: tool.fullDescription(), Schema: schema}
	}
	return described, nil
}

func (t *Toolbox) parse(name string, arguments []byte) (request, error) {
	names := make([]string, len(t.tools()))
	for i, tool := range t.tools() {
		names[i] = tool.name
	}
	if at := slices.Index(names, name); at >= 0 {
		return t.tools()[at].parse(arguments)
	}
	return request{}, reply.Errorf(reply.BadRequest, "There is no tool %q. Use one of %s.",
		chat.Excerpt(name, maxLabel), strings.Join(names, ", "))
}

// Writes reports whether running a call would change anything.
func (t *Toolbox) Writes(asked model.Call) bool {
	r, err := t.parse(asked.Name, []byte(asked.Arguments))
	return err == nil && r.action.writes
}

// Call runs a model's call, under the trace id of ctx. Project is where the model is at work, if anywhere.
func (t *Toolbox) Call(ctx context.Context, asked model.Call, project string) reply.Reply {
	return t.answer(ctx, asked.Name, []byte(asked.Arguments), caller{traceID: reply.TraceID(ctx), project: project, asking: true})
}

// caller is what the transport tells of a call.
type caller struct {
	traceID string
	// project is the caller's, or else it is the first that any of folders lies in.
	project string
	folders []string
	// asking is true of the assistant, to which its own earlier answers are no evidence.
	asking bool
	// throughServer has the call logged in the server's file too.
	throughServer bool
	// smallReplies is true of a client that withholds a reply over the usual size from its model, whatever max_bytes asks for.
	smallReplies bool
}

// call is one run of an action. It chooses the project, and makes the items of a reply with their links.
type call struct {
	caller
	projects *query.Projects
	// dashboard is where links lead. With no server running, it is where one would start.
	dashboard string
}

func (t *Toolbox) answer(ctx context.Context, name string, arguments []byte, from caller) reply.Reply {
	r, err := t.parse(name, arguments)
	traceID := cmp.Or(r.traceID, from.traceID)
	if !reply.ValidTraceID(traceID) {
		traceID, err = "", reply.Errorf(reply.BadRequest, "%s must be at most 256 printable ASCII characters.", traceKey)
	}
	ctx = reply.Begin(ctx, chat.Excerpt(name, maxLabel), traceID)
	var outcome reply.Outcome
	var size limit
	if err == nil {
		size, err = limitOf(&r, from)
	}
	note := ""
	if err == nil {
		if t.freshen != nil {
			note = t.freshen(ctx)
		}
		outcome, err = t.run(ctx, r, from)
	}
	answer := masked(ctx, outcome, err)
	answer.Message = strings.TrimSpace(answer.Message + " " + note)
	answer = size.apply(answer)
	if from.throughServer {
		t.home.Log.Reply(ctx, logs.Call, answer)
	}
	t.home.LogFailure(ctx, err)
	t.log.Reply(ctx, logs.Tool, answer)
	return answer
}

func (t *Toolbox) run(ctx context.Context, r request, from caller) (outcome reply.Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the tool crashed: %v", cause)
		}
	}()
	c := &call{from, t.projects, cmp.Or(t.running.URL(), "http://"+peer.DefaultAddress)}
	err = t.store.Retry(ctx, func() (err error) {
		outcome, err = r.action.run(ctx, c, r.params)
		return err
	})
	return outcome, err
}

// scope is the parameters that choose a project.
type scope struct {
	Project string `json:"project,omitempty" jsonschema:"A project's name or folder. By default it is that of the open workspace."`
	All     bool   `json:"all,omitempty" jsonschema:"Cover every project."`
}

// projectIn returns a reference to the project to keep to, and its name. They are empty for all.
func (c *call) projectIn(ctx context.Context, s scope) (ref, name string, err error) {
	text := cmp.Or(s.Project, c.project)
	if s.All || s.Project == chat.AllKey {
		return "", "", nil
	}
	if text != "" {
		project, err := c.projects.Find(ctx, text)
		return project.Ref(), project.Name, err
	}
	for _, folder := range c.folders {
		if project, err := c.projects.At(ctx, folder); err != nil || project.Key != "" {
			return project.Key, project.Name, err
		}
	}
	return "", "", nil
}

// projectToChange is projectIn for a write, which must not reach every project just
// because the open folder has no chat stored yet.
func (c *call) projectToChange(ctx context.Context, s scope) (string, error) {
	ref, _, err := c.projectIn(ctx, s)
	if err != nil || ref != "" || s.All || s.Project == chat.AllKey {
		return ref, err
	}
	// The folder that the server was started in counts only if the client has it open, or names none.
	if len(c.folders) > 1 && !slices.Contains(c.folders[1:], c.folders[0]) {
		return c.projects.NewAt(ctx, c.folders[1:])
	}
	return c.projects.NewAt(ctx, c.folders)
}
